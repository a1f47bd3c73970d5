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
import { FOR_A_CHOICE, readMatches } from '../../openstack/searches.ts';
import { guardFinalizer } from '../guards.ts';
import { mapRefs, parseLookup, referencesIn, type Ref, type Reference, type RefMap } from '../refs.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

/** Where one reference leads. It may have an ID and still have to be waited for. */
interface Destination {
  id?: string;
  value?: Buffer;
  observed?: Attributes;
  wait?: Cause;
}

export interface Resolution {
  /** A ref without an ID throws when it is used. */
  spec: Attributes & { name: string };
  /** What must happen before the spec can be acted on. */
  waits: Cause[];
  /** Whether every ref that was asked for has an ID, so that the spec can at least be compared. */
  complete: boolean;
  /** The IDs of the refs that can change. */
  mutableIds: (string | undefined)[];
  pins: Record<string, string> | undefined;
  /** The Secrets that are needed. One that has been sent and then deleted has no value. */
  secrets: { name: string; version: string; value?: Buffer }[];
}

/** For a resource that exists, only the refs that can change matter. The rest are still guarded. */
export function resolveResource(session: Session, which: 'all' | 'mutable'): Promise<Resolution> {
  const { kind, spec } = session.run;
  return resolve(session, kind.refs.resource, spec.resource, (use) => ({
    ...use,
    needed: which === 'all' ? !use.late : canChange(use),
    sent: which === 'all' ? undefined : session.run.record?.secrets?.[use.name],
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

type Use = Reference & { needed: boolean; sent?: string };

async function resolve(
  session: Session,
  map: RefMap | undefined,
  value: Attributes = {},
  adjust: (reference: Reference) => Use,
): Promise<Resolution> {
  const uses = referencesIn(map, value).map(adjust);
  const found = await Promise.all(uses.map(async (use) => ({ use, ...(await follow(session, use)) })));
  const needed = found.filter(({ use }) => use.needed);
  const pins = found.flatMap(({ use, id }) =>
    id && parseLookup(use.name) ? [[pinOf(use), id] as const] : [],
  );
  const inOrder = found.values();
  const spec = mapRefs(map, value, (use) => toRef(use, inOrder.next().value ?? {})) as Attributes;
  return {
    spec: session.run.managed
      ? { name: session.object.metadata.name, ...spec }
      : (spec as Resolution['spec']),
    waits: needed.flatMap(({ use, wait }) => (wait ? { ...wait, field: fieldOf(session.run, use) } : [])),
    complete: needed.every(({ id }) => id !== undefined),
    mutableIds: found.filter(({ use }) => canChange(use)).map(({ id }) => id),
    pins: pins.length > 0 ? Object.fromEntries(pins) : undefined,
    secrets: needed.flatMap(({ use: { target, name }, id: version, value: bytes }) =>
      target === 'Secret' && version !== undefined ? [{ name, version, value: bytes }] : [],
    ),
  };
}

function fieldOf({ kind, managed }: Run, { path }: Reference): string {
  return (kind.definition.flat ? 'spec' : managed ? 'spec.resource' : 'spec.import.filter') + path;
}

function pinOf({ target, name }: Reference): string {
  return `${target}/${name}`;
}

function toRef(use: Reference, { id, value, observed }: Destination): Ref {
  const unresolved = (): never => {
    throw new Error(`${pinOf(use)} was used without being resolved`);
  };
  return {
    name: use.name,
    knownId: id,
    observed,
    get id() {
      return id ?? unresolved();
    },
    get value() {
      return value ?? unresolved();
    },
  };
}

async function follow(session: Session, use: Use): Promise<Destination> {
  const { run } = session;
  const lookup = use.target === 'Secret' ? undefined : parseLookup(use.name);
  if (lookup) {
    const pinned = run.record?.pins?.[pinOf(use)];
    if (pinned === undefined && use.needed) return lookUp(session, use, lookup);
    return { id: pinned ?? (lookup.by === 'id' ? lookup.text : undefined) };
  }
  if (!use.needed && !use.guard) return {};
  if (use.target === 'Secret') return readSecret(run, use);

  const kind = run.kindNamed(use.target);
  const target = await run.ctx.get(kind, use.name);
  if (!target) return { wait: awaitsObject(use.target, use.name, 'created') };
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

async function readSecret(run: Run, use: Use): Promise<Destination> {
  const secret = await run.ctx.secret(use.name);
  if (!secret)
    return use.sent !== undefined ? { id: use.sent } : { wait: awaitsObject('Secret', use.name, 'created') };
  await guard(run, secrets, secret, use.guard);
  const base64 = secret.data?.[use.key ?? ''];
  if (base64 === undefined)
    return { wait: { code: 'SecretLacksKey', secretName: use.name, key: use.key ?? '' } };
  // The version stands in for the value in digests, from which a password could be guessed.
  return { id: secret.metadata.resourceVersion, value: Buffer.from(base64, 'base64') };
}

async function lookUp(session: Session, use: Use, { by, text }: { by: 'id' | 'name'; text: string }) {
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
  if (!resource) return { wait: awaitsObject(use.target, use.name, 'created') };
  const ready = use.needs === 'id' || (definition.available?.(resource) ?? true);
  return ready ? { id: resource.id } : { wait: awaitsObject(use.target, use.name, 'ready') };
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
