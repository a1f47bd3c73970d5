import type { Index } from '../../engine/controller.ts';
import { controllerOf, type KubeObject, type OwnerReference } from '../../kube/objects.ts';
import { CLUSTER_NAME } from '../../resources/labels.ts';

/** On every child. Its value is the kind of its parent. */
export const CHILD_OF = 'moorage.dev/child-of';
/** While a child has this, it deletes nothing in the cloud, whoever asked for its deletion. */
export const PARENT_FINALIZER = 'moorage.dev/parent';
/** On a child: a digest of the spec that its parent last wrote. */
export const DESIRED = 'moorage.dev/desired';
/** On a child: the cluster or machine on which its Events are repeated, as JSON. */
export const EVENTS_TO = 'moorage.dev/events-to';

export { CLUSTER_NAME };
export const PAUSED = 'cluster.x-k8s.io/paused';
export const MANAGED_BY = 'cluster.x-k8s.io/managed-by';

/** A parent's own finalizer, which is CAPO's. */
export function finalizerOf({ kind }: { kind: string }): string {
  return `${kind.toLowerCase()}.infrastructure.cluster.x-k8s.io`;
}

export function labelOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

export function ownerNamed(
  { metadata }: KubeObject,
  { kind, group = '' }: { kind: string; group?: string },
): OwnerReference | undefined {
  return metadata.ownerReferences?.find((owner) => owner.kind === kind && owner.apiVersion.startsWith(group));
}

export function isChild(object: KubeObject): boolean {
  return object.metadata.labels?.[CHILD_OF] !== undefined;
}

/** By kind and name, because a restored backup keeps those and not the UID. */
export function parentOf(object: KubeObject): { kind: string; name: string } | undefined {
  const owner = controllerOf(object);
  return owner && owner.kind === object.metadata.labels?.[CHILD_OF] ? owner : undefined;
}

/** Finds the objects that fit by `NAMESPACE CLUSTER`, from the label that names their Cluster. */
export function inCluster(fits: (object: KubeObject) => unknown): Index<KubeObject> {
  return {
    keysOf: (object) =>
      fits(object) ? [`${object.metadata.namespace} ${object.metadata.labels?.[CLUSTER_NAME]}`] : [],
  };
}
