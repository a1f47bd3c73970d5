// Taking over a resource that Moorage did not make. It is never done by name unless somebody said so.
import { refuse } from '../../engine/outcome.ts';
import { hasFinalizer } from '../../kube/objects.ts';
import type { Resource } from '../../openstack/collection.ts';
import { areSiblings, markOf } from '../../openstack/marks.ts';
import { findExactly } from '../../openstack/searches.ts';
import { ADOPT, hasAnyRecord } from '../ownership.ts';
import type { Blueprint } from './blueprint.ts';
import { bearerOf, labelFor, otherInheritor, otherManagers } from './claims.ts';
import { conflictsWith } from './compare.ts';
import { observe } from './report.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

/** The ID that ORC left in status, on an object that Moorage has not yet recorded. */
export function inheritedId({ ctx: { self }, kind }: Run): string | undefined {
  if (hasAnyRecord(self)) return undefined;
  return self.status?.id ?? kind.definition.relation?.inheritedKey(self.status?.resource ?? {});
}

/** What the adopt annotation asks for, unless that has been done. */
export function adoptionAsked({ object, run }: Session): string | undefined {
  const asked = object.metadata.annotations?.[ADOPT]?.trim();
  return asked && asked !== run.record?.adopted ? asked : undefined;
}

/**
 * Once an object has a resource, a request to adopt by name is spent, or a later stranger could be taken. One that has
 * been withdrawn can be made again.
 */
export async function settleAdoption(session: Session): Promise<void> {
  const { object, run } = session;
  const asked = object.metadata.annotations?.[ADOPT]?.trim() || undefined;
  const isSettled = asked === undefined || asked === 'name' || run.kind.definition.relation !== undefined;
  if (isSettled && asked !== run.record?.adopted) await session.save({ adopted: asked });
}

/** The resource on record, unless it has gone and somebody has made another under its ID. */
export async function readRecorded(session: Session, id: string, maxAgeMs?: number) {
  const { cloud, collection, run } = session;
  const found = await session.read(collection, id, maxAgeMs);
  // One that has just been adopted has yet to get its mark, and one that a plan supposes has none.
  const isNewlyAdopted = run.record?.adopted !== undefined && run.record.applied === undefined;
  const mustBeMarked =
    collection.keepsMark && !isNewlyAdopted && !cloud.options.supposed?.get(collection, id);
  return found && mustBeMarked && !markOf(found) ? undefined : found;
}

/** Who else has a claim on a resource, by record or by mark. */
export async function rivalFor(session: Session, id: string, resource: Resource | undefined) {
  const { run } = session;
  const inheritor = await otherInheritor(run, id);
  const [rival = inheritor] = await otherManagers(session, id);
  if (rival) return labelFor(run, rival);
  // Another installation's mark is no obstacle: this is how a resource is moved from one to the other.
  const mark = resource && markOf(resource);
  if (!mark || mark === run.mark || !areSiblings(mark, run.mark)) return undefined;
  // Nor is a mark that detaching could not have taken off.
  if (!(await session.collection.marking?.afterwards(session.api, resource))?.length) return undefined;
  const bearer = await bearerOf(run, mark, id);
  if (bearer) return labelFor(run, bearer);
  // The object that the mark names has gone, unless it is in a namespace that we do not watch. One that had the resource may have it back.
  const mayBeUnseen = run.options.seesSomeNamespaces && run.record?.id !== id;
  return mayBeUnseen ? `another object, whose mark is ${mark}` : undefined;
}

/** Records an ID as this object's, unless it is another's. */
export async function take(session: Session, asked: string, resource: Resource | undefined): Promise<void> {
  const { run, collection } = session;
  // A collection's key may say more than the ID that users know.
  const id = resource?.id ?? asked;
  // An ID means the same in every project, so this lock is the whole cloud's.
  await run.claims.run([`${run.kind.kind} ${session.cloud.site} ${id}`], async () => {
    // Several objects may share a relation.
    const rival = !run.kind.definition.relation && (await rivalFor(session, id, resource));
    if (rival) refuse({ code: 'AlreadyManaged', noun: collection.noun, id, rival });
    const mark = (resource && markOf(resource)) ?? run.mark;
    const request = adoptionAsked(session);
    const isGranted = request === 'name' || request === asked || request === id;
    const usedBefore = isGranted && resource ? (collection.isUsed?.(resource) ?? true) : undefined;
    const isNew = id !== run.record?.id;
    await session.save({
      id,
      mark,
      adopted: isGranted ? request : run.record?.adopted,
      ...(isNew && { usedBefore, applied: undefined, pins: undefined }),
    });
  });
  run.event('Adopted', `Adopted ${collection.noun} ${id}`);
}

/** The spec may by now describe the other resource, so nothing is done to this one. */
export async function refuseExchange(session: Session, resource: Resource): Promise<void> {
  const { collection, run } = session;
  const asked = adoptionAsked(session);
  const id = run.kind.definition.state.id?.(resource) ?? resource.id;
  if (asked === undefined || asked === id || asked === resource.id) return;
  await observe(session, resource);
  refuse({ code: 'AlreadyHasOne', asked, noun: collection.noun, id });
}

/** Whether ORC was stopped between putting its finalizer on the object and recording an ID. */
export function wasLeftHalfBuilt({ object, run }: Session): boolean {
  return hasFinalizer(object, run.kind.finalizer) && !hasAnyRecord(object) && !object.status?.id;
}

/** The unmarked namesakes that agree with the spec, and that no other object has. */
export async function adoptableNamesakes(session: Session, blueprint: Blueprint): Promise<Resource[]> {
  const { api, collection } = session;
  const { namesake, project, resolution } = blueprint;
  const adoptable: Resource[] = [];
  for (const resource of namesake ? await findExactly(api, collection, namesake) : []) {
    if ((collection.projectOf?.(resource) ?? project) !== project || markOf(resource)) continue;
    if ((await conflictsWith(session, resolution, resource)).length > 0) continue;
    if (!(await rivalFor(session, resource.id, resource))) adoptable.push(resource);
  }
  return adoptable;
}
