// Reading what a pool's plan is made from.
import { isIP } from 'node:net';
import { unique } from '../../common/collections.ts';
import type { Reader } from '../../common/topics.ts';
import type { Index } from '../../engine/controller.ts';
import { isDeleting, keyOf } from '../../kube/objects.ts';
import type { Api } from '../../openstack/api.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { floatingIps, type FloatingIp } from '../../openstack/services/floating-ips.ts';
import { listByEach } from '../../openstack/services/listing.ts';
import { lacksTags } from '../../openstack/services/neutron.ts';
import type { Source } from '../../openstack/source.ts';
import { ipAddressClaims, ipAddresses, type IPAddressClaim } from '../api/core.ts';
import { openStackFloatingIPPools, type OpenStackFloatingIPPool } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import {
  attempt,
  idIn,
  idOf,
  isClusterPaused,
  isStalled,
  ofKind,
  PAUSED,
  type Run,
} from '../family/index.ts';
import { lookUpNetwork, summaryOf } from '../lookups.ts';
import { unexplained } from '../take-over/pool.ts';
import { ledgerOf } from './ledger.ts';
import { holderOf, outstanding, type PoolState } from './loans.ts';
import { addressOf, borrowedBy, byPool, clusterNameOf, poolNameOf } from './objects.ts';

export type PoolRun = Run<
  OpenStackFloatingIPPool,
  typeof ipAddressClaims | typeof openStackFloatingIPPools,
  typeof ipAddresses | typeof kinds.floatingIp
>;

export async function readPool({ ctx, self: pool, ...run }: PoolRun): Promise<PoolState> {
  const children = ofKind(run.children, kinds.floatingIp);
  const claims = await ctx.find(ipAddressClaims, byPool, keyOf(pool.metadata));
  const issued = await ctx.find(ipAddresses, byPool, keyOf(pool.metadata));
  const onHold = new Set<IPAddressClaim>();
  for (const claim of claims) {
    const namesake = await ctx.get(ipAddresses, claim.metadata.name);
    const isNameTaken = namesake && poolNameOf(namesake) !== pool.metadata.name;
    const isPausedItself = claim.metadata.annotations?.[PAUSED] !== undefined;
    if (isNameTaken || isPausedItself || (await isClusterPaused(ctx, clusterNameOf(claim))))
      onHold.add(claim);
  }
  const ledger = ledgerOf(pool) ?? { loans: {}, children: [] };
  return { pool, ledger, children, claims, issued, onHold };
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
function addressesInQuestion(state: PoolState): string[] {
  const { pool, ledger, children } = state;
  const named = (all: typeof state.issued) => all.map(({ spec }) => spec.address);
  const held = named(outstanding(state).filter((issued) => holderOf(state, issued)));
  const all = [
    ...children.flatMap((child) => addressOf(child) ?? []),
    ...(isDeleting(pool)
      ? []
      : [...borrowedBy(pool), ...Object.keys(ledger.loans), ...named(outstanding(state))]),
  ];
  const open = all.filter((address) => !held.includes(address) || !ledger.loans[address]);
  return unique([...open, ...unexplained(state)]).filter((address) => isIP(address));
}

/** A network that cannot be found stops new allocations, and nothing else. */
export async function viewCloud(run: PoolRun, state: PoolState) {
  const isGoing = isDeleting(state.pool);
  if (isGoing && addressesInQuestion(state).length === 0)
    return { inCloud: new Map<string, FloatingIp>(), tagless: false };
  const cloud = await run.openCloud();
  const network = isGoing ? undefined : await attempt(() => networkOf(cloud, run.ctx.reader, state));
  return {
    inCloud: await readAddresses(cloud, run.ctx.reader, state),
    tagless: await lacksTags(cloud.api),
    network,
  };
}

/** Always afresh: an address is lent or deleted on the strength of this. */
async function readAddresses(
  cloud: Cloud,
  reader: Reader,
  state: PoolState,
): Promise<Map<string, FloatingIp>> {
  const addresses = addressesInQuestion(state);
  const found = await Promise.all(
    addresses.map((address) => cloud.mirror(unclaimed).read(address, reader, 0)),
  );
  const inCloud = new Map(found.flatMap((ip) => (ip ? [[ip.floating_ip_address, ip] as const] : [])));
  for (const child of state.children) {
    const [address = '', id] = [addressOf(child), idOf(child)];
    // Only the child can say that its resource has vanished.
    if (id && addresses.includes(address) && inCloud.get(address)?.id !== id) cloud.poke(floatingIps, id);
  }
  return inCloud;
}

const byLentId: Index<OpenStackFloatingIPPool> = {
  keysOf: (pool) => Object.values(ledgerOf(pool)?.loans ?? {}).flatMap(({ id }) => id ?? []),
};

/** Two pools may borrow one address. */
export async function lentElsewhere(ctx: PoolRun['ctx'], ids: string[]): Promise<Set<string>> {
  const lent = new Set<string>();
  for (const id of ids) {
    const lenders = await ctx.members(openStackFloatingIPPools, byLentId, id);
    if (lenders.some(({ metadata }) => metadata.uid !== ctx.self.metadata.uid)) lent.add(id);
  }
  return lent;
}

/** It is looked up once, and again if the spec comes to name another. After a move the children remember it. */
async function networkOf(cloud: Cloud, reader: Reader, { pool, children }: PoolState) {
  const param = pool.spec.floatingIPNetwork;
  // A child that can allocate nothing may have been given a network that has since vanished.
  const isDoubted = children.some(isStalled);
  const known = isDoubted ? undefined : pool.status?.floatingIPNetwork;
  const agrees = (asked: string | undefined, actual: string) => !asked || asked === actual;
  if (known && agrees(param?.id, known.id) && agrees(param?.filter?.name, known.name)) return known;
  const used = idIn(children.find((child) => !isStalled(child))?.spec.resource?.floatingNetworkRef);
  return summaryOf(await lookUpNetwork(cloud, reader, param ?? { id: used }, { external: true }));
}
