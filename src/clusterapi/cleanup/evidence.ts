// What ties a resource to one cluster: its machines, the subnets that it made, and what its own API says.
import { chunks, unique } from '../../common/collections.ts';
import { canonicalIp, isWithin } from '../../common/ip.ts';
import type { Reader } from '../../common/topics.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { ports } from '../../openstack/services/ports.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { timeOf } from '../../resources/fields.ts';
import type { Deleter, Fate } from '../../resources/leftovers.ts';
import type { Leftover, Leftovers } from './record.ts';
import type { Workload } from './workload.ts';

/** An address means nothing without its subnet: two clusters often have the same range. */
export interface Address {
  ip: string;
  subnetId: string;
}

export interface Machines {
  /** `since` is when the machine got it. Before that it may have been anybody's. */
  addresses: (Address & { networkId: string; since: string | undefined })[];
  /** What their ports and servers have that no spec asked for. */
  groupIds: string[];
  volumeIds: string[];
}

export interface Evidence {
  cloud: Cloud;
  reader: Reader;
  /** Whether the machines have gone, and what is found is about to be deleted. */
  isLast: boolean;
  /** How old a list of the project may be, in a look that is not the last. */
  listMaxAgeMs?: number;
  /** What earlier looks found. */
  known: Leftovers;
  machines: Machines;
  ownSubnets: { id: string; cidr: string }[];
  routerId: string | undefined;
  /** Undefined unless the cluster's API has just answered. */
  workload: Workload | undefined;
  /** Whether another cluster, which lives on, has recorded this resource too. */
  hasRival(id: string): Promise<boolean>;
}

/** A leftover, as it has just been seen. */
export interface Finding extends Leftover {
  /** Absent where it goes with another. */
  remove?(by: Deleter): Promise<Fate>;
}

export function recorded({ known }: Evidence, type: Leftover['type'], id: string): Leftover | undefined {
  return known.items.find((item) => item.type === type && item.id === id);
}

export function machineAt({ machines }: Evidence, { ip, subnetId }: Address) {
  return machines.addresses.find((own) => own.subnetId === subnetId && own.ip === canonicalIp(ip));
}

/** False where either time is unknown. The services' clocks may differ by `slackMs`. */
export function isOlder(time: string | undefined, than: string | undefined, slackMs = 0): boolean {
  return Date.parse(timeOf(time) ?? '') + slackMs < Date.parse(timeOf(than) ?? '');
}

const ADDRESSES_PER_URL = 50;

/** Those of these addresses at which there is a port now, other than one of the cluster's machines. */
export async function heldByOthers<A extends Address>(evidence: Evidence, addresses: A[]): Promise<A[]> {
  const { cloud, reader } = evidence;
  const doubtful = addresses.filter((address) => !machineAt(evidence, address));
  const lists = chunks(
    unique(doubtful.map(({ ip }) => `ip_address=${canonicalIp(ip)}`)),
    ADDRESSES_PER_URL,
  ).map((fixed_ips) => ports.list(cloud.api, { fixed_ips }));
  const taken = (await Promise.all(lists)).flat().flatMap(({ fixed_ips }) => fixed_ips);
  const held = [];
  for (const address of doubtful) {
    const holders = taken.filter(({ ip_address }) => ip_address === canonicalIp(address.ip));
    if (holders.length === 0) continue;
    // An address outside the subnet is reached through a router, and may then be that of any of them.
    const cidr = (await cloud.mirror(subnets).read(address.subnetId, reader))?.cidr;
    const isLocal = cidr !== undefined && isWithin(address.ip, cidr);
    if (!isLocal || holders.some(({ subnet_id }) => subnet_id === address.subnetId)) held.push(address);
  }
  return held;
}
