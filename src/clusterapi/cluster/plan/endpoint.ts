// The ways to reach the Kubernetes API: a load balancer, a floating IP, a fixed IP, or somebody else's endpoint.
import { isIP } from 'node:net';
import { unique, unlessEmpty } from '../../../common/collections.ts';
import { canonicalCidr, ipVersionOf, isCidr, isWithin } from '../../../common/ip.ts';
import { ownershipOf } from '../../../resources/ownership.ts';
import type { ManagedLoadBalancer, OpenStackClusterStatus } from '../../api/kinds.ts';
import { byId, isUnseen } from '../../family/index.ts';
import { balancedPortsOf, hasApiAddress, isAutomatic, loadBalancerOf } from '../spec.ts';
import { childIn, nameOf, roles, type ClusterState, type Inputs } from '../state.ts';
import { allocation, association, ownAddress } from './addresses.ts';
import { impossible, later, step, type Step } from './step.ts';
import { managedRanges, usableSubnets } from './subnets.ts';

/** On the cluster: the host of its endpoint, where that is a floating IP of its own and so not the user's. */
export const ALLOCATED_HOST = 'moorage.dev/allocated-host';

export function ownsApiAddress(state: ClusterState): boolean {
  return childIn(state, roles.apiAddress) !== undefined || allocatedHost(state) !== undefined;
}

function allocatedHost({ self, spec }: ClusterState): string | undefined {
  const host = self.metadata.annotations?.[ALLOCATED_HOST];
  return host === spec.controlPlaneEndpoint?.host ? host : undefined;
}

/** Without a load balancer, an endpoint that was given is for whoever gave it to look after. */
export function needsApiAddress(state: ClusterState): boolean {
  const { spec } = state;
  const isGiven = Boolean(spec.controlPlaneEndpoint?.host) && !loadBalancerOf(spec);
  return hasApiAddress(spec) && (!isGiven || ownsApiAddress(state));
}

export function apiAddressOf(state: Omit<Inputs, 'status'>): string | undefined {
  return ownAddress(state, roles.apiAddress) ?? allocatedHost(state) ?? state.found.apiAddress?.address;
}

/** What the endpoint's host should be, once that is known. */
export function endpointHost(inputs: Inputs): string | undefined {
  const { spec, status } = inputs;
  if (spec.controlPlaneEndpoint?.host) return spec.controlPlaneEndpoint.host;
  if (hasApiAddress(spec)) return apiAddressOf(inputs);
  return (
    (loadBalancerOf(spec) ? status.apiServerManagedLoadBalancer?.internalIP : spec.apiServer?.fixedIP) ||
    undefined
  );
}

export function endpointSteps(inputs: Inputs): Step[] {
  const asked = loadBalancerOf(inputs.spec);
  // The address is written into the child's spec once it is known, so that a repair brings back the same one.
  const address = apiAddressOf(inputs);
  const wanted = inputs.found.apiAddress ?? (address ? { address } : undefined);
  return [
    ...(wanted || needsApiAddress(inputs) ? allocation(inputs, roles.apiAddress, wanted) : []),
    ...(asked ? [balancerStep(inputs, asked), ...portSteps(inputs, asked), ...vipAssociation(inputs)] : []),
  ];
}

/** Whether the load balancer has been made, after which its place no longer follows the spec. */
export function isPlaced(state: ClusterState): boolean {
  const child = childIn(state, roles.loadBalancer);
  return child !== undefined && ownershipOf(child)?.id !== undefined;
}

/** A subnet that a virtual IP could be on. The range of a lone managed one need not be known. */
interface Site {
  ref: string;
  cidr?: string;
  id?: string;
}

/** Undefined until they are known. */
function sitesOf(inputs: Inputs): Site[] | undefined {
  const { spec, found } = inputs;
  const borrowed = found.loadBalancerNetwork ?? found.network;
  if (borrowed) return borrowed.subnets?.map((subnet) => ({ ...subnet, ref: byId(subnet.id) })) ?? [];
  if (spec.managedSubnets?.length === 1) return [{ ref: nameOf(inputs, roles.subnet) }];
  return usableSubnets(inputs)?.map((subnet, n) => ({ ...subnet, ref: nameOf(inputs, roles.subnetAt(n)) }));
}

/** The primary subnet, or else the first that can hold the address that is asked for, or take a floating IP, which is IPv4. */
function vipSiteAmong(inputs: Inputs, sites: readonly Site[]): Site | undefined {
  const { spec, found } = inputs;
  if (spec.primarySubnet && !found.loadBalancerNetwork) {
    const id = found.primarySubnetId;
    return id ? { ...sites.find((site) => site.id === id), ref: byId(id) } : undefined;
  }
  const vipAddress = childIn(inputs, roles.loadBalancer)?.spec.resource?.vipAddress ?? found.vipAddress;
  const suits = ({ cidr = '' }: Site) =>
    vipAddress ? isWithin(vipAddress, cidr) : !hasApiAddress(spec) || ipVersionOf(cidr) === 4;
  return sites.find(suits) ?? sites[0];
}

interface Place {
  vipNetworkRef?: string;
  vipSubnetRef?: string;
  additionalVIPs?: { subnetRef: string }[];
}

function placeOf(inputs: Inputs, { dualStack }: ManagedLoadBalancer): Place | undefined {
  const sites = sitesOf(inputs);
  const chosen = sites && vipSiteAmong(inputs, sites);
  const network = inputs.found.loadBalancerNetwork;
  if (!chosen) return network && { vipNetworkRef: byId(network.id) };
  const other = sites.find(
    ({ cidr }) => cidr && chosen.cidr && ipVersionOf(cidr) !== ipVersionOf(chosen.cidr),
  );
  return {
    vipSubnetRef: chosen.ref,
    additionalVIPs: dualStack && other ? [{ subnetRef: other.ref }] : undefined,
  };
}

/** Neutron gives nobody a SLAAC address on request, so one that is not yet the endpoint must not bind a second try. */
function vipToKeep(inputs: Inputs, { vipSubnetRef }: Place): string | undefined {
  const { managedSubnets, controlPlaneEndpoint } = inputs.spec;
  const subnet = managedSubnets?.find((_, n) => vipSubnetRef === nameOf(inputs, roles.subnetAt(n)));
  if (subnet && isAutomatic(subnet) && !controlPlaneEndpoint?.host) return undefined;
  return childIn(inputs, roles.loadBalancer)?.status?.resource?.vipAddress;
}

function balancerStep(inputs: Inputs, asked: ManagedLoadBalancer): Step {
  const { names, found } = inputs;
  const existing = childIn(inputs, roles.loadBalancer);
  const had = existing?.spec.resource;
  const place = isPlaced(inputs) ? had : placeOf(inputs, asked);
  if (!place) return later(inputs, roles.loadBalancer, "the cluster's network");
  if (asked.dualStack && !place.additionalVIPs && !isPlaced(inputs))
    return impossible(inputs, roles.loadBalancer, 'dualStack needs a subnet of each IP version');
  const { provider, flavor } = had ?? found.offerings ?? {};
  const resource = {
    name: names.loadBalancer,
    description: names.description,
    tags: unlessEmpty(inputs.spec.tags),
    vipNetworkRef: place.vipNetworkRef,
    vipSubnetRef: place.vipSubnetRef,
    additionalVIPs: place.additionalVIPs,
    vipAddress: had?.vipAddress ?? vipToKeep(inputs, place) ?? found.vipAddress,
    provider,
    flavor,
    availabilityZone: asked.availabilityZone || undefined,
    cascade: true,
  };
  const replaces = had && had.vipSubnetRef !== place.vipSubnetRef;
  return { ...step(inputs, roles.loadBalancer, { resource }), replaces };
}

function portSteps(inputs: Inputs, { monitor = {} }: ManagedLoadBalancer): Step[] {
  const { allowedCIDRs } = inputs.status.apiServerManagedLoadBalancer ?? {};
  const provider = providerOf(inputs);
  // A listener must not shut these out because their addresses are not known just now.
  const admitted = [childIn(inputs, roles.bastionAddress), childIn(inputs, roles.router)];
  const isUnsure = Boolean(allowedCIDRs?.length) && admitted.some(isUnseen);
  return balancedPortsOf(inputs.spec).flatMap((port) => {
    const [listener, pool] = [roles.listener(port), roles.pool(port)];
    if (!provider || isUnsure)
      return [listener, pool].map((role) => later(inputs, role, 'the load balancer'));
    const common = {
      name: inputs.names.listener(port),
      tags: unlessEmpty(inputs.spec.tags),
      protocol: 'TCP',
    } as const;
    const probes = {
      name: common.name,
      type: 'TCP',
      delay: monitor.delay || 10,
      timeout: monitor.timeout || 5,
      maxRetries: monitor.maxRetries || 5,
      maxRetriesDown: monitor.maxRetriesDown || 3,
    } as const;
    const algorithm = provider === 'ovn' ? 'SOURCE_IP_PORT' : 'ROUND_ROBIN';
    const listening = { ...common, loadBalancerRef: nameOf(inputs, roles.loadBalancer), port, allowedCIDRs };
    return [
      // A range that somebody else lets in is removed, as somebody else's rule in a group is.
      step(inputs, listener, { resource: listening }, { foreignItems: 'remove' }),
      step(inputs, pool, {
        resource: { ...common, listenerRef: nameOf(inputs, listener), algorithm, monitor: probes },
      }),
    ];
  });
}

function vipAssociation(inputs: Inputs): Step[] {
  if (!hasApiAddress(inputs.spec)) return [];
  const portId = childIn(inputs, roles.loadBalancer)?.status?.resource?.vipPortID;
  return [
    portId ? association(inputs, 'api', portId) : later(inputs, roles.apiAssociation, 'the load balancer'),
  ];
}

export function providerOf(state: ClusterState): string | undefined {
  return childIn(state, roles.loadBalancer)?.status?.resource?.provider;
}

export function additionalVipsOf(state: ClusterState): string[] {
  const { additionalVIPs = [] } = childIn(state, roles.loadBalancer)?.status?.resource ?? {};
  return additionalVIPs.flatMap(({ ip }) => ip ?? []);
}

/** Octavia takes only ranges in the IP version of a virtual IP. */
function suitsVip(state: ClusterState, text: string | undefined): text is string {
  const vip = childIn(state, roles.loadBalancer)?.status?.resource?.vipAddress ?? '';
  const versions = [vip, ...additionalVipsOf(state)].map(ipVersionOf);
  return text !== undefined && (isIP(text) !== 0 || isCidr(text)) && versions.includes(ipVersionOf(text));
}

/** Who may connect, if not everybody: those that the spec names, and the cluster itself. */
export function allowedCidrs(
  state: ClusterState,
  status: OpenStackClusterStatus,
  vip: string,
): string[] | undefined {
  const asked = loadBalancerOf(state.spec)?.allowedCIDRs;
  if (!asked?.length || providerOf(state) === 'ovn') return undefined;
  const subnets = [...managedRanges(state), ...(status.network?.subnets?.map(({ cidr }) => cidr) ?? [])];
  const { bastion, router } = status;
  const own = [bastion?.floatingIP, bastion?.ip, ...subnets, ...(router?.ips ?? [])];
  const ranges = [...asked, ...own].filter((text) => suitsVip(state, text));
  // An empty list would let everybody in.
  return unique((ranges.length > 0 ? ranges : [vip]).map(canonicalCidr)).sort();
}

/** Those of `allowedCIDRs` that have no effect, with the reason. */
export function unheededCidrs(state: ClusterState): { message: string; admitsNobody?: boolean } | undefined {
  const asked = loadBalancerOf(state.spec)?.allowedCIDRs ?? [];
  const provider = providerOf(state);
  const others = asked.filter((text) => provider === 'ovn' || (provider && !suitsVip(state, text)));
  if (others.length === 0) return undefined;
  if (provider === 'ovn')
    return { message: 'allowedCIDRs has no effect, because the OVN provider cannot limit who connects' };
  const message = `allowedCIDRs takes only ranges in the load balancer's IP version, so these have no effect: ${others.join(', ')}`;
  return { message, admitsNobody: others.length === asked.length };
}
