import { Mutex } from '../../common/mutex.ts';
import { defineController, type Context, type Controller } from '../../engine/controller.ts';
import { describe, done, refuse, Superseded, waiting, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, isDeleting, withFinalizer, withoutFinalizers, type Kind } from '../../kube/objects.ts';
import type { FloatingIp } from '../../openstack/services/floating-ips.ts';
import { lacksTags } from '../../openstack/services/neutron.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { resourceKinds } from '../../resources/index.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { INVALID, waitingFor } from '../../resources/messages.ts';
import { floatingIp } from '../../resources/network/floating-ip.ts';
import { ipAddressClaims, ipAddresses } from '../api/core.ts';
import {
  openStackFloatingIPPools,
  type OpenStackFloatingIPPool,
  type OpenStackFloatingIPPoolStatus,
} from '../api/kinds.ts';
import { childWrites, deletionWait, removeChild, updateChild, type Family } from '../family/children.ts';
import { familyKinds } from '../family/composition.ts';
import { identityKinds } from '../family/identity.ts';
import { withWayOut } from '../family/inheritance.ts';
import { applyAll, report, warnOfFaults } from '../family/parent.ts';
import { isPaused } from '../family/pause.ts';
import { secretReleaseWaits } from '../family/secret-copies.ts';
import { AUTHENTICATED, notYet, statementsOf, type Verdict } from '../family/verdicts.ts';
import type { ProviderOptions } from '../options.ts';
import { authenticate } from '../family/authenticate.ts';
import { LEDGER, ledgerOf, withLedger } from './ledger.ts';
import { outstanding, type Books, type Survey } from './loans.ts';
import { ADDRESS_FINALIZER, allocation, POOL_FINALIZER } from './objects.ts';
import { addressesInQuestion, lentElsewhere, networkOf, readBooks, sight } from './observe.ts';
import { planPool, type Plan } from './plan.ts';
import { CLOUD_ERROR, POOL_READY, poolVerdict } from './status.ts';
import { adoptions } from './take-over.ts';

interface Run {
  ctx: Context<OpenStackFloatingIPPool>;
  options: ProviderOptions;
  family: Family;
  /** By floating IP, so that two pools that borrow one do not both lend it. */
  lending: Mutex;
  /** What the run has learnt. The rest of the status stays as it was. */
  status: OpenStackFloatingIPPoolStatus;
  verdicts: Record<string, Verdict>;
}

export function poolController(options: ProviderOptions): Controller {
  const lending = new Mutex();
  return defineController<OpenStackFloatingIPPool, Kind, Kind>({
    name: 'openstackfloatingippool',
    kind: openStackFloatingIPPools,
    reads: [...resourceKinds, ...familyKinds, ...identityKinds, ipAddressClaims],
    writes: childWrites<Kind>([floatingIp, ipAddresses]),
    writesStatus: true,
    selects: (pool) => !isBeingMoved(pool) && (!isDeleting(pool) || hasFinalizer(pool, POOL_FINALIZER)),
    lane: ({ spec }) => JSON.stringify([openStackFloatingIPPools.kind, spec?.identityRef]),

    async reconcile(ctx) {
      if (await isPaused(ctx)) return done;
      warnOfFaults(ctx);
      const status = { claimedIPs: [], availableIPs: [], ...ctx.self.status };
      const family = { clusterName: undefined, eventsTo: ctx.self };
      const run: Run = { ctx, options, family, lending, status, verdicts: {} };
      const outcome = await serve(run).catch((error: unknown) => {
        const failure = cloudOutcomeOf(error);
        run.verdicts[POOL_READY] = notYet(CLOUD_ERROR, describe(failure));
        return failure;
      });
      if (isDeleting(ctx.self) && outcome.state === 'done')
        await ctx.editSelf((pool) => withoutFinalizers(pool, POOL_FINALIZER));
      else await report(ctx, status, statementsOf(run.verdicts));
      return outcome;
    },
  });
}

async function serve(run: Run): Promise<Outcome> {
  const { ctx, family, status } = run;
  const pool = { ...ctx.self, spec: ctx.self.spec ?? refuse(INVALID, 'the pool has no spec') };
  const books = await readBooks(ctx, pool);
  if ([...books.children, ...books.issued, ...books.claims].some(isBeingMoved))
    return waiting(['Waiting for the move to end']);
  const inheriting = <T>(work: Promise<T>) =>
    isDeleting(pool) && !ledgerOf(pool) ? withWayOut(POOL_FINALIZER, work) : work;
  const { network, ...survey } = await inheriting(consultCloud(run, books));
  const adopters = adoptions(books, survey);
  if (adopters.length > 0) {
    await inheriting(applyAll(ctx, family, adopters));
    return waiting(adopters.map(({ name }) => waitingFor(floatingIp.kind, name, 'ready')));
  }

  const plan = await commit(run, books, survey);
  status.claimedIPs = plan.claimed;
  status.availableIPs = plan.available;
  status.failedIPs = plan.failed.length > 0 ? plan.failed : undefined;
  const waits = [...plan.waits, ...(await carryOut(run, books, plan))];
  if (isDeleting(pool) && waits.length === 0) waits.push(...(await lastWaits(ctx, books)));
  run.verdicts[POOL_READY] = poolVerdict(books, { ...plan, waits }, network);
  return network.state === 'done' ? waiting(waits) : network;
}

/** A network that cannot be found stops new allocations, and nothing else. */
async function consultCloud({ ctx, options, status, verdicts }: Run, books: Books) {
  const isGoing = isDeleting(books.pool);
  if (isGoing && addressesInQuestion(books).length === 0)
    return { sightings: new Map<string, FloatingIp>(), tagless: false, network: done };
  const cloud = await authenticate(
    ctx,
    options,
    books.pool.spec.identityRef,
    (verdict) => (verdicts[AUTHENTICATED] = verdict),
  );
  const findNetwork = async () => {
    status.floatingIPNetwork = undefined;
    status.floatingIPNetwork = await networkOf(ctx, cloud, books);
    return done;
  };
  const network = isGoing ? done : await findNetwork().catch(cloudOutcomeOf);
  return { sightings: await sight(ctx, cloud, books), tagless: await lacksTags(cloud.api), network };
}

/** Plans, and writes the ledger, provided that it is still the one that was planned from. */
function commit({ ctx, lending, status }: Run, books: Books, survey: Survey): Promise<Plan> {
  const ids = [...survey.sightings.values()].map(({ id }) => id);
  return lending.run(ids, async () => {
    const networkId = status.floatingIPNetwork?.id;
    const plan = planPool({ ...books, ...survey, networkId, lentElsewhere: await lentElsewhere(ctx, ids) });
    await ctx.editSelf((pool) => {
      if (pool.metadata.annotations?.[LEDGER] !== books.pool.metadata.annotations?.[LEDGER])
        throw new Superseded();
      return withLedger(withFinalizer(pool, POOL_FINALIZER), plan.ledger);
    });
    return plan;
  });
}

/** Returns the waits for the children that are going. One write that is refused does not hold up the others. */
async function carryOut({ ctx, family }: Run, { pool, children }: Books, plan: Plan): Promise<string[]> {
  const waits: string[] = [];
  const writes = [
    applyAll(ctx, family, plan.create),
    ...plan.issue.map((issued) => ctx.create(ipAddresses, issued)),
    ...plan.abandoned.map((issued) => ctx.delete(ipAddresses, issued)),
    ...plan.returned.map((issued) =>
      ctx.edit(ipAddresses, issued, (now) => withoutFinalizers(now, ADDRESS_FINALIZER)),
    ),
    ...children.map(async (child) => {
      const fate = plan.discard.get(child);
      const wanted = allocation(pool, child.metadata.name, child.spec.resource, fate);
      const current = await updateChild(ctx, family, child, wanted);
      if (current && fate) waits.push(await removeChild(ctx, floatingIp, current));
    }),
  ];
  await Promise.allSettled(writes);
  await Promise.all(writes);
  return waits.sort();
}

/** What must have gone before the pool's finalizer does. */
async function lastWaits(ctx: Context, books: Books): Promise<string[]> {
  const { type, name } = books.pool.spec.identityRef;
  const waits = [...outstanding(books), ...books.children].map(deletionWait);
  return waits.length === 0 && type === 'Secret' ? secretReleaseWaits(ctx, name) : waits;
}
