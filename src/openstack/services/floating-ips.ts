import { unique } from '../../common/collections.ts';
import type { Api } from '../api.ts';
import type { Cloud } from '../clouds.ts';
import {
  byId,
  type Attributes,
  type RelationCollection,
  type Resource,
  type RestCollection,
} from '../collection.ts';
import type { Source } from '../source.ts';
import { listByEach } from './listing.ts';
import { keysWhere, listerBy, unchangedById } from './neutron-lists.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export interface FloatingIp extends NeutronResource {
  floating_ip_address: string;
  floating_network_id: string;
  status: string;
  port_id: string | null;
  fixed_ip_address: string | null;
  router_id: string | null;
  qos_policy_id?: string | null;
}

const base = neutron<FloatingIp>({
  noun: 'floating ip',
  path: 'floatingips',
  one: 'floatingip',
  many: 'floatingips',
  extension: 'router',
  // The address serves as the name that it lacks, as in `name:203.0.113.7`.
  tidy: (ip) => ({ ...ip, name: ip.floating_ip_address }),
});

const byPort = listerBy(base, 'port_id', (ip) => ip.floating_ip_address);

export const floatingIps: RestCollection<FloatingIp> = {
  ...base,
  find: (api, { name, ...wanted }) =>
    base.find(api, { ...wanted, floating_ip_address: wanted.floating_ip_address ?? name }),
  // Neutron takes a fixed address only together with its port.
  update: (api, current, changes) =>
    base.update(api, current, changes.fixed_ip_address ? { port_id: current.port_id, ...changes } : changes),
  unrest: (ip) => (ip && (ip.port_id !== null) !== (ip.status === 'ACTIVE') ? 'settling' : undefined),
  isUsed: (ip) => ip.port_id !== null,
  // Those that are on a port are listed by port in any case.
  unchanged: (api, known) =>
    unchangedById(api, base, known, { together: byPort.together, keyOf: (ip) => ip.port_id }),
};

/** The floating IPs of a port, by its ID. */
export const portFloatingIps: Source<FloatingIp[]> = byPort.source;

/** An address's being on a port. Its key is `<floating IP's ID>/<port ID>`. */
export interface Association extends Resource {
  floatingip_id: string;
  port_id: string;
  fixed_ip_address: string | null;
}

function keyOf({ floatingip_id, port_id }: { floatingip_id?: unknown; port_id?: unknown }): string {
  return [floatingip_id, port_id].join('/');
}

export function endsOf(key: string): { floatingip_id: string; port_id: string } {
  const [floatingip_id = '', port_id = ''] = key.split('/');
  return { floatingip_id, port_id };
}

function associationOf(ip: FloatingIp | undefined, key: string): Association | undefined {
  const ends = endsOf(key);
  return ip?.port_id === ends.port_id
    ? { id: key, ...ends, fixed_ip_address: ip.fixed_ip_address }
    : undefined;
}

/** Neutron refuses it if the address has changed since that revision, so nobody's association is undone unseen. */
async function assign(api: Api, id: string, ifRevision: number | undefined, floatingip: Attributes) {
  const path = ['floatingips', id];
  const request = { service: 'network', method: 'PUT', path, ifRevision, body: { floatingip } } as const;
  return (await api.request<{ floatingip: FloatingIp }>(request)).floatingip;
}

/** Moves an address within a port, or off it. One that is no longer on the port is left alone. */
export async function reassign(api: Api, id: string, portId: string, changes: Attributes) {
  const ip = await floatingIps.get(api, id);
  return ip?.port_id === portId ? assign(api, id, ip.revision_number, { port_id: portId, ...changes }) : ip;
}

export const associations: RelationCollection<Association> = {
  noun: 'floating ip association',
  idFromEnds: keyOf,
  get: async (api, key) => associationOf(await floatingIps.get(api, endsOf(key).floatingip_id), key),
  async gather(api, keys) {
    const ids = unique(keys.map((key) => endsOf(key).floatingip_id));
    const found = byId(await listByEach(ids, (id) => floatingIps.list(api, { id })));
    const listed = keys.filter((key) => found.has(endsOf(key).floatingip_id));
    return new Map(listed.map((key) => [key, associationOf(found.get(endsOf(key).floatingip_id), key)]));
  },
  async unchanged(api, known) {
    const portIds = [...known.values()].map(({ port_id }) => port_id);
    const found = await byPort.together(api, portIds);
    return keysWhere(known, ({ floatingip_id, port_id, fixed_ip_address }) => {
      const ip = found.get(floatingip_id);
      return ip?.port_id === port_id && ip.fixed_ip_address === fixed_ip_address;
    });
  },
  find: () => Promise.resolve([]),
  /** `revision_number` is the one at which the address was seen to be free. */
  async create(api, { floatingip_id, revision_number, ...target }) {
    const revision = typeof revision_number === 'number' ? revision_number : undefined;
    const key = keyOf({ floatingip_id, ...target });
    return associationOf(await assign(api, String(floatingip_id), revision, target), key) ?? key;
  },
  update: async (api, { id, floatingip_id, port_id }, changes) =>
    associationOf(await reassign(api, floatingip_id, port_id, changes), id),
  async remove(api, { floatingip_id, port_id }) {
    await reassign(api, floatingip_id, port_id, { port_id: null });
    return 'gone';
  },
};

/** Makes all that mirrors an address or a port look until it shows the one on the other. It may be repeated. */
export function expectOnPort(cloud: Cloud, id: string, portId: string, fixedIp: string | null): void {
  const label = `${id} on ${portId} at ${fixedIp}`;
  const isThere = (ip: FloatingIp | undefined) =>
    ip?.id === id && ip.port_id === portId && ip.fixed_ip_address === fixedIp;
  cloud.expect(floatingIps, id, { label, until: isThere }, { renew: false });
  cloud.expect(portFloatingIps, portId, { label, until: (ips = []) => ips.some(isThere) }, { renew: false });
}

/** Makes all that showed an address on a port look again. */
export function noteOffPort(cloud: Cloud, id: string, portId: string): void {
  cloud.poke(portFloatingIps, portId);
  cloud.poke(associations, keyOf({ floatingip_id: id, port_id: portId }));
}
