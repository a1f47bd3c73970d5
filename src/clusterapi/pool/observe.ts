// Reading what a pool's plan is made from.
import { isIP } from 'node:net';
import { unique } from '../../common/collections.ts';
import type { Context, Index } from '../../engine/controller.ts';
import { isDeleting, keyOf } from '../../kube/objects.ts';
import type { Api } from '../../openstack/api.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { floatingIps, type FloatingIp } from '../../openstack/services/floating-ips.ts';
import { listByEach } from '../../openstack/services/neutron.ts';
import type { Source } from '../../openstack/source.ts';
import { floatingIp } from '../../resources/network/floating-ip.ts';
import { parseLookup } from '../../resources/refs.ts';
import { ipAddressClaims, ipAddresses, type IPAddressClaim } from '../api/core.ts';
import {
  openStackFloatingIPPools,
  type ExternalNetworkStatus,
  type OpenStackFloatingIPPool,
} from '../api/kinds.ts';
import { idOf, isStalled } from '../family/causes.ts';
import { childrenOf } from '../family/children.ts';
import { PAUSED } from '../family/labels.ts';
import { isClusterPaused } from '../family/pause.ts';
import { lookUpNetwork } from '../lookups.ts';
import { ledgerOf } from './ledger.ts';
import { holderOf, outstanding, type Books } from './loans.ts';
import { addressOf, borrowedBy, byPool, clusterNameOf, poolNameOf, type Pool } from './objects.ts';
import { unexplained } from './take-over.ts';

export async function readBooks(ctx: Context, pool: Pool): Promise<Books> {
  const [children, claims, issued] = await Promise.all([
    childrenOf(ctx, floatingIp),
    ctx.find(ipAddressClaims, byPool, keyOf(pool.metadata)),
    ctx.find(ipAddresses, byPool, keyOf(pool.metadata)),
  ]);
  const untouchable = new Set<IPAddressClaim>();
  for (const claim of claims) {
    const namesake = await ctx.get(ipAddresses, claim.metadata.name);
    const isBarred = namesake && poolNameOf(namesake) !== pool.metadata.name;
    const isPausedItself = claim.metadata.annotations?.[PAUSED] !== undefined;
    if (isBarred || isPausedItself || (await isClusterPaused(ctx, clusterNameOf(claim))))
      untouchable.add(claim);
  }
  const ledger = ledgerOf(pool) ?? { loans: {}, children: [] };
  return { pool, ledger, children, claims, issued, untouchable };
}

async function listAt(api: Api, addresses: string[]): Promise<Map<string, FloatingIp | undefined>> {
  const found = await listByEach(addresses, (some) => floatingIps.list(api, { floating_ip_address: some }));
  const byAddress = new Map(found.map((ip) => [ip.floating_ip_address, ip]));
  return new Map(addresses.map((address) => [address, byAddress.get(address)]));
}

/** A floating IP that no claim holds, by its address. One that is missing or on a port is followed until it is not. */
const unclaimed: Source<FloatingIp> = {
  get: async (api, address) => (await listAt(api, [address])).get(address),
  gather: listAt,
  unrest: (ip) => (!ip || ip.port_id ? 'changing' : undefined),
  pace: { firstMs: 500, longestMs: 12_000 },
};

/** The addresses that may be lent, adopted or deleted. A pool that is going needs no cloud for what it borrowed. */
export function addressesInQuestion(books: Books): string[] {
  const { pool, ledger, children } = books;
  const named = (all: typeof books.issued) => all.map(({ spec }) => spec.address);
  const held = named(outstanding(books).filter((issued) => holderOf(books, issued)));
  const all = [
    ...children.flatMap((child) => addressOf(child) ?? []),
    ...(isDeleting(pool)
      ? []
      : [...borrowedBy(pool), ...Object.keys(ledger.loans), ...named(outstanding(books))]),
  ];
  const open = all.filter((address) => !held.includes(address) || !ledger.loans[address]);
  return unique([...open, ...unexplained(books)]).filter((address) => isIP(address));
}

/** Always afresh: an address is lent or deleted on the strength of this. */
export async function sight(ctx: Context, cloud: Cloud, books: Books): Promise<Map<string, FloatingIp>> {
  const addresses = addressesInQuestion(books);
  const found = await Promise.all(
    addresses.map((address) => cloud.mirror(unclaimed).read(address, ctx.reader, 0)),
  );
  const sightings = new Map(found.flatMap((ip) => (ip ? [[ip.floating_ip_address, ip] as const] : [])));
  for (const child of books.children) {
    const [address = '', id] = [addressOf(child), idOf(child)];
    // Only the child can say that its resource has vanished.
    if (id && addresses.includes(address) && sightings.get(address)?.id !== id) cloud.poke(floatingIps, id);
  }
  return sightings;
}

const byLentId: Index<OpenStackFloatingIPPool> = {
  keysOf: (pool) => Object.values(ledgerOf(pool)?.loans ?? {}).flatMap(({ id }) => id ?? []),
};

/** Two pools may borrow one address. */
export async function lentElsewhere(ctx: Context, ids: string[]): Promise<Set<string>> {
  const lent = new Set<string>();
  for (const id of ids) {
    const lenders = await ctx.members(openStackFloatingIPPools, byLentId, id);
    if (lenders.some(({ metadata }) => metadata.uid !== ctx.self.metadata.uid)) lent.add(id);
  }
  return lent;
}

/** It is looked up once, and again if the spec comes to name another. After a move the children remember it. */
export async function networkOf(
  ctx: Context,
  cloud: Cloud,
  { pool, children }: Books,
): Promise<ExternalNetworkStatus> {
  const param = pool.spec.floatingIPNetwork;
  // A child that can allocate nothing may have been given a network that has since vanished.
  const isDoubted = children.some(isStalled);
  const known = isDoubted ? undefined : pool.status?.floatingIPNetwork;
  const agrees = (asked: string | undefined, actual: string) => !asked || asked === actual;
  if (known && agrees(param?.id, known.id) && agrees(param?.filter?.name, known.name)) return known;
  const used = parseLookup(
    children.find((child) => !isStalled(child))?.spec.resource?.floatingNetworkRef ?? '',
  )?.text;
  const {
    id,
    name,
    tags = [],
  } = await lookUpNetwork(cloud, ctx.reader, param ?? { id: used }, { external: true });
  return { id, name: name ?? '', tags: tags.length > 0 ? [...tags] : undefined };
}
