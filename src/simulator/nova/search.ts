import { fail, isTrue, type Call } from '../core/http.ts';
import { tagMatcher } from '../core/listing.ts';
import { parseTime } from '../core/timeline.ts';
import { requireAdmin } from '../core/wsgi.ts';
import { portsOf } from './interfaces.ts';
import { isBuildRequest, isLiving, type Server, type Store } from './store.ts';
import { statusOf } from './view.ts';

interface Filter {
  /** The microversion from which somebody who is no administrator may use it. */
  since: number;
  test(value: string, store: Store): (server: Server) => boolean;
}

const adminOnly = Infinity;

function regex(source: string) {
  try {
    return new RegExp(source, 'i');
  } catch {
    return fail(
      400,
      `Invalid input for query parameters name. Value: ${source}. '${source}' is not a 'regex'`,
    );
  }
}

const equal = (since: number, read: (server: Server) => string | null): Filter => ({
  since,
  test: (value) => (server) => read(server) === value,
});

const like = (since: number, read: (server: Server, store: Store) => (string | null)[]): Filter => ({
  since,
  test(value, store) {
    const pattern = regex(value);
    const exact = new RegExp(value);
    // Python filters build requests: it minds case, and lets through what has no value.
    return (server) =>
      read(server, store).some((text) =>
        isBuildRequest(server) ? !text || exact.test(text) : text !== null && pattern.test(text),
      );
  },
});

const updated = (since: number, compare: (time: number, bound: number) => boolean): Filter => ({
  since,
  test(value) {
    const bound = parseTime(value);
    if (Number.isNaN(bound))
      fail(
        400,
        `Invalid input for query parameters changes-since. Value: ${value}. '${value}' is not a 'date-time'`,
      );
    // A build request passes whatever the time. Once scheduled, it matches no time until its host takes it up.
    return (server) =>
      isBuildRequest(server) ||
      (server.updated !== null && compare(Date.parse(server.updated), Math.floor(bound / 1000) * 1000));
  },
});

const filters: Record<string, Filter> = {
  name: like(1, (server) => [server.name]),
  ip: like(1, (server, store) =>
    portsOf(store, server).flatMap((port) => port.fixed_ips.map((ip) => ip.ip_address)),
  ),
  image: equal(1, (server) => server.imageId),
  flavor: equal(1, (server) => server.flavor.id),
  'changes-since': updated(1, (time, bound) => time >= bound),
  'changes-before': updated(66, (time, bound) => time <= bound),
  availability_zone: like(83, (server) => [server.zone ?? server.requestedZone]),
  key_name: like(83, (server) => [server.keyName]),
  vm_state: equal(83, (server) => server.state),
  user_id: equal(83, (server) => server.owner.userId),
  hostname: like(90, (server) => [server.hostname]),
  description: like(adminOnly, (server) => [server.description]),
  uuid: equal(adminOnly, (server) => server.id),
  project_id: equal(adminOnly, (server) => server.owner.projectId),
};

const knownStatuses =
  `ACTIVE BUILD DELETED ERROR HARD_REBOOT MIGRATING PASSWORD PAUSED REBOOT REBUILD RESCUE RESIZE
  REVERT_RESIZE SHELVED SHELVED_OFFLOADED SHUTOFF SOFT_DELETED SUSPENDED VERIFY_RESIZE`.split(/\s+/);

const otherParameters = [
  'limit',
  'marker',
  'sort_key',
  'sort_dir',
  'status',
  'deleted',
  'all_tenants',
  'tenant_id',
  'reservation_id',
  'ip6',
  'locked',
  'metadata',
  'display_name',
  'task_state',
  'created_at',
  'host',
  'node',
  'tags',
  'tags-any',
  'not-tags',
  'not-tags-any',
];

/** The servers that a list call matches: build requests, then the rest, each newest first. A filter that the caller may not use is dropped in silence. */
export function search(store: Store, call: Call) {
  const { query, caller, version } = call;
  const unknown = [...query.keys()].find((key) => !(key in filters) && !otherParameters.includes(key));
  if (unknown && version >= 75)
    fail(
      400,
      `Invalid input for query parameters ${unknown}. Additional properties are not allowed ('${unknown}' was unexpected)`,
    );
  const everyProject =
    query.has('all_tenants') && (query.get('all_tenants') === '' || isTrue(query.get('all_tenants')));
  if (everyProject) requireAdmin(call, 'os_compute_api:servers:index:get_all_tenants');

  const tests = Object.entries(filters).flatMap(([key, filter]) => {
    const value = query.getAll(key).at(-1);
    return value !== undefined && (caller.admin || version >= filter.since)
      ? [filter.test(value, store)]
      : [];
  });
  const statuses = query.getAll('status').map((status) => status.toUpperCase());
  if (version >= 38 && statuses.length > 0 && !statuses.some((status) => knownStatuses.includes(status)))
    fail(400, 'Invalid status value');
  if (statuses.includes('DELETED') && !caller.admin)
    fail(403, 'Only administrators may list deleted instances');
  const onlyDeleted = caller.admin && (statuses.includes('DELETED') || isTrue(query.get('deleted')));
  const history = onlyDeleted || query.has('changes-since') || (version >= 66 && query.has('changes-before'));
  const isGone = (server: Server) => !isLiving(server) || server.state === 'soft-delete';
  const tagged = tagMatcher(version >= 26 ? query : new URLSearchParams());

  const rows = (history || everyProject ? store.servers.all() : store.servers.by('project', caller.projectId))
    .filter((server) => everyProject || server.owner.projectId === caller.projectId)
    .filter((server) => (onlyDeleted ? isGone(server) : history || !isGone(server)))
    .filter((server) => statuses.length === 0 || statuses.includes(statusOf(server)))
    .filter((server) => tagged(server.tags) && tests.every((test) => test(server)));
  // A marker holds its place even if its server has since been deleted.
  const marker = store.servers.find(query.get('marker'));
  return [...new Set(marker ? [...rows, marker] : rows)].sort(
    (a, b) => Number(isBuildRequest(b)) - Number(isBuildRequest(a)) || b.serial - a.serial,
  );
}
