// From a cluster's children to the resources in its status. What a child cannot tell for now stays as it was.
import { isIPv4 } from 'node:net';
import { sortBy } from '../../common/collections.ts';
import { isWithin } from '../../common/ip.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import type * as api from '../api/kinds.ts';
import { isReleased } from '../family/children.ts';
import { ownAddress } from './plan/addresses.ts';
import { allowedCidrs, apiAddressOf } from './plan/endpoint.ts';
import { childIn, roles, type Found, type Role, type Situation } from './situation.ts';
import { groupsOf, hasApiAddress, hasBastionAddress, loadBalancerOf } from './wishes.ts';

type Status = api.OpenStackClusterStatus;

export function observe(situation: Situation, found: Found): Status {
  const before = situation.cluster.status ?? {};
  const group = (name: api.ManagedGroupName, known: api.SecurityGroupStatus | undefined) => {
    const child = childIn(situation, roles.group(name));
    // A server that was given a group on its way out would keep it from going.
    if (!groupsOf(situation.spec).includes(name) || (child && isReleased(child))) return undefined;
    const seen = identify(child);
    return seen ? { id: seen.id, name: seen.name } : known;
  };
  const network = found.network ?? managedNetwork(situation, before.network);
  const status: Status = {
    ...before,
    externalNetwork: found.externalNetwork,
    network,
    router: found.router ?? managedRouter(situation) ?? before.router,
    controlPlaneSecurityGroup: group('controlplane', before.controlPlaneSecurityGroup),
    workerSecurityGroup: group('worker', before.workerSecurityGroup),
    bastionSecurityGroup: group('bastion', before.bastionSecurityGroup),
    bastion: bastion(situation, found, network),
    failureDomains: failureDomains(situation, found),
  };
  return { ...status, apiServerManagedLoadBalancer: loadBalancer(situation, found, status) };
}

/** The status of a cluster that is being deleted, without what has gone. What it borrowed is still there. */
export function remaining(situation: Situation): Status {
  const { spec, cluster } = situation;
  const before = cluster.status ?? {};
  const ifLeft = <T>(role: Role, known: T) => (childIn(situation, role) ? known : undefined);
  const { network } = before;
  const own =
    network && ifLeft(roles.network, { ...network, subnets: ifLeft(roles.subnet, network.subnets) });
  return {
    ...before,
    network: spec.managedSubnets?.length ? own : network,
    router: spec.router ? before.router : ifLeft(roles.router, before.router),
    controlPlaneSecurityGroup: ifLeft(roles.group('controlplane'), before.controlPlaneSecurityGroup),
    workerSecurityGroup: ifLeft(roles.group('worker'), before.workerSecurityGroup),
    bastionSecurityGroup: ifLeft(roles.group('bastion'), before.bastionSecurityGroup),
    apiServerManagedLoadBalancer: ifLeft(roles.loadBalancer, before.apiServerManagedLoadBalancer),
    bastion: bastion(situation, {}, network),
  };
}

function identify(child: ResourceObject<unknown, unknown, { name?: string; tags?: string[] }> | undefined) {
  const { id, resource } = child?.status ?? {};
  return id && resource ? { id, name: resource.name ?? '', tags: resource.tags } : undefined;
}

function managedNetwork(situation: Situation, before: api.NetworkStatus | undefined) {
  const network = identify(childIn(situation, roles.network)) ?? before;
  const child = childIn(situation, roles.subnet);
  const subnet = identify(child);
  const subnets = subnet ? [{ ...subnet, cidr: child?.status?.resource?.cidr ?? '' }] : before?.subnets;
  return network && { ...network, subnets };
}

function managedRouter(situation: Situation): api.RouterStatus | undefined {
  const child = childIn(situation, roles.router);
  const router = identify(child);
  const addresses = child?.status?.resource?.externalGateways?.[0]?.fixedIPs;
  return router && { ...router, ips: addresses?.flatMap(({ ip }) => ip ?? []) };
}

function loadBalancer(
  situation: Situation,
  found: Found,
  status: Status,
): api.LoadBalancerStatus | undefined {
  const { spec } = situation;
  if (!loadBalancerOf(spec)) return undefined;
  const before = status.apiServerManagedLoadBalancer;
  const child = childIn(situation, roles.loadBalancer);
  const balancer = identify(child);
  if (!balancer) return before;
  const { network } = status;
  const internalIP = child?.status?.resource?.vipAddress ?? '';
  return {
    ...balancer,
    ip: hasApiAddress(spec) ? (apiAddressOf({ ...situation, found }) ?? before?.ip ?? '') : '',
    internalIP,
    allowedCIDRs: allowedCidrs(situation, status, internalIP),
    loadBalancerNetwork: found.loadBalancerNetwork ?? (network && { ...network, tags: undefined }),
  };
}

function bastion(situation: Situation, found: Found, network: api.NetworkStatus | undefined) {
  const { spec, cluster } = situation;
  const server = childIn(situation, roles.bastion);
  if (!server) return undefined;
  const before = cluster.status?.bastion;
  const { instanceID: id, instanceState: state, addresses = [] } = server.status ?? {};
  if (!id || state === 'DELETED') return undefined;
  const onNetwork = addresses
    .filter(
      ({ type, address }) =>
        type === 'InternalIP' && network?.subnets?.some(({ cidr }) => isWithin(address, cidr)),
    )
    .map(({ address }) => address);
  const own = ownAddress(situation, roles.bastionAddress) ?? found.bastionAddress?.address;
  const lent = server.spec?.floatingIPPoolRef && addresses.find(({ type }) => type === 'ExternalIP')?.address;
  const status: api.BastionStatus = {
    id,
    name: server.metadata.name,
    state,
    sshKeyName: server.spec?.sshKeyName || undefined,
    ip: onNetwork.find((address) => isIPv4(address)) ?? onNetwork[0],
    floatingIP: own ?? (hasBastionAddress(spec) ? before?.floatingIP : lent),
  };
  return status;
}

/** The zones are those of the first look: one that shows for a moment, as a new host joins, must get no machine. */
function failureDomains({ cluster, spec }: Situation, { zones }: Found): api.FailureDomain[] | undefined {
  const { controlPlaneAvailabilityZones: chosen, controlPlaneOmitAvailabilityZone: omitted } = spec;
  const known = zones?.map((name) => ({ name })) ?? cluster.status?.failureDomains ?? [];
  const domains = sortBy(known, ({ name }) => name).map((domain) => ({
    ...domain,
    controlPlane: chosen?.length ? chosen.includes(domain.name) : !omitted,
  }));
  return domains.length > 0 ? domains : undefined;
}
