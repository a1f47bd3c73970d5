// What a cluster's resources are called in the cloud. Users' tools match on these, so they are CAPO's.
import type { ManagedGroupName } from '../api/kinds.ts';

export const CREATED_BY = 'Created by cluster-api-provider-openstack';
export const GROUP_DESCRIPTION = 'Cluster API managed group';

/** `clusterName` is the Cluster's, which need not be the OpenStackCluster's. */
export function cloudNames(namespace: string | undefined, clusterName: string) {
  const cluster = `${namespace}-${clusterName}`;
  const network = `k8s-clusterapi-cluster-${cluster}`;
  return {
    description: `${CREATED_BY} cluster ${cluster}`,
    /** By default the router has this name too. */
    network,
    subnet: (n: number) => (n === 0 ? network : `${network}-${n}`),
    group: (group: ManagedGroupName) => `k8s-cluster-${cluster}-secgroup-${group}`,
    loadBalancer: `${network}-kubeapi`,
    /** The port's pool and monitor have this name too. */
    listener: (port: number) => `${network}-kubeapi-${port}`,
    /** Also the name of its OpenStackServer. */
    bastion: `${clusterName}-bastion`,
  };
}
