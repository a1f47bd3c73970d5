import { awaitsPart } from '../../causes/index.ts';
import { defineController, type Context, type Controller } from '../../engine/controller.ts';
import { done, waitFor, type Outcome } from '../../engine/outcome.ts';
import { isDeleting, keyOf, type Kind } from '../../kube/objects.ts';
import { flavors } from '../../openstack/services/flavors.ts';
import { image } from '../../resources/image/image.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { clusters } from '../api/core.ts';
import {
  openStackMachines,
  openStackMachineTemplates,
  type IdentityRef,
  type OpenStackMachineSpec,
  type OpenStackMachineTemplate,
  type OpenStackMachineTemplateStatus,
} from '../api/kinds.ts';
import { infrastructureOf } from '../cluster/spec.ts';
import { familyKinds } from '../family/composition.ts';
import {
  attempt,
  authenticate,
  AUTHENTICATED,
  identityKinds,
  isClusterPaused,
  isPaused,
  notYet,
  ownerNamed,
  READY,
  report,
  type Verdicts,
} from '../family/index.ts';
import { lookUpImage, lookUpOne } from '../lookups.ts';
import type { ProviderOptions } from '../options.ts';
import { byTemplate, withPairsOf } from './address-pairs.ts';
import { capacityOf, nodeInfoOf } from './capacity.ts';

type TemplateContext = Context<OpenStackMachineTemplate>;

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
      const owner = ownerNamed(ctx.self, clusters);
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

async function identityOf(ctx: TemplateContext, clusterName: string): Promise<IdentityRef> {
  const cluster = await infrastructureOf(ctx, clusterName);
  return cluster?.spec.identityRef ?? waitFor(awaitsPart(`the OpenStackCluster of Cluster/${clusterName}`));
}

/** What cannot be looked up stays as it was, and the capacity does not wait for the image. */
async function measure(
  ctx: TemplateContext,
  options: ProviderOptions,
  spec: OpenStackMachineSpec,
  identity: IdentityRef,
): Promise<Outcome> {
  const status: OpenStackMachineTemplateStatus = { ...ctx.self.status };
  const verdicts: Verdicts = {};
  const { problem } = await attempt(async () => {
    const cloud = await authenticate(
      ctx,
      options.clouds,
      identity,
      (verdict) => (verdicts[AUTHENTICATED] = verdict),
    );
    status.capacity = capacityOf(await lookUpOne(cloud, ctx.reader, flavors, spec.flavor), spec);
    status.nodeInfo = nodeInfoOf(await lookUpImage(cloud, ctx, spec.image));
  });
  await report(ctx, status, { ...verdicts, Resolved: problem ? notYet('NotResolved', problem) : READY });
  return problem ?? done;
}
