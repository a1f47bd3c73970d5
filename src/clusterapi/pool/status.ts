// What a pool and a claim say of themselves. It reads nothing and changes nothing.
import { awaitsObject, type Cause } from '../../causes/index.ts';
import { unlessEmpty } from '../../common/collections.ts';
import { conditionOf } from '../../engine/conditions.ts';
import { describe, waiting, type Outcome } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import { ipAddresses, type IPAddress, type IPAddressClaim } from '../api/core.ts';
import type { ExternalNetworkStatus, OpenStackFloatingIPPool } from '../api/kinds.ts';
import {
  hasFailed,
  labelOf,
  notYet,
  OPENSTACK_ERROR,
  problemAmong,
  READY,
  refusalAmong,
  withWayOut,
  type Child,
  type Progress,
  type Report,
  type State,
  type Verdict,
} from '../family/index.ts';
import { ledgerOf } from './ledger.ts';
import { missingChildren, type PoolState } from './loans.ts';
import { isIssuedTo, poolNameOf } from './objects.ts';
import type { PoolPlan } from './plan.ts';

export const POOL_READY = 'OpenstackFloatingIPPoolReadyCondition';
const MAX_REACHED = 'MaxIPsReached';

/** What a run has decided. There is no plan during a move, or while CAPO's addresses are being adopted. */
export interface Decision {
  state: PoolState;
  network?: { value?: ExternalNetworkStatus; problem?: Outcome };
  adopters: Child[];
  plan?: PoolPlan;
  waits: Cause[];
}

export function poolReport(
  { self }: State<OpenStackFloatingIPPool>,
  progress: Progress<Decision>,
): Report<OpenStackFloatingIPPool> {
  const { found, planned, interruption } = progress;
  const { network, plan, waits = [] } = found ?? {};
  const status = {
    claimedIPs: [],
    availableIPs: [],
    ...self.status,
    ...(network && { floatingIPNetwork: network.value }),
    ...(plan && {
      claimedIPs: plan.claimed,
      availableIPs: plan.available,
      failedIPs: unlessEmpty(plan.failed),
    }),
  };
  const own = interruption ?? refusalAmong(planned);
  const problem = own && isDeleting(self) && !ledgerOf(self) ? withWayOut(own, self) : own;
  const verdict = problem ? notYet(OPENSTACK_ERROR, problem) : found && poolVerdict(found);
  return {
    status,
    conditions: { [POOL_READY]: verdict },
    problems: [problem, network?.problem, waiting(waits)],
  };
}

function poolVerdict({ state, network, plan, waits }: Decision): Verdict | undefined {
  const { pool, children } = state;
  const problem = problemAmong(children);
  const [missing] = missingChildren(state);
  if (!plan) return undefined;
  if (isDeleting(pool)) return notYet('Deleting', waiting(waits));
  if (missing) return notYet('WaitingForMove', { code: 'AwaitsMove', missing });
  if (network?.problem) return notYet('UnableToFindNetwork', network.problem);
  if (hasFailed(problem)) return notYet(OPENSTACK_ERROR, problem);
  const said = `No address is free, and maxIPs is ${pool.spec.maxIPs}`;
  return plan.exhausted
    ? notYet(MAX_REACHED, { code: 'PoolExhausted', said })
    : { ...READY, message: describe(waiting(waits)) };
}

/** Why a claim has no address, in Cluster API's reasons. `namesake` is the IPAddress that has its name. */
export function unboundVerdict(
  claim: IPAddressClaim,
  namesake: IPAddress | undefined,
  pool: OpenStackFloatingIPPool | undefined,
): Verdict {
  const { kind, name } = claim.spec.poolRef;
  const address = `${ipAddresses.kind}/${claim.metadata.name}`;
  const unbound = (reason: string, message: string) => ({ status: false, reason, message });
  if (!pool) return notYet('PoolNotReady', awaitsObject(kind, name, 'created'));
  if (isDeleting(pool)) return unbound('PoolNotReady', `${labelOf(pool)} is being deleted`);
  if (namesake && !isIssuedTo(namesake, claim)) {
    const whose = poolNameOf(namesake) === name ? 'an earlier claim' : 'another pool';
    return unbound('AllocationFailed', `Waiting for ${address}, of ${whose}, to be deleted`);
  }
  if (claim.status?.addressRef?.name)
    return unbound('AllocationFailed', `${address} has gone: delete the claim and create it again`);
  const ready = conditionOf(pool, POOL_READY);
  if (ready?.status !== 'False') return unbound('PoolNotReady', 'Waiting for an address to be allocated');
  const reason = { [MAX_REACHED]: 'PoolExhausted', [OPENSTACK_ERROR]: 'AllocationFailed' }[ready.reason];
  return unbound(reason ?? 'PoolNotReady', `${labelOf(pool)}: ${ready.message}`);
}
