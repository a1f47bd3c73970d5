// What becomes of the addresses that are lent already. It reads nothing and changes nothing.
//
// No Cluster pauses a pool, so it runs while a move brings or takes its claims, IPAddresses and children in any
// order. Nothing is therefore concluded from an object's absence: an address goes back only when its IPAddress is
// seen being deleted.
import { awaitsObject, type Cause } from '../../causes/index.ts';
import { hasFinalizer, isDeleting } from '../../kube/objects.ts';
import type { FloatingIp } from '../../openstack/services/floating-ips.ts';
import { ipAddressClaims, type IPAddress, type IPAddressClaim } from '../api/core.ts';
import { idOf, isLost } from '../family/index.ts';
import type { Ledger, Loan } from './ledger.ts';
import {
  ADDRESS_FINALIZER,
  addressOf,
  claimUidOf,
  hasLostClaim,
  isIssuedTo,
  type Allocation,
  type Pool,
} from './objects.ts';

/** What Kubernetes has of one pool. */
export interface PoolState {
  pool: Pool;
  ledger: Ledger;
  children: Allocation[];
  claims: IPAddressClaim[];
  issued: IPAddress[];
  /** The claims that are paused, or whose name another pool's IPAddress has. */
  onHold: ReadonlySet<IPAddressClaim>;
}

/** What the cloud has said in this run. */
export interface CloudView {
  /** By address. Those that a claim is known to hold are not looked at. */
  inCloud: ReadonlyMap<string, FloatingIp>;
  /** Whether Neutron lacks tags. */
  tagless: boolean;
}

export interface PoolInputs extends PoolState, CloudView {
  /** The IDs of floating IPs that other pools have lent. */
  lentElsewhere: ReadonlySet<string>;
  /** Where to allocate, if that is known. */
  networkId: string | undefined;
}

export interface Settlement {
  loans: Map<string, Loan>;
  /** Their claims have gone, and the garbage collector leaves them to the pool. */
  abandoned: IPAddress[];
  /** Their addresses are back. */
  returned: IPAddress[];
  /** The children whose addresses are to go back to the cloud. */
  released: Allocation[];
  waits: Cause[];
}

/** The IPAddresses that still hold an address. */
export function outstanding({ issued }: PoolState): IPAddress[] {
  return issued.filter((each) => !isDeleting(each) || hasFinalizer(each, ADDRESS_FINALIZER));
}

export function holderOf({ claims }: PoolState, issued: IPAddress): IPAddressClaim | undefined {
  return claims.find((claim) => isIssuedTo(issued, claim));
}

export function missingChildren({ pool, ledger, children }: PoolState): string[] {
  if (isDeleting(pool)) return [];
  return ledger.children.filter((name) => !children.some(({ metadata }) => metadata.name === name));
}

export function associationWait(ip: FloatingIp | undefined): Cause | undefined {
  if (!ip?.port_id) return undefined;
  return {
    code: 'HeldInCloud',
    what: `floating ip ${ip.floating_ip_address}`,
    holder: 'port',
    id: ip.port_id,
  };
}

export function settle(inputs: PoolInputs): Settlement {
  const { ledger, claims, inCloud } = inputs;
  // A loan that never got as far as an IPAddress ends with its claim.
  const stands = ({ issued, claim }: Loan) =>
    issued || claims.some(({ metadata }) => metadata.name === claim);
  const loans = new Map(Object.entries(ledger.loans).filter(([, loan]) => stands(loan)));
  const result: Settlement = { loans, abandoned: [], returned: [], released: [], waits: [] };
  const confirm = ({ spec: { address, claimRef } }: IPAddress, uid: string | undefined) => {
    const id = ledger.loans[address]?.id ?? inCloud.get(address)?.id;
    loans.set(address, { claim: claimRef.name, uid, id, issued: true });
  };

  const orphans = [];
  for (const issued of outstanding(inputs)) {
    const holder = holderOf(inputs, issued);
    if (holder) confirm(issued, holder.metadata.uid);
    else orphans.push(issued);
    if (holder && isDeleting(inputs.pool))
      result.waits.push(awaitsObject(ipAddressClaims.kind, holder.metadata.name, 'deleted'));
  }
  for (const orphan of orphans) {
    const { address, claimRef } = orphan.spec;
    const loan = loans.get(address) ?? ledger.loans[address];
    const isSuperseded = loan !== undefined && loan.claim !== claimRef.name;
    if (!isSuperseded) confirm(orphan, loan?.uid);
    if (!isDeleting(orphan)) {
      // We have seen this very claim, so its absence is not a cache's lag behind a move.
      const wasSeen = loan?.uid !== undefined && loan.uid === claimUidOf(orphan);
      if (wasSeen || hasLostClaim(orphan)) result.abandoned.push(orphan);
      result.waits.push(awaitsObject(orphan.kind, orphan.metadata.name, 'deleted'));
    } else if (isSuperseded) {
      result.returned.push(orphan);
    } else if (takeBack(inputs, address, result)) {
      loans.delete(address);
      result.returned.push(orphan);
    }
  }
  return result;
}

/** Whether an address whose claim has gone is settled. If it is not, this says what is awaited. */
function takeBack(inputs: PoolInputs, address: string, { released, waits }: Settlement): boolean {
  const { pool, children, inCloud } = inputs;
  const owner = children.find((child) => addressOf(child) === address);
  // Any of these may turn out to own it.
  const unreported = children.filter((child) => idOf(child) && !addressOf(child) && !isLost(child));
  const [unknown] = owner
    ? []
    : [...missingChildren(inputs), ...unreported.map(({ metadata }) => metadata.name)];
  const wait = unknown ? awaitsObject('FloatingIP', unknown, 'ready') : associationWait(inCloud.get(address));
  if (wait) waits.push(wait);
  else if (owner && pool.spec.reclaimPolicy === 'Delete') released.push(owner);
  else return true;
  return false;
}
