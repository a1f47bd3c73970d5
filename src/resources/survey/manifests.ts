// A project's resources, as objects that observe them or take them over.
import { sentenceOf } from '../../causes/index.ts';
import { groupBy, sortBy } from '../../common/collections.ts';
import { messageOf } from '../../common/log.ts';
import { Interruption } from '../../engine/outcome.ts';
import { apiVersionOf } from '../../kube/objects.ts';
import type { Attributes, Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import { summarize } from '../diff.ts';
import type { CredentialsRef, ResourceObject } from '../envelope.ts';
import type { ResourceKind } from '../kind.ts';
import { compare } from '../lifecycle/compare.ts';
import { differencesIn } from '../lifecycle/decide.ts';
import { resolveResource } from '../lifecycle/resolve.ts';
import type { Session } from '../lifecycle/session.ts';
import { ADOPT } from '../ownership.ts';
import { mapRefs, parseLookup, referencesIn, type Reference } from '../refs.ts';
import { inBuildingOrder } from './inventory.ts';
import { makerOf } from './makers.ts';
import { objectNames } from './names.ts';
import { readBack } from './read-back.ts';

export interface Found {
  kind: ResourceKind;
  resource: Resource;
  /** What to name its object after, in place of its own name. */
  title?: string;
}

export interface ImportOptions {
  kinds: readonly ResourceKind[];
  /** The kinds of which a resource that is only referred to gets an object. The others are named by ID. */
  referable: readonly ResourceKind[];
  adopt: boolean;
  credentials: CredentialsRef;
  namespace: string | undefined;
  /** A session that can only read, for an object that exists nowhere. */
  sessionFor(kind: ResourceKind, object: ResourceObject): Session;
}

interface Entry extends Found {
  spec?: Attributes;
  /** Why it is not adopted. */
  obstacle?: string;
  remarks: string[];
  name: string;
}

const keyOf = ({ kind, resource }: Found) => `${kind.kind}/id:${resource.id}`;
const targetOf = ({ target, name }: Reference) => `${target}/${name}`;
const usesOf = ({ kind, spec }: Entry) => referencesIn(kind.refs.resource, spec);

export async function manifestsFor(found: readonly Found[], options: ImportOptions) {
  const own = found.filter(({ kind, resource }) => !kind.definition.commands.existing?.isBuiltIn?.(resource));
  const entries = new Map<string, Entry>();
  const add = (entry: Entry) => entries.set(keyOf(entry), entry);
  (
    await Promise.all(
      own.map((each) => (options.adopt ? examine(each, options) : Promise.resolve(entryOf(each)))),
    )
  ).forEach(add);
  const adopted = [...entries.values()].filter(({ obstacle }) => !obstacle);
  const outside = new Map(adopted.flatMap(usesOf).map((use) => [targetOf(use), use]));
  const borrowed = [...outside].filter(([key]) => !entries.has(key)).map(([, use]) => borrow(use, options));
  (await Promise.all(borrowed)).flat().forEach(add);

  const byKind = groupBy(entries.values(), ({ kind }) => kind);
  const inOrder = inBuildingOrder(options.kinds).flatMap((kind) => {
    const all = byKind.get(kind) ?? [];
    // A relation has no name of its own, and is called after its ends.
    const ends = (entry: Entry) =>
      usesOf(entry)
        .map((use) => entries.get(targetOf(use))?.name ?? '')
        .join(' ');
    const titled = all.map((entry) => ({
      id: entry.resource.id,
      name: entry.title ?? (kind.definition.flat ? ends(entry) : entry.resource.name),
    }));
    const names = objectNames(kind.kind, titled);
    for (const entry of all) entry.name = names.get(entry.resource.id) ?? '';
    return sortBy(all, ({ name }) => name);
  });
  const taken = new Set(adopted.flatMap((entry) => (entry.spec ? keyOf(entry) : [])));
  return {
    isAdopted: (each: Found) => taken.has(keyOf(each)),
    objects: inOrder.flatMap((entry) => objectOf(entry, entries, options) ?? []),
    remarks: inOrder.flatMap((entry) =>
      remarksOn(entry).map((remark) => `${entry.kind.kind}/${entry.name}: ${remark}`),
    ),
  };
}

function entryOf(found: Found): Entry {
  return { ...found, remarks: [], name: '' };
}

function sessionOf(kind: ResourceKind, fields: Attributes, options: ImportOptions): Session {
  const spec = kind.definition.flat ? fields : { resource: fields };
  // Without a name to fall back on, a nameless resource agrees with its spec.
  return options.sessionFor(kind, {
    apiVersion: apiVersionOf(kind),
    kind: kind.kind,
    metadata: { name: '' },
    spec,
  });
}

async function borrow({ target, name }: Reference, options: ImportOptions): Promise<Entry[]> {
  const kind = options.referable.find((each) => each.kind === target);
  const lookup = parseLookup(name);
  if (!kind || lookup?.by !== 'id') return [];
  const resource = await sessionOf(kind, {}, options).read(kind.definition.collection, lookup.text);
  return resource ? [entryOf({ kind, resource })] : [];
}

async function examine({ kind, resource: listed, title }: Found, options: ImportOptions): Promise<Entry> {
  const { collection, state, commands } = kind.definition;
  const { existing } = commands;
  const session = sessionOf(kind, {}, options);
  // A list may show less than a read.
  const resource = (await session.read(collection, listed.id)) ?? listed;
  const entry = entryOf({ kind, resource, title });
  if (!existing) return { ...entry, obstacle: 'it belongs to no one project' };
  const spec = await readBack(kind, resource, session);
  const maker = await makerBehind(entry, options);
  const obstacle =
    (maker && `${maker} looks after it`) ??
    existing.obstacle?.(withoutMark(resource)) ??
    // Neither shows all that is attached to it.
    (state.failure?.(resource) && 'it has failed') ??
    (state.busy?.(resource) ? 'it is in the middle of a change' : undefined) ??
    (await disagreement(kind, spec, resource, options));
  return {
    ...entry,
    spec,
    obstacle,
    remarks: existing.omits?.(resource).filter((each) => each !== undefined) ?? [],
  };
}

/** The tool that made a resource, or one that it is part of. */
async function makerBehind({ kind, resource }: Found, options: ImportOptions): Promise<string | undefined> {
  const partOf = kind.definition.commands.existing?.partOf;
  const maker = makerOf(resource);
  if (maker || !partOf) return maker;
  const spec = await readBack(kind, resource, sessionOf(kind, {}, options));
  const wholes = referencesIn(kind.refs.resource, spec).filter(({ target }) => partOf.includes(target));
  const found = await Promise.all(wholes.map((use) => borrow(use, { ...options, referable: options.kinds })));
  return (await Promise.all(found.flat().map((whole) => makerBehind(whole, options)))).find(Boolean);
}

/** The operator's own comparison must find nothing to do, or adopting would change the resource. */
async function disagreement(
  kind: ResourceKind,
  spec: Attributes,
  resource: Resource,
  options: ImportOptions,
) {
  const parsed = kind.definition.spec.safeParse(spec);
  if (!parsed.success)
    return `a spec cannot hold its ${parsed.error.issues.map(({ path }) => path.join('.')).join(', ')}`;
  const session = sessionOf(kind, parsed.data, options);
  try {
    const resolution = await resolveResource(session, 'changeable');
    if (!resolution.isComplete)
      return `it uses what cannot be used: ${resolution.waits.map(({ cause }) => sentenceOf(cause)).join('; ')}`;
    // Adopting changes no immutable field, whatever the spec says of it.
    const differences = differencesIn({ ...(await compare(session, resolution, resource)), fixed: [] });
    return differences.length > 0 ? `no spec says what it has: ${summarize(differences)}` : undefined;
  } catch (error) {
    if (error instanceof Interruption) return messageOf(error);
    throw error;
  }
}

function remarksOn({ kind, resource, spec, obstacle, remarks, name }: Entry): string[] {
  const { flat, spec: schema } = kind.definition;
  if (obstacle) return [`${flat ? 'left out' : 'not adopted'}, because ${obstacle}`];
  if (!spec) return flat ? ['left out, because this kind cannot be unmanaged'] : [];
  const getsName = 'name' in schema.shape && !resource.name;
  return [
    ...remarks.map((what) => `its ${what} will stay, though the spec cannot say so`),
    ...(getsName ? [`it has no name, and will be given the name ${name}`] : []),
  ];
}

function objectOf(
  entry: Entry,
  entries: Map<string, Entry>,
  options: ImportOptions,
): ResourceObject | undefined {
  const { kind, resource, name, spec, obstacle } = entry;
  const { flat, importing, state } = kind.definition;
  const { credentials: cloudCredentialsRef, namespace } = options;
  const head = { apiVersion: apiVersionOf(kind), kind: kind.kind, metadata: { name, namespace } };
  const id = state.id?.(resource) ?? resource.id;
  if (!spec || obstacle) {
    if (flat || importing.id === false) return undefined;
    return { ...head, spec: { cloudCredentialsRef, managementPolicy: 'unmanaged', import: { id } } };
  }
  const fields = mapRefs(
    kind.refs.resource,
    spec,
    (use) => entries.get(targetOf(use))?.name ?? use.name,
  ) as Attributes;
  // A relation is found by its ends.
  if (flat) return { ...head, spec: { cloudCredentialsRef, ...fields } };
  return {
    ...head,
    metadata: { ...head.metadata, annotations: { [ADOPT]: id } },
    spec: { cloudCredentialsRef, resource: { ...fields, ...(fields.name === name && { name: undefined }) } },
  };
}
