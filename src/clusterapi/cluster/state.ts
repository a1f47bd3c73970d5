// All that the pure functions know of a cluster: its object, its children, and what was looked up for it.
import type { Outcome } from '../../engine/outcome.ts';
import type { Kind, ObjectOf } from '../../kube/objects.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import type { SubnetPool } from '../../openstack/services/subnet-pools.ts';
import { machines } from '../api/core.ts';
import {
  openStackClusters,
  openStackMachines,
  openStackServers,
  type ExternalNetworkStatus,
  type ManagedGroupName,
  type NetworkStatus,
  type OpenStackCluster,
  type OpenStackClusterStatus,
  type RouterStatus,
} from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { childName, ofKind, type Run, type State } from '../family/index.ts';
import { serverReads } from '../server/parts.ts';
import { cloudNames } from './names.ts';

/** The place of one child in a cluster. Its name is part of the child's mark, so it must never change. */
export interface Role<K extends Kind = Kind> {
  kind: K;
  name: string;
}

const role = <K extends Kind>(kind: K, name: string): Role<K> => ({ kind, name });

const numbered = (name: string, n: number) => (n === 0 ? name : `${name}-${n}`);

export const roles = {
  network: role(kinds.network, 'network'),
  /** The first of `managedSubnets`. */
  subnet: role(kinds.subnet, 'subnet'),
  subnetAt: (n: number) => role(kinds.subnet, numbered('subnet', n)),
  router: role(kinds.router, 'router'),
  routerInterface: role(kinds.routerInterface, 'router-interface'),
  interfaceAt: (n: number) => role(kinds.routerInterface, numbered('router-interface', n)),
  group: (group: ManagedGroupName) => role(kinds.securityGroup, `${group}-group`),
  loadBalancer: role(kinds.loadBalancer, 'api'),
  listener: (port: number) => role(kinds.listener, `api-listener-${port}`),
  pool: (port: number) => role(kinds.pool, `api-pool-${port}`),
  apiAddress: role(kinds.floatingIp, 'api-address'),
  apiAssociation: role(kinds.association, 'api-association'),
  bastion: role(openStackServers, 'bastion'),
  bastionAddress: role(kinds.floatingIp, 'bastion-address'),
  bastionAssociation: role(kinds.association, 'bastion-association'),
};

export const clusterReads = [
  machines,
  openStackClusters,
  openStackMachines,
  openStackServers,
  kinds.member,
  ...serverReads,
];

type Around = { clusterName: string; names: ReturnType<typeof cloudNames> };
export type ClusterState = State<OpenStackCluster> & Around;
export type ClusterRun = Run<OpenStackCluster, (typeof clusterReads)[number]> & Around;
export type Search = ClusterRun & { cloud: Cloud };

/** A floating IP that the spec asks for by address. It has an ID if it exists, and is then borrowed. */
export interface NamedAddress {
  address: string;
  id?: string;
}

/** What the spec's parameters stand for. What no longer matters, once a child has been made, may be left out. */
export interface Found {
  externalNetwork?: ExternalNetworkStatus;
  /** These two are borrowed. */
  network?: NetworkStatus;
  router?: RouterStatus;
  /** By place in `managedSubnets`, for those that have yet to be made. */
  subnetPools?: ({ value?: SubnetPool; problem?: Outcome } | undefined)[];
  gatewayAddresses?: { subnetId: string; ip?: string }[];
  /** Where the spec puts the load balancer somewhere else than on all of the cluster's network. */
  loadBalancerNetwork?: NetworkStatus;
  primarySubnetId?: string;
  vipAddress?: string;
  /** The provider and the flavor that the spec asks for, as far as Octavia has them. */
  offerings?: { provider?: string; flavor?: string };
  apiAddress?: NamedAddress;
  bastionAddress?: NamedAddress;
  /** Why the bastion cannot be replaced. */
  bastionRefusal?: Outcome;
  zones?: string[];
  /** Whether Neutron lacks tags, in which case a cluster does without them. */
  tagless?: boolean;
}

export interface Inputs extends ClusterState {
  found: Found;
  /** The cluster's resources as they now are. Some children are made from what others have become. */
  status: OpenStackClusterStatus;
}

export function nameOf({ self, names }: ClusterState, { kind, name }: Role): string {
  return kind === openStackServers ? names.bastion : childName(self, name);
}

export function childIn<K extends Kind>(state: ClusterState, place: Role<K>): ObjectOf<K> | undefined {
  return ofKind(state.children, place.kind).find(({ metadata }) => metadata.name === nameOf(state, place));
}
