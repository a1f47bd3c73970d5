// How a parent writes, finds and removes the objects that it is composed of.
import { awaitsObject, invalidSpec, type Cause } from '../../causes/index.ts';
import { ensure } from '../../common/collections.ts';
import { digest, isList, isRecord, sameJson } from '../../common/json.ts';
import type { Context, Index } from '../../engine/controller.ts';
import { refuse, waitFor, type Outcome } from '../../engine/outcome.ts';
import { hasStatus } from '../../kube/client.ts';
import {
  apiVersionOf,
  controlledBy,
  hasFinalizer,
  isDeleting,
  withAnnotations,
  withFinalizer,
  withMetadata,
  withoutFinalizers,
  type Kind,
  type KubeObject,
  type Metadata,
  type ObjectOf,
} from '../../kube/objects.ts';
import type { CredentialsRef, Envelope, ResourceObject } from '../../resources/envelope.ts';
import { admissibleSpec } from '../../resources/freezing.ts';
import { WATCH_FILTER } from '../../resources/labels.ts';
import { withOffer } from '../../resources/offers.ts';
import { ADOPT, ownershipOf } from '../../resources/ownership.ts';
import { parseLookup } from '../../resources/refs.ts';
import type { IdentityRef } from '../api/kinds.ts';
import { credentialsRefOf } from './identity.ts';
import { isAdopting } from './inheritance.ts';
import { CHILD_OF, CLUSTER_NAME, DESIRED, EVENTS_TO, PARENT_FINALIZER, parentOf } from './labels.ts';
import { attempt, deepest, isResource, resourceKindNamed, withObstacles } from './problems.ts';

type Specced = KubeObject & { spec?: unknown };

/** One object that a parent needs. */
export interface Child<T extends Specced = Specced> {
  kind: Kind<T>;
  name: string;
  spec: T['spec'];
  /** The ID of the resource to take over, in place of making one. It counts only when the child is created. */
  adopt?: string;
  /** What the parent wants to remember about the child. */
  annotations?: Record<string, string>;
  /** Why it cannot be written. One that exists is left as it is. */
  problem?: Outcome;
  /** The child that exists cannot be changed to this spec, and must go first. */
  replaces?: boolean;
  /** The type of the parent's condition that tells of it. */
  condition?: string;
}

export interface Family {
  /** The Cluster that pauses the children. */
  clusterName: string | undefined;
  /** Where the children's Events are repeated, in the API version that the Events should name. */
  eventsTo: KubeObject;
}

export const byId = (id: string): string => `id:${id}`;

/** The ID in a ref that `byId` made. */
export function idIn(ref: string | undefined): string | undefined {
  return ref === undefined ? undefined : parseLookup(ref)?.text;
}

export function ofKind<K extends Kind>(children: readonly KubeObject[], { kind }: K): ObjectOf<K>[] {
  return children.filter((child): child is ObjectOf<K> => child.kind === kind);
}

export function isObjectOf({ kind, name }: Pick<Child, 'kind' | 'name'>, object: KubeObject): boolean {
  return object.kind === kind.kind && object.metadata.name === name;
}

/** A plan asks for each name dozens of times. */
const childNames = new WeakMap<Metadata, Map<string, string>>();

/** Readable, valid, and unlike any other parent's or any user's. It is part of the mark, so it must never change. */
export function childName(parent: KubeObject, role: string): string {
  const known = ensure(childNames, parent.metadata, () => new Map<string, string>());
  return ensure(known, role, () => {
    const readable = `${parent.metadata.name.slice(0, 150)}-${role.slice(0, 80)}`
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-');
    return `${readable.replace(/-$/, '')}-${digest([parent.kind, parent.metadata.name, role], 5)}`;
  });
}

const byParent: Index<KubeObject> = {
  keysOf(object) {
    const parent = parentOf(object);
    return parent ? [`${object.metadata.namespace} ${parent.kind} ${parent.name}`] : [];
  },
};

/** This parent's children of one kind. One that only other controllers' finalizers keep counts as gone. */
export async function childrenOf<T extends KubeObject>(ctx: Context, kind: Kind<T>): Promise<T[]> {
  const { kind: own, metadata } = ctx.self;
  const found = await ctx.find(kind, byParent, `${metadata.namespace} ${own} ${metadata.name}`);
  const isOurs = (finalizer: string) => /moorage\.dev\/|k-orc\.cloud\/|^openstack.*x-k8s\.io/.test(finalizer);
  return found.filter((child) => !isDeleting(child) || child.metadata.finalizers?.some(isOurs));
}

/** Writes every child that can be written, all at once. One that is refused comes back with its problem. */
export function applyChildren(ctx: Context, family: Family, children: readonly Child[]): Promise<Child[]> {
  const apply = async (child: Child) => {
    if (child.problem || child.replaces) return child;
    return { ...child, problem: (await attempt(() => applyChild(ctx, family, child))).problem };
  };
  return Promise.all(children.map(apply));
}

/** The deepest problem of the planned children that one condition tells of, or of those that name no condition. */
export function refusalAmong(planned: readonly Child[], type?: string): Outcome | undefined {
  return deepest(planned.filter(({ condition }) => condition === type).map(({ problem }) => problem));
}

/** Creates a child or brings it to its spec. It writes nothing when nothing differs. */
async function applyChild(ctx: Context, family: Family, child: Child): Promise<void> {
  const { kind, name } = child;
  const existing = await ctx.get(kind, name);
  const label = `${kind.kind}/${name}`;
  try {
    if (!existing) {
      await ctx.create(kind, asChild(ctx.self, family, blankFor(ctx.self, child), child));
      return;
    }
    const parent = parentOf(existing);
    if (parent?.kind !== ctx.self.kind || parent.name !== ctx.self.metadata.name)
      refuse(
        invalidSpec(`${label} already exists and is not part of this ${ctx.self.kind}: delete or rename it`),
      );
    if (isDeleting(existing) && !isWorthKeeping(existing)) {
      await release(ctx, kind, existing);
      waitFor(...deletionWaits(existing));
    }
    if (!(await updateChild(ctx, family, existing, child))) waitFor(awaitsObject(kind.kind, name, 'created'));
  } catch (error) {
    if (hasStatus(error, 422)) refuse(invalidSpec(`${label}: ${error.message}`));
    // An object of this name has been made, and the watch has yet to bring it.
    if (hasStatus(error, 409) && !existing) waitFor(awaitsObject(kind.kind, name, 'created'));
    throw error;
  }
}

function blankFor({ metadata: { namespace } }: KubeObject, { kind, name, adopt }: Child): Specced {
  // Should it be deleted before it has adopted, as with its namespace, it would be too late for its finalizer.
  const finalizer = resourceKindNamed(kind.kind)?.finalizer;
  const adopting = adopt && finalizer ? { annotations: { [ADOPT]: adopt }, finalizers: [finalizer] } : {};
  return { apiVersion: apiVersionOf(kind), kind: kind.kind, metadata: { name, namespace, ...adopting } };
}

/** Brings a child to its spec. One that has gone meanwhile is not made again. */
export function updateChild<T extends Specced>(ctx: Context, family: Family, existing: T, child: Child<T>) {
  const kind = resourceKindNamed(existing.kind);
  return ctx.edit(child.kind, existing, (current) => {
    if (!kind || !isResource(current)) return asChild(ctx.self, family, current, child);
    const wanted: Envelope = admissibleSpec(kind, current, child.spec ?? {});
    const { cloudCredentialsRef, offer } = credentialsFor(current, wanted.cloudCredentialsRef);
    const spec = { ...wanted, cloudCredentialsRef };
    return withOffer(asChild(ctx.self, family, current, { ...child, spec }), offer);
  });
}

/** Admission has checked who wrote a child only if it names the shared identity already. Any other is just offered it. */
function credentialsFor({ spec: { cloudCredentialsRef: own } }: ResourceObject, wanted?: CredentialsRef) {
  const shared = wanted?.clusterIdentityName;
  return shared === undefined || shared === own?.clusterIdentityName
    ? { cloudCredentialsRef: wanted }
    : { cloudCredentialsRef: own, offer: wanted };
}

/** Somebody asked to delete a child that is still needed. If it has anything to lose it goes on working. */
function isWorthKeeping(child: KubeObject): boolean {
  if (!hasFinalizer(child, PARENT_FINALIZER)) return false;
  return !isResource(child) || ownershipOf(child)?.id !== undefined || isAdopting(child);
}

/** Whether a child's parent has let it go, after which nothing can keep it. */
export function isReleased(child: KubeObject): boolean {
  return isDeleting(child) && !hasFinalizer(child, PARENT_FINALIZER);
}

function asChild<T extends Specced>(
  parent: KubeObject,
  { clusterName, eventsTo }: Family,
  object: T,
  { spec, annotations: remembered }: Pick<Child, 'spec' | 'annotations'>,
): T {
  const { labels, annotations, ownerReferences = [] } = object.metadata;
  const desired = digest(spec, 16);
  const upToDate = annotations?.[DESIRED] === desired && contains(object.spec, spec);
  const filter = parent.metadata.labels?.[WATCH_FILTER];
  const isParent = (owner: { kind: string; name: string }) =>
    owner.kind === parent.kind && owner.name === parent.metadata.name;
  const labelled = withMetadata(object, {
    labels: {
      ...labels,
      [CHILD_OF]: parent.kind,
      ...(clusterName && { [CLUSTER_NAME]: clusterName }),
      ...(filter !== undefined && { [WATCH_FILTER]: filter }),
    },
    ownerReferences: [controlledBy(parent), ...ownerReferences.filter((owner) => !isParent(owner))],
  });
  const { apiVersion, kind, metadata } = eventsTo;
  const annotated = withAnnotations(labelled, {
    ...remembered,
    [DESIRED]: desired,
    [EVENTS_TO]: JSON.stringify({ apiVersion, kind, name: metadata.name, uid: metadata.uid }),
  });
  return { ...withFinalizer(annotated, PARENT_FINALIZER), spec: upToDate ? object.spec : spec };
}

/** Whether a stored value is the wanted one, but for the defaults that the API server added. */
function contains(stored: unknown, wanted: unknown): boolean {
  if (isList(wanted)) {
    return (
      isList(stored) &&
      stored.length === wanted.length &&
      wanted.every((item, n) => contains(stored[n], item))
    );
  }
  if (!isRecord(wanted)) return wanted === undefined || stored === wanted;
  return isRecord(stored) && Object.entries(wanted).every(([key, value]) => contains(stored[key], value));
}

function release<T extends KubeObject>(ctx: Context, kind: Kind<T>, child: T): Promise<unknown> {
  return ctx.edit(kind, child, (current) => withoutFinalizers(current, PARENT_FINALIZER));
}

/** Deletes one child. */
export async function removeChild(ctx: Context, kind: Kind, child: KubeObject): Promise<void> {
  // In this order, a crash between the two leaves a child that is still held.
  if (!isDeleting(child)) await ctx.delete(kind, child);
  await release(ctx, kind, child);
}

/** The wait for an object to go, with whatever holds its deletion up. */
export function deletionWaits(object: KubeObject): Cause[] {
  const wait = awaitsObject(object.kind, object.metadata.name, 'deleted');
  return isDeleting(object) ? withObstacles(wait, object) : [wait];
}

/** Lets a child that is being deleted outlive its parent. */
export async function disown(ctx: Context, kind: Kind, child: KubeObject): Promise<void> {
  await ctx.edit(kind, child, (current) => withMetadata(current, { ownerReferences: undefined }));
}

/** Gives a child other credentials, whatever else holds it up. Lapsed ones are the usual reason for a stuck deletion. */
export async function passOnIdentity(
  ctx: Context,
  kind: Kind<Specced>,
  child: Specced,
  identityRef: IdentityRef,
) {
  const edit = (now: Specced): Specced => {
    if (!isResource(now)) return { ...now, spec: { ...(isRecord(now.spec) ? now.spec : {}), identityRef } };
    const { cloudCredentialsRef, offer } = credentialsFor(now, credentialsRefOf(identityRef));
    return withOffer({ ...now, spec: { ...now.spec, cloudCredentialsRef } }, offer);
  };
  if (!sameJson(edit(child), child)) await ctx.edit(kind, child, edit);
}
