import { fail, type Call } from './http.ts';

export const tagFilters = ['tags', 'tags-any', 'not-tags', 'not-tags-any'];

export const commaList = (query: URLSearchParams, key: string) =>
  query.getAll(key).flatMap((value) => value.split(','));

/** The four tag filters, which Neutron, Nova, Octavia and Keystone share. */
export function tagMatcher(query: URLSearchParams) {
  const [all = [], any = [], notAll = [], notAny = []] = tagFilters.map((key) => commaList(query, key));
  return (tags: readonly string[] = []) => {
    const has = (tag: string) => tags.includes(tag);
    return (
      all.every(has) &&
      (any.length === 0 || any.some(has)) &&
      (notAll.length === 0 || !notAll.every(has)) &&
      !notAny.some(has)
    );
  };
}

export const attributeOf = (row: object, key: string): unknown => Reflect.get(row, key);

/** Compares a stored value with a filter as the services' databases do, without regard to case. */
export function sameValue(value: unknown, wanted: string): boolean {
  if (Array.isArray(value)) return value.some((item) => sameValue(item, wanted));
  if (typeof value === 'boolean') return value === /^(true|1)$/i.test(wanted);
  if (typeof value === 'number') return String(value) === wanted;
  return (typeof value === 'string' ? value : '').toLowerCase() === wanted.toLowerCase();
}

/** Matches rows on those of `keys` that the query gives. */
export function equalityMatcher(query: URLSearchParams, keys: readonly string[]) {
  const given = [...query].filter(([key]) => keys.includes(key));
  return (row: object) => given.every(([key, wanted]) => sameValue(attributeOf(row, key), wanted));
}

/** Sorts by `sort_key` and `sort_dir`, or by `sort=key:dir`. Ties keep their order. */
export function sorted<Row extends object>(
  rows: Row[],
  query: URLSearchParams,
  defaultDirection = 'asc',
): Row[] {
  const directions = query.getAll('sort_dir');
  const orders = [
    ...query.getAll('sort_key').map((key, index) => [key, directions[index]]),
    ...commaList(query, 'sort').map((order) => order.split(':')),
  ];
  return orders.reduceRight((result, [key = '', direction = defaultDirection]) => {
    const sign = direction === 'desc' ? -1 : 1;
    const valueOf = (row: Row) => JSON.stringify(attributeOf(row, key) ?? '');
    return result.toSorted((a, b) => sign * valueOf(a).localeCompare(valueOf(b), 'en', { numeric: true }));
  }, rows);
}

export function pageLimit({ query }: Call, max: number, byDefault = max) {
  const limit = query.get('limit') ?? '0';
  if (!/^\d+$/.test(limit)) fail(400, `Limit must be an integer 0 or greater and not '${limit}'`);
  return Math.min(Number(limit) || byDefault, max);
}

export function withMarker(call: Call, marker: string) {
  const query = new URLSearchParams(call.query);
  query.delete('page_reverse');
  query.set('marker', marker);
  return `${call.path}?${query.toString()}`;
}

/** One page. A full page links to the next even when that will be empty, as the real ones do. */
export function paginate<Row extends { id: string }>(
  call: Call,
  rows: Row[],
  limit: number,
  markerOf = (row: Row) => row.id,
) {
  const marker = call.query.get('marker');
  const start = marker ? rows.findIndex((row) => markerOf(row) === marker) + 1 : 0;
  if (marker && start === 0) fail(400, `marker [${marker}] not found`);
  const items = rows.slice(start, start + limit);
  const last = items.length === limit ? items.at(-1) : undefined;
  return { items, next: last && withMarker(call, markerOf(last)) };
}

/** A page in the envelope of Nova and Cinder. */
export function linkedPage<Row extends { id: string }>(
  call: Call,
  key: string,
  rows: Row[],
  view: (row: Row) => unknown,
  max = 1000,
) {
  const { items, next } = paginate(call, rows, pageLimit(call, max));
  return {
    [key]: items.map(view),
    ...(next && { [`${key}_links`]: [{ rel: 'next', href: call.base + next }] }),
  };
}
