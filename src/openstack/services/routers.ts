import { ensure, unique } from '../../common/collections.ts';
import { Mutex } from '../../common/mutex.ts';
import type { Api } from '../api.ts';
import {
  byId,
  type Attributes,
  type RelationCollection,
  type Resource,
  type RestCollection,
} from '../collection.ts';
import { keysWhere } from './neutron-lists.ts';
import { neutron, type NeutronResource } from './neutron.ts';
import { byDevice, type Port } from './ports.ts';

export interface Router extends NeutronResource {
  status: string;
  admin_state_up: boolean;
  external_gateway_info: { network_id: string; external_fixed_ips?: Port['fixed_ips'] } | null;
  routes?: { destination: string; nexthop: string }[];
  availability_zone_hints?: string[];
  distributed?: boolean;
}

export const routers: RestCollection<Router> = {
  ...neutron<Router>({
    noun: 'router',
    path: 'routers',
    one: 'router',
    many: 'routers',
    extension: 'router',
  }),
  unrest: (router) => (router && router.status !== 'ACTIVE' ? 'changing' : undefined),
  isUsed: (router) => Boolean(router.routes?.length),
};

/** A router's presence on a subnet. Its key is `<router ID>/<subnet ID>`, or for a whole port `<router ID>/port/<port ID>`. */
export interface RouterInterface extends Resource {
  router_id: string;
  /** Absent where it stands for the whole port. */
  subnet_id?: string;
  subnet_ids: string[];
  port_id: string;
  /** These two are the port's. */
  status: string;
  revision_number?: number;
}

/** On a plain, a distributed and a highly available router. */
export const INTERFACE_OWNERS = [
  'network:router_interface',
  'network:router_interface_distributed',
  'network:ha_router_replicated_interface',
];

/** Whether a port joins its router to a subnet. */
export function isInterface({ device_owner }: Port): boolean {
  return INTERFACE_OWNERS.includes(device_owner);
}

/** Some backends never bind an interface's port, and leave it DOWN although it routes. */
export function isUp({ status }: RouterInterface): boolean {
  return status === 'ACTIVE' || status === 'DOWN';
}

function keyOf({ router_id, subnet_id, port_id }: Attributes): string {
  return (subnet_id ? [router_id, subnet_id] : [router_id, 'port', port_id]).join('/');
}

/** One port may serve several IPv6 subnets. */
function interfacesOf({ id, device_id, fixed_ips, status, revision_number }: Port): RouterInterface[] {
  return fixed_ips.map(({ subnet_id }) => {
    const ends = { router_id: device_id, subnet_id };
    return { id: keyOf(ends), ...ends, subnet_ids: [subnet_id], port_id: id, status, revision_number };
  });
}

function wholePort({ id, device_id, fixed_ips, status, revision_number }: Port): RouterInterface {
  const ends = { router_id: device_id, port_id: id };
  return {
    id: keyOf(ends),
    ...ends,
    subnet_ids: fixed_ips.map(({ subnet_id }) => subnet_id),
    status,
    revision_number,
  };
}

const interfacesAmong = (attached: Port[]) => attached.filter(isInterface).flatMap(interfacesOf);
const byEitherKey = (attached: Port[]) =>
  byId([...interfacesAmong(attached), ...attached.filter(isInterface).map(wholePort)]);
const routersIn = (keys: string[]) => unique(keys.flatMap((key) => key.split('/', 1)));

async function gather(api: Api, keys: string[]): Promise<Map<string, RouterInterface | undefined>> {
  const found = byEitherKey(await byDevice.whole(api, routersIn(keys)));
  return new Map(keys.map((key) => [key, found.get(key)]));
}

const turns = new WeakMap<Api, Mutex>();

/**
 * One call at a time for each router. Neutron rewrites the port that IPv6 subnets share without a lock, and removals
 * that overlap leave it with no address, where it keeps the router from being deleted.
 */
function changeInterface(api: Api, verb: 'add' | 'remove', routerId: string, end: Attributes) {
  const call = () => routers.call(api, 'PUT', [routerId, `${verb}_router_interface`], end);
  return ensure(turns, api, () => new Mutex()).run([routerId], call);
}

export const routerInterfaces: RelationCollection<RouterInterface> = {
  noun: 'router interface',
  idFromEnds: keyOf,
  gather,
  async unchanged(api, known) {
    const found = await byDevice.together(api, routersIn([...known.keys()]));
    return keysWhere(known, ({ port_id, status, revision_number = NaN }) => {
      const port = found.get(port_id);
      return port?.revision_number === revision_number && port.status === status;
    });
  },
  get: async (api, key) => (await gather(api, [key])).get(key),
  unrest: (found) => (found && !isUp(found) ? 'changing' : undefined),
  find: () => Promise.resolve([]),
  async all(api, project_id) {
    const ids = (await routers.list(api, { project_id })).map(({ id }) => id);
    return interfacesAmong(await byDevice.whole(api, ids));
  },
  async create(api, { router_id, ...end }) {
    await changeInterface(api, 'add', String(router_id), end);
    return keyOf({ router_id, ...end });
  },
  update: (_, current) => Promise.resolve(current),
  async remove(api, { router_id, subnet_id, port_id }) {
    await changeInterface(api, 'remove', router_id, subnet_id ? { subnet_id } : { port_id });
    return 'gone';
  },
};
