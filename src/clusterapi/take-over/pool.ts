// The addresses that CAPO allocated for a pool. It reads nothing and changes nothing.
import { unique } from '../../common/collections.ts';
import { isDeleting } from '../../kube/objects.ts';
import type { FloatingIp } from '../../openstack/services/floating-ips.ts';
import { childName, idOf, type Child } from '../family/index.ts';
import { ledgerOf } from '../pool/ledger.ts';
import { outstanding, type CloudView, type PoolState } from '../pool/loans.ts';
import {
  addressOf,
  allocation,
  borrowedBy,
  originOn,
  signatureOf,
  type Allocation,
  type Pool,
} from '../pool/objects.ts';

/** Those that the ledger does not explain. After a move from CAPO, IPAddresses arrive when the pool has one. */
export function unexplained(state: PoolState): string[] {
  const { pool, ledger } = state;
  const hasLedger = ledgerOf(pool) !== undefined;
  if (hasLedger && isDeleting(pool)) return [];
  const { claimedIPs = [], availableIPs = [] } = (!hasLedger && pool.status) || {};
  const named = [...claimedIPs, ...availableIPs, ...outstanding(state).map(({ spec }) => spec.address)];
  return unique(named).filter((address) => !ledger.loans[address] && !borrowedBy(pool).includes(address));
}

/** CAPO's status goes on listing an address that was once borrowed, so only those that it signed are adopted. */
export function adoptions(state: PoolState, { inCloud, tagless }: CloudView): Child<Allocation>[] {
  const { pool, children } = state;
  return unexplained(state)
    .flatMap((address) => inCloud.get(address) ?? [])
    .filter(
      (ip) =>
        wasMadeFor(pool, ip) &&
        !children.some((child) => idOf(child) === ip.id || addressOf(child) === ip.floating_ip_address),
    )
    .map(({ id, floating_ip_address: floatingIP, floating_network_id: network }) => ({
      ...allocation(pool, childName(pool, `address-${floatingIP}`), {
        ...originOn(pool, network, tagless),
        floatingIP,
      }),
      adopt: id,
    }));
}

function wasMadeFor(pool: Pool, ip: FloatingIp): boolean {
  const { description, tag } = signatureOf(pool);
  return ip.description === description || (ip.tags?.includes(tag) ?? false);
}
