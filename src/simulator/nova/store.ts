import type { Store as Volumes } from '../cinder/store.ts';
import { fail, owns, type Call, type Caller } from '../core/http.ts';
import type { Metadata } from '../core/metadata.ts';
import { noLimits, Quotas } from '../core/quotas.ts';
import type { World } from '../core/service.ts';
import { Table } from '../core/table.ts';
import type { Store as Images } from '../glance/store.ts';
import type { Store as Networking } from '../neutron/store.ts';

export interface Flavor {
  id: string;
  name: string;
  description: string | null;
  ram: number;
  vcpus: number;
  disk: number;
  swap: number;
  ephemeral: number;
  rxtx_factor: number;
  isPublic: boolean;
  extra_specs: Metadata;
  projects: Set<string>;
}

export interface KeyPair {
  /** The user's ID and the name. */
  id: string;
  name: string;
  user_id: string;
  type: string;
  public_key: string;
  fingerprint: string;
  created_at: string;
}

export interface ServerGroup {
  id: string;
  name: string;
  project_id: string;
  user_id: string;
  policy: string;
  rules: { max_server_per_host?: number };
}

/** A volume as one server sees it. */
export interface Disk {
  id: string;
  volumeId: string;
  attachmentId: string;
  device: string;
  tag: string | null;
  deleteOnTermination: boolean;
  boot: boolean;
}

export interface Action {
  action: string;
  request_id: string;
  start_time: string;
  message: string | null;
  events: { event: string; result: 'Success' | 'Error'; details: string | null }[];
}

export interface Server {
  id: string;
  /** Orders servers that were made within the same second. */
  serial: number;
  name: string;
  description: string | null;
  hostname: string;
  owner: Caller;
  flavor: Flavor;
  imageId: string;
  keyName: string | null;
  userData: string | null;
  configDrive: boolean;
  metadata: Metadata;
  tags: string[];
  hints: Record<string, unknown>;
  groupId: string | null;
  requestedZone: string | null;
  /** Set once the server is scheduled. Each zone has one host. */
  zone: string | null;
  state: 'building' | 'active' | 'stopped' | 'resized' | 'error' | 'soft-delete' | 'deleted';
  task: string | null;
  /** A deleted server is still shown, and counted, until its host has done the last of its work. */
  purged?: true;
  locked: boolean;
  fault?: { code: number; message: string; created: string };
  /** What a resize that awaits confirmation would go back to. `isEnding` once it has been confirmed or reverted. */
  former?: { flavor: Flavor; state: Server['state']; isEnding?: true };
  /** Newest first. Only resizes are logged. */
  actions: Action[];
  disks: Disk[];
  /** The ports that Nova made, and so deletes. */
  ownPorts: Set<string>;
  /** Nova's copy of what Neutron said when it last asked. */
  addresses: Record<string, object[]>;
  created: string;
  /** Null until its host takes the server up. */
  updated: string | null;
  launched: string | null;
}

export const isLiving = (server: Server) => !server.purged;

/** Until it is scheduled, a server is in no cell's database. Lists filter it by rules of their own. */
export const isBuildRequest = (server: Server) => server.task === 'scheduling' && !server.zone;

export const hasHost = (server: Server) => server.task !== 'scheduling' && server.zone !== null;

export function createStore(world: World, networking: Networking, volumes: Volumes, images: Images) {
  const whileLiving = (key: (server: Server) => string | null) => (server: Server) =>
    isLiving(server) ? key(server) : null;
  return {
    ...world,
    networking,
    volumes,
    images,
    zones: world.profile.computeZones ?? ['nova'],
    quotas: new Quotas({
      ...noLimits('instances', 'cores', 'ram', 'key_pairs', 'server_groups', 'server_group_members'),
      metadata_items: 128,
      ...world.profile.quotas?.compute,
    }),
    flavors: new Table<Flavor>((id) => fail(404, `Flavor ${id} could not be found.`)),
    keyPairs: new Table<KeyPair>(
      (id) => fail(404, id.replace(/^(.*?)\/(.*)$/s, 'Keypair $2 not found for user $1')),
      { user: (pair) => pair.user_id },
    ),
    groups: new Table<ServerGroup>((id) => fail(404, `Instance group ${id} could not be found.`), {
      project: (group) => group.project_id,
    }),
    /** Deleted servers stay, for `changes-since`. */
    servers: new Table<Server>((id) => fail(404, `Instance ${id} could not be found.`), {
      project: whileLiving((server) => server.owner.projectId),
      group: whileLiving((server) => server.groupId),
      zone: whileLiving((server) => server.zone),
    }),
    counters: { servers: 0 },
  };
}

export type Store = ReturnType<typeof createStore>;

export const hostOf = (zone: string) => `${zone}-host`;

export const findServer = ({ servers }: Store, { caller }: Call, id: string) =>
  servers.get(id, (server) => isLiving(server) && owns(caller, server.owner.projectId));

/** Changes what Nova keeps in the server's own row, which is all that moves `updated`. */
export const change = ({ servers, time }: Store, server: Server, changes: Partial<Server>) =>
  servers.save(Object.assign(server, changes, { updated: time.seconds() }));

export function requireUnlocked({ caller }: Call, server: Server) {
  if (server.locked && !caller.admin) fail(409, `Instance ${server.id} is locked`);
}

export function requireState(
  server: Server,
  action: string,
  states: Server['state'][] = ['active', 'stopped'],
) {
  const refuse = (state: string) =>
    fail(409, `Cannot '${action}' instance ${server.id} while it is in ${state}`);
  if (!states.includes(server.state)) refuse(`vm_state ${server.state}`);
  if (server.task) refuse(`task_state ${server.task}`);
}

/** Finds a server that is at rest and may be changed. */
export function readyServer(
  store: Store,
  call: Call,
  id: string,
  action: string,
  states?: Server['state'][],
) {
  const server = findServer(store, call, id);
  requireUnlocked(call, server);
  requireState(server, action, states);
  return server;
}

export function usage({ servers, groups }: Store, projectId: string) {
  const own = servers.by('project', projectId).filter((server) => server.state !== 'soft-delete');
  const total = (key: 'vcpus' | 'ram') => own.reduce((sum, { flavor }) => sum + flavor[key], 0);
  return {
    instances: own.length,
    cores: total('vcpus'),
    ram: total('ram'),
    server_groups: groups.count('project', projectId),
  };
}
