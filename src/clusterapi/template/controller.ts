import { defineController, type Context, type Controller } from '../../engine/controller.ts';
import { describe, done, waitFor, type Outcome } from '../../engine/outcome.ts';
import { isDeleting, keyOf, type Kind } from '../../kube/objects.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { image } from '../../resources/image/image.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { clusters } from '../api/core.ts';
import {
  openStackClusters,
  openStackMachines,
  openStackMachineTemplates,
  type IdentityRef,
  type OpenStackMachineSpec,
  type OpenStackMachineTemplate,
  type OpenStackMachineTemplateStatus,
} from '../api/kinds.ts';
import { familyKinds } from '../family/composition.ts';
import { identityKinds } from '../family/identity.ts';
import { report } from '../family/parent.ts';
import { isClusterPaused, isPaused } from '../family/pause.ts';
import { AUTHENTICATED, notYet, READY, statementsOf, type Verdict } from '../family/verdicts.ts';
import type { ProviderOptions } from '../options.ts';
import { authenticate } from '../family/authenticate.ts';
import { lookUpFlavor, lookUpImage } from '../server/lookups.ts';
import { byTemplate, withPairsOf } from './address-pairs.ts';
import { capacityOf, nodeInfoOf } from './capacity.ts';

type Run = Context<OpenStackMachineTemplate>;

export function templateController(options: ProviderOptions): Controller {
  return defineController<OpenStackMachineTemplate, Kind, Kind>({
    name: 'openstackmachinetemplate',
    kind: openStackMachineTemplates,
    reads: [...familyKinds, ...identityKinds, image],
    writes: [{ kind: openStackMachines, verbs: ['patch'] }],
    writesStatus: true,
    selects: (template) => !isDeleting(template) && !isBeingMoved(template),

    async reconcile(ctx) {
      const { metadata, spec: { template } = {} } = ctx.self;
      // One that belongs to a ClusterClass has yet to be patched, and may name nothing that exists.
      const owner = metadata.ownerReferences?.find(({ kind }) => kind === clusters.kind);
      if (!template || !owner || (await isPaused(ctx)) || (await isClusterPaused(ctx, owner.name)))
        return done;
      const outcome = await measure(
        ctx,
        options,
        template.spec,
        template.spec.identityRef ?? (await identityOf(ctx, owner.name)),
      );
      for (const machine of await ctx.members(openStackMachines, byTemplate, keyOf(metadata))) {
        await ctx.edit(openStackMachines, machine, (current) => withPairsOf(template.spec, current));
      }
      return outcome;
    },
  });
}

async function identityOf(ctx: Run, clusterName: string): Promise<IdentityRef> {
  const ref = (await ctx.get(clusters, clusterName))?.spec.infrastructureRef;
  const cluster =
    ref?.kind === openStackClusters.kind ? await ctx.get(openStackClusters, ref.name) : undefined;
  return cluster?.spec?.identityRef ?? waitFor(`Waiting for the OpenStackCluster of Cluster/${clusterName}`);
}

/** What cannot be looked up stays as it was, and the capacity does not wait for the image. */
async function measure(
  ctx: Run,
  options: ProviderOptions,
  spec: OpenStackMachineSpec,
  identity: IdentityRef,
): Promise<Outcome> {
  const status: OpenStackMachineTemplateStatus = { ...ctx.self.status };
  const verdicts: Record<string, Verdict> = {};
  const lookUp = async () => {
    const cloud = await authenticate(
      ctx,
      options,
      identity,
      (verdict) => (verdicts[AUTHENTICATED] = verdict),
    );
    status.capacity = capacityOf(await lookUpFlavor(cloud, ctx.reader, spec.flavor), spec);
    status.nodeInfo = nodeInfoOf(await lookUpImage(cloud, ctx, spec.image));
    return done;
  };
  const outcome = await lookUp().catch(cloudOutcomeOf);
  verdicts.Resolved = outcome.state === 'done' ? READY : notYet('NotResolved', describe(outcome));
  await report(ctx, status, statementsOf(verdicts));
  return outcome;
}
