// Which fields of a spec each attribute of a resource comes from. Creates, updates, drift and plans all read this table.
import { canonicalIp } from '../common/ip.ts';
import { isList, isRecord } from '../common/json.ts';
import type { Attributes, Resource } from '../openstack/collection.ts';
import { diff, type Difference, type DiffOptions } from './diff.ts';

export type FieldOf<Spec> = keyof Spec & string;

export interface Attribute<Spec, W> {
  /** An edit of one of these fields sends it. If they are all immutable, it is sent at creation and only compared after. */
  from: FieldOf<Spec> | readonly FieldOf<Spec>[];
  /** Undefined leaves it to the cloud. By default it is the field's value, or for a ref its target's ID. */
  value?(spec: Spec): unknown;
  /** What the cloud has where the spec says nothing. It is compared and restored, and is not sent at creation. */
  unset?: unknown;
  /** What the edit that removes its field restores. At any other time, a spec that says nothing leaves it to others. */
  cleared?: unknown;
  /** Lists are compared as sets, unless this is set. */
  isOrdered?: true;
  /** For an immutable one: where the resource shows it, if not under the name that it is sent by. */
  actual?(resource: W, spec: Spec): unknown;
  /** For an immutable one that has several spellings: the form in which both sides are compared. */
  canonical?(value: unknown): unknown;
}

/** By the cloud's names. A field's name alone is short for `{ from: name }`. */
export type AttributeTable<Spec, W> = Record<string, FieldOf<Spec> | Attribute<Spec, W>>;

/** An attribute as the lifecycle reads it. */
export interface Row extends Omit<Attribute<Attributes, Resource>, 'from'> {
  name: string;
  from: readonly string[];
  isFixed: boolean;
}

/** A difference, with the fields of the spec that ask for what it lacks. */
export interface Mismatch extends Difference {
  from: readonly string[];
  /** Set where a resource can come to differ so in ordinary use, and still be the one that was made from this spec. */
  isMinor?: boolean;
  /** Set where the cloud does not show us the attribute. It is no drift, but an edit sends it. */
  isUnseen?: boolean;
}

export function rowsOf<Spec extends Attributes>(
  table: AttributeTable<Spec, Resource>,
  immutableFields: readonly string[],
): Row[] {
  return Object.entries(table).map(([name, entry]) => {
    const attribute = typeof entry === 'string' ? { from: entry } : entry;
    const from = [attribute.from].flat();
    return { ...attribute, name, from, isFixed: from.every((field) => immutableFields.includes(field)) };
  });
}

function valueOf(row: Row, spec: Attributes): unknown {
  if (row.value) return row.value(spec);
  const value = spec[row.from[0] ?? ''];
  return isRecord(value) && 'knownId' in value ? value.id : value;
}

/** What the spec asks of these attributes. One that it leaves to the cloud is undefined. */
export function askedOf(rows: readonly Row[], spec: Attributes): Attributes {
  return Object.fromEntries(rows.map((row) => [row.name, valueOf(row, spec)]));
}

/** Where a resource differs from the spec in these attributes. `added` is as for `diff`, and counts only for those that can change. */
export function mismatchesIn(
  rows: readonly Row[],
  spec: Attributes,
  resource: Resource,
  added?: DiffOptions['added'],
): Mismatch[] {
  const shown: Attributes = { ...resource };
  return rows.flatMap((row) => {
    const { name, from, isFixed } = row;
    const compared = (value: unknown) =>
      value !== undefined && row.canonical ? row.canonical(value) : value;
    const asked = compared(valueOf(row, spec));
    const actual = compared(row.actual ? row.actual(resource, spec) : shown[name]);
    const rules = { resets: { [name]: row.unset }, ordered: row.isOrdered ? [name] : [] };
    const isMinor = asked === undefined || (isList(asked) && asked.length === 0);
    return diff(rules, { [name]: asked }, { [name]: actual }, isFixed ? {} : { added, unseen: true }).map(
      (difference) => ({ ...difference, from, isMinor, isUnseen: actual === undefined }),
    );
  });
}

/** For a kind's own `compare`. There is no mismatch where either side is unknown. */
export function mismatch(
  from: string | string[],
  { field, desired, actual }: Difference,
  { isMinor = false } = {},
): Mismatch[] {
  return diff({}, { [field]: desired }, { [field]: actual }).map((each) => ({
    ...each,
    from: [from].flat(),
    isMinor,
  }));
}

// Canonical forms.

export const inLowerCase = (value: unknown): unknown =>
  typeof value === 'string' ? value.toLowerCase() : value;
export const asAddress = (value: unknown): unknown =>
  typeof value === 'string' ? canonicalIp(value) : value;
