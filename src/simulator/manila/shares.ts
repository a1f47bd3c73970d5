import { isIP } from 'node:net';
import { z } from 'zod';
import { accepted, fail, ok, owns, type Call, type Routes } from '../core/http.ts';
import { integer, isRecord, omit, parse, text, textUpTo, unwrap } from '../core/input.ts';
import { equalityMatcher, pageLimit } from '../core/listing.ts';
import { metadataRoutes } from '../core/metadata.ts';
import type { World } from '../core/service.ts';
import { newId, Table } from '../core/table.ts';
import { requireVersion } from '../core/wsgi.ts';

const metadata = z.record(text.min(1), textUpTo(1023).min(1));
const labels = z.object({ display_name: text.nullable(), display_description: text.nullable() }).partial();
const creation = z.object({
  name: text.nullish(),
  description: text.nullish(),
  size: integer(1),
  share_proto: z.string().transform((protocol) => protocol.toUpperCase()),
  share_type: z.string().nullish(),
  share_network_id: z.string().nullish(),
  availability_zone: z.string().nullish(),
  metadata: metadata.nullish(),
});
const grant = z.object({
  access_type: z.enum(['ip', 'user', 'cert', 'cephx']),
  access_to: text,
  access_level: z.enum(['rw', 'ro']).default('rw'),
});

interface Rule extends z.output<typeof grant> {
  id: string;
  state: string;
}

export interface Share {
  id: string;
  project_id: string;
  name: string | null;
  description: string | null;
  size: number;
  status: string;
  share_proto: string;
  share_type: string;
  share_type_name: string;
  share_network_id: string | null;
  availability_zone: string | null;
  metadata: Record<string, string>;
  created_at: string;
  rules: Rule[];
}

/** The protocols that are enabled, each with the type of rule that its backend takes. */
const TAKES: Record<string, string> = { NFS: 'ip', CIFS: 'user', CEPHFS: 'cephx' };
const ZONE = 'nova';

export const shareView = (row: Share) => ({
  ...omit(row, ['rules']),
  id: row.id,
  snapshot_id: null,
  is_public: false,
});

export const createShares = () =>
  new Table<Share>(() => fail(404, 'The resource could not be found.'), {
    network: (row) => row.share_network_id,
  });

const clientOf = (rule: z.output<typeof grant>) =>
  `${rule.access_type} ${rule.access_to.replace(/^([\d.]+)\/32$|\/128$/, '$1')}`;

export function shareRoutes(
  { time, profile }: World,
  shares: Table<Share>,
  requireNetwork: (call: Call, id: string) => void,
): Routes {
  const types = [
    { id: newId(), name: 'default', hasServers: false },
    { id: newId(), name: 'networked', hasServers: true },
  ];
  const find = ({ caller }: Call, id: string) => shares.get(id, (row) => owns(caller, row.project_id));

  function create(call: Call): Share {
    const given = unwrap(call.body, 'share', creation);
    const { size, share_proto, share_network_id = null, availability_zone = null } = given;
    if (availability_zone && availability_zone !== ZONE)
      fail(404, `Availability zone ${availability_zone} could not be found.`);
    if (share_network_id) requireNetwork(call, share_network_id);
    const type =
      types.find(({ id, name }) => [id, name].includes(given.share_type ?? 'default')) ??
      fail(404, 'Share type not found.');
    if (type.hasServers && !share_network_id)
      fail(400, 'Share network must be set when the driver_handles_share_servers is true.');
    if (!TAKES[share_proto])
      fail(
        400,
        `Invalid input received: Invalid share protocol provided: ${share_proto}. It is either disabled or unsupported.`,
      );
    const row = shares.save({
      id: newId(),
      project_id: call.caller.projectId,
      name: given.name ?? null,
      description: given.description ?? null,
      size,
      status: 'creating',
      share_proto,
      share_type: type.id,
      share_type_name: type.name,
      share_network_id,
      availability_zone,
      metadata: given.metadata ?? {},
      created_at: time.micros(),
      rules: [],
    });
    const status = share_network_id && !type.hasServers ? 'error' : 'available';
    time.after('volume', () => Object.assign(row, { status, availability_zone: ZONE }));
    return row;
  }

  function requireHost({ status }: Share) {
    if (status === 'creating' || status === 'deleting')
      fail(
        400,
        'New access rules cannot be applied while the share or any of its replicas or migration copies lacks a valid host or is in an invalid state.',
      );
  }

  const actions: Record<string, (row: Share, given: unknown) => ReturnType<typeof ok>> = {
    extend(row, given) {
      const { new_size } = parse(z.object({ new_size: integer(1) }), given);
      if (row.status !== 'available')
        fail(
          400,
          `Invalid share: Share ${row.id} status must be 'available' to extend, but current status is: ${row.status}.`,
        );
      if (new_size <= row.size)
        fail(
          400,
          `Invalid input received: New size for extend must be greater than current size. (current: ${row.size}, extended: ${new_size}).`,
        );
      row.status = 'extending';
      time.after('volume', () => Object.assign(row, { status: 'available', size: new_size }));
      return accepted();
    },
    allow_access(row, given) {
      const rule = { ...parse(grant, given), id: newId(), state: 'queued_to_apply' };
      const { access_type: type, access_to: to } = rule;
      if (type === 'ip' && !isIP(to.replace(/\/\d+$/, '')))
        fail(400, `'${to}' does not appear to be an IPv4 or IPv6 network`);
      if (row.rules.some((each) => clientOf(each) === clientOf(rule)))
        fail(400, `Share access ${type}:${to} exists.`);
      requireHost(row);
      row.rules.push(rule);
      time.after('reconfigure', () => {
        if (rule.state === 'queued_to_apply')
          rule.state = TAKES[row.share_proto] === type ? 'active' : 'error';
      });
      return ok({ access: rule });
    },
    deny_access(row, given) {
      const { access_id } = parse(z.object({ access_id: z.string() }), given);
      const rule = row.rules.find(({ id }) => id === access_id) ?? fail(404, 'Resource could not be found.');
      requireHost(row);
      rule.state = 'queued_to_deny';
      time.after('reconfigure', () => (row.rules = row.rules.filter((each) => each !== rule)));
      return accepted();
    },
  };

  function list(call: Call) {
    const { query, caller } = call;
    const wanted = Object.entries(parse(metadata, JSON.parse(query.get('metadata') ?? '{}')));
    const rows = shares
      .all()
      .filter((row) => row.project_id === caller.projectId || (caller.admin && query.has('all_tenants')))
      .filter(equalityMatcher(query, ['name', 'description', 'status', 'share_network_id']))
      .filter((row) => wanted.every(([key, value]) => row.metadata[key] === value))
      .reverse()
      .slice(Number(query.get('offset')));
    return ok({ shares: rows.slice(0, pageLimit(call, profile.pageSize ?? 1000)).map(shareView) });
  }

  return {
    'GET /v2/types/default': () => ok({ share_type: omit(types[0] ?? {}, ['hasServers']) }),
    'GET /v2/snapshots': () => ok({ snapshots: [] }),
    'GET /v2/shares/detail': list,
    'GET /v2/shares/*': (call, id) => ok({ share: shareView(find(call, id)) }),
    'POST /v2/shares': (call) => ok({ share: shareView(create(call)) }),
    'PUT /v2/shares/*': (call, id) => {
      const row = find(call, id);
      const { display_name: name = row.name, display_description: description = row.description } = unwrap(
        call.body,
        'share',
        labels,
      );
      return ok({ share: shareView(Object.assign(row, { name, description })) });
    },
    'DELETE /v2/shares/*': (call, id) => {
      const row = find(call, id);
      if (row.status !== 'available' && row.status !== 'error')
        fail(403, "Invalid share: Share status must be one of ('available', 'error', 'inactive').");
      row.status = 'deleting';
      time.after('volume', () => shares.delete(row));
      return accepted();
    },
    'POST /v2/shares/*/action': (call, id) => {
      const [name = '', given] = Object.entries(isRecord(call.body) ? call.body : {})[0] ?? [];
      const action = actions[name] ?? fail(400, `There is no such action: ${name}`);
      return action(find(call, id), given);
    },
    'GET /v2/shares/*/export_locations': (call, id) => {
      requireVersion(call, 9);
      const hosts = /^(creating|error)$/.test(find(call, id).status) ? [] : ['127.0.0.2', '127.0.0.1'];
      return ok({
        export_locations: hosts.map((host, n) => ({ path: `${host}:/shares/${id}`, preferred: n === 1 })),
      });
    },
    'GET /v2/share-access-rules': (call) => {
      requireVersion(call, 45);
      const id = call.query.get('share_id') ?? '';
      if (!shares.find(id)) fail(400, `Share ${id} not found.`);
      return ok({ access_list: find(call, id).rules });
    },
    ...metadataRoutes({
      path: '/v2/shares/*/metadata',
      key: 'metadata',
      itemKey: 'meta',
      schema: metadata,
      read: (call, id) => find(call, id).metadata,
      write: (call, id, written) => (find(call, id).metadata = written),
      missing: () => 'Metadata item is not found.',
      deleted: { status: 200 },
    }),
  };
}
