import { z } from 'zod';
import {
  created,
  fail,
  isTrue,
  noContent,
  ok,
  owns,
  type Call,
  type Caller,
  type Routes,
} from '../core/http.ts';
import { flag, isRecord, omit, pick, text, unwrap } from '../core/input.ts';
import {
  attributeOf,
  commaList,
  pageLimit,
  paginate,
  sameValue,
  sorted,
  tagFilters,
  tagMatcher,
} from '../core/listing.ts';
import { newId, type Table } from '../core/table.ts';
import { failBuild, syncAmphora } from './amphora.ts';
import { syncMonitorPorts } from './ovn.ts';
import { notAllowed, tablesOfParts, timestamp, type Part, type Parts, type Store } from './store.ts';

/** A load balancer or one of its parts: its attributes, and what is particular to its life. */
export interface Kind<Row extends Part, Creation, Changes> {
  singular: string;
  plural?: string;
  quota: string;
  table: Table<Row>;
  /** The part under which the collection lies, whose ID comes first in the path and is kept under `key`. */
  under?: { table: Parts; plural: string; key: string; isPendingToo?: boolean };
  creation: z.ZodType<Creation> & { shape: object };
  changes: z.ZodType<Changes>;
  /** More attributes that a list can filter on. */
  filters?: string[];
  /** The ID of the load balancer that a new row will belong to. A load balancer has none. */
  rootOf?(input: Creation): string;
  /** Checks the request, and returns the new row. */
  create(input: Creation, base: Part, caller: Caller): Row;
  /** Adds the parts that came in the same request. */
  populate?(row: Row, input: Creation, caller: Caller): void;
  check?(row: Row, input: Changes, caller: Caller): void;
  /** What follows from an update, once its attributes are stored. */
  change?(row: Row, input: Changes): void;
  /** What the provider does once an update has settled. */
  updated?(row: Row, input: Changes): void;
  checkDelete?(row: Row, cascade: boolean): void;
  /** Removes what goes with the row. */
  remove?(row: Row): void;
  view(row: Row): object;
}

export const kind = <Row extends Part, Creation, Changes>(described: Kind<Row, Creation, Changes>) =>
  described;

const orEmpty = text.nullable().transform((value) => value ?? '');
export const named = {
  name: orEmpty,
  admin_state_up: flag,
  tags: z
    .array(text)
    .nullable()
    .transform((tags) => [...new Set(tags)].sort()),
};
export const described = { ...named, description: orEmpty };

export const publicView = (row: Part) => ({
  id: row.id,
  tenant_id: row.project_id,
  ...omit(row, ['root', 'ownPorts', 'pool_id']),
});

export function findOwn<Row extends Part>(table: Pick<Table<Row>, 'get'>, caller: Caller, id: string) {
  const row = table.get(id);
  return owns(caller, row.project_id) ? row : notAllowed();
}

/** A load balancer takes one change at a time. */
export function requireMutable({ loadBalancers }: Store, root: string, itself = false) {
  const { provisioning_status: status } = loadBalancers.get(root);
  if (status === 'ACTIVE' || (status === 'ERROR' && itself)) return;
  fail(
    409,
    itself
      ? `Invalid state ${status} of loadbalancer resource ${root}`
      : `Load Balancer ${root} is immutable and cannot be updated.`,
  );
}

interface Change {
  work?: () => void;
  afterwards?: () => void;
  isFailover?: boolean;
}

/** Leaves the load balancer pending until the provider has done the work, which settles its parts. */
export function provision(store: Store, root: string, { work, afterwards, isFailover }: Change = {}) {
  const balancer = store.loadBalancers.get(root);
  const isNew = balancer.provisioning_status === 'PENDING_CREATE';
  const step = isNew ? 'loadBalancer' : 'reconfigure';
  // Only a failover mends a part that is in ERROR.
  const isDue = ({ provisioning_status: status }: Part) =>
    status !== 'ACTIVE' && (status !== 'ERROR' || isFailover);
  if (balancer.provisioning_status === 'ACTIVE') balancer.provisioning_status = 'PENDING_UPDATE';
  store.time.after(step, () => {
    work?.();
    const dueMembers = store.members.by('root', root).filter(isDue);
    for (const table of [store.loadBalancers, ...tablesOfParts(store)]) {
      for (const part of table.by('root', root).filter(isDue)) {
        // No amphora sends a heartbeat, so only monitors ever come online. OVN needs none.
        const isUp = table === store.monitors || (store.provider === 'ovn' && table !== store.members);
        const operating_status = isUp ? 'ONLINE' : part.operating_status;
        Object.assign(part, {
          provisioning_status: 'ACTIVE',
          operating_status,
          updated_at: timestamp(store),
        });
      }
    }
    afterwards?.();
    if (store.provider === 'ovn') return syncMonitorPorts(store, balancer);
    if (syncAmphora(store, balancer)) return;
    // A member that the amphora cannot reach fails alone, and the load balancer goes on working.
    for (const member of dueMembers) member.provisioning_status = 'ERROR';
    if (isNew || isFailover) failBuild(store, balancer, isNew);
  });
}

/** Stores a new row, pending. It is for the caller to start provisioning. */
export function add<Row extends Part, Creation, Changes>(
  store: Store,
  what: Kind<Row, Creation, Changes>,
  input: Creation,
  caller: Caller,
) {
  const id = newId();
  const root = what.rootOf?.(input) ?? id;
  const asked = isRecord(input) && input.project_id;
  const project_id =
    store.loadBalancers.find(root)?.project_id ?? (typeof asked === 'string' ? asked : caller.projectId);
  if (!owns(caller, project_id)) notAllowed();
  if (store.quotas.exceeded(project_id, what.quota, () => what.table.count('project', project_id) + 1)) {
    fail(
      403,
      `Quota has been met for resources: ${what.quota.replaceAll(/(?:^|_)(\w)/g, (_, letter: string) => ` ${letter.toUpperCase()}`).trim()}`,
    );
  }
  const base = {
    id,
    root,
    project_id,
    name: '',
    admin_state_up: true,
    tags: [],
    provisioning_status: 'PENDING_CREATE',
    operating_status: 'OFFLINE',
    created_at: timestamp(store),
    updated_at: null,
  };
  const row = what.table.save(what.create(input, base, caller));
  try {
    what.populate?.(row, input, caller);
  } catch (error) {
    drop(what, row);
    throw error;
  }
  return row;
}

export function drop<Row extends Part, Creation, Changes>(what: Kind<Row, Creation, Changes>, row: Row) {
  what.remove?.(row);
  what.table.delete(row);
}

const listParameters = [
  'limit',
  'marker',
  'page_reverse',
  'sort',
  'sort_key',
  'sort_dir',
  'fields',
  ...tagFilters,
];

/** Filters test equality only. The link to the next page drops them, as Octavia's does. */
export function listReply<Row extends { id: string; tags?: string[] }>(
  store: Store,
  call: Call,
  plural: string,
  rows: Row[],
  view: (row: Row) => object,
  filters: string[],
) {
  const given = Object.entries(Object.fromEntries(call.query)).filter(
    ([key]) => !listParameters.includes(key),
  );
  if (given.some(([key]) => !filters.includes(key)))
    fail(400, 'One or more arguments are either duplicate or invalid');
  const tagged = tagMatcher(call.query);
  const marker = call.query.get('marker');
  const matches = (row: Row) =>
    tagged(row.tags) &&
    given.every(([key, value]) =>
      sameValue(attributeOf(row, /^load_?balancer_id$/.test(key) ? 'root' : key), value),
    );
  const limit = pageLimit(call, store.profile.pageSize ?? 1000);
  const { items, next } = paginate(
    call,
    sorted(
      rows.filter((row) => row.id === marker || matches(row)),
      call.query,
    ),
    limit,
  );
  const fields = commaList(call.query, 'fields');
  return ok({
    [plural]: items.map((row) => (fields.length > 0 ? pick(view(row), fields) : view(row))),
    [`${plural}_links`]: next
      ? [{ rel: 'next', href: `${call.base}${call.path}?limit=${limit}&marker=${items.at(-1)?.id}` }]
      : [],
  });
}

export function kindRoutes<Row extends Part, Creation, Changes>(
  store: Store,
  what: Kind<Row, Creation, Changes>,
): Routes {
  const { singular, plural = `${singular}s`, table, under } = what;
  const parent = under?.table;
  const path = `/v2/lbaas/${under ? `${under.plural}/*/` : ''}${plural}`;
  const filters = [
    'id',
    'project_id',
    'provisioning_status',
    'operating_status',
    ...Object.keys(what.creation.shape),
    ...(what.filters ?? []),
  ];
  const reply = (row: Row) => ({ [singular]: what.view(row) });
  const inParent = (parentId?: string) => (row: Row) => attributeOf(row, under?.key ?? '') === parentId;

  function markParent(row: Row) {
    const whole = under?.isPendingToo && under.table.find(String(attributeOf(row, under.key)));
    if (whole) whole.provisioning_status = 'PENDING_UPDATE';
  }

  function find({ caller }: Call, [first = '', second = '']: string[]) {
    return parent
      ? table.get(second, inParent(findOwn(parent, caller, first).id))
      : findOwn(table, caller, first);
  }

  function begin(row: Row, provisioning_status: string, work?: () => void, afterwards?: () => void) {
    requireMutable(store, row.root, row.root === row.id);
    row.provisioning_status = provisioning_status;
    markParent(row);
    provision(store, row.root, { work, afterwards });
  }

  return {
    [`GET ${path}`]: (call, parentId = '') => {
      const { caller, query } = call;
      if (!owns(caller, query.get('project_id') ?? caller.projectId)) notAllowed();
      const own = () => (caller.admin ? table.all() : table.by('project', caller.projectId));
      const rows = parent
        ? table.by('root', findOwn(parent, caller, parentId).root).filter(inParent(parentId))
        : own();
      return listReply(store, call, plural, rows, (row) => what.view(row), filters);
    },
    [`POST ${path}`]: (call, parentId) => {
      const input = {
        ...unwrap(call.body, singular, what.creation),
        ...(under && { [under.key]: parentId }),
      };
      const root = what.rootOf?.(input);
      if (root) requireMutable(store, findOwn(store.loadBalancers, call.caller, root).id);
      const row = add(store, what, input, call.caller);
      markParent(row);
      provision(store, row.root);
      return created(reply(row));
    },
    [`GET ${path}/*`]: (call, ...ids) => ok(reply(find(call, ids))),
    [`PUT ${path}/*`]: (call, ...ids) => {
      const input = unwrap(call.body, singular, what.changes);
      const row = find(call, ids);
      what.check?.(row, input, call.caller);
      begin(row, 'PENDING_UPDATE', undefined, () => what.updated?.(row, input));
      Object.assign(row, input, { updated_at: timestamp(store) });
      what.change?.(row, input);
      return ok(reply(row));
    },
    [`DELETE ${path}/*`]: (call, ...ids) => {
      const row = find(call, ids);
      what.checkDelete?.(row, isTrue(call.query.get('cascade')));
      begin(row, 'PENDING_DELETE', () => drop(what, row));
      return noContent;
    },
  };
}
