// What a CRD's schema can say and zod cannot. A schema is the one source of a kind's type, CRD and reference.
import { z } from 'zod';

export interface Validation {
  rule: string;
  message: string;
  /** The field that a refusal names, where that is below the rule's own place. */
  fieldPath?: string;
}

/** A node of an OpenAPI v3 schema, as a CRD holds it. */
export interface JsonSchema {
  type?: string;
  description?: string;
  format?: string;
  enum?: unknown[];
  default?: unknown;
  required?: string[];
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
  additionalProperties?: JsonSchema | boolean;
  'x-kubernetes-validations'?: Validation[];
  [keyword: string]: unknown;
}

/** Each rule has a key of its own, because zod lets later metadata replace earlier metadata key by key. */
const RULE = 'x-rule:';
const UNCHANGED = 'self == oldSelf';
const EDIT_ONLY = 'only an edit applies it';

/** Adds a CEL rule. Apply it after `.extend()`, which forgets it. */
export function rule<S extends z.ZodType>(schema: S, cel: string, message: string): S {
  return schema.meta({ [RULE + cel]: message });
}

export function immutable<S extends z.ZodType>(schema: S): S {
  return schema.meta({ [RULE + UNCHANGED]: '' });
}

/**
 * A field that only an edit of its own value applies. To a resync, an upgrade and a target's new ID it is immutable,
 * and admission lets it change.
 */
export function editOnly<S extends z.ZodType>(schema: S): S {
  return schema.meta({ [RULE + UNCHANGED]: EDIT_ONLY });
}

export function isEditOnly(schema: JsonSchema): boolean {
  return schema['x-kubernetes-validations']?.some(({ message }) => message === EDIT_ONLY) ?? false;
}

export function isImmutable(schema: JsonSchema): boolean {
  return schema['x-kubernetes-validations']?.some((validation) => validation.rule === UNCHANGED) ?? false;
}

/** Lengths are left to the API server, which counts characters where JavaScript counts UTF-16 units. */
export function text(minLength: number, maxLength: number): z.ZodString {
  return z.string().meta(minLength > 0 ? { minLength, maxLength } : { maxLength });
}

export const int32 = (): z.ZodInt => z.int().meta({ format: 'int32' });
export const int64 = (): z.ZodInt => z.int().meta({ format: 'int64' });
export const dateTime = (): z.ZodString => z.string().meta({ format: 'date-time' });

/** A list of distinct values. */
export function setOf<S extends z.ZodType>(item: S): z.ZodArray<S> {
  return z.array(item).meta({ 'x-kubernetes-list-type': 'set' });
}

/** A list whose items are told apart by the given fields. */
export function listBy<S extends z.ZodType>(keys: string[], item: S): z.ZodArray<S> {
  return z.array(item).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
}

/** The structural schema of what users write. Keywords that begin `x-moorage-` are kept for our own use. */
export function toJsonSchema(schema: z.ZodType): JsonSchema {
  const json = z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input', unrepresentable: 'any' });
  return structural(json as JsonSchema, 'value');
}

function structural(node: JsonSchema, field: string): JsonSchema {
  const entries = Object.entries(node);
  const result: JsonSchema = Object.fromEntries(entries.filter(isStructural));
  const rules = entries
    .filter(([keyword]) => keyword.startsWith(RULE))
    .map(([keyword, message]) => ({
      rule: keyword.slice(RULE.length),
      message: typeof message === 'string' && message ? message : `${field} is immutable`,
    }));
  if (rules.length > 0) result['x-kubernetes-validations'] = rules;
  return mapChildren(result, (child, name) => structural(child, name ?? field));
}

function isStructural([keyword, value]: [string, unknown]): boolean {
  if (keyword.startsWith(RULE) || keyword === 'propertyNames') return false;
  if (keyword === 'additionalProperties') return typeof value === 'object';
  // zod bounds every integer by what JavaScript can hold, which is no rule of the API.
  return !(typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER);
}

export function mapChildren(
  node: JsonSchema,
  map: (child: JsonSchema, name?: string) => JsonSchema,
): JsonSchema {
  const { properties, items, additionalProperties } = node;
  const result = { ...node };
  if (properties) {
    result.properties = Object.fromEntries(
      Object.entries(properties).map(([name, child]) => [name, map(child, name)]),
    );
  }
  if (items) result.items = map(items);
  if (typeof additionalProperties === 'object') result.additionalProperties = map(additionalProperties);
  return result;
}
