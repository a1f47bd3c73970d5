// A `ref` field is the only source of waiting messages, deletion guards and the dependency tree.
import type { z } from 'zod';
import { ensure } from '../common/collections.ts';
import { isList, isRecord } from '../common/json.ts';
import { isImmutable, text, type JsonSchema } from '../engine/schema.ts';

export interface RefRule {
  /** A resource kind, or `Secret`. */
  target: string;
  /** Whether the target must outlive the user. A word gives the guard a finalizer of its own. */
  guard: boolean | string;
  /** What must be true of the target before it is used. */
  needs: 'available' | 'id';
  /** Whether only `parts` use it, so that creation need not wait for it. Such refs may form a circle. */
  late?: boolean;
  /** Whether the user outlives its target, and must be joined to the one that is made in its place. */
  rejoins?: boolean;
  /** Whether the target may be hidden from those who can use it, so that an `id:` is taken at its word. */
  hidden?: boolean;
  /** The fields of the target's `status.resource` that the user is kept in step with. `observed` then always has them. */
  follows?: readonly string[];
  /** For a Secret, the key that is read. */
  key?: string;
}

/** What a `ref` field has become when a kind sees it. */
export interface Ref {
  readonly id: string;
  /** The ID if it happens to be known, for where the ref need not have been resolved. */
  readonly knownId: string | undefined;
  /** As the user wrote it. */
  readonly name: string;
  /** For a Secret, the bytes under its key. */
  readonly value: Buffer;
  /** For a Secret, the bytes under another of its keys. */
  readonly beside?: (key: string) => Buffer | undefined;
  /** The target's `status.resource`, where the ref names an object. */
  readonly observed?: Record<string, unknown>;
}

type RefName = string & z.$brand<'Ref'>;

/** A spec with each `ref` field resolved. */
export type Resolved<T> = T extends RefName ? Ref : T extends object ? { [K in keyof T]: Resolved<T[K]> } : T;

const KEYWORD = 'x-moorage-ref';

/** The name of an object in the same namespace, or `id:<id>` or `name:<name>` for a resource without one. */
export function ref(target: string, rule: Partial<RefRule> = {}) {
  return text(1, 260)
    .meta({ [KEYWORD]: { target, guard: true, needs: 'available', ...rule } })
    .brand<'Ref'>();
}

export function secretRef(key: string, { guard = false } = {}) {
  return text(1, 253)
    .meta({ [KEYWORD]: { target: 'Secret', guard, needs: 'id', key } })
    .brand<'Ref'>();
}

/** Where a schema's refs are, in the order of its fields. */
export interface RefMap {
  rule?: RefRule & { immutable: boolean };
  fields?: [string, RefMap][];
  items?: RefMap;
}

export function refMapOf(schema: JsonSchema, withinImmutable = false): RefMap | undefined {
  const immutable = withinImmutable || isImmutable(schema);
  if (schema[KEYWORD]) return { rule: { ...(schema[KEYWORD] as RefRule), immutable } };
  const items = schema.items && refMapOf(schema.items, immutable);
  if (items) return { items };
  const fields = Object.entries(schema.properties ?? {}).flatMap(([name, child]): [string, RefMap][] => {
    const map = refMapOf(child, immutable);
    return map ? [[name, map]] : [];
  });
  return fields.length > 0 ? { fields } : undefined;
}

export function rulesOf(map: RefMap | undefined): RefRule[] {
  if (!map) return [];
  return map.rule
    ? [map.rule]
    : [...rulesOf(map.items), ...(map.fields ?? []).flatMap(([, of]) => rulesOf(of))];
}

/** One use of a ref field. */
export interface Reference extends RefRule {
  name: string;
  /** Where it stands below the value that was walked, such as `.ports[0].portRef`. */
  path: string;
  immutable: boolean;
}

/** A copy of the value with each ref replaced. */
export function mapRefs(
  map: RefMap | undefined,
  value: unknown,
  replace: (use: Reference) => unknown,
  path = '',
): unknown {
  if (map?.rule && typeof value === 'string') return replace({ name: value, path, ...map.rule });
  if (map?.items && isList(value))
    return value.map((item, n) => mapRefs(map.items, item, replace, `${path}[${n}]`));
  if (!map?.fields || !isRecord(value)) return value;
  const copy = { ...value };
  for (const [name, field] of map.fields)
    if (name in value) copy[name] = mapRefs(field, value[name], replace, `${path}.${name}`);
  return copy;
}

/** An object keeps its spec through all writes that leave it as it is, and like objects share one. */
const found = new WeakMap<RefMap, WeakMap<object, Reference[]>>();

export function referencesIn(map: RefMap | undefined, value: unknown): readonly Reference[] {
  if (!map || !isRecord(value)) return [];
  return ensure(
    ensure(found, map, () => new WeakMap()),
    value,
    () => {
      const uses: Reference[] = [];
      mapRefs(map, value, (use) => uses.push(use));
      return uses;
    },
  );
}

/** What `id:<id>` or `name:<name>` asks for. */
export interface Lookup {
  by: 'id' | 'name';
  text: string;
}

/** No Kubernetes name has a colon. */
export function parseLookup(name: string): Lookup | undefined {
  const by = (['id', 'name'] as const).find((prefix) => name.startsWith(`${prefix}:`));
  return by && { by, text: name.slice(by.length + 1) };
}
