// The labels and annotations of Cluster API's tools that every kind heeds.
import type { KubeObject } from '../kube/objects.ts';

/** An installation may take only the objects with this label, so whatever they make must have it too. */
export const WATCH_FILTER = 'cluster.x-k8s.io/watch-filter';
export const CLUSTER_NAME = 'cluster.x-k8s.io/cluster-name';
/** clusterctl sets this on the copy that it leaves behind. The resource lives on under the other. */
export const DELETE_FOR_MOVE = 'clusterctl.cluster.x-k8s.io/delete-for-move';

export function isBeingMoved(object: KubeObject): boolean {
  return object.metadata.annotations?.[DELETE_FOR_MOVE] !== undefined;
}
