import { isList } from '../../common/json.ts';
import type { Api, Query } from '../api.ts';
import { byId, hasAny, rest, type Resource, type RestCollection } from '../collection.ts';
import { shortageIn } from '../descriptors/nova.ts';
import { tagQuery } from '../searches.ts';
import type { Look } from '../source.ts';
import { broadList, listByMarks } from './listing.ts';
import { setMetadata } from './metadata.ts';
import { NOVA, novaWith } from './nova.ts';
import { markTagOf, noteUntagged, serverMarking, takesTagsAtBoot } from './server-marks.ts';

export interface Server extends Resource {
  status: string;
  tenant_id: string;
  hostId: string;
  /** Empty text for a server that boots from a volume. */
  image: { id: string } | '';
  /** Since 2.47 Nova tells its name and its size, in place of its ID. */
  flavor?: { id?: string; original_name?: string; vcpus?: number; ram?: number; disk?: number };
  key_name?: string | null;
  config_drive?: string;
  /** Like most else, it is absent while the server's cell is down. */
  updated?: string;
  created?: string;
  locked?: boolean;
  fault?: { message: string };
  /** Only a read of one server has these, and only since 2.71. The collection fills them in for the rest. */
  server_groups?: string[];
  'OS-EXT-AZ:availability_zone'?: string;
  'OS-EXT-STS:task_state'?: string | null;
  'os-extended-volumes:volumes_attached'?: { id: string; delete_on_termination?: boolean }[];
}

const RECENT_MS = 5 * 60_000;
/** One that has not been seen yet was most likely made a moment ago. */
const NEW_MS = 30_000;

const base = rest<Server>({
  noun: 'server',
  service: 'compute',
  path: ['servers'],
  listPath: 'detail',
  one: 'server',
  many: 'servers',
  microversion: NOVA,
  deletion: 'going',
});

/** What we read. The rest changes for no reason that we show, and for an admin it includes the user data. */
function cut(server: Server): Server {
  const { id, name, description, tags, metadata, status, tenant_id, hostId, image, fault } = server;
  const { key_name, config_drive, created, updated, locked, server_groups } = server;
  const { id: flavorId, original_name, vcpus, ram, disk } = server.flavor ?? {};
  return {
    id,
    name,
    description,
    tags,
    metadata,
    status,
    tenant_id,
    hostId,
    key_name,
    config_drive,
    created,
    updated,
    locked,
    server_groups,
    image: image ? { id: image.id } : '',
    flavor: { id: flavorId, original_name, vcpus, ram, disk },
    fault: fault && { message: fault.message },
    'OS-EXT-AZ:availability_zone': server['OS-EXT-AZ:availability_zone'],
    'OS-EXT-STS:task_state': server['OS-EXT-STS:task_state'],
    'os-extended-volumes:volumes_attached': server['os-extended-volumes:volumes_attached'] ?? [],
  };
}

export function volumesOf(server: Server): string[] {
  return server['os-extended-volumes:volumes_attached']?.map(({ id }) => id) ?? [];
}

export function hasConfigDrive(server: Server): boolean {
  return server.config_drive?.toLowerCase() === 'true';
}

/** A server shows as DELETED for a while before it is gone, and until then it holds its quota and its host. */
function isDeleting(server: Server): boolean {
  return server.status === 'DELETED' || (server['OS-EXT-STS:task_state']?.endsWith('deleting') ?? false);
}

export function isBusy(server: Server): boolean {
  return server.status === 'BUILD' || isDeleting(server) || Boolean(server['OS-EXT-STS:task_state']);
}

export const shortageOf = ({ fault }: Server) => shortageIn(fault?.message ?? '');

const list = async (api: Api, query?: Query) => (await base.list(api, query)).map(cut);

interface Group {
  id: string;
  members: string[];
}

const listGroups = (api: Api) =>
  api.list<Group>({ service: 'compute', path: ['os-server-groups'], microversion: NOVA }, 'server_groups');

function withGroups(found: Server[], groups: Group[]): Server[] {
  const groupOf = new Map(groups.flatMap(({ id, members }) => members.map((member) => [member, [id]])));
  return found.map((server) => ({
    ...server,
    server_groups: server.server_groups ?? groupOf.get(server.id) ?? [],
  }));
}

async function get(api: Api, id: string): Promise<Server | undefined> {
  const server = await base.get(api, id);
  return server && withGroups([cut(server)], server.server_groups ? [] : await listGroups(api))[0];
}

/** The fields of a boot request that the server then shows. */
interface Boot extends Omit<Resource, 'id'> {
  imageRef?: string;
  flavorRef?: string;
  key_name?: string;
  config_drive?: boolean;
}

/** Nova answers a boot with little but an ID. What it accepted is building, as it was asked for. */
function accepted(id: string, tenant_id: string, boot: Boot, group?: string): Server {
  return cut({
    ...boot,
    id,
    tenant_id,
    status: 'BUILD',
    tags: boot.tags ?? [],
    hostId: '',
    image: boot.imageRef ? { id: boot.imageRef } : '',
    flavor: { id: boot.flavorRef },
    config_drive: boot.config_drive ? 'True' : '',
    server_groups: group ? [group] : [],
  });
}

const listIfCheaper = broadList<Server>();
const listChangesIfCheaper = broadList<Server>();
const listGroupsIfCheaper = broadList<Group>();

/** What is in transition changed lately, so a list of recent changes has it. Whatever that misses gets a GET. */
async function listUntagged(api: Api, ids: string[], look: Look<Server>): Promise<Server[] | undefined> {
  const known = ids.map((id) => look.known(id));
  const isRestart = known.filter((server) => !server).length > 50;
  const isLeaving = known.some((server) => server && isDeleting(server));
  const isBroad = look.sweep || isRestart;
  const whole = isBroad || isLeaving ? await listIfCheaper(api, ids.length, () => list(api)) : undefined;
  if (whole || isBroad) return whole;
  return listChangesIfCheaper(api, ids.length, () => listChanges(api, ids, look));
}

async function listChanges(api: Api, ids: string[], look: Look<Server>): Promise<Server[]> {
  const known = ids.map((id) => look.known(id));
  const earliest = Math.min(
    ...known.map((server) => (server?.updated ? Date.parse(server.updated) : look.now - NEW_MS)),
  );
  const since = new Date(Math.max(earliest, look.now - RECENT_MS)).toISOString();
  // Here DELETED stands both for what is going and for what has gone.
  const changed = (await list(api, { 'changes-since': since })).filter(({ status }) => status !== 'DELETED');
  // A new server has no time of change until its host takes it up, and so is in no list of changes.
  const seen = new Set(changed.map(({ id }) => id));
  const queued = ids.filter((id, n) => !seen.has(id) && (known[n]?.status ?? 'BUILD') === 'BUILD');
  return queued.length > 1 ? [...changed, ...(await list(api, { status: 'BUILD' }))] : changed;
}

/** At least those of the servers that a few lists can find. */
async function listFor(api: Api, ids: string[], look: Look<Server>): Promise<Server[]> {
  const tagOf = (id: string) => markTagOf(look.known(id) ?? {});
  const tags = ids.flatMap((id) => tagOf(id) ?? look.expectedMark?.(id) ?? []);
  const tagged = byId(await listByMarks(tags, (query) => list(api, query)));
  const others = ids.filter((id) => !tagged.has(id) && !tagOf(id));
  return [...((others.length > 1 && (await listUntagged(api, others, look))) || []), ...tagged.values()];
}

export const servers: RestCollection<Server> = {
  ...base,
  list,
  get,
  holdsData: true,
  unrest: (server) => (server && isBusy(server) ? 'changing' : undefined),
  projectOf: (server) => server.tenant_id,
  isDeleting,

  async gather(api, ids, look) {
    const wanted = new Set(ids);
    const listed = (await listFor(api, ids, look))
      .filter(({ id }) => wanted.has(id))
      .map((server) => ({ ...server, server_groups: look.known(server.id)?.server_groups }));
    const whole = listed.filter((server) => server.server_groups);
    const groups = await listGroupsIfCheaper(api, listed.length - whole.length, () => listGroups(api));
    return byId(groups ? withGroups(listed, groups) : whole);
  },

  async find(api, wanted) {
    // Nova takes a name as a regular expression, in the dialect of its database.
    const name = typeof wanted.name === 'string' ? `^${wanted.name.replace(/[^\w -]+/gu, '.+')}$` : undefined;
    return (await list(api, { name, ...tagQuery(wanted) })).filter(({ status }) => status !== 'DELETED');
  },

  async create(api, { 'os:scheduler_hints': hints, tags, ...attributes }) {
    // On an older cloud the tags follow as an update.
    const server = { ...attributes, tags: (await takesTagsAtBoot(api)) ? tags : undefined };
    const devices = attributes.block_device_mapping_v2;
    const tagged = isList(devices) && devices.some((device) => (device as { tag?: string }).tag);
    const reply = await api.request<{ server: { id: string } }>({
      service: 'compute',
      method: 'POST',
      path: ['servers'],
      microversion: tagged ? novaWith('2.42', 'tags on block devices') : NOVA,
      body: { server, 'os:scheduler_hints': hints },
    });
    if (!markTagOf(server as Boot)) await noteUntagged(api);
    const { group } = (hints ?? {}) as { group?: string };
    return accepted(reply.server.id, (await api.scope()).projectId, server as Boot, group);
  },

  async update(api, current, { tags, metadata, ...changes }) {
    if (hasAny(changes)) await base.update(api, current, changes);
    await setMetadata(api, base, current, metadata);
    if (tags) {
      const path = ['servers', current.id, 'tags'];
      const microversion = novaWith('2.26', 'tags on servers');
      await api.request({ service: 'compute', method: 'PUT', path, microversion, body: { tags } });
    }
    if (hasAny({ tags, metadata }) && !markTagOf((tags ? { tags } : current) as Server))
      await noteUntagged(api);
    return undefined;
  },

  async remove(api, server) {
    if (server.status !== 'SOFT_DELETED') return base.remove(api, server);
    // In the recycle bin it would keep its ports and volumes until the cloud got round to it.
    await base.call(api, 'POST', [server.id, 'action'], { forceDelete: null });
    return 'going';
  },

  marking: serverMarking(list, get),
};
