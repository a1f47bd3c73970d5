// Random objects that a CRD accepts, and a check that it does, both read off the CRD itself.
import { runInThisContext } from 'node:vm';
import { evaluate } from '@marcbachmann/cel-js';
import fc from 'fast-check';
import { clusterApis } from '../../../src/clusterapi/api/index.ts';
import { toCrd } from '../../../src/engine/crd.ts';

export const crds = clusterApis.map(toCrd);
export const apiVersion = (version) => `infrastructure.cluster.x-k8s.io/${version}`;

function schemaOf(kind, version) {
  const { versions } = crds.find((crd) => crd.spec.names.kind === kind).spec;
  return versions.find(({ name }) => name === version).schema.openAPIV3Schema;
}

const FORMATS = {
  uuid: fc.uuid(),
  ipv4: fc.ipV4(),
  'date-time': fc.constantFrom('2025-01-01T00:00:00Z', '2025-06-01T12:00:00Z'),
};

/** Few words, so that lists repeat themselves, and among them those that conversion looks for. */
const WORDS = ['', 'a', '1h', 'é"\n', 'Ready', 'True', 'False', 'InstanceDeleted', 'InstanceStateError'];

function identity(schema) {
  const keys = schema['x-kubernetes-list-map-keys'];
  if (keys) return (item) => JSON.stringify(keys.map((key) => item[key]));
  return schema['x-kubernetes-list-type'] === 'set' ? (item) => item : undefined;
}

function fits(schema, value) {
  const size = typeof value === 'string' ? value.length : undefined;
  const count = schema.properties && Object.keys(value).length;
  return !(
    size < schema.minLength ||
    size > schema.maxLength ||
    value < schema.minimum ||
    value > schema.maximum ||
    value.length > schema.maxItems ||
    count < schema.minProperties ||
    count > schema.maxProperties ||
    (schema.enum && !schema.enum.includes(value)) ||
    (schema.pattern && !new RegExp(schema.pattern).test(value))
  );
}

function valueOf(schema) {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema['x-kubernetes-int-or-string']) return fc.constantFrom(2, '4Gi');
  switch (schema.type) {
    case 'string':
      return (
        FORMATS[schema.format] ??
        fc.constantFrom(...WORDS.filter((word) => fits(schema, word) && keepsRules(schema, word)))
      );
    case 'boolean':
      return fc.boolean();
    case 'integer':
      return fc.constantFrom(...[-1, 0, 1, 6443, 70_000].filter((number) => fits(schema, number)));
    case 'array': {
      const options = { maxLength: schema.maxItems ?? 2, selector: identity(schema) };
      return (options.selector ? fc.uniqueArray : fc.array)(valueOf(schema.items), options);
    }
    default:
      return schema.properties
        ? fieldsOf(schema)
        : fc.dictionary(fc.constantFrom(...WORDS), valueOf(schema.additionalProperties), {
            maxKeys: 3,
            noNullPrototype: true,
          });
  }
}

function fieldsOf(schema) {
  // `deprecated` is the conversion's own.
  const fields = Object.entries(schema.properties).filter(([name]) => name !== 'deprecated');
  const model = Object.fromEntries(fields.map(([name, field]) => [name, valueOf(field)]));
  if (schema.maxProperties === 1) {
    return fc.oneof(...fields.map(([name]) => model[name].map((value) => ({ [name]: value }))));
  }
  // A field with a default is always there by the time that conversion sees it.
  const always = fields.filter(([name, field]) => schema.required?.includes(name) || 'default' in field);
  const some = (freq) =>
    fc.record(
      Object.fromEntries(
        fields.map((field) => {
          const value = model[field[0]];
          const maybe = fc.oneof(
            { arbitrary: value, weight: freq },
            { arbitrary: fc.constant(undefined), weight: 4 },
          );
          return [field[0], always.includes(field) ? value : maybe];
        }),
      ),
    );
  return fc
    .oneof(some(1), some(12))
    .map((value) => Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)))
    .filter((value) => fits(schema, value) && keepsRules(schema, value));
}

/** Runs the CEL rules. Those on objects differ from JavaScript only in `has` and `oldSelf`, and run far faster as that. */
function keepsRules(schema, self) {
  return (schema['x-kubernetes-validations'] ?? []).every(({ rule }) =>
    typeof self === 'string' ? evaluate(rule, { self, oldSelf: self }) : compiled(rule)(self),
  );
}

const programs = new Map();

function compiled(rule) {
  const source = rule.replace(/has\(([\w.]+)\)/g, '($1 !== undefined)');
  if (!programs.has(rule)) programs.set(rule, runInThisContext(`(self, oldSelf = self) => ${source}`));
  return programs.get(rule);
}

export function objectsOf(kind, version) {
  const { spec, status } = schemaOf(kind, version).properties;
  return fc.record(
    {
      apiVersion: fc.constant(apiVersion(version)),
      kind: fc.constant(kind),
      metadata: fc.constantFrom({ name: 'x' }, { name: 'x', annotations: { note: 'kept' } }),
      spec: valueOf(spec),
      ...(status && { status: valueOf(status) }),
    },
    { requiredKeys: ['apiVersion', 'kind', 'metadata', 'spec'], noNullPrototype: true },
  );
}

/** The paths at which an object breaks its schema, or has a field that the API server would drop. */
export function violations(object) {
  const { apiVersion, kind, metadata: _, ...body } = object;
  return violationsAt('', schemaOf(kind, apiVersion.split('/')[1]), body);
}

function violationsAt(at, schema, value) {
  if (schema?.['x-kubernetes-preserve-unknown-fields']) return [];
  const type = Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
  if (!schema || (schema.type ?? type) !== type || !fits(schema, value) || !keepsRules(schema, value))
    return [at];
  if (type === 'array') {
    const repeats = identity(schema) && new Set(value.map(identity(schema))).size < value.length;
    return repeats ? [at] : value.flatMap((item, n) => violationsAt(`${at}[${n}]`, schema.items, item));
  }
  if (type !== 'object') return [];
  return [
    ...(schema.required ?? []).filter((name) => !(name in value)).map((name) => `${at}.${name}`),
    ...Object.entries(value).flatMap(([name, field]) =>
      violationsAt(`${at}.${name}`, schema.properties?.[name] ?? schema.additionalProperties, field),
    ),
  ];
}
