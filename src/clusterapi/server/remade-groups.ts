// A server's spec names its cluster's groups by ID. When one is made again, the ports follow.
import { unique } from '../../common/collections.ts';
import type { Index } from '../../engine/controller.ts';
import type { ObjectOf } from '../../kube/objects.ts';
import { ownershipOf } from '../../resources/ownership.ts';
import type { ResolvedInstance } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { isChild } from '../family/index.ts';
import type { ServerRun } from './parts.ts';

const byFormerId: Index<ObjectOf<typeof kinds.securityGroup>> = {
  keysOf: (group) =>
    (isChild(group) ? (ownershipOf(group)?.formerIds ?? []) : []).map(
      (id) => `${group.metadata.namespace} ${id}`,
    ),
};

export async function withRemadeGroups(
  { ctx, self }: ServerRun,
  resolved: ResolvedInstance,
): Promise<ResolvedInstance> {
  const current = async (id: string) => {
    const [group] = await ctx.find(kinds.securityGroup, byFormerId, `${self.metadata.namespace} ${id}`);
    return (group && ownershipOf(group)?.id) ?? id;
  };
  const ports = resolved.ports?.map(async (port) => ({
    ...port,
    securityGroups: port.securityGroups && unique(await Promise.all(port.securityGroups.map(current))),
  }));
  return { ...resolved, ports: ports && (await Promise.all(ports)) };
}
