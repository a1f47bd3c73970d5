// A port forwarding is reached only through its floating IP, so its key is `<floating IP's ID>/<its own ID>`.
import { groupBy } from '../../common/collections.ts';
import { ipVersionOf } from '../../common/ip.ts';
import type { Api } from '../api.ts';
import { byId, rest, type Attributes, type Collection, type Resource } from '../collection.ts';
import { CloudError, unlessMissing } from '../errors.ts';
import { afterDescription } from '../marks.ts';
import { floatingIps } from './floating-ips.ts';
import { ports } from './ports.ts';

interface Reply extends Resource {
  protocol: string;
  /** Both are null where it forwards a range. */
  external_port: number | null;
  internal_port: number | null;
  internal_port_id: string;
  internal_ip_address: string;
}

export interface PortForwarding extends Reply {
  /** The ID as Neutron knows it. */
  own_id: string;
  floatingip_id: string;
}

const noun = 'floating ip port forwarding';

/** The mark needs the second. */
const EXTENSIONS = ['floating-ip-port-forwarding', 'floating-ip-port-forwarding-description'];

async function capable(api: Api): Promise<Api> {
  for (const alias of EXTENSIONS) {
    if (!(await api.hasExtension(alias)))
      throw new CloudError('unsupported', `this cloud's Neutron has no ${noun}s (the ${alias} extension)`);
  }
  return api;
}

function on(ip: string) {
  const [one, many] = ['port_forwarding', 'port_forwardings'];
  return rest<Reply>({ noun, service: 'network', path: ['floatingips', ip, many], one, many });
}

function keyed(ip: string, reply: Reply): PortForwarding {
  return { ...reply, id: `${ip}/${reply.id}`, own_id: reply.id, floatingip_id: ip };
}

async function list(api: Api, ip: string): Promise<PortForwarding[]> {
  return ((await unlessMissing(on(ip).list(await capable(api)))) ?? []).map((reply) => keyed(ip, reply));
}

async function all(api: Api, project_id?: string): Promise<PortForwarding[]> {
  const forwarding = (await floatingIps.list(await capable(api), { project_id })).filter(
    // Only an address that forwards has a router and no port.
    ({ router_id, port_id }) => router_id && !port_id,
  );
  return (await Promise.all(forwarding.map(({ id }) => list(api, id)))).flat();
}

/** Neutron must be told the address, even of a port that has only one. */
async function withAddress(api: Api, asked: Attributes): Promise<Attributes> {
  const { internal_port_id: id, internal_ip_address: given } = asked;
  if (given !== undefined || typeof id !== 'string') return asked;
  const port = await ports.get(api, id);
  const first = port?.fixed_ips.find(({ ip_address }) => ipVersionOf(ip_address) === 4);
  if (!first) throw new CloudError('conflict', `port ${id} has no IPv4 address to forward to`);
  return { ...asked, internal_ip_address: first.ip_address };
}

export const portForwardings: Collection<PortForwarding> = {
  noun,
  async get(api, key) {
    const [ip = '', id] = key.split('/');
    if (id === undefined) return (await all(api)).find(({ own_id }) => own_id === key);
    const reply = await on(ip).get(await capable(api), id);
    return reply && keyed(ip, reply);
  },
  async gather(api, keys) {
    const ips = groupBy(
      keys.filter((key) => key.includes('/')),
      (key) => key.split('/', 1).join(),
    );
    return byId((await Promise.all([...ips.keys()].map((ip) => list(api, ip)))).flat());
  },
  find: (api, { floatingip_id: ip }) => (typeof ip === 'string' ? list(api, ip) : all(api)),
  all,
  async create(api, { floatingip_id, ...attributes }) {
    const ip = String(floatingip_id);
    return keyed(ip, (await on(ip).create(await capable(api), await withAddress(api, attributes))) as Reply);
  },
  async update(api, current, changes) {
    const { floatingip_id, own_id, protocol, external_port, internal_port } = current;
    // Neutron checks the ports that it is sent against each other, so all are sent.
    const whole = { protocol, external_port, internal_port, ...(await withAddress(api, changes)) };
    await on(floatingip_id).update(api, { ...current, id: own_id }, whole);
    return undefined;
  },
  remove: (api, found) => on(found.floatingip_id).remove(api, { ...found, id: found.own_id }),
  homeOf: ({ floatingip_id }) => String(floatingip_id),
  projectOf: (found) => found.floatingip_id,
  marking: {
    atCreation: [afterDescription()],
    afterwards: () => [afterDescription()],
    search: (api, _, ip) => list(api, ip),
  },
};
