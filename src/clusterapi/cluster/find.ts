// Looking up what a cluster's spec names. What the status already names stays the cluster's, whatever else comes
// to match, and is not read again unless it can change in a way that matters.
import { lookup } from 'node:dns/promises';
import { unique } from '../../common/collections.ts';
import type { Reader } from '../../common/topics.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import type { Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import { floatingIps } from '../../openstack/services/floating-ips.ts';
import {
  listLoadBalancerFlavors,
  listLoadBalancerProviders,
} from '../../openstack/services/load-balancers.ts';
import { externalNetworks, networks, type Network } from '../../openstack/services/networks.ts';
import { lacksTags } from '../../openstack/services/neutron.ts';
import { routers } from '../../openstack/services/routers.ts';
import { subnets, type Subnet } from '../../openstack/services/subnets.ts';
import { computeZones } from '../../openstack/services/zones.ts';
import { INVALID } from '../../resources/messages.ts';
import { parseLookup } from '../../resources/refs.ts';
import type { ManagedLoadBalancer, NetworkParam, NetworkStatus, SubnetParam } from '../api/kinds.ts';
import { lookUpNetwork, lookUpRouter, lookUpSubnet, lookUpSubnets, readAll } from '../lookups.ts';
import type { ConditionType } from './conditions.ts';
import { isPlaced, needsApiAddress, ownsApiAddress } from './plan/endpoint.ts';
import { childIn, roles, type Found, type NamedAddress, type Situation } from './situation.ts';
import { hasApiAddress, hasBastionAddress, loadBalancerOf } from './wishes.ts';

export interface Search extends Situation {
  cloud: Cloud;
  reader: Reader;
  warn(reason: string, message: string): void;
}

/** An error, and the condition that should tell of it. */
export class Setback extends Error {
  override readonly name = 'Setback';
  readonly type: ConditionType;

  constructor(type: ConditionType, cause: unknown) {
    super(type, { cause });
    this.type = type;
  }
}

export function concerning<T>(type: ConditionType, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => Promise.reject(new Setback(type, error)));
}

export async function find(search: Search): Promise<Found> {
  const { cloud, reader, spec, cluster } = search;
  const [externalNetwork, placement, routing, endpoint, bastionAddress, zones, tagless] = await Promise.all([
    concerning('NetworkReady', findExternalNetwork(search)),
    concerning('NetworkReady', findNetworks(search)),
    concerning('RouterReady', findRouting(search)),
    concerning('APIEndpointReady', findEndpoint(search)),
    concerning('BastionReady', findBastionAddress(search)),
    cluster.status?.failureDomains?.length ? undefined : cloud.mirror(computeZones).read('', reader),
    Boolean(spec.tags?.length) && lacksTags(cloud.api),
  ]);
  return { externalNetwork, ...placement, ...routing, ...endpoint, bastionAddress, zones, tagless };
}

function identify({ id, name, tags }: Resource) {
  return { id, name: name ?? '', tags: tags?.length ? tags.toSorted() : undefined };
}

function networkStatus(network: Network, itsSubnets: Subnet[]): NetworkStatus {
  const described = itsSubnets.map((subnet) => ({ ...identify(subnet), cidr: subnet.cidr }));
  return { ...identify(network), subnets: described.length > 0 ? described : undefined };
}

async function findExternalNetwork(search: Search): Promise<Found['externalNetwork']> {
  const { cloud, reader, spec, cluster } = search;
  if (spec.enableExternalNetwork === false) return undefined;
  if (cluster.status?.externalNetwork) return cluster.status.externalNetwork;
  // A move loses the status, and the cloud may have gained another external network since.
  const used =
    childIn(search, roles.router)?.spec.resource?.externalGateways?.[0]?.networkRef ??
    childIn(search, roles.apiAddress)?.spec.resource?.floatingNetworkRef;
  const param = used ? { id: parseLookup(used)?.text } : spec.externalNetwork;
  if (param) return identify(await lookUpNetwork(cloud, reader, param, { external: true }));

  const [only, ...others] = (await cloud.mirror(externalNetworks).read('', reader)) ?? [];
  if (others.length > 0) {
    refuse(INVALID, `the cloud has ${others.length + 1} external networks: name one in externalNetwork`);
  }
  return only && identify(withoutMark(only));
}

/** The parameters, as the IDs that they led to before. */
function pinned(
  asked: { network?: NetworkParam; subnets?: SubnetParam[] },
  known: NetworkStatus | undefined,
) {
  const { network, subnets: params = [] } = asked;
  if (!known?.id) return { network, subnets: params };
  const ids = known.subnets?.length === params.length ? known.subnets.map(({ id }) => ({ id })) : params;
  return { network: { id: known.id }, subnets: ids };
}

async function findNetwork({ cloud, reader }: Search, asked: ReturnType<typeof pinned>) {
  const named = asked.network && (await lookUpNetwork(cloud, reader, asked.network));
  const found = await lookUpSubnets(cloud, reader, asked.subnets, named?.id);
  const id =
    named?.id ??
    found[0]?.network_id ??
    refuse(INVALID, 'one of managedSubnets, network and subnets must be set');
  return { network: named ?? (await lookUpNetwork(cloud, reader, { id })), subnets: found };
}

async function findBorrowedNetwork(search: Search): Promise<NetworkStatus> {
  const { cloud, reader, spec, cluster } = search;
  // Nothing can be left on a network or a subnet that has vanished, so the spec may lead to another.
  const former = cluster.status?.network;
  const known = former && (await cloud.mirror(networks).read(former.id, reader)) && former;
  const read = (ids: string[]) => Promise.all(ids.map((id) => cloud.mirror(subnets).read(id, reader)));
  const knownIds = known?.subnets?.map(({ id }) => id) ?? [];
  const isWhole = (await read(knownIds)).every(Boolean);
  const { network, subnets: named } = await findNetwork(
    search,
    pinned(spec, known && (isWhole ? known : { ...known, subnets: undefined })),
  );
  if (named.length > 0) return networkStatus(network, named);
  // The first subnet has a meaning, so one that is added later goes last.
  const all = (await read(unique([...knownIds, ...network.subnets]))).flatMap((subnet) =>
    subnet ? [withoutMark(subnet)] : [],
  );
  if (all.length === 0) waitFor(`Waiting for the network ${network.id} to have a subnet`);
  return networkStatus(network, all);
}

async function findNetworks(search: Search): Promise<Found> {
  const { cloud, reader, spec, cluster } = search;
  const network = spec.managedSubnets?.length ? undefined : await findBorrowedNetwork(search);
  const balancer = loadBalancerOf(spec);
  if (balancer?.network || balancer?.subnets?.length) {
    const known = cluster.status?.apiServerManagedLoadBalancer?.loadBalancerNetwork;
    if (known?.id) return { network, loadBalancerNetwork: known };
    const found = await findNetwork(search, pinned(balancer, undefined));
    return { network, loadBalancerNetwork: networkStatus(found.network, found.subnets) };
  }
  const networkId = network?.id ?? childIn(search, roles.subnet)?.status?.resource?.networkID;
  if (!balancer || !spec.primarySubnet || !networkId || isPlaced(search)) return { network };
  return { network, primarySubnetId: (await lookUpSubnet(cloud, reader, spec.primarySubnet, networkId)).id };
}

async function findRouting(search: Search): Promise<Found> {
  const { cloud, reader, spec, cluster } = search;
  if (spec.router) {
    const id = cluster.status?.router?.id;
    const isThere = id && (await cloud.mirror(routers).read(id, reader));
    const router = await lookUpRouter(cloud, reader, isThere ? { id } : spec.router);
    const ips = router.external_gateway_info?.external_fixed_ips?.map(({ ip_address }) => ip_address);
    return { router: { ...identify(router), ips: ips?.length ? ips : undefined } };
  }
  const asked = spec.managedRouter?.externalIPs;
  if (!asked?.length || !spec.managedSubnets?.length || childIn(search, roles.router)) return {};
  const addresses = asked.map(async ({ subnet, fixedIP }) => ({
    // A tenant often cannot see the subnets of an external network.
    subnetId: subnet.id ?? (await lookUpSubnet(cloud, reader, subnet)).id,
    ip: fixedIP || undefined,
  }));
  return { gatewayAddresses: await Promise.all(addresses) };
}

async function findEndpoint(search: Search): Promise<Found> {
  const { spec, cluster } = search;
  const { ip, internalIP } = cluster.status?.apiServerManagedLoadBalancer ?? {};
  const { host } = spec.controlPlaneEndpoint ?? {};
  const hostAddress = async () => host && (await lookup(host, { order: 'ipv4first' })).address;
  const found: Found = {};
  const balancer = loadBalancerOf(spec);
  if (balancer && !childIn(search, roles.loadBalancer)) {
    const asked = internalIP || spec.apiServer?.fixedIP || (!hasApiAddress(spec) && (await hostAddress()));
    found.vipAddress = asked || undefined;
    found.offerings = await findOfferings(search, balancer);
  }
  if (needsApiAddress(search) && !ownsApiAddress(search)) {
    found.apiAddress = await findAddress(search, ip || spec.apiServer?.floatingIP || (await hostAddress()));
  }
  return found;
}

/** One template serves many clouds, so what this one lacks gives way to its default, as in CAPO. */
async function findOfferings(search: Search, { provider, flavor }: ManagedLoadBalancer) {
  const { api } = search.cloud;
  const ifAmong = (offered: { name: string }[], what: string, name: string) => {
    if (offered.some((each) => each.name === name)) return name;
    search.warn(`Octavia${what}notfound`, `Octavia has no ${what} "${name}", so its default is used`);
    return undefined;
  };
  const flavors = flavor ? (await listLoadBalancerFlavors(api)).filter(({ enabled }) => enabled) : [];
  return {
    provider: provider ? ifAmong(await listLoadBalancerProviders(api), 'provider', provider) : undefined,
    flavor: flavor ? ifAmong(flavors, 'flavor', flavor) : undefined,
  };
}

async function findBastionAddress(search: Search): Promise<NamedAddress | undefined> {
  const isOpen = hasBastionAddress(search.spec) && !childIn(search, roles.bastionAddress);
  return isOpen ? findAddress(search, search.spec.bastion?.floatingIP) : undefined;
}

async function findAddress({ cloud, reader }: Search, address: string | undefined) {
  if (!address) return undefined;
  const [existing] = await readAll(cloud, reader, floatingIps, { floating_ip_address: address });
  return { address, id: existing?.id };
}
