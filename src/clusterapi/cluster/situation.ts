// All that the pure functions know of a cluster: its object, its children, and what was looked up for it.
import type { Outcome } from '../../engine/outcome.ts';
import type { Kind, KubeObject, ObjectOf } from '../../kube/objects.ts';
import { listener } from '../../resources/loadbalancer/listener.ts';
import { loadBalancer } from '../../resources/loadbalancer/load-balancer.ts';
import { pool } from '../../resources/loadbalancer/pool.ts';
import { floatingIpAssociation } from '../../resources/network/floating-ip-association.ts';
import { floatingIp } from '../../resources/network/floating-ip.ts';
import { network } from '../../resources/network/network.ts';
import { routerInterface } from '../../resources/network/router-interface.ts';
import { router } from '../../resources/network/router.ts';
import { securityGroup } from '../../resources/network/security-group.ts';
import { subnet } from '../../resources/network/subnet.ts';
import {
  openStackServers,
  type ExternalNetworkStatus,
  type ManagedGroupName,
  type NetworkStatus,
  type OpenStackCluster,
  type OpenStackClusterSpec,
  type OpenStackServer,
  type RouterStatus,
} from '../api/kinds.ts';
import { childName } from '../family/children.ts';
import type { CloudNames } from './names.ts';

/** The place of one child in a cluster. Its name is part of the child's mark, so it must never change. */
export interface Role<K extends Kind = Kind> {
  kind: K;
  name: string;
}

const role = <K extends Kind>(kind: K, name: string): Role<K> => ({ kind, name });

export const roles = {
  network: role(network, 'network'),
  subnet: role(subnet, 'subnet'),
  router: role(router, 'router'),
  routerInterface: role(routerInterface, 'router-interface'),
  group: (group: ManagedGroupName) => role(securityGroup, `${group}-group`),
  loadBalancer: role(loadBalancer, 'api'),
  listener: (port: number) => role(listener, `api-listener-${port}`),
  pool: (port: number) => role(pool, `api-pool-${port}`),
  apiAddress: role(floatingIp, 'api-address'),
  apiAssociation: role(floatingIpAssociation, 'api-association'),
  bastion: role(openStackServers, 'bastion'),
  bastionAddress: role(floatingIp, 'bastion-address'),
  bastionAssociation: role(floatingIpAssociation, 'bastion-association'),
};

export interface Situation {
  cluster: OpenStackCluster;
  spec: OpenStackClusterSpec;
  clusterName: string;
  names: CloudNames;
  children: readonly KubeObject[];
}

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
  bastionRefusal?: { outcome: Outcome; message: string };
  zones?: string[];
  /** Whether Neutron lacks tags, in which case a cluster does without them. */
  tagless?: boolean;
}

export function nameOf({ cluster, names }: Situation, { kind, name }: Role): string {
  return kind === openStackServers ? names.bastion : childName(cluster, name);
}

export function childIn<K extends Kind>(situation: Situation, place: Role<K>): ObjectOf<K> | undefined {
  const name = nameOf(situation, place);
  const fits = (child: KubeObject): child is ObjectOf<K> =>
    child.kind === place.kind.kind && child.metadata.name === name;
  return situation.children.find(fits);
}

export function isServer(child: KubeObject): child is OpenStackServer {
  return child.kind === openStackServers.kind;
}
