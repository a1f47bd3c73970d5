import { awaitsObject, invalidSpec, type Cause } from '../../causes/index.ts';
import { isTrue } from '../../engine/conditions.ts';
import { refuse } from '../../engine/outcome.ts';
import {
  hasFinalizer,
  isDeleting,
  secrets,
  withFinalizer,
  type Kind,
  type KubeObject,
} from '../../kube/objects.ts';
import type { Attributes } from '../../openstack/collection.ts';
import { isFault } from '../../openstack/errors.ts';
import { nearestName } from '../../openstack/names.ts';
import { FOR_A_CHOICE, readMatches } from '../../openstack/searches.ts';
import { guardFinalizer } from '../guards.ts';
import { specPathOf } from '../kind.ts';
import {
  mapRefs,
  parseLookup,
  referencesIn,
  type Lookup,
  type Ref,
  type Reference,
  type RefMap,
} from '../refs.ts';
import { statusById, versionOf } from './following.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

/** Where one reference leads. It may have an ID and still have to be waited for. */
interface Destination {
  id?: string;
  value?: Buffer;
  beside?: Ref['beside'];
  observed?: Attributes;
  wait?: Cause;
  isNowhere?: boolean;
}

export interface Resolution {
  /** A ref without an ID throws when it is used. */
  spec: Attributes & { name: string };
  /** What must happen before the spec can be acted on, each with the field of the spec that it stands in. */
  waits: { field: string; cause: Cause }[];
  /** Whether every ref that was asked for has an ID. */
  isComplete: boolean;
  /** The fields in which a ref has no ID, so that they cannot be compared. */
  unknown: ReadonlySet<string>;
  /** Where the refs that can change lead. */
  changeable: { field: string; id: string | undefined }[];
  pins: Record<string, string> | undefined;
  /** The Secrets that are needed. One that has been sent and then deleted has no value. */
  secrets: { name: string; version: string; value?: Buffer }[];
}

/**
 * For a resource that exists, only the refs that can change must resolve, and those of the `edited` fields,
 * which otherwise cannot. The rest are still guarded, and followed as far as that can be done without waiting.
 */
export function resolveResource(
  session: Session,
  which: 'creation' | 'changeable',
  edited: readonly (string | undefined)[] = [],
): Promise<Resolution> {
  const { kind, spec, record } = session.run;
  const isCreation = which === 'creation';
  return resolve(session, kind.refs.resource, spec.resource, (use) => ({
    ...use,
    needed: isCreation ? !use.late : canChange(use) || edited.includes(topFieldOf(use)),
    sent: isCreation ? undefined : record?.secrets?.[use.name],
    // A name binds only once something has been made from it.
    pinned: isCreation ? undefined : record?.pins?.[pinOf(use)],
  }));
}

export function resolveFilter(session: Session): Promise<Resolution> {
  const { kind, spec } = session.run;
  return resolve(session, kind.refs.filter, spec.import?.filter, (use) => ({
    ...use,
    guard: false,
    needed: true,
  }));
}

function canChange({ immutable, rejoins = false }: Reference): boolean {
  return !immutable || rejoins;
}

type Use = Reference & { needed: boolean; sent?: string; pinned?: string };

/** The pin of a name that was only wanted for a comparison, and led nowhere. It is not searched for again. */
const NOWHERE = '';

async function resolve(
  session: Session,
  map: RefMap | undefined,
  value: Attributes = {},
  adjust: (reference: Reference) => Use,
): Promise<Resolution> {
  const uses = referencesIn(map, value).map(adjust);
  const found = await Promise.all(
    uses.map(async (use) => ({ use, field: topFieldOf(use), ...(await followInStep(session, use)) })),
  );
  const needed = found.filter(({ use }) => use.needed);
  const pins = found.flatMap(({ use, id, isNowhere }) =>
    (id ?? isNowhere) && parseLookup(use.name) ? [[pinOf(use), id ?? NOWHERE] as const] : [],
  );
  const inOrder = found.values();
  const spec = mapRefs(map, value, (use) => toRef(use, inOrder.next().value ?? {})) as Attributes;
  return {
    spec: session.run.managed
      ? { name: session.object.metadata.name, ...spec }
      : (spec as Resolution['spec']),
    waits: needed.flatMap(({ use, field, wait }) =>
      wait ? { field, cause: { ...wait, field: fieldOf(session.run, use) } } : [],
    ),
    isComplete: needed.every(({ id }) => id !== undefined),
    unknown: new Set(found.flatMap(({ field, id }) => (id === undefined ? field : []))),
    changeable: found
      .filter(({ use }) => canChange(use))
      .map(({ use, field, id, observed }) => ({ field, id: versionOf(use, id, observed) })),
    pins: pins.length > 0 ? Object.fromEntries(pins) : undefined,
    secrets: needed.flatMap(({ use: { target, name }, id: version, value: bytes }) =>
      target === 'Secret' && version !== undefined ? [{ name, version, value: bytes }] : [],
    ),
  };
}

function topFieldOf({ path }: Reference): string {
  return path.split(/[.[]/)[1] ?? '';
}

function fieldOf({ kind, managed }: Run, { path }: Reference): string {
  return (managed ? specPathOf(kind) : 'spec.import.filter') + path;
}

function pinOf({ target, name }: Reference): string {
  return `${target}/${name}`;
}

function toRef(use: Reference, { id, value, beside, observed }: Destination): Ref {
  const unresolved = (): never => {
    throw new Error(`${pinOf(use)} was used without being resolved`);
  };
  return {
    name: use.name,
    knownId: id,
    beside,
    observed,
    get id() {
      return id ?? unresolved();
    },
    get value() {
      return value ?? unresolved();
    },
  };
}

/** A target whose fields are followed leads nowhere while they cannot be seen. */
async function followInStep(session: Session, use: Use): Promise<Destination> {
  const found = await follow(session, use);
  if (!use.follows || found.id === undefined || found.observed) return found;
  const observed = parseLookup(use.name) && (await statusById(session, use, found.id));
  return observed ? { ...found, observed } : { wait: awaitsObject(use.target, use.name, 'ready') };
}

async function follow(session: Session, use: Use): Promise<Destination> {
  const { run } = session;
  const lookup = use.target === 'Secret' ? undefined : parseLookup(use.name);
  if (lookup) {
    if (use.pinned) return { id: use.pinned };
    return use.needed ? lookUp(session, use, lookup) : lookUpToCompare(session, use, lookup);
  }
  if (use.target === 'Secret') return use.needed || use.guard ? readSecret(run, use) : {};
  // A create does without it. Each try writes the record, so two objects that read each other would never back off.
  if (use.late && !use.needed) return {};

  const kind = run.kindNamed(use.target);
  const target = await run.ctx.get(kind, use.name);
  if (!target)
    return absent(session, use, use.needed && SELDOM_OBJECTS.has(use.target) ? use.name : undefined);
  const id = target.status?.id;
  const ready = id !== undefined && (use.needs === 'id' || isTrue(target, 'Available'));
  if (!ready && !run.record?.id) return { id, wait: awaitsObject(use.target, use.name, 'ready') };
  const safe = await guard(run, kind, target, use.guard);
  return {
    id,
    observed: target.status?.resource,
    wait: ready && safe ? undefined : awaitsObject(use.target, use.name, 'ready'),
  };
}

/** The cloud usually has these already, so a reference to an absent object has probably lost its `name:`. */
const SELDOM_OBJECTS = new Set(['Flavor', 'Image', 'KeyPair', 'VolumeType']);

/** With a `name`, the wait tells what the cloud has that is like it. */
async function absent(
  { run, cloud, reader }: Session,
  use: Use,
  name: string | undefined,
): Promise<Destination> {
  const near =
    name && (await nearestName(cloud, reader, run.kindNamed(use.target).definition.collection, name));
  const nearest = near && `name:${near}` !== use.name ? `name:${near}` : undefined;
  return { wait: { code: 'AwaitsObject', kind: use.target, name: use.name, until: 'created', nearest } };
}

async function readSecret(run: Run, use: Use): Promise<Destination> {
  const secret = await run.ctx.secret(use.name);
  if (!secret)
    return use.sent !== undefined ? { id: use.sent } : { wait: awaitsObject('Secret', use.name, 'created') };
  await guard(run, secrets, secret, use.guard);
  const base64 = secret.data?.[use.key ?? ''];
  if (base64 === undefined)
    return { wait: { code: 'SecretLacksKey', secretName: use.name, key: use.key ?? '' } };
  const beside = (key: string) => (secret.data?.[key] ? Buffer.from(secret.data[key], 'base64') : undefined);
  // The version stands in for the value in digests, from which a password could be guessed.
  return { id: secret.metadata.resourceVersion, value: Buffer.from(base64, 'base64'), beside };
}

async function lookUp(session: Session, use: Use, { by, text }: Lookup) {
  const { definition } = session.run.kindNamed(use.target);
  const { collection } = definition;
  const field = fieldOf(session.run, use);
  if (text === '') refuse(invalidSpec(`the reference ${pinOf(use)} has nothing after its colon`, field));
  if (by === 'id' && use.hidden) return { id: text };
  const ids =
    by === 'id'
      ? [text]
      : await readMatches(session.cloud, collection, { name: text }, session.reader, FOR_A_CHOICE);
  if (ids.length > 1)
    refuse({
      code: 'AmbiguousName',
      reference: pinOf(use),
      noun: collection.noun,
      ids: ids.join(', '),
      field,
    });
  const resource = ids[0] === undefined ? undefined : await session.read(collection, ids[0]);
  // A key pair's ID is its name.
  if (!resource) return absent(session, use, by === 'name' || use.target === 'KeyPair' ? text : undefined);
  const ready = use.needs === 'id' || (definition.state.available?.(resource) ?? true);
  return ready ? { id: resource.id } : { wait: awaitsObject(use.target, use.name, 'ready') };
}

/** A name that nothing was made from, as on an adopted resource. Finding nothing, or several, holds nothing up. */
async function lookUpToCompare(session: Session, use: Use, { by, text }: Lookup): Promise<Destination> {
  if (by === 'id') return { id: text };
  if (use.pinned === NOWHERE) return { isNowhere: true };
  if (use.late) return {};
  const { collection } = session.run.kindNamed(use.target).definition;
  const found = await readMatches(
    session.cloud,
    collection,
    { name: text },
    session.reader,
    FOR_A_CHOICE,
  ).catch((error: unknown) => (isFault(error, 'forbidden', 'unsupported') ? [] : Promise.reject(error)));
  return found.length === 1 ? { id: found[0] } : { isNowhere: true };
}

/** Keeps a target from going while this object names it. False if it is going and cannot be stopped. */
export async function guard(
  run: Run,
  kind: Kind,
  target: KubeObject,
  how: Reference['guard'],
): Promise<boolean> {
  if (!how) return !isDeleting(target);
  const finalizer = guardFinalizer(run.kind, how);
  if (hasFinalizer(target, finalizer)) return true;
  const guarded = await run.ctx.edit(kind, target, (current) => withFinalizer(current, finalizer));
  return guarded !== undefined && hasFinalizer(guarded, finalizer);
}
