import { z } from 'zod';
import { created, fail, noContent, ok, owns, type Call, type Caller, type Routes } from '../core/http.ts';
import { isRecord, omit, parse, pick, text } from '../core/input.ts';
import {
  attributeOf,
  commaList,
  pageLimit,
  paginate,
  sameValue,
  sorted,
  tagFilters,
  tagMatcher,
  withMarker,
} from '../core/listing.ts';
import type { Table } from '../core/table.ts';
import { absentAttributes } from './extensions.ts';
import { forbidAttributes } from './policy.ts';
import {
  disallowed,
  isSharedWith,
  requireQuota,
  revise,
  standard,
  type Standard,
  type Store,
} from './store.ts';
import { tagRoutes, tagsSchema } from './tags.ts';

/** A kind of Neutron resource: its attributes, and what is particular to its life. */
export interface Collection<Row extends Standard, Creation = unknown, Changes = unknown> {
  /** The key of a request's body. The path and the quota are named after it. */
  singular: string;
  /** Where it is not the singular with an s, or its path has more in front. */
  plural?: string;
  below?: string;
  table: Table<Row>;
  creation: z.ZodType<Creation> & { shape: object };
  changes: z.ZodType<Changes> & { shape: object };
  /** Attributes that only Neutron writes, beyond the standard ones. */
  readOnly?: string[];
  /** Attributes that only an administrator may write. */
  adminOnly?: string[];
  /** Attributes that only an administrator sees. */
  adminSees?: string[];
  /** Filters that are no plain comparison with an attribute. */
  filters?: Record<string, (row: Row, values: string[]) => boolean>;
  untagged?: boolean;
  /** Whether somebody from another project may see the row. */
  shared?(row: Row, caller: Caller): boolean;
  beforeList?(caller: Caller): void;
  checkBulk?(rows: Row[]): void;
  /** Checks the request, then stores the new row. */
  create(input: Creation, base: Standard, caller: Caller): Row;
  /** Checks the request, then returns the attributes to change. */
  update(row: Row, input: Changes, caller: Caller): Partial<Row>;
  /** Checks that the row may go, then removes what goes with it. */
  remove?(row: Row, caller: Caller): void;
  view?(row: Row): object;
}

export const collection = <Row extends Standard, Creation, Changes>(
  described: Collection<Row, Creation, Changes>,
) => described;

export const described = { name: text, description: text };

/** For what takes no QoS policy here: only "none" can be named. */
export const qosPolicy = z
  .guid()
  .nullable()
  .transform((id) => id && fail(404, `QoS policy ${id} could not be found.`, 'QosPolicyNotFound'));

export const zoneHints = z.array(
  text.transform((zone) =>
    zone === 'nova'
      ? zone
      : fail(404, `AvailabilityZone ${zone} could not be found.`, 'AvailabilityZoneNotFound'),
  ),
);

const standardAttributes = [
  'id',
  'project_id',
  'tenant_id',
  'tags',
  'created_at',
  'updated_at',
  'revision_number',
];
const listParameters = ['fields', 'limit', 'marker', 'page_reverse', 'sort_key', 'sort_dir'];

const refuse = (message: string) => fail(400, message, 'HTTPBadRequest');

export const viewOf = <Row extends Standard>(kind: Pick<Collection<Row>, 'view'>, row: Row) =>
  kind.view?.(row) ?? row;

export function collectionRoutes<Row extends Standard, Creation, Changes>(
  store: Store,
  kind: Collection<Row, Creation, Changes>,
): Routes {
  const { singular, table, plural = `${singular}s`, below = '' } = kind;
  const path = `/v2.0${below}/${plural.replaceAll('_', '-')}`;
  const absent = absentAttributes(store.profile);
  const [creatable, changeable] = [Object.keys(kind.creation.shape), Object.keys(kind.changes.shape)];
  const known = [...standardAttributes, ...creatable, ...changeable, ...(kind.readOnly ?? [])].filter(
    (key) => !absent.includes(key),
  );
  const adminOnly = [...(kind.adminOnly ?? []), ...(store.profile.adminOnlyAttributes ?? [])];
  const taggable = !kind.untagged && known.includes('tags');
  // A port may always be given tags. Without the driver they are dropped in silence.
  const tagsAtCreation = singular === 'port';
  const checksFilters = !store.profile.withoutExtensions?.includes('filter-validation');

  const visibleTo = (caller: Caller) => (row: Row) =>
    owns(caller, row.project_id) ||
    (kind.shared?.(row, caller) ?? false) ||
    isSharedWith(store, row.id, caller);

  function present({ caller, query }: Call, row: Row) {
    const fields = query.getAll('fields').filter(Boolean);
    const whole = { ...viewOf(kind, row), ...(isSharedWith(store, row.id, caller) && { shared: true }) };
    return omit(fields.length > 0 ? pick(whole, fields) : whole, [
      ...absent,
      ...(caller.admin ? [] : (kind.adminSees ?? [])),
    ]);
  }

  function attributes(body: unknown, allowed: string[], notAllowed: (key: string) => string) {
    if (!isRecord(body)) return refuse(`Unable to find '${singular}' in request body`);
    const unknown = Object.keys(body).filter((key) => !known.includes(key));
    if (unknown.length > 0) refuse(`Unrecognized attribute(s) '${unknown.join(', ')}'`);
    for (const key of Object.keys(body)) if (!allowed.includes(key)) refuse(notAllowed(key));
    return body;
  }

  function writable({ caller, headers }: Call, verb: string, id: string) {
    const row = table.get(id, visibleTo(caller));
    if (!owns(caller, row.project_id)) disallowed(`${verb}_${singular}`);
    const expected = /revision_number=(\d+)/.exec(headers['if-match'] ?? '')?.[1];
    if (expected && known.includes('revision_number') && Number(expected) !== row.revision_number) {
      fail(
        412,
        `Constrained to ${expected}, but current revision is ${row.revision_number}`,
        'RevisionNumberConstraintFailed',
      );
    }
    return row;
  }

  function createOne({ caller }: Call, item: unknown) {
    const allowed = [...creatable, 'project_id', 'tenant_id', ...(tagsAtCreation ? ['tags'] : [])];
    const {
      project_id,
      tenant_id,
      tags = [],
      ...given
    } = attributes(item, allowed, (key) => `Attribute '${key}' not allowed in POST`);
    const projectId = parse(text, project_id ?? tenant_id ?? caller.projectId);
    if (!projectId) refuse('Running without keystone AuthN requires that tenant_id is specified');
    if (!owns(caller, projectId)) {
      refuse(
        "Specifying 'project_id' or 'tenant_id' other than the authenticated project in request requires admin or advsvc privileges",
      );
    }
    const input = parse(kind.creation, given);
    requireQuota(store, table, singular, projectId);
    if (!caller.admin) forbidAttributes(`create_${singular}`, given, adminOnly);
    const asked = parse(tagsSchema, tags).toSorted();
    return kind.create(
      input,
      { ...standard(store, projectId), tags: store.profile.portTagsAtCreation ? asked : [] },
      caller,
    );
  }

  function createMany(call: Call, items: unknown[]) {
    if (items.length === 0) refuse('Resources required');
    const rows: Row[] = [];
    try {
      for (const item of items) rows.push(createOne(call, item));
      kind.checkBulk?.(rows);
    } catch (error) {
      for (const row of rows) {
        kind.remove?.(row, call.caller);
        table.delete(row);
      }
      throw error;
    }
    return rows;
  }

  /** Narrows by an index where the query allows, so that cost follows the answer and not the table. */
  function candidates(query: URLSearchParams): Row[] {
    if (query.has('id')) return query.getAll('id').flatMap((id) => table.find(id) ?? []);
    const tags = [...commaList(query, 'tags'), ...commaList(query, 'tags-any')];
    if (taggable && tags.length > 0) return tags.flatMap((tag) => table.by('tags', tag));
    if (query.has('description'))
      return query.getAll('description').flatMap((value) => table.by('description', value.toLowerCase()));
    const key = ['device_id', 'port_id', 'security_group_id', 'network_id', 'project_id'].find(
      (name) => query.has(name) && table.indexes(name),
    );
    return key
      ? query.getAll(key).flatMap((value) => (value ? table.by(key, value) : table.all()))
      : table.all();
  }

  function matching({ query, caller }: Call) {
    const keys = [...new Set(query.keys())].filter(
      (key) => !listParameters.includes(key) && !(taggable && tagFilters.includes(key)),
    );
    const invalid = keys.filter((key) => !known.includes(key) && !kind.filters?.[key]);
    if (invalid.length > 0 && checksFilters)
      refuse(`['${invalid.join("', '")}'] is invalid attribute for filtering`);
    const tests = keys
      .filter((key) => key !== 'id' && !invalid.includes(key))
      .map((key) => {
        const values = query.getAll(key);
        return (row: Row) =>
          kind.filters?.[key]?.(row, values) ??
          values.some((value) => sameValue(attributeOf(key in row ? row : viewOf(kind, row), key), value));
      });
    const tagged = taggable ? tagMatcher(query) : () => true;
    return [...new Set(candidates(query))]
      .filter(visibleTo(caller))
      .filter((row) => tagged(row.tags) && tests.every((test) => test(row)));
  }

  function list(call: Call) {
    kind.beforeList?.(call.caller);
    const limit = pageLimit(call, store.profile.pageSize ?? Infinity);
    const marker = call.query.get('marker');
    // The marker need not match the filters, but it must exist.
    const rows = [...new Set([...matching(call), ...(marker ? [table.get(marker)] : [])])];
    const ordered = sorted(
      rows.sort((a, b) => (a.id < b.id ? -1 : 1)),
      call.query,
    );
    const backwards = /^true$/i.test(call.query.get('page_reverse') ?? '');
    const { items, next } = paginate(call, backwards ? ordered.reverse() : ordered, limit);
    if (backwards) items.reverse();
    const links = [
      ...(next && !backwards ? [{ rel: 'next', href: call.base + next }] : []),
      ...items.slice(0, 1).map(({ id }) => ({
        rel: 'previous',
        href: `${call.base}${withMarker(call, id)}&page_reverse=True`,
      })),
    ];
    return ok({
      [plural]: items.map((row) => present(call, row)),
      ...(limit < Infinity && links.length > 0 && { [`${plural}_links`]: links }),
    });
  }

  return {
    [`GET ${path}`]: list,
    [`GET ${path}/*`]: (call, id) => ok({ [singular]: present(call, table.get(id, visibleTo(call.caller))) }),
    [`POST ${path}`]: (call) => {
      const body = isRecord(call.body) ? call.body : refuse('Resource body required');
      const bulk = body[plural];
      return created(
        Array.isArray(bulk)
          ? { [plural]: createMany(call, bulk).map((row) => present(call, row)) }
          : { [singular]: present(call, createOne(call, body[singular])) },
      );
    },
    [`PUT ${path}/*`]: (call, id) => {
      const body = isRecord(call.body) ? call.body : refuse('Resource body required');
      const given = attributes(
        body[singular],
        changeable,
        (key) => `Cannot update read-only attribute ${key}`,
      );
      const input = parse(kind.changes, given);
      const row = writable(call, 'update', id);
      if (!call.caller.admin) forbidAttributes(`update_${singular}`, given, adminOnly);
      return ok({
        [singular]: present(call, revise(store, table, row, kind.update(row, input, call.caller))),
      });
    },
    [`DELETE ${path}/*`]: (call, id) => {
      const row = writable(call, 'delete', id);
      kind.remove?.(row, call.caller);
      table.delete(row);
      store.rbacPolicies.delete(...store.rbacPolicies.by('object_id', id));
      return noContent;
    },
    ...(taggable &&
      tagRoutes(
        path.replace(below, ''),
        (call, id) => table.get(id, visibleTo(call.caller)).tags,
        (call, id, tags) => void revise(store, table, Object.assign(writable(call, 'update', id), { tags })),
      )),
  };
}
