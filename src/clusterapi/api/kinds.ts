// Import the kinds and their types from here: unlike index.ts, it loads no schema.
import type { Kind, KubeObject } from '../../kube/objects.ts';
import type * as api from './types.ts';

export type * from './types.ts';

export const INFRASTRUCTURE_GROUP = 'infrastructure.cluster.x-k8s.io';

function stored<T extends KubeObject>(version: string, kind: string): Kind<T> {
  return { group: INFRASTRUCTURE_GROUP, version, kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
}

export const openStackClusters = stored<api.OpenStackCluster>('v1beta2', 'OpenStackCluster');
export const openStackMachines = stored<api.OpenStackMachine>('v1beta2', 'OpenStackMachine');
export const openStackServers = stored<api.OpenStackServer>('v1alpha1', 'OpenStackServer');

export const openStackClusterTemplates = stored<api.OpenStackClusterTemplate>(
  'v1beta2',
  'OpenStackClusterTemplate',
);

export const openStackMachineTemplates = stored<api.OpenStackMachineTemplate>(
  'v1beta2',
  'OpenStackMachineTemplate',
);

export const openStackFloatingIPPools = stored<api.OpenStackFloatingIPPool>(
  'v1alpha1',
  'OpenStackFloatingIPPool',
);

export const openStackClusterIdentities: Kind<api.OpenStackClusterIdentity> = {
  ...stored('v1alpha1', 'OpenStackClusterIdentity'),
  plural: 'openstackclusteridentities',
  namespaced: false,
};
