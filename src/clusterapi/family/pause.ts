import type { Context, Index } from '../../engine/controller.ts';
import { keyOf, type Kind, type KubeObject } from '../../kube/objects.ts';
import { clusters } from '../api/core.ts';
import {
  openStackClusters,
  openStackFloatingIPPools,
  openStackMachines,
  openStackServers,
} from '../api/kinds.ts';
import { CLUSTER_NAME, isChild, MANAGED_BY, parentOf, PAUSED } from './labels.ts';

export const parentKinds: readonly Kind[] = [
  openStackClusters,
  openStackMachines,
  openStackServers,
  openStackFloatingIPPools,
];

export function saysPaused(object: KubeObject & { spec?: { paused?: boolean } }): boolean {
  const isPausedItself = object.metadata.annotations?.[PAUSED] !== undefined || object.spec?.paused === true;
  return isPausedItself || isManagedElsewhere(object);
}

/** Whether something else has taken an OpenStackCluster over. Any children that it has must then rest too. */
export function isManagedElsewhere({ kind, metadata }: KubeObject): boolean {
  return kind === openStackClusters.kind && metadata.annotations?.[MANAGED_BY] !== undefined;
}

/** Asking an index, not the object, means that only a pause or its end wakes the many children. */
const whilePaused: Index<KubeObject> = {
  keysOf: (object) => (saysPaused(object) ? [keyOf(object.metadata)] : []),
};

async function isNamedPaused(
  ctx: Context,
  kind: Kind | undefined,
  name: string | undefined,
): Promise<boolean> {
  if (!kind || name === undefined) return false;
  const key = keyOf({ namespace: ctx.self.metadata.namespace, name });
  return (await ctx.members(kind, whilePaused, key)).length > 0;
}

export function isClusterPaused(ctx: Context, clusterName: string | undefined): Promise<boolean> {
  return isNamedPaused(ctx, clusters, clusterName);
}

/** By its own annotation, or for a child by its parent's or its Cluster's. */
export async function isPaused(ctx: Context): Promise<boolean> {
  const { self } = ctx;
  if (saysPaused(self)) return true;
  if (!isChild(self)) return false;
  const parent = parentOf(self);
  const parentKind = parentKinds.find(({ kind }) => kind === parent?.kind);
  return (
    (await isNamedPaused(ctx, parentKind, parent?.name)) ||
    isClusterPaused(ctx, self.metadata.labels?.[CLUSTER_NAME])
  );
}
