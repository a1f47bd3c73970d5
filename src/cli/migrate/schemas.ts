// What the API server does to a stored object when its CRD is replaced: it drops some fields, and fills in others.
import { isList, isRecord, sameJson } from '../../common/json.ts';
import type { JsonSchema } from '../../engine/schema.ts';

function schemaOfField(schema: JsonSchema | undefined, key: string): JsonSchema | undefined {
  const { properties, additionalProperties } = schema ?? {};
  if (properties && Object.hasOwn(properties, key)) return properties[key];
  return isRecord(additionalProperties) ? additionalProperties : undefined;
}

/** The paths that the schema `to` would drop. A field that only holds its default under `from` is no loss. */
export function prunedPaths(value: unknown, path: string, to?: JsonSchema, from?: JsonSchema): string[] {
  if (value === undefined) return [];
  if (!to) return sameJson(value, from?.default) ? [] : [path];
  if (to['x-kubernetes-preserve-unknown-fields']) return [];
  if (isList(value)) return value.flatMap((item) => prunedPaths(item, `${path}[]`, to.items, from?.items));
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) =>
    prunedPaths(inner, `${path}.${key}`, schemaOfField(to, key), schemaOfField(from, key)),
  );
}

export function withDefaults(value: unknown, schema: JsonSchema | undefined): unknown {
  const given = value ?? schema?.default;
  if (!schema) return given;
  if (isList(given)) return given.map((item) => withDefaults(item, schema.items));
  if (!isRecord(given)) return given;
  const fields = Object.keys({ ...schema.properties, ...given }).map(
    (key) => [key, withDefaults(given[key], schemaOfField(schema, key))] as const,
  );
  return Object.fromEntries(fields.filter(([, inner]) => inner !== undefined));
}
