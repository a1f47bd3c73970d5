import { awaitsObject, awaitsPart } from '../../causes/index.ts';
import { Mutex } from '../../common/mutex.ts';
import type { Controller } from '../../engine/controller.ts';
import { Superseded } from '../../engine/outcome.ts';
import { isDeleting, withFinalizer, withoutFinalizers } from '../../kube/objects.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { ipAddressClaims, ipAddresses } from '../api/core.ts';
import { openStackFloatingIPPools } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import {
  defineParent,
  deletionWaits,
  finalizerOf,
  removeChild,
  secretReleaseWaits,
  updateChild,
} from '../family/index.ts';
import type { ProviderOptions } from '../options.ts';
import { adoptions } from '../take-over/pool.ts';
import { LEDGER, withLedger } from './ledger.ts';
import { outstanding } from './loans.ts';
import { lentElsewhere, readPool, viewCloud, type PoolRun } from './look-up.ts';
import { ADDRESS_FINALIZER, allocation } from './objects.ts';
import { planPool } from './plan.ts';
import { poolReport, type Decision } from './status.ts';

/** No Cluster pauses a pool, and its plan covers its deletion too. */
export function poolController(options: ProviderOptions): Controller {
  /** By floating IP, so that two pools that borrow one do not both lend it. */
  const lending = new Mutex();
  return defineParent({
    kind: openStackFloatingIPPools,
    roles: [{ kind: kinds.floatingIp }],
    reads: [ipAddressClaims, openStackFloatingIPPools],
    writes: [ipAddresses, kinds.floatingIp],
    around: async () => ({ clusterName: undefined }),
    lookUp: (run) => decide(run, lending),
    children: (_, { adopters, plan }) => ({ children: plan?.create ?? adopters, keep: () => true }),
    write,
    status: poolReport,
  })(options);
}

/** Plans, and writes the ledger, provided that it is still the one that was planned from. */
async function decide(run: PoolRun, lending: Mutex): Promise<Decision> {
  const { ctx, spec } = run;
  const state = await readPool(run);
  if ([...state.children, ...state.issued, ...state.claims].some(isBeingMoved))
    return { state, adopters: [], waits: [awaitsPart('the move to end')] };
  const { network, ...view } = await viewCloud(run, state);
  const adopters = adoptions(state, view);
  if (adopters.length > 0)
    return {
      state,
      network,
      adopters,
      waits: adopters.map(({ kind, name }) => awaitsObject(kind.kind, name, 'ready')),
    };

  const ids = [...view.inCloud.values()].map(({ id }) => id);
  const plan = await lending.run(ids, async () => {
    const networkId = network?.value?.id;
    const planned = planPool({ ...state, ...view, networkId, lentElsewhere: await lentElsewhere(ctx, ids) });
    await ctx.editSelf((pool) => {
      if (pool.metadata.annotations?.[LEDGER] !== state.pool.metadata.annotations?.[LEDGER])
        throw new Superseded();
      return withLedger(withFinalizer(pool, finalizerOf(pool)), planned.ledger);
    });
    return planned;
  });
  const waits = [...plan.waits, ...[...plan.discard.keys()].flatMap(deletionWaits)];
  if (isDeleting(state.pool) && waits.length === 0) {
    const left = [...outstanding(state), ...state.children].flatMap(deletionWaits);
    waits.push(...(left.length > 0 ? left : await secretReleaseWaits(ctx, spec.identityRef)));
  }
  return { state, network, adopters, plan, waits };
}

/** A child that has gone meanwhile is not made again. One write that is refused does not hold up the others. */
async function write(run: PoolRun, { state: { pool, children }, plan }: Decision): Promise<void> {
  const { ctx } = run;
  if (!plan) return;
  const writes = [
    ...plan.issue.map((issued) => ctx.create(ipAddresses, issued)),
    ...plan.abandoned.map((issued) => ctx.delete(ipAddresses, issued)),
    ...plan.returned.map((issued) =>
      ctx.edit(ipAddresses, issued, (now) => withoutFinalizers(now, ADDRESS_FINALIZER)),
    ),
    ...children.map(async (child) => {
      const onDelete = plan.discard.get(child);
      const current = await updateChild(
        ctx,
        run,
        child,
        allocation(pool, child.metadata.name, child.spec.resource, onDelete),
      );
      if (current && onDelete) await removeChild(ctx, kinds.floatingIp, current);
    }),
  ];
  await Promise.allSettled(writes);
  await Promise.all(writes);
}
