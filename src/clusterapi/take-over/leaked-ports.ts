// The ports that CAPO's failed boots left on a managed network. They are adopted, and go when the cluster does.
import { markOf } from '../../openstack/marks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { openStackMachines, openStackServers } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { CREATED_BY } from '../cluster/names.ts';
import { placeFor } from '../cluster/plan/step.ts';
import {
  childIn,
  nameOf,
  roles,
  type ClusterRun,
  type ClusterState,
  type Role,
  type Search,
} from '../cluster/state.ts';
import { envelope, type Child } from '../family/index.ts';

/** A child that can adopt a resource and do no more. It is never resynced, since its spec is not the whole. */
export function adopter(state: ClusterState, role: Role, adopt: string, resource: object): Child {
  const spec = { ...envelope(state.spec.identityRef, '0s', { foreignItems: 'keep' }), resource };
  return { ...placeFor(state, role), spec, adopt };
}

/** Those that are plainly CAPO's are taken at once, since a namespace that is being deleted takes no new child. */
export async function findLeakedPorts(
  search: Search,
  network_id: string | undefined,
  which: 'any' | "plainly CAPO's",
): Promise<Child[]> {
  const { cloud, self, clusterName } = search;
  const { namespace, name: own } = self.metadata;
  const prefixes = [own, clusterName, `${namespace}-${own}`];
  const networkRef = nameOf(search, roles.network);
  const leaked = [];
  for (const port of network_id ? await ports.list(cloud.api, { network_id }) : []) {
    const { id, name, description, admin_state_up: adminStateUp } = port;
    const role = { kind: kinds.port, name: `leaked-port-${id}` };
    if (port.device_id || markOf(port) || childIn(search, role)) continue;
    if (!name || !prefixes.some((prefix) => name.startsWith(prefix))) continue;
    if (which !== 'any' && (!description?.startsWith(CREATED_BY) || (await hasLivingOwner(search, name))))
      continue;
    const resource = { name, description: description || undefined, adminStateUp, networkRef };
    leaked.push(adopter(search, role, id, { ...resource, deleteForeignTrunk: true }));
  }
  return leaked;
}

/** A port's name is that of its machine or server, a hyphen, and a suffix that may have more. */
async function hasLivingOwner({ ctx }: ClusterRun, portName: string): Promise<boolean> {
  for (const { index } of portName.matchAll(/-/g)) {
    const name = portName.slice(0, index);
    if ((await ctx.get(openStackMachines, name)) ?? (await ctx.get(openStackServers, name))) return true;
  }
  return false;
}
