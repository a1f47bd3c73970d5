// From a pool's spec and claims to its children and bindings. It reads nothing and changes nothing.
import { sortBy, unique } from '../../common/collections.ts';
import { hasFinalizer, isDeleting } from '../../kube/objects.ts';
import type { FloatingIp } from '../../openstack/services/floating-ips.ts';
import type { IPAddress, IPAddressClaim } from '../api/core.ts';
import {
  adoptionsPending,
  byId,
  childName,
  idOf,
  isAdopting,
  isLost,
  PARENT_FINALIZER,
  type Child,
} from '../family/index.ts';
import type { Ledger, Loan } from './ledger.ts';
import {
  associationWait,
  missingChildren,
  outstanding,
  settle,
  type PoolInputs,
  type Settlement,
} from './loans.ts';
import {
  addressOf,
  allocation,
  borrowedBy,
  ipAddressFor,
  onDeleteOf,
  originOn,
  type Allocation,
  type OnDelete,
} from './objects.ts';

export interface PoolPlan extends Omit<Settlement, 'loans' | 'released'> {
  /** To be written before anything else is done. */
  ledger: Ledger;
  issue: IPAddress[];
  create: Child<Allocation>[];
  discard: Map<Allocation, OnDelete>;
  claimed: string[];
  available: string[];
  /** They do not exist, or something else has them. */
  failed: string[];
  /** Whether `maxIPs` keeps a claim waiting. */
  exhausted: boolean;
}

export function planPool(inputs: PoolInputs): PoolPlan {
  const { pool, children, onHold } = inputs;
  const { loans, released, ...settlement } = settle(inputs);
  // A pool that is going does not wait for what a move left behind.
  const reserved = isDeleting(pool) ? [] : loans.keys();
  const held = new Set([...reserved, ...outstanding(inputs).map(({ spec }) => spec.address)]);
  const { free, failed } = unclaimedIn(inputs, held);
  const { issue, unserved } = lend(inputs, loans, free);
  const claimed = unique([...held, ...issue.map(({ spec }) => spec.address)]).sort();

  // CAPO takes -1 for no limit.
  const { maxIPs = -1 } = pool.spec;
  const room = maxIPs === -1 ? Infinity : Math.max(0, maxIPs - claimed.length);
  const demand = unserved.filter((claim) => !onHold.has(claim)).length;
  const coming = children.filter((child) => !addressOf(child) && !isLost(child) && !isDeleting(child));
  const surplus = surplusOf(inputs, coming, Math.min(unserved.length, room));
  const { discard, waits } = discardsOf(inputs, held, released, surplus);
  const missing = missingChildren(inputs);
  const shortfall = missing.length > 0 ? 0 : Math.min(demand, room) - coming.length;
  const kept = children.filter((child) => !discard.has(child) && hasFinalizer(child, PARENT_FINALIZER));
  return {
    ...settlement,
    ledger: {
      loans: Object.fromEntries(loans),
      children: [...missing, ...kept.map(({ metadata }) => metadata.name)].sort(),
    },
    issue,
    create: newChildren(inputs, shortfall),
    discard,
    claimed,
    available: free.map((ip) => ip.floating_ip_address),
    failed,
    exhausted: demand > room,
    waits: [...settlement.waits, ...waits],
  };
}

/** The addresses that no claim holds, the borrowed ones first. */
function unclaimedIn({ pool, children, inCloud, lentElsewhere }: PoolInputs, held: ReadonlySet<string>) {
  const ownIds = new Map(children.map((child) => [addressOf(child), idOf(child)]));
  const own = children.flatMap((child) => (isDeleting(child) ? [] : (addressOf(child) ?? [])));
  const borrowed = borrowedBy(pool);
  const free: FloatingIp[] = [];
  const failed: string[] = [];
  for (const address of isDeleting(pool) ? [] : unique([...borrowed, ...own.sort()])) {
    if (held.has(address)) continue;
    const ip = inCloud.get(address);
    // One of ours may have been deleted, and its address allocated to somebody else.
    const isMeant = ip && (borrowed.includes(address) || ownIds.get(address) === ip.id);
    if (isMeant && !ip.port_id && !lentElsewhere.has(ip.id)) free.push(ip);
    else failed.push(address);
  }
  return { free, failed };
}

/** Serves the claims that have no IPAddress, oldest first. It takes from `free`, and adds to `loans`. */
function lend({ pool, claims, issued, onHold }: PoolInputs, loans: Map<string, Loan>, free: FloatingIp[]) {
  const taken = new Set(issued.map(({ metadata }) => metadata.name));
  const open = claims.filter(
    (claim) => !isDeleting(pool) && !isDeleting(claim) && !taken.has(claim.metadata.name),
  );
  const issue: IPAddress[] = [];
  const unserved: IPAddressClaim[] = [];
  const grant = (claim: IPAddressClaim, address: string, id: string | undefined) => {
    loans.set(address, { claim: claim.metadata.name, uid: claim.metadata.uid, id, issued: false });
    issue.push(ipAddressFor(claim, address, pool));
  };
  for (const claim of sortBy(open, ({ metadata }) => `${metadata.creationTimestamp} ${metadata.name}`)) {
    const promised = [...loans].find(([, loan]) => loan.claim === claim.metadata.name);
    if (promised) {
      const [address, loan] = promised;
      // If this very claim has had its IPAddress, a move is taking both away.
      const hasHadIt = loan.issued && loan.uid === claim.metadata.uid;
      if (!hasHadIt && !onHold.has(claim)) grant(claim, address, loan.id);
    } else if (!claim.status?.addressRef?.name) {
      const ip = onHold.has(claim) ? undefined : free.shift();
      if (ip) grant(claim, ip.floating_ip_address, ip.id);
      else unserved.push(claim);
    }
  }
  return { issue, unserved };
}

/** The children that have allocated nothing yet, and that nobody waits for or that ask the wrong network. */
function surplusOf({ networkId }: PoolInputs, coming: Allocation[], wanted: number): Allocation[] {
  const empty = coming.filter((child) => !idOf(child));
  const asksRightly = ({ spec }: Allocation) =>
    !networkId || spec.resource?.floatingNetworkRef === byId(networkId);
  const needed = empty.filter(asksRightly).slice(0, Math.max(0, wanted - (coming.length - empty.length)));
  return empty.filter((child) => !needed.includes(child));
}

function discardsOf(
  inputs: PoolInputs,
  held: ReadonlySet<string>,
  released: Allocation[],
  surplus: Allocation[],
) {
  const { pool, children, inCloud } = inputs;
  const policy = onDeleteOf(pool);
  const waits = adoptionsPending(children);
  const onDeleteFor = (child: Allocation): OnDelete | undefined => {
    const address = addressOf(child);
    const isUnwanted = isDeleting(pool) || isDeleting(child);
    if (!hasFinalizer(child, PARENT_FINALIZER)) return child.spec.managedOptions?.onDelete ?? policy;
    if (isAdopting(child)) return undefined;
    if (isLost(child)) return policy;
    if (!idOf(child)) return isUnwanted || surplus.includes(child) ? 'delete' : undefined;
    if (address === undefined) return isDeleting(pool) && held.size === 0 ? policy : undefined;
    if (borrowedBy(pool).includes(address)) return 'detach';
    if (released.includes(child)) return 'delete';
    if (!isUnwanted || held.has(address)) return undefined;
    const wait = policy === 'delete' && associationWait(inCloud.get(address));
    if (wait) waits.push(wait);
    return wait ? undefined : policy;
  };
  const discard = new Map<Allocation, OnDelete>();
  for (const child of children) {
    const onDelete = onDeleteFor(child);
    if (onDelete) discard.set(child, onDelete);
  }
  return { discard, waits };
}

/** They take the lowest numbers that are free, so a create whose reply was lost is not made twice. */
function newChildren({ pool, children, networkId, tagless }: PoolInputs, count: number): Child<Allocation>[] {
  if (!networkId || count <= 0) return [];
  return Array.from({ length: children.length + count }, (_, n) => childName(pool, `address-${n}`))
    .filter((name) => !children.some(({ metadata }) => metadata.name === name))
    .slice(0, count)
    .map((name) => allocation(pool, name, originOn(pool, networkId, tagless)));
}
