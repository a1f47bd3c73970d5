// The API reference: a page for each kind, from the schema in its CRD.
import { groupBy, sortBy } from '../../common/collections.ts';
import { toCrd, type ApiDefinition } from '../../engine/crd.ts';
import { isEditOnly, isImmutable, type JsonSchema } from '../../engine/schema.ts';
import { paragraphs, table } from './markdown.ts';

const BOUNDS = [
  ['minLength', 'maxLength', ' characters'],
  ['minItems', 'maxItems', ' items'],
  ['minProperties', 'maxProperties', ' keys'],
  ['minimum', 'maximum', ''],
] as const;

const fileOf = ({ kind }: ApiDefinition) => `${kind.kind.toLowerCase()}.md`;
const code = (value: unknown) => `\`${typeof value === 'string' && value ? value : JSON.stringify(value)}\``;

export function referenceFiles(apis: ApiDefinition[]): Record<string, string> {
  const pages = apis.map((api): [string, string] => [fileOf(api), page(api)]);
  return { 'README.md': index(apis), ...Object.fromEntries(pages) };
}

function index(apis: ApiDefinition[]): string {
  const groups = [...groupBy(apis, ({ kind }) => kind.group)].flatMap(([group, members]) => [
    `## ${group}`,
    table(
      ['Kind', 'Versions', 'What it is'],
      sortBy(members, fileOf).map((api) => [
        `[${api.kind.kind}](${fileOf(api)})`,
        api.versions.map(({ name }) => name).join(', '),
        api.description,
      ]),
    ),
  ]);
  return paragraphs([
    '# API reference',
    '`kubectl explain KIND.spec` shows the same descriptions.',
    ...groups,
  ]);
}

function page(api: ApiDefinition): string {
  // The page tells of each rule at its field, wherever the CRD has it.
  const asWritten = api.versions.map((version) => ({ ...version, refine: undefined }));
  const { group, scope, versions } = toCrd({ ...api, versions: asWritten }).spec;
  const shortNames = api.shortNames ? ` Short name: ${api.shortNames.map(code).join(', ')}.` : '';
  const sections = versions.toReversed().flatMap(({ name, storage, schema }) => {
    const { spec, status } = schema.openAPIV3Schema.properties ?? {};
    return [
      `## ${group}/${name}${storage && versions.length > 1 ? ' (stored)' : ''}`,
      ...Object.entries({ spec, status }).flatMap(([part, root]) =>
        root
          ? [`### ${part}`, rulesOf(root).join(' '), table(['Field', 'Type', 'Description'], fields(root))]
          : [],
      ),
    ];
  });
  const summary = `${api.description} ${scope === 'Cluster' ? 'Cluster-scoped' : 'Namespaced'}.${shortNames}`;
  return paragraphs([`# ${api.kind.kind}`, summary, ...sections]);
}

function fields(schema: JsonSchema, path = ''): string[][] {
  if (schema.items) return fields(schema.items, `${path}[]`);
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const at = path ? `${path}.${name}` : name;
    const required = schema.required?.includes(name) && field.default === undefined;
    const notes = [
      required && '**Required.**',
      field.description,
      field.default !== undefined && `Default: ${code(field.default)}.`,
      ...limitsOf(field),
      ...(field.items && limitsOf(field.items).length > 0 ? ['Each item:', ...limitsOf(field.items)] : []),
    ];
    return [[code(at), typeOf(field), notes.filter(Boolean).join(' ')], ...fields(field, at)];
  });
}

function typeOf({ type = 'any', format, items, additionalProperties }: JsonSchema): string {
  if (items) return `list of ${typeOf(items)}`;
  if (typeof additionalProperties === 'object') return `map of ${typeOf(additionalProperties)}`;
  return format && type === 'string' ? `string (${format})` : type;
}

function limitsOf(schema: JsonSchema): string[] {
  const bounds = BOUNDS.flatMap(([least, most, unit]) => {
    const [from, to] = [schema[least], schema[most]].map((bound) =>
      typeof bound === 'number' ? bound : undefined,
    );
    if (to === undefined)
      return from === undefined ? [] : `At least ${from}${from === 1 ? unit.slice(0, -1) : unit}.`;
    return from === undefined ? `At most ${to}${unit}.` : `${from} to ${to}${unit}.`;
  });
  return [
    ...(schema.enum ? [`One of ${schema.enum.map(code).join(', ')}.`] : []),
    ...bounds,
    ...(schema.pattern ? [`Matches ${code(schema.pattern)}.`] : []),
    ...rulesOf(schema),
  ];
}

function rulesOf(schema: JsonSchema): string[] {
  const others = (schema['x-kubernetes-validations'] ?? []).filter(
    (validation) => !isImmutable({ 'x-kubernetes-validations': [validation] }),
  );
  return [
    ...(isImmutable(schema)
      ? [isEditOnly(schema) ? 'An edit applies it, and a resync does not.' : 'Immutable.']
      : []),
    ...others.map(({ message }) => `Rule: ${message}.`),
  ];
}
