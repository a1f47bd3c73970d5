// The one comparison behind updates, drift reports and plans.
import { canonicalJson, isList, isRecord } from '../common/json.ts';
import type { Attributes } from '../openstack/collection.ts';

export interface Difference {
  /** As the cloud names it. */
  field: string;
  desired: unknown;
  actual: unknown;
}

/** Whether the cloud has what was asked. It may add fields to an object, and may reorder a list. */
export function satisfies(actual: unknown, desired: unknown): boolean {
  if (desired === undefined) return true;
  if (isEmpty(desired)) return isEmpty(actual);
  if (isList(desired)) {
    return (
      isList(actual) &&
      desired.every((item) => actual.some((had) => satisfies(had, item))) &&
      actual.every((had) => desired.some((item) => satisfies(had, item)))
    );
  }
  if (!isRecord(desired)) return actual === desired;
  return isRecord(actual) && Object.entries(desired).every(([key, value]) => satisfies(actual[key], value));
}

function isEmpty(value: unknown): boolean {
  if (isList(value)) return value.length === 0;
  return isRecord(value) ? Object.keys(value).length === 0 : value == null || value === '';
}

/** These are the user's whole maps, so a key that the spec lacks is a difference. */
const MAPS = ['metadata', 'extra_specs'];

export interface DiffOptions {
  /** Set where others' list items are kept: the items that we added, by attribute. */
  added?: Record<string, string[]>;
  /** Whether to count what the cloud does not show us, by policy or for lack of an extension. */
  unseen?: boolean;
}

/** The attributes of a resource that are not as desired. */
export function diff(
  { resets = {}, ordered = [] }: { resets?: Attributes; ordered?: readonly string[] },
  asked: Attributes,
  resource: Attributes,
  { added, unseen = false }: DiffOptions = {},
): Difference[] {
  return Object.keys({ ...asked, ...resets }).flatMap((field) => {
    const actual = resource[field];
    if (actual === undefined && !(unseen && !isEmpty(asked[field]))) return [];
    const ours = asked[field] === undefined ? resets[field] : asked[field];
    const strict = ordered.includes(field);
    const desired = added && !strict ? withForeign(field, ours, actual, added[field] ?? []) : ours;
    if (desired === undefined) return [];
    const exact = (strict || MAPS.includes(field)) && !(isEmpty(desired) && isEmpty(actual));
    const same = exact ? canonicalJson(actual) === canonicalJson(desired) : satisfies(actual, desired);
    return same ? [] : [{ field, desired, actual }];
  });
}

/** The items of our lists and maps, in the form that `DiffOptions.added` takes. */
export function itemsOf(asked: Attributes): Record<string, string[]> {
  return Object.fromEntries(
    Object.entries(asked).flatMap(([field, value]) => {
      const items = MAPS.includes(field) && isRecord(value) ? Object.keys(value) : value;
      return isList(items) && items.length > 0 ? [[field, items.map(canonicalJson)]] : [];
    }),
  );
}

function withForeign(field: string, ours: unknown, actual: unknown, added: string[]): unknown {
  const once = added.map((json): unknown => JSON.parse(json));
  if (isList(ours) && isList(actual)) {
    const isOurs = (had: unknown) => [...ours, ...once].some((item) => satisfies(had, item));
    return [...ours, ...actual.filter((had) => !isOurs(had))];
  }
  if (!MAPS.includes(field) || !isRecord(ours) || !isRecord(actual)) return ours;
  return { ...Object.fromEntries(Object.entries(actual).filter(([key]) => !once.includes(key))), ...ours };
}

const MAX_SHOWN = 512;

/** A value as a status, an Event or a plan shows it. */
export function show(value: unknown): string {
  const shown = isEmpty(value) ? 'none' : canonicalJson(value);
  return shown.length > MAX_SHOWN ? `${shown.slice(0, MAX_SHOWN).toWellFormed()}…` : shown;
}

export function summarize(differences: readonly Difference[]): string {
  return differences
    .map(({ field, actual, desired }) => `${field} is ${show(actual)}, not ${show(desired)}`)
    .join('; ');
}
