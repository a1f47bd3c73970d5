// What only one object may have: the ID that it manages, and the ports and volumes that it holds.
//
// A record is a claim that anybody can type. It counts against other objects once the operator has seen the resource
// with that object's own credentials, which only the object's status can show.
import type { Cause } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import type { Index } from '../../engine/controller.ts';
import { waitFor } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import type { Scope } from '../../openstack/api.ts';
import { tenantOf } from '../../openstack/collection.ts';
import { objectPart, partsOf } from '../../openstack/marks.ts';
import type { ResourceObject } from '../envelope.ts';
import { holdKey, storedHolds, type Hold } from '../holds.ts';
import type { ResourceKind } from '../kind.ts';
import { ADOPT, hasAnyRecord, identityOf, ownershipOf, type Ownership } from '../ownership.ts';
import type { Run } from './run.ts';

/** What this file needs of a session. */
interface InCloud {
  run: Run;
  scope: Scope;
  save(changes: Partial<Ownership>): Promise<void>;
  exclusively<T>(keys: readonly string[], work: () => Promise<T>): Promise<T>;
}

/** `new` lasts from the write of a record to that of status. `unproven` is one whose resource could not be seen. */
export function standingOf(object: ResourceObject): 'new' | 'confirmed' | 'unproven' {
  const { ownership, id, resource } = object.status ?? {};
  if (ownership?.id !== ownershipOf(object)?.id) return 'new';
  return (id ?? resource) === undefined ? 'unproven' : 'confirmed';
}

const isManaged = (object: ResourceObject) => object.spec.managementPolicy !== 'unmanaged';

const byManagedId: Index<ResourceObject> = {
  keysOf(object) {
    const record = ownershipOf(object);
    return isManaged(object) && record?.id && standingOf(object) !== 'unproven'
      ? [`${record.region} ${record.id}`]
      : [];
  },
};

const byInheritedId: Index<ResourceObject> = {
  keysOf: (object) =>
    isManaged(object) && object.status?.id && !hasAnyRecord(object) ? [object.status.id] : [],
};

const byAwaitedId: Index<ResourceObject> = {
  keysOf(object) {
    const asked = object.metadata.annotations?.[ADOPT]?.trim();
    const awaits = asked && isManaged(object) && !isDeleting(object) && !ownershipOf(object)?.id;
    return awaits ? [`${object.metadata.namespace} ${asked}`] : [];
  },
};

const byObjectPart: Index<ResourceObject> = { keysOf: (object) => [objectPart(identityOf(object))] };

const byHold: Index<ResourceObject> = {
  keysOf: (object) => ownershipOf(object)?.holds?.map((key) => `${object.metadata.namespace} ${key}`) ?? [],
};

function othersThan(run: Run, objects: ResourceObject[]): ResourceObject[] {
  return objects.filter(({ metadata }) => metadata.uid !== run.ctx.self.metadata.uid);
}

/** Those who have the ID on record, or are about to. Ask this before taking a resource. */
export async function otherManagers({ run, scope }: InCloud, id: string, kind: ResourceKind = run.kind) {
  const others = othersThan(run, await run.ctx.find(kind, byManagedId, `${scope.region} ${id}`));
  const { collection } = kind.definition;
  if (!collection.hasChosenIds) return others;
  return others.filter((object) => ownershipOf(object)?.project === tenantOf(collection, scope));
}

/** Those who are known to have it. Ask this before giving a resource up. */
export async function confirmedManagers(session: InCloud, id: string): Promise<ResourceObject[]> {
  return (await otherManagers(session, id)).filter((object) => standingOf(object) === 'confirmed');
}

/** An object of the same namespace that waits to adopt this ID, as one does when a manifest is renamed. */
export async function successorTo(run: Run, id: string): Promise<ResourceObject | undefined> {
  return othersThan(
    run,
    await run.ctx.members(run.kind, byAwaitedId, `${run.ctx.self.metadata.namespace} ${id}`),
  )[0];
}

/** The object that a mark names, unless it has gone or has another resource by now. */
export async function bearerOf(run: Run, mark: string, id: string): Promise<ResourceObject | undefined> {
  const bearers = await run.ctx.find(run.kind, byObjectPart, partsOf(mark).object);
  return othersThan(run, bearers).find(
    (object) => isManaged(object) && (ownershipOf(object)?.id ?? id) === id,
  );
}

/**
 * The other object that is about to record an ID which ORC left. ORC adopts by name, so it may have left one ID with
 * several objects. The eldest made the resource.
 */
export async function otherInheritor(run: Run, id: string): Promise<ResourceObject | undefined> {
  if (run.kind.definition.collection.hasChosenIds) return undefined;
  const rank = (object: ResourceObject) => `${object.metadata.creationTimestamp} ${identityOf(object)}`;
  const inheritors = await run.ctx.members(run.kind, byInheritedId, id);
  const eldest = sortBy(inheritors, rank).slice(0, 1);
  return othersThan(run, eldest)[0];
}

/** Another namespace's names are not this one's to know. */
export function labelFor({ ctx }: Run, { kind, metadata }: ResourceObject): string {
  const isNear = metadata.namespace === ctx.self.metadata.namespace;
  return isNear ? `${kind}/${metadata.name}` : 'an object in another namespace';
}

/** The record is the lock, so it survives a restart. The mutex covers the moment before it is written. */
export async function takeHolds(session: InCloud, holds: readonly Hold[]): Promise<void> {
  if (holds.length === 0) return;
  const held = session.run.record?.holds ?? [];
  await onceFree(session, holds, () =>
    session.save({ holds: storedHolds([...held, ...holds.map(holdKey)]) }),
  );
}

/** Ends the run if another has one of them. Otherwise `take` must put them on record. */
export async function onceFree(
  session: InCloud,
  holds: readonly Hold[],
  take: () => Promise<void>,
): Promise<void> {
  const { run } = session;
  const held = run.record?.holds ?? [];
  const inNamespace = (hold: Hold) => `${run.ctx.self.metadata.namespace} ${holdKey(hold)}`;
  await session.exclusively(holds.map(inNamespace), async () => {
    const waits: Cause[] = [];
    for (const hold of holds.filter(({ shared }) => !shared)) {
      const [rival] = othersThan(run, await run.ctx.members(run.kind, byHold, inNamespace(hold)));
      const ours = held.includes(holdKey(hold)) && !hold.takenBy;
      const what = hold.label;
      if (rival && !ours)
        waits.push({ code: 'HeldByObject', what, kind: rival.kind, name: rival.metadata.name });
      else if (hold.takenBy) waits.push({ code: 'HeldInCloud', what, ...hold.takenBy });
    }
    if (waits.length > 0) waitFor(...waits);
    await take();
  });
}
