// Looking up what a cluster's spec names. What the status already names stays the cluster's, whatever else comes
// to match, and is not read again unless it can change in a way that matters.
import { lookup } from 'node:dns/promises';
import { awaitsPart, invalidSpec } from '../../causes/index.ts';
import { unique, unlessEmpty } from '../../common/collections.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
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
import type { ManagedLoadBalancer, NetworkParam, NetworkStatus, SubnetParam } from '../api/kinds.ts';
import { valueAt } from '../api/paths.ts';
import { concerning, idIn } from '../family/index.ts';
import { lookUpNetwork, lookUpOne, lookUpSubnet, lookUpSubnets, readAll, summaryOf } from '../lookups.ts';
import { findBastionRefusal } from './bastion-replacement.ts';
import { findSubnetPools, warnOfUnknownZones } from './look-up-subnets.ts';
import { isPlaced, needsApiAddress, ownsApiAddress } from './plan/endpoint.ts';
import { hasApiAddress, hasBastionAddress, loadBalancerOf } from './spec.ts';
import {
  childIn,
  nameOf,
  roles,
  type ClusterState,
  type Found,
  type NamedAddress,
  type Role,
  type Search,
} from './state.ts';
import { inputsOf } from './status.ts';

export async function lookUpCluster(search: Search): Promise<Found> {
  const { cloud, ctx, spec, self } = search;
  const [externalNetwork, placement, routing, endpoint, bastionAddress, zones, tagless, subnetPools] =
    await Promise.all([
      concerning('NetworkReady', findExternalNetwork(search)),
      concerning('NetworkReady', findNetworks(search)),
      concerning('RouterReady', findRouting(search)),
      concerning('APIEndpointReady', findEndpoint(search)),
      concerning('BastionReady', findBastionAddress(search)),
      self.status?.failureDomains?.length ? undefined : cloud.mirror(computeZones).read('', ctx.reader),
      Boolean(spec.tags?.length) && lacksTags(cloud.api),
      findSubnetPools(search),
      warnOfUnknownZones(search),
    ]);
  const found = {
    externalNetwork,
    ...placement,
    ...routing,
    ...endpoint,
    bastionAddress,
    zones,
    tagless,
    subnetPools,
  };
  return { ...found, bastionRefusal: await findBastionRefusal(search, inputsOf(search, found)) };
}

function networkStatus(network: Network, itsSubnets: Subnet[]): NetworkStatus {
  const described = itsSubnets.map((subnet) => ({ ...summaryOf(subnet), cidr: subnet.cidr }));
  return { ...summaryOf(network), subnets: unlessEmpty(described) };
}

export async function findExternalNetwork(search: Search): Promise<Found['externalNetwork']> {
  const { cloud, ctx, spec, self } = search;
  if (spec.enableExternalNetwork === false) return undefined;
  if (self.status?.externalNetwork) return self.status.externalNetwork;
  // A move loses the status, and the cloud may have gained another external network since.
  const used =
    childIn(search, roles.router)?.spec.resource?.externalGateways?.[0]?.networkRef ??
    childIn(search, roles.apiAddress)?.spec.resource?.floatingNetworkRef;
  const param = used ? { id: idIn(used) } : spec.externalNetwork;
  if (param) return summaryOf(await lookUpNetwork(cloud, ctx.reader, param, { external: true }));

  const [only, ...others] = (await cloud.mirror(externalNetworks).read('', ctx.reader)) ?? [];
  if (others.length > 0) {
    refuse(invalidSpec(`the cloud has ${others.length + 1} external networks: name one in externalNetwork`));
  }
  return only && summaryOf(withoutMark(only));
}

async function findNetwork(
  { cloud, ctx }: Search,
  asked: { network?: NetworkParam; subnets?: SubnetParam[] },
) {
  const named = asked.network && (await lookUpNetwork(cloud, ctx.reader, asked.network));
  const found = await lookUpSubnets(cloud, ctx.reader, asked.subnets ?? [], named?.id);
  const id =
    named?.id ??
    found[0]?.network_id ??
    refuse(invalidSpec('one of managedSubnets, network and subnets must be set'));
  return { network: named ?? (await lookUpNetwork(cloud, ctx.reader, { id })), subnets: found };
}

/** Nothing can be left on a network or a subnet that has vanished, so the spec may then lead to another. */
async function findBorrowedNetwork(search: Search): Promise<NetworkStatus> {
  const { cloud, ctx, spec, self } = search;
  const existing = async (ids: string[]) =>
    (await Promise.all(ids.map((id) => cloud.mirror(subnets).read(id, ctx.reader)))).flatMap((subnet) =>
      subnet ? [withoutMark(subnet)] : [],
    );
  const { id, subnets: former = [] } = self.status?.network ?? {};
  const known = (await existing(former.map((subnet) => subnet.id))).map((subnet) => ({ id: subnet.id }));
  const isThere = id && (await cloud.mirror(networks).read(id, ctx.reader));
  const { network, subnets: named } = await findNetwork(search, {
    network: isThere ? { id } : spec.network,
    subnets:
      known.length === former.length ? spec.subnets?.map((asked, n) => known[n] ?? asked) : spec.subnets,
  });
  // The first subnet has a meaning, so one that is added later goes last.
  const all =
    named.length > 0
      ? named
      : await existing(unique([...known.map((subnet) => subnet.id), ...network.subnets]));
  if (all.length === 0) waitFor(awaitsPart(`the network ${network.id} to have a subnet`));
  return networkStatus(network, all);
}

async function findNetworks(search: Search): Promise<Found> {
  const { cloud, ctx, spec, self } = search;
  const network = spec.managedSubnets?.length ? undefined : await findBorrowedNetwork(search);
  const balancer = loadBalancerOf(spec);
  if (balancer?.network || balancer?.subnets?.length) {
    const known = self.status?.apiServerManagedLoadBalancer?.loadBalancerNetwork;
    if (known?.id) return { network, loadBalancerNetwork: known };
    const found = await findNetwork(search, balancer);
    return { network, loadBalancerNetwork: networkStatus(found.network, found.subnets) };
  }
  // The primary subnet may be any of a new cluster's own.
  const last = self.status?.initialization?.provisioned ? 0 : (spec.managedSubnets?.length ?? 1) - 1;
  const networkId = network?.id ?? childIn(search, roles.subnetAt(last))?.status?.resource?.networkID;
  if (!balancer || !spec.primarySubnet || !networkId || isPlaced(search)) return { network };
  return {
    network,
    primarySubnetId: (await lookUpSubnet(cloud, ctx.reader, spec.primarySubnet, networkId)).id,
  };
}

async function findRouting(search: Search): Promise<Found> {
  const { cloud, ctx, spec, self } = search;
  if (spec.router) {
    const id = self.status?.router?.id;
    const isThere = id && (await cloud.mirror(routers).read(id, ctx.reader));
    const router = await lookUpOne(cloud, ctx.reader, routers, isThere ? { id } : spec.router);
    const ips = router.external_gateway_info?.external_fixed_ips?.map(({ ip_address }) => ip_address);
    return { router: { ...summaryOf(router), ips: unlessEmpty(ips) } };
  }
  const asked = spec.managedRouter?.externalIPs;
  if (!asked?.length || !spec.managedSubnets?.length || childIn(search, roles.router)) return {};
  const addresses = asked.map(async ({ subnet, fixedIP }) => ({
    // A tenant often cannot see the subnets of an external network.
    subnetId: subnet.id ?? (await lookUpSubnet(cloud, ctx.reader, subnet)).id,
    ip: fixedIP || undefined,
  }));
  return { gatewayAddresses: await Promise.all(addresses) };
}

async function findEndpoint(search: Search): Promise<Found> {
  const { spec, self } = search;
  const { ip, internalIP } = self.status?.apiServerManagedLoadBalancer ?? {};
  const { host } = spec.controlPlaneEndpoint ?? {};
  const hostAddress = async () => host && (await lookup(host, { order: 'ipv4first' })).address;
  const found: Found = {};
  const balancer = loadBalancerOf(spec);
  if (balancer && !childIn(search, roles.loadBalancer)) {
    const asked = internalIP || spec.apiServer?.fixedIP || (!hasApiAddress(spec) && (await hostAddress()));
    found.vipAddress = asked || undefined;
    found.offerings = await findOfferings(search, balancer);
  }
  found.apiAddress = inheritedAddress(search, roles.apiAddress);
  if (!found.apiAddress && needsApiAddress(search) && !ownsApiAddress(search)) {
    found.apiAddress = await findAddress(search, ip || spec.apiServer?.floatingIP || (await hostAddress()));
  }
  return found;
}

/** One template serves many clouds, so what this one lacks gives way to its default, as in CAPO. */
async function findOfferings(search: Search, { provider, flavor }: ManagedLoadBalancer) {
  const { api } = search.cloud;
  const ifAmong = (offered: { name: string }[], what: string, name: string) => {
    if (offered.some((each) => each.name === name)) return name;
    const message = `Octavia has no ${what} "${name}", so its default is used`;
    search.ctx.event({ type: 'Warning', reason: `Octavia${what}notfound`, message }, search.eventsTo);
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
  return (
    inheritedAddress(search, roles.bastionAddress) ??
    findAddress(search, isOpen ? search.spec.bastion?.floatingIP : undefined)
  );
}

/** An address that CAPO allocated is not borrowed, though the endpoint names it and it exists. */
function inheritedAddress(state: ClusterState, role: Role): NamedAddress | undefined {
  const address = valueAt(
    state.inherited.find(({ name }) => name === nameOf(state, role)),
    'spec.resource.floatingIP',
  );
  return typeof address === 'string' ? { address } : undefined;
}

async function findAddress({ cloud, ctx }: Search, address: string | undefined) {
  if (!address) return undefined;
  const [existing] = await readAll(cloud, ctx.reader, floatingIps, { floating_ip_address: address });
  return { address, id: existing?.id };
}
