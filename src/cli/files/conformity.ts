// What the API server would say to a new object, worked out from its CRD.
import { isIPv4 } from 'node:net';
import { Environment } from '@marcbachmann/cel-js';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { ensure } from '../../common/collections.ts';
import { isCidr } from '../../common/ip.ts';
import { isList, isRecord } from '../../common/json.ts';
import { nearest } from '../../common/nearest.ts';
import { mapChildren, type JsonSchema } from '../../engine/schema.ts';

export interface Fault {
  field: string;
  problem: string;
}

/** As editors read it: a field that the API server would refuse as unknown is refused here too. */
export function closed(schema: JsonSchema): JsonSchema {
  const isOpen =
    !schema.properties || schema.additionalProperties || schema['x-kubernetes-preserve-unknown-fields'];
  return { ...mapChildren(schema, closed), ...(!isOpen && { additionalProperties: false }) };
}

const formats = { cidr: isCidr, ipv4: isIPv4, uuid: /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i };
const ajv = new Ajv({
  strict: false,
  logger: false,
  allErrors: true,
  verbose: true,
  useDefaults: true,
  unicodeRegExp: false,
  formats,
});
const validators = new WeakMap<JsonSchema, ValidateFunction>();

/** Fills in the object's defaults. */
export function faultsOf(schema: JsonSchema, object: object): Fault[] {
  const validate = ensure(validators, schema, () => ajv.compile(closed(schema)));
  return validate(object) ? brokenRules(schema, object, '') : (validate.errors ?? []).map(faultOf);
}

const below = (field: string, key: string) => (field ? `${field}.${key}` : key);

function faultOf({
  instancePath,
  keyword,
  params,
  message = 'is invalid',
  parentSchema,
  data,
}: ErrorObject): Fault {
  const field = instancePath
    .slice(1)
    .replace(/\/(\d+)(?=\/|$)/g, '[$1]')
    .replaceAll('/', '.');
  const { properties = {}, enum: values = [], type } = parentSchema as JsonSchema;
  const orNear = (word: unknown, known: string[]) => {
    const near = nearest(String(word), known);
    return near ? `; did you mean ${near}?` : '';
  };
  switch (keyword) {
    case 'additionalProperties': {
      const key = String(params.additionalProperty);
      return {
        field: below(field, key),
        problem: `there is no such field${orNear(key, Object.keys(properties))}`,
      };
    }
    case 'required':
      return { field: below(field, String(params.missingProperty)), problem: 'must be given' };
    case 'enum':
      return { field, problem: `must be one of ${values.join(', ')}${orNear(data, values.map(String))}` };
    case 'type':
      return {
        field,
        problem: type === 'string' && typeof data !== 'object' ? 'must be text: quote it' : message,
      };
    default:
      return { field, problem: message };
  }
}

const cel = new Environment({ unlistedVariablesAreDyn: true });
const programs = new Map<string, (context: object) => unknown>();

/** Rules that compare with a former spec have no say in a new object. */
function brokenRules(schema: JsonSchema, value: unknown, field: string): Fault[] {
  const own = (schema['x-kubernetes-validations'] ?? []).filter(({ rule }) => !rule.includes('oldSelf'));
  const broken = own.filter(
    ({ rule }) => ensure(programs, rule, () => cel.parse(rule))({ self: forCel(value) }) === false,
  );
  const { items, properties = {} } = schema;
  const inner = isList(value)
    ? value.flatMap((item, n) => (items ? brokenRules(items, item, `${field}[${n}]`) : []))
    : Object.entries(properties).flatMap(([key, child]) =>
        isRecord(value) && key in value ? brokenRules(child, value[key], below(field, key)) : [],
      );
  return [
    ...broken.map(({ message, fieldPath = '' }) => ({
      field: (field + fieldPath).replace(/^\./, ''),
      problem: message,
    })),
    ...inner,
  ];
}

/** CEL's integers are big ones, and Kubernetes spells a field that is a reserved word `__import__`. */
export function forCel(value: unknown): unknown {
  if (isList(value)) return value.map(forCel);
  if (!isRecord(value)) return typeof value === 'number' && Number.isInteger(value) ? BigInt(value) : value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key === 'import' ? '__import__' : key, forCel(inner)]),
  );
}
