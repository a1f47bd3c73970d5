import { hash } from 'node:crypto';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

/** Without the fields that are undefined, which would hide those of an object that it is spread over. */
export function defined(fields: Record<string, unknown> = {}): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Equality as JSON sees it: key order does not count, and an undefined field is an absent one. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, n) => sameJson(item, b[n]));
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key in a) if (!sameJson(a[key], b[key])) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** The same value, built from the equal parts of two others where it can be, so that memory holds those once. */
export function sharing<T>(value: T, first: unknown, second?: unknown): T {
  if (sameJson(value, first)) return first as T;
  if (sameJson(value, second)) return second as T;
  if (typeof value !== 'object' || value === null || !(first ?? second)) return value;
  const copy = (isList(value) ? [...value] : { ...value }) as Record<string, unknown>;
  const [one, other] = [first, second] as (Record<string, unknown> | null | undefined)[];
  for (const key of Object.keys(copy)) copy[key] = sharing(copy[key], one?.[key], other?.[key]);
  return copy as T;
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, typeof value === 'object' ? withSortedKeys : undefined);
}

function withSortedKeys(_key: string, item: unknown): unknown {
  if (!isRecord(item)) return item;
  const keys = Object.keys(item).sort();
  return Object.fromEntries(keys.map((key) => [key, item[key]]));
}

export function digest(value: unknown, length: number): string {
  return hash('sha256', canonicalJson(value)).slice(0, length);
}

/** The JSON merge patch that turns one value into the other. */
export function mergePatch(before: unknown, after: unknown): unknown {
  if (!isRecord(before) || !isRecord(after)) return after ?? null;
  const changed = Object.keys({ ...before, ...after }).filter((key) => !sameJson(before[key], after[key]));
  return Object.fromEntries(changed.map((key) => [key, mergePatch(before[key], after[key])]));
}
