// What a pool and a claim say of themselves. It reads nothing and changes nothing.
import { conditionOf } from '../../engine/conditions.ts';
import { describe, type Outcome } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import { waitingFor } from '../../resources/messages.ts';
import { ipAddresses, type IPAddress, type IPAddressClaim } from '../api/core.ts';
import type { OpenStackFloatingIPPool } from '../api/kinds.ts';
import { causeOf } from '../family/causes.ts';
import { notYet, READY, type Verdict } from '../family/verdicts.ts';
import { LEDGER } from './ledger.ts';
import { missingChildren, type Books } from './loans.ts';
import { isIssuedTo, poolNameOf } from './objects.ts';
import type { Plan } from './plan.ts';

export const POOL_READY = 'OpenstackFloatingIPPoolReadyCondition';
export const CLOUD_ERROR = 'OpenStackError';
const MAX_REACHED = 'MaxIPsReached';

export function poolVerdict(books: Books, plan: Plan, network: Outcome): Verdict {
  const { pool, children } = books;
  const cause = causeOf(children);
  const [missing] = missingChildren(books);
  if (isDeleting(pool)) return notYet('Deleting', plan.waits.join('\n'));
  if (missing) {
    const wayOut = `If it has gone for good, remove the pool's annotation ${LEDGER}.`;
    return notYet('WaitingForMove', `Waiting for FloatingIP/${missing} to arrive. ${wayOut}`);
  }
  if (network.state !== 'done') return notYet('UnableToFindNetwork', describe(network));
  if (cause?.failed) return notYet(CLOUD_ERROR, cause.message);
  if (plan.exhausted) return notYet(MAX_REACHED, `No address is free, and maxIPs is ${pool.spec.maxIPs}`);
  return { ...READY, message: plan.waits.join('\n') };
}

/** Why a claim has no address, in Cluster API's reasons. `namesake` is the IPAddress that has its name. */
export function unboundVerdict(
  claim: IPAddressClaim,
  namesake: IPAddress | undefined,
  pool: OpenStackFloatingIPPool | undefined,
): Verdict {
  const { kind, name } = claim.spec.poolRef;
  const address = `${ipAddresses.kind}/${claim.metadata.name}`;
  if (!pool) return notYet('PoolNotReady', waitingFor(kind, name, 'created'));
  if (isDeleting(pool)) return notYet('PoolNotReady', `${kind}/${name} is being deleted`);
  if (namesake && !isIssuedTo(namesake, claim)) {
    const whose = poolNameOf(namesake) === name ? 'an earlier claim' : 'another pool';
    return notYet('AllocationFailed', `Waiting for ${address}, of ${whose}, to be deleted`);
  }
  if (claim.status?.addressRef?.name)
    return notYet('AllocationFailed', `${address} has gone: delete the claim and create it again`);
  const ready = conditionOf(pool, POOL_READY);
  if (ready?.status !== 'False') return notYet('PoolNotReady', 'Waiting for an address to be allocated');
  const reason = { [MAX_REACHED]: 'PoolExhausted', [CLOUD_ERROR]: 'AllocationFailed' }[ready.reason];
  return notYet(reason ?? 'PoolNotReady', `${kind}/${name}: ${ready.message}`);
}
