// From a resource to the spec that describes it: by its status where the names agree, and by its kind for the rest.
import { ensure } from '../../common/collections.ts';
import { isList, isRecord, sameJson } from '../../common/json.ts';
import { isImmutable, toJsonSchema, type JsonSchema } from '../../engine/schema.ts';
import type { Attributes, Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import { askedOf } from '../attributes.ts';
import type { Env } from '../env.ts';
import type { Definition, ResourceKind } from '../kind.ts';
import { mapRefs, parseLookup, type Ref } from '../refs.ts';
import { statusOf } from '../seen.ts';

const schemas = new WeakMap<Definition, JsonSchema>();

/** Each ref is a lookup, such as `id:<id>`. It has yet to be validated. */
export async function readBack(kind: ResourceKind, marked: Resource, env: Env): Promise<Attributes> {
  const { definition, refs } = kind;
  const resource = withoutMark(marked);
  const schema = ensure(schemas, definition, () => toJsonSchema(definition.spec));
  // It is in the credentials' own project, which a spec need not name.
  const observed = { ...(await statusOf(definition.status, resource, env)), projectID: undefined };
  const declared = await definition.commands.existing?.spec?.(resource, env);
  const whole = pick(schema, { ...observed, ...declared });
  const spec = mapRefs(refs.resource, whole ?? {}, ({ name }) =>
    parseLookup(name) ? name : `id:${name}`,
  ) as Attributes;
  const needed = ([field]: [string, unknown]) =>
    field in (declared ?? {}) || !goesWithoutSaying(kind, schema, spec, field);
  return Object.fromEntries(Object.entries(spec).filter(needed));
}

/** What the schema has a place for. `portRef` is read from `portID`, and `groupRefs` from `groups`. */
function pick(schema: JsonSchema, value: unknown, required = false): unknown {
  const { items, properties } = schema;
  if (items && isList(value))
    return value.length > 0 || required ? value.map((item) => pick(items, item, true)) : undefined;
  // Status leaves out empty text.
  if (required && schema.type === 'string' && !schema.minLength) return value ?? '';
  if (!properties || !isRecord(value)) return value === '' && !required ? undefined : (value ?? undefined);
  const entries = Object.entries(properties).flatMap(([field, child]) => {
    const source = field in value ? field : field.replace(/Ref$/, 'ID').replace(/Refs$/, 's');
    const picked = pick(child, value[source], schema.required?.includes(field));
    return picked === undefined ? [] : [[field, picked] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Whether leaving a field out asks for the same. */
function goesWithoutSaying(
  { definition, refs }: ResourceKind,
  schema: JsonSchema,
  spec: Attributes,
  field: string,
) {
  const about = schema.properties?.[field] ?? {};
  if (schema.required?.includes(field) || !['boolean', 'integer'].includes(about.type ?? '')) return false;
  if (about.default !== undefined) return spec[field] === about.default;
  if (isImmutable(about)) return !spec[field];
  const rows = definition.attributes.filter(({ from }) => from.includes(field));
  const asked = (fields: Attributes) => {
    const resolved = mapRefs(refs.resource, fields, ({ name }): Partial<Ref> => ({
      id: name,
      knownId: name,
    })) as Attributes;
    const values = askedOf(rows, { name: '', ...resolved });
    return rows.map(({ name, unset }) => values[name] ?? unset);
  };
  return sameJson(asked(spec), asked({ ...spec, [field]: undefined }));
}
