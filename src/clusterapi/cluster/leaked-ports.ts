// The ports that CAPO's failed boots left on a managed network. They are adopted, and go when the cluster does.
import type { Index } from '../../engine/controller.ts';
import { hasFinalizer, type KubeObject } from '../../kube/objects.ts';
import { markOf } from '../../openstack/marks.ts';
import { ports, type Port } from '../../openstack/services/ports.ts';
import { port as portKind } from '../../resources/network/port.ts';
import { openStackMachines, openStackServers } from '../api/kinds.ts';
import { PARENT_FINALIZER } from '../family/labels.ts';
import { hasPorts, type Run } from './children.ts';
import type { Search } from './find.ts';
import { CREATED_BY } from './names.ts';
import { childIn, nameOf, roles, type Situation } from './situation.ts';
import { husk, idIn, INHERITED, type Heirloom } from './take-over.ts';

const byNamespace: Index<KubeObject> = { keysOf: ({ metadata }) => [metadata.namespace ?? ''] };

/** Those that are plainly CAPO's, and no machine's. Later may be too late: a dying namespace takes no new child. */
export async function findOrphanedPorts(ctx: Run, search: Search): Promise<Heirloom[]> {
  const { namespace = '' } = ctx.self.metadata;
  const living = [
    ...(await ctx.members(openStackMachines, byNamespace, namespace)),
    ...(await ctx.members(openStackServers, byNamespace, namespace)),
  ];
  return findLeakedPorts(
    search,
    ({ name, description }) =>
      Boolean(description?.startsWith(CREATED_BY)) &&
      !living.some(({ metadata }) => name?.startsWith(`${metadata.name}-`)),
  );
}

/** Whether to look once more, now that the bastion and the load balancer have gone and the subnet has not. */
export function mayHaveLeakedPorts(situation: Situation): boolean {
  const isInherited = situation.cluster.metadata.annotations?.[INHERITED] !== undefined;
  const subnet = childIn(situation, roles.subnet);
  const isOccupied = situation.children.some(hasPorts) || childIn(situation, roles.loadBalancer);
  return isInherited && !isOccupied && subnet !== undefined && hasFinalizer(subnet, PARENT_FINALIZER);
}

export async function findLeakedPorts(
  search: Search,
  fits: (port: Port) => boolean = () => true,
): Promise<Heirloom[]> {
  const { cloud, cluster, clusterName } = search;
  const network_id = idIn(search, roles.network);
  const { namespace, name: own } = cluster.metadata;
  const prefixes = [own, clusterName, `${namespace}-${own}`];
  const isLeaked = (port: Port) =>
    !port.device_id &&
    !markOf(port) &&
    prefixes.some((prefix) => port.name?.startsWith(prefix)) &&
    fits(port);
  const found = network_id ? await ports.list(cloud.api, { network_id }) : [];
  return found.filter(isLeaked).flatMap(({ id, name, description, admin_state_up: adminStateUp }) => {
    const role = { kind: portKind, name: `leaked-port-${id}` };
    const networkRef = nameOf(search, roles.network);
    const resource = {
      name,
      description: description || undefined,
      adminStateUp,
      networkRef,
      deleteForeignTrunk: true,
    };
    return childIn(search, role) ? [] : [{ id, husk: husk(search, role, resource) }];
  });
}
