import { defineController, type Context, type Controller } from '../../engine/controller.ts';
import { done, waiting, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, isDeleting, withoutFinalizers, type Kind } from '../../kube/objects.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { resourceKinds } from '../../resources/index.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { ipAddressClaims, ipAddresses } from '../api/core.ts';
import { openStackServers, type OpenStackServer } from '../api/kinds.ts';
import { childWrites } from '../family/children.ts';
import { familyKinds, isKeptByParent } from '../family/composition.ts';
import { identityKinds } from '../family/identity.ts';
import { adoptionsPending, isLeftByCapo, withWayOut } from '../family/inheritance.ts';
import { CLUSTER_NAME, PARENT_FINALIZER } from '../family/labels.ts';
import { inStages, passOnIdentity, report, warnOfFaults } from '../family/parent.ts';
import { isClusterPaused, isPaused } from '../family/pause.ts';
import { removeChildren } from '../family/removal.ts';
import { secretReleaseWaits } from '../family/secret-copies.ts';
import type { ProviderOptions } from '../options.ts';
import { adoptForDeletion, build, SERVER_FINALIZER } from './build.ts';
import { everyPart, partKinds, partRoles, partsOf } from './parts.ts';
import { releaseClaim } from './pool-address.ts';
import { departingStatus, serverStatus, type Findings } from './status.ts';

type Run = Context<OpenStackServer>;

export function serverController(options: ProviderOptions): Controller {
  return defineController<OpenStackServer, Kind, Kind>({
    name: 'openstackserver',
    kind: openStackServers,
    reads: [...resourceKinds, ...familyKinds, ...identityKinds, ipAddresses],
    writes: childWrites<Kind>([...Object.values(partKinds), ipAddressClaims]),
    writesStatus: true,
    lane: ({ spec }) => JSON.stringify([openStackServers.kind, spec?.identityRef]),

    async reconcile(ctx) {
      const clusterName = ctx.self.metadata.labels?.[CLUSTER_NAME];
      if (isBeingMoved(ctx.self) || (await isPaused(ctx)) || (await isClusterPaused(ctx, clusterName)))
        return done;
      if (isDeleting(ctx.self) && !hasFinalizer(ctx.self, SERVER_FINALIZER)) {
        // It has made nothing, and can no longer be given a finalizer. A parent that needs it makes another.
        await ctx.editSelf((server) => withoutFinalizers(server, PARENT_FINALIZER));
        return done;
      }
      return isDeleting(ctx.self) && !(await isKeptByParent(ctx))
        ? remove(ctx, options)
        : serve(ctx, options);
    },
  });
}

async function serve(ctx: Run, options: ProviderOptions): Promise<Outcome> {
  warnOfFaults(ctx);
  const findings: Findings = {};
  findings.interruption = await build(ctx, options, findings).then(() => undefined, cloudOutcomeOf);
  const { status, statements } = serverStatus(ctx.self.status, await partsOf(ctx), findings);
  await report(ctx, status, statements);

  const { interruption, problems = [], pool } = findings;
  const setbacks = [interruption, ...problems, pool].filter((each) => typeof each === 'object');
  const retried = setbacks.find((each) => each.state === 'failed' && each.retry);
  return retried ?? setbacks[0] ?? waiting(status.ready ? [] : ['Waiting for the server to be ready']);
}

async function remove(ctx: Run, options: ProviderOptions): Promise<Outcome> {
  const outcome = await tearDown(ctx, options).then(waiting, cloudOutcomeOf);
  if (outcome.state === 'done') {
    await ctx.editSelf((server) => withoutFinalizers(server, SERVER_FINALIZER));
    return done;
  }
  const isTakenOver = !isLeftByCapo(ctx.self, SERVER_FINALIZER);
  const { status, statements } = departingStatus(ctx.self.status, await partsOf(ctx), outcome, isTakenOver);
  await report(ctx, status, statements);
  return outcome;
}

async function tearDown(ctx: Run, options: ProviderOptions): Promise<string[]> {
  const identity = ctx.self.spec?.identityRef;
  await passOnIdentity(ctx, Object.values(partKinds), identity);
  if (isLeftByCapo(ctx.self, SERVER_FINALIZER))
    await withWayOut(SERVER_FINALIZER, adoptForDeletion(ctx, options));
  return inStages([
    async () => adoptionsPending(everyPart(await partsOf(ctx))),
    async () => {
      if (!(await partsOf(ctx)).association) await releaseClaim(ctx);
      return removeChildren(ctx, partRoles);
    },
    async () => (identity?.type === 'Secret' ? secretReleaseWaits(ctx, identity.name) : []),
  ]);
}
