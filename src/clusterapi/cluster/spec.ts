// What a spec asks for, once its defaults are applied.
import { unique } from '../../common/collections.ts';
import { canonicalIp } from '../../common/ip.ts';
import { sameJson } from '../../common/json.ts';
import type { Reads } from '../../engine/controller.ts';
import { clusters } from '../api/core.ts';
import {
  openStackClusters,
  type ManagedGroupName,
  type ManagedLoadBalancer,
  type ManagedSubnet,
  type OpenStackClusterSpec,
} from '../api/kinds.ts';

type Spec = OpenStackClusterSpec;

export const API_PORT = 6443;

export function loadBalancerOf({ apiServer }: Spec): ManagedLoadBalancer | undefined {
  return apiServer?.managedLoadBalancer?.enabled ? apiServer.managedLoadBalancer : undefined;
}

export function apiPortOf({ controlPlaneEndpoint: endpoint, apiServer }: Spec): number {
  return (endpoint?.host && endpoint.port) || apiServer?.port || API_PORT;
}

/** The API's port first. None without a load balancer. */
export function balancedPortsOf(spec: Spec): number[] {
  const balancer = loadBalancerOf(spec);
  return balancer ? unique([apiPortOf(spec), ...(balancer.additionalPorts ?? [])]) : [];
}

/** The ports on which the control plane's machines serve the API, and whatever else is balanced. */
export function servedPortsOf(spec: Spec): number[] {
  if (loadBalancerOf(spec)) return balancedPortsOf(spec);
  const { port, fixedIP } = spec.apiServer ?? {};
  if (hasApiAddress(spec)) return unique([apiPortOf(spec), port || API_PORT]);
  // Somebody else's endpoint may lead to any port of the machines, and most often to the usual one.
  const isOnMachine = fixedIP && fixedIP === spec.controlPlaneEndpoint?.host;
  return unique([API_PORT, (isOnMachine ? apiPortOf(spec) : port) || API_PORT]);
}

export function hasApiAddress({ apiServer, enableExternalNetwork }: Spec): boolean {
  return apiServer?.enableFloatingIP !== false && enableExternalNetwork !== false;
}

/** Whether it is the cluster that gives the bastion a floating IP. A port takes only one, and a pool's comes first. */
export function hasBastionAddress({ bastion, enableExternalNetwork }: Spec): boolean {
  return bastion?.enabled === true && !bastion.spec?.floatingIPPoolRef && enableExternalNetwork !== false;
}

/** Whether hosts derive their addresses from their MAC addresses. Neutron then puts every port on the subnet. */
export function isAutomatic({ ipv6AddressMode: mode }: ManagedSubnet): boolean {
  return mode === 'slaac' || mode === 'dhcpv6-stateless';
}

/** Whether the spec gives the router exactly these external addresses. */
export function namesGateway({ managedRouter }: Spec, addresses: readonly string[] = []): boolean {
  const named = managedRouter?.externalIPs?.map(({ fixedIP = '' }) => canonicalIp(fixedIP)) ?? [];
  return named.length > 0 && sameJson(named.sort(), addresses.toSorted());
}

export function groupsOf({ managedSecurityGroups, bastion }: Spec): ManagedGroupName[] {
  if (!managedSecurityGroups) return [];
  return bastion?.enabled ? ['controlplane', 'worker', 'bastion'] : ['controlplane', 'worker'];
}

/** The floating IPs that outlive the cluster, even if it had to allocate them. */
export function isNamedAddress({ apiServer, bastion }: Spec, address: string | undefined): boolean {
  return Boolean(address) && (address === apiServer?.floatingIP || address === bastion?.floatingIP);
}

/** The OpenStackCluster of a Cluster. */
export async function infrastructureOf(
  reads: Reads<typeof clusters | typeof openStackClusters>,
  clusterName: string | undefined,
) {
  const ref = clusterName ? (await reads.get(clusters, clusterName))?.spec.infrastructureRef : undefined;
  const cluster =
    ref?.kind === openStackClusters.kind ? await reads.get(openStackClusters, ref.name) : undefined;
  return cluster?.spec && { ...cluster, spec: cluster.spec };
}
