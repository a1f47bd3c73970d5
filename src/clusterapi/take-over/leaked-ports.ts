// The ports that CAPO's failed boots left on a managed network. They go when the cluster does.
import { markOf } from '../../openstack/marks.ts';
import { ports, type Port } from '../../openstack/services/ports.ts';
import { trunks } from '../../openstack/services/trunks.ts';
import { deleteLeftover, type Deleter } from '../../resources/leftovers.ts';
import type { Evidence, Finding } from '../cleanup/evidence.ts';
import { childIn, roles, type ClusterState } from '../cluster/state.ts';
import { idOf } from '../family/index.ts';

/** On a cluster that was CAPO's. Only such a cluster can have ports that no child knows of. */
export const INHERITED = 'moorage.dev/inherited';

export const isInherited = ({ self }: ClusterState): boolean =>
  self.metadata.annotations?.[INHERITED] !== undefined;

export async function findLeakedPorts(state: ClusterState, { cloud }: Evidence): Promise<Finding[]> {
  const network = childIn(state, roles.network);
  const network_id = network && idOf(network);
  if (!network_id || !isInherited(state)) return [];
  const { namespace, name: own } = state.self.metadata;
  const prefixes = [own, state.clusterName, `${namespace}-${own}`];
  const isLeaked = (port: Port) =>
    !port.device_id && !markOf(port) && prefixes.some((prefix) => port.name?.startsWith(prefix));
  return (await ports.list(cloud.api, { network_id })).filter(isLeaked).map((port) => ({
    type: 'Port',
    id: port.id,
    name: port.name ?? '',
    remove: (by) => remove(by, port),
  }));
}

async function remove(by: Deleter, port: Port) {
  const { api } = by.cloud;
  const why = "which one of CAPO's failed boots left";
  const onIt = (await api.hasExtension('trunk')) ? await trunks.list(api, { port_id: port.id }) : [];
  for (const trunk of onIt) if (trunk.port_id === port.id) await deleteLeftover(by, trunks, trunk, why);
  return deleteLeftover(by, ports, port, why);
}
