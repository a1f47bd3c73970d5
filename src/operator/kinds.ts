import * as cluster from '../clusterapi/api/kinds.ts';
import type { CustomResourceDefinition } from '../engine/crd.ts';
import type { Kind } from '../kube/objects.ts';
import { resourceKinds } from '../resources/index.ts';

/** The kinds whose CRDs are ours. Unlike `allApis`, this loads no schema of the Cluster API provider. */
export const servedKinds: readonly Kind[] = [
  ...resourceKinds,
  cluster.openStackClusters,
  cluster.openStackClusterTemplates,
  cluster.openStackMachines,
  cluster.openStackMachineTemplates,
  cluster.openStackServers,
  cluster.openStackFloatingIPPools,
  cluster.openStackClusterIdentities,
];

/**
 * A category of every CRD of ours. Another operator's CRD replaces it along with the schema, where it would leave a
 * label in place, and discovery shows it to those who may not read CRDs.
 */
export const OUR_CATEGORY = 'moorage';

/** The annotation that says which release a CRD came with. */
export const CRD_RELEASE = 'moorage.dev/release';

export function isOurCrd({ metadata }: Pick<CustomResourceDefinition, 'metadata'>): boolean {
  return metadata.annotations?.[CRD_RELEASE] !== undefined;
}
