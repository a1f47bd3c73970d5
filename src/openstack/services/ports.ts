import type { RestCollection } from '../collection.ts';
import type { Source } from '../source.ts';
import { listerBy, unchangedById } from './neutron-lists.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export interface Port extends NeutronResource {
  network_id: string;
  status: string;
  admin_state_up: boolean;
  mac_address: string;
  fixed_ips: { subnet_id: string; ip_address: string }[];
  device_id: string;
  device_owner: string;
  security_groups?: string[];
  port_security_enabled?: boolean;
  allowed_address_pairs?: { ip_address: string; mac_address: string }[];
  propagate_uplink_status?: boolean;
  qos_policy_id?: string | null;
  trusted?: boolean | null;
  'binding:vnic_type'?: string;
  'binding:host_id'?: string;
  'binding:profile'?: Record<string, unknown>;
}

const fields = [
  'id',
  'name',
  'description',
  'tags',
  'project_id',
  'revision_number',
  'created_at',
  'updated_at',
  'network_id',
  'status',
  'admin_state_up',
  'mac_address',
  'fixed_ips',
  'device_id',
  'device_owner',
  'security_groups',
  'port_security_enabled',
  'allowed_address_pairs',
  'propagate_uplink_status',
  'qos_policy_id',
  'trusted',
  'binding:vnic_type',
  'binding:host_id',
  'binding:profile',
] satisfies (keyof Port)[];

/** A port comes up a moment after it is bound, and goes down a moment after it is freed. */
function unrest(port: Port | undefined) {
  if (!port) return undefined;
  if (port.status === 'BUILD') return 'changing';
  const shouldBeUp = port.admin_state_up && port.device_id !== '';
  return shouldBeUp === (port.status === 'ACTIVE') ? undefined : 'settling';
}

const base = neutron<Port>({
  noun: 'port',
  path: 'ports',
  one: 'port',
  many: 'ports',
  fields,
  outline: ['status', 'device_id'],
  bulk: true,
  tagsAtCreation: 'tag-ports-during-bulk-creation',
});

/** Oldest first. */
export const byDevice = listerBy(base, 'device_id', (port) => `${port.created_at} ${port.name} ${port.id}`);

export const ports: RestCollection<Port> = {
  ...base,
  unrest,
  isUsed: (port) => port.device_id !== '',
  // A server's ports are listed by device in any case. Any other device may be a name that strangers' ports share.
  unchanged: (api, known) =>
    unchangedById(api, base, known, {
      together: byDevice.together,
      keyOf: (port) => (port.device_owner.startsWith('compute:') ? port.device_id : null),
    }),
};

/** The ports of a server or a router, by its ID. Neutron knows them sooner than Nova, and for many at once. */
export const devicePorts: Source<Port[]> = {
  ...byDevice.source,
  async get(api, device, look) {
    const found = await byDevice.source.get(api, device);
    look?.offer?.(ports, found);
    return found;
  },
  async gather(api, devices, look) {
    const found = await byDevice.source.gather(api, devices);
    look.offer?.(ports, [...found.values()].flat());
    return found;
  },
  unrest: (attached) => (attached?.some(unrest) ? 'settling' : undefined),
};
