import { fail, ok, type Call } from '../core/http.ts';
import { attributeOf, paginate } from '../core/listing.ts';
import type { World } from '../core/service.ts';
import { Table } from '../core/table.ts';

export interface Published {
  id: string;
  project_id: string;
  name: string;
  description: string | null;
  ttl: number | null;
  status: string;
  action: string;
  version: number;
  created_at: string;
  updated_at: string | null;
}

export interface Zone extends Published {
  type: string;
  email: string;
  masters: string[];
  serial: number;
  attributes: Record<string, string>;
  transferred_at: string | null;
}

export interface RecordSet extends Published {
  zone_id: string;
  zone_name: string;
  type: string;
  records: string[];
}

export function createStore(world: World) {
  return {
    ...world,
    zones: new Table<Zone>(() => fail(404, 'Could not find Zone', 'zone_not_found')),
    recordSets: new Table<RecordSet>(() => fail(404, 'Could not find RecordSet', 'recordset_not_found'), {
      zone: (row) => row.zone_id,
    }),
  };
}

export type Store = ReturnType<typeof createStore>;

/** Even an admin sees only its own project, unless it asks for all. */
export const isSeenBy =
  ({ caller, headers }: Call) =>
  (row: Published) =>
    row.project_id === caller.projectId ||
    (caller.admin && /^true$/i.test(headers['x-auth-all-projects'] ?? ''));

export const isSameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

export const HOST_NAME = /^(?!.{256})([\w-]{1,63}\.)+$/;

export const invalid = (message: string) => fail(400, message, 'invalid_object');

export function requireUuid(id: string, parameter: string) {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id))
    fail(400, `Invalid UUID ${parameter}: ${id}`, 'invalid_uuid');
}

export function newRow({ time }: Store, { caller }: Call) {
  const blank = { description: null, ttl: null, status: 'ACTIVE', action: 'NONE', updated_at: null };
  return { ...blank, project_id: caller.projectId, version: 0, created_at: time.micros() };
}

/** A change is stored at once, and is PENDING until the name servers have it. */
export function publish({ time }: Store, row: Published, action: string) {
  const version = ++row.version;
  Object.assign(row, { status: 'PENDING', action });
  time.after('reconfigure', () => {
    if (row.version === version)
      Object.assign(row, { status: 'ACTIVE', action: 'NONE', updated_at: time.micros() });
  });
}

export function page(store: Store, call: Call, key: string, rows: Published[], filters: string[]) {
  const { query } = call;
  const unknown = [...query.keys()].filter((name) => ![...filters, 'limit', 'marker'].includes(name));
  if (unknown.length > 0) fail(400, `Invalid filters ${unknown.join(', ')}`, 'bad_request');
  const tests = [...query]
    .filter(([name]) => filters.includes(name))
    .map(([name, wanted]) => {
      const parts = wanted.split('*').map((part) => part.replace(/\W/g, String.raw`\$&`));
      const pattern = new RegExp(`^${parts.join('.*')}$`, 'is');
      return (row: Published) => pattern.test(String(attributeOf(row, name)));
    });
  const matching = rows.filter(isSeenBy(call)).filter((row) => tests.every((test) => test(row)));
  const asked = query.get('limit') === 'max' ? Infinity : Number(query.get('limit') ?? 20);
  const { items, next } = paginate(call, matching, Math.min(asked, store.profile.pageSize ?? 1000));
  return ok({
    [key]: items,
    links: { self: call.base + call.path, ...(next && { next: call.base + next }) },
    metadata: { total_count: matching.length },
  });
}
