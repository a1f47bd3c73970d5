// From a cluster's children to the resources in its status. What a child cannot tell for now stays as it was.
import { isIPv4 } from 'node:net';
import { sortBy, unlessEmpty } from '../../common/collections.ts';
import { isWithin } from '../../common/ip.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import type {
  BastionStatus,
  FailureDomain,
  LoadBalancerStatus,
  ManagedGroupName,
  NetworkStatus,
  OpenStackClusterStatus,
  RouterStatus,
  SecurityGroupStatus,
  SubnetStatus,
} from '../api/kinds.ts';
import { isReleased } from '../family/index.ts';
import { summaryOf } from '../lookups.ts';
import { ownAddress } from './plan/addresses.ts';
import { additionalVipsOf, allowedCidrs, apiAddressOf } from './plan/endpoint.ts';
import { currentSubnet, isInService } from './plan/subnets.ts';
import { groupsOf, hasApiAddress, hasBastionAddress, loadBalancerOf } from './spec.ts';
import { childIn, roles, type ClusterState, type Found, type Inputs, type Role } from './state.ts';

type Status = OpenStackClusterStatus;

export function inputsOf(state: ClusterState, found: Found): Inputs {
  return { ...state, found, status: observe(state, found) };
}

function observe(state: ClusterState, found: Found): Status {
  const before = state.self.status ?? {};
  const group = (name: ManagedGroupName, known: SecurityGroupStatus | undefined) => {
    const child = childIn(state, roles.group(name));
    // A server that was given a group on its way out would keep it from going.
    if (!groupsOf(state.spec).includes(name) || (child && isReleased(child))) return undefined;
    const seen = identify(child);
    return seen ? { id: seen.id, name: seen.name } : known;
  };
  const network = found.network ?? managedNetwork(state, found, before.network);
  const status: Status = {
    ...before,
    externalNetwork: found.externalNetwork,
    network,
    router: found.router ?? managedRouter(state) ?? before.router,
    controlPlaneSecurityGroup: group('controlplane', before.controlPlaneSecurityGroup),
    workerSecurityGroup: group('worker', before.workerSecurityGroup),
    bastionSecurityGroup: group('bastion', before.bastionSecurityGroup),
    bastion: bastion(state, found, network),
    failureDomains: failureDomains(state, found),
  };
  return { ...status, apiServerManagedLoadBalancer: loadBalancer(state, found, status) };
}

/** The status of a cluster that is being deleted, without what has gone. What it borrowed is still there. */
export function remaining(state: ClusterState): Status {
  const { spec, self } = state;
  const before = self.status ?? {};
  const ifLeft = <T>(role: Role, known: T) => (childIn(state, role) ? known : undefined);
  const { network } = before;
  const subnets = unlessEmpty(network?.subnets?.filter((_, n) => childIn(state, roles.subnetAt(n))));
  const own = network && ifLeft(roles.network, { ...network, subnets });
  return {
    ...before,
    network: spec.managedSubnets?.length ? own : network,
    router: spec.router ? before.router : ifLeft(roles.router, before.router),
    controlPlaneSecurityGroup: ifLeft(roles.group('controlplane'), before.controlPlaneSecurityGroup),
    workerSecurityGroup: ifLeft(roles.group('worker'), before.workerSecurityGroup),
    bastionSecurityGroup: ifLeft(roles.group('bastion'), before.bastionSecurityGroup),
    apiServerManagedLoadBalancer: ifLeft(roles.loadBalancer, before.apiServerManagedLoadBalancer),
    bastion: bastion(state, {}, network),
  };
}

function identify(child: ResourceObject<unknown, unknown, { name?: string; tags?: string[] }> | undefined) {
  const { id, resource } = child?.status ?? {};
  return id && resource ? summaryOf({ ...resource, id }) : undefined;
}

/** Its subnets have the places that they have in the spec. Machines are put on them, so a later one shows only once it works. */
function managedNetwork(state: ClusterState, found: Found, before: NetworkStatus | undefined) {
  const network = identify(childIn(state, roles.network)) ?? before;
  const subnets: SubnetStatus[] = [];
  for (const n of state.spec.managedSubnets?.keys() ?? []) {
    const [child, known] = [currentSubnet(state, n), before?.subnets?.[n]];
    const seen = identify(child);
    const subnet = seen ? { ...seen, cidr: child?.status?.resource?.cidr ?? '' } : known;
    if (!subnet || (n > 0 && !known && !isInService({ ...state, found }, n))) break;
    subnets.push(subnet);
  }
  return network && { ...network, subnets: unlessEmpty(subnets) };
}

function managedRouter(state: ClusterState): RouterStatus | undefined {
  const child = childIn(state, roles.router);
  const router = identify(child);
  const addresses = child?.status?.resource?.externalGateways?.[0]?.fixedIPs;
  return router && { ...router, ips: addresses?.flatMap(({ ip }) => ip ?? []) };
}

function loadBalancer(state: ClusterState, found: Found, status: Status): LoadBalancerStatus | undefined {
  const { spec } = state;
  if (!loadBalancerOf(spec)) return undefined;
  const before = status.apiServerManagedLoadBalancer;
  const child = childIn(state, roles.loadBalancer);
  const balancer = identify(child);
  if (!balancer) return before;
  const { network } = status;
  const internalIP = child?.status?.resource?.vipAddress ?? '';
  return {
    ...balancer,
    ip: hasApiAddress(spec) ? (apiAddressOf({ ...state, found }) ?? before?.ip ?? '') : '',
    internalIP,
    additionalIPs: unlessEmpty(additionalVipsOf(state)),
    allowedCIDRs: allowedCidrs(state, status, internalIP),
    loadBalancerNetwork: found.loadBalancerNetwork ?? (network && { ...network, tags: undefined }),
  };
}

function bastion(state: ClusterState, found: Found, network: NetworkStatus | undefined) {
  const { spec, self } = state;
  const server = childIn(state, roles.bastion);
  if (!server) return undefined;
  const before = self.status?.bastion;
  const { instanceID: id, instanceState, addresses = [] } = server.status ?? {};
  if (!id || instanceState === 'DELETED') return undefined;
  const onNetwork = addresses
    .filter(
      ({ type, address }) =>
        type === 'InternalIP' && network?.subnets?.some(({ cidr }) => isWithin(address, cidr)),
    )
    .map(({ address }) => address);
  const own = ownAddress(state, roles.bastionAddress) ?? found.bastionAddress?.address;
  const lent = server.spec?.floatingIPPoolRef && addresses.find(({ type }) => type === 'ExternalIP')?.address;
  const status: BastionStatus = {
    id,
    name: server.metadata.name,
    state: instanceState,
    sshKeyName: server.spec?.sshKeyName || undefined,
    ip: onNetwork.find((address) => isIPv4(address)) ?? onNetwork[0],
    floatingIP: own ?? (hasBastionAddress(spec) ? before?.floatingIP : lent),
  };
  return status;
}

/** The zones are those of the first look: one that shows for a moment, as a new host joins, must get no machine. */
function failureDomains({ self, spec }: ClusterState, { zones }: Found): FailureDomain[] | undefined {
  const { controlPlaneAvailabilityZones: chosen, controlPlaneOmitAvailabilityZone: omitted } = spec;
  const known = zones?.map((name) => ({ name })) ?? self.status?.failureDomains ?? [];
  const domains = sortBy(known, ({ name }) => name).map((domain) => ({
    ...domain,
    controlPlane: chosen?.length ? chosen.includes(domain.name) : !omitted,
  }));
  return unlessEmpty(domains);
}
