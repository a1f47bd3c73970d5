import { sortBy } from '../../common/collections.ts';
import type { Api } from '../api.ts';
import type { RestCollection } from '../collection.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export interface Subport {
  port_id: string;
  segmentation_type: string;
  segmentation_id: number;
}

export interface Trunk extends NeutronResource {
  port_id: string;
  status: string;
  admin_state_up: boolean;
  sub_ports: Subport[];
}

export const trunks: RestCollection<Trunk> = {
  ...neutron<Trunk>({
    noun: 'trunk',
    path: 'trunks',
    one: 'trunk',
    many: 'trunks',
    extension: 'trunk',
    tidy: (trunk) => ({
      ...trunk,
      sub_ports: sortBy(trunk.sub_ports, (subport) => String(subport.segmentation_id).padStart(4)),
    }),
  }),
  unrest: (trunk) => (trunk && trunk.status !== 'ACTIVE' ? 'settling' : undefined),
  isUsed: (trunk) => trunk.sub_ports.length > 0,
};

/** Removals go first, since they may free a VLAN. A trunk that is locked is unlocked for the while. */
export async function changeSubports(
  api: Api,
  trunk: Trunk,
  remove: Subport[],
  add: Subport[],
): Promise<void> {
  const call = (action: string, sub_ports: Partial<Subport>[]) =>
    sub_ports.length > 0 ? trunks.call(api, 'PUT', [trunk.id, action], { sub_ports }) : undefined;
  const needsRoom = (asked: Subport) =>
    remove.some((had) => had.port_id === asked.port_id || had.segmentation_id === asked.segmentation_id);
  if (!trunk.admin_state_up) await trunks.update(api, trunk, { admin_state_up: true });
  try {
    // What can be added first is, so that a mistake in it removes nothing.
    await call(
      'add_subports',
      add.filter((asked) => !needsRoom(asked)),
    );
    await call(
      'remove_subports',
      remove.map(({ port_id }) => ({ port_id })),
    );
    await call('add_subports', add.filter(needsRoom));
  } finally {
    if (!trunk.admin_state_up) await trunks.update(api, trunk, { admin_state_up: false });
  }
}
