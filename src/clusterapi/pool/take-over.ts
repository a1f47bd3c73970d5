// The addresses that CAPO allocated for a pool. It reads nothing and changes nothing.
import { unique } from '../../common/collections.ts';
import { isDeleting } from '../../kube/objects.ts';
import { idOf } from '../family/causes.ts';
import { childName, type Child } from '../family/children.ts';
import { ledgerOf } from './ledger.ts';
import { outstanding, type Books, type Survey } from './loans.ts';
import { addressOf, allocation, borrowedBy, originOn, wasMadeFor, type Allocation } from './objects.ts';

/** Those that the ledger does not explain. After a move from CAPO, IPAddresses arrive when the pool has one. */
export function unexplained(books: Books): string[] {
  const { pool, ledger } = books;
  const hasLedger = ledgerOf(pool) !== undefined;
  if (hasLedger && isDeleting(pool)) return [];
  const { claimedIPs = [], availableIPs = [] } = (!hasLedger && pool.status) || {};
  const named = [...claimedIPs, ...availableIPs, ...outstanding(books).map(({ spec }) => spec.address)];
  return unique(named).filter((address) => !ledger.loans[address] && !borrowedBy(pool).includes(address));
}

/** CAPO's status goes on listing an address that was once borrowed, so only those that it signed are adopted. */
export function adoptions(books: Books, { sightings, tagless }: Survey): Child<Allocation>[] {
  const { pool, children } = books;
  return unexplained(books)
    .flatMap((address) => sightings.get(address) ?? [])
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
