// Taking over a resource that Moorage did not make. It is never done by name unless somebody said so.
import { refuse } from '../../engine/outcome.ts';
import { hasFinalizer } from '../../kube/objects.ts';
import type { Resource } from '../../openstack/collection.ts';
import { areSiblings, markOf, withoutMark } from '../../openstack/marks.ts';
import { findExactly } from '../../openstack/searches.ts';
import { ADOPT, hasAnyRecord } from '../ownership.ts';
import type { Blueprint } from './blueprint.ts';
import { otherHeir, otherManagers } from './claims.ts';
import { observe } from './report.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

/** The ID that ORC left in status, on an object that Moorage has not yet recorded. */
export function inheritedId({ ctx: { self }, kind }: Run): string | undefined {
  if (hasAnyRecord(self)) return undefined;
  return self.status?.id ?? kind.definition.keyIn?.(self.status?.resource ?? {});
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
  const { collection, object, run } = session;
  const asked = object.metadata.annotations?.[ADOPT]?.trim() || undefined;
  const isSettled = asked === undefined || asked === 'name' || collection.idFromEnds !== undefined;
  if (isSettled && asked !== run.record?.adopted) await session.save({ adopted: asked });
}

/** Who else has a claim on a resource, by record or by mark. */
export async function rivalFor(session: Session, id: string, resource: Resource | undefined) {
  const { run, scope } = session;
  const heir = await otherHeir(run, id);
  const [rival = heir] = await otherManagers(run, scope, id);
  if (rival) {
    const near = rival.metadata.namespace === session.object.metadata.namespace;
    return near ? `${rival.kind}/${rival.metadata.name}` : 'an object in another namespace';
  }
  // Another installation's mark is no obstacle: this is how a resource is moved from one to the other.
  const mark = resource && markOf(resource);
  const isSiblings = mark !== run.mark && areSiblings(mark, run.mark);
  // Nor is a mark that detaching could not have taken off.
  return isSiblings && (await session.collection.marking?.afterwards(session.api))?.length
    ? `another object, whose mark is ${mark}`
    : undefined;
}

/** Records an ID as this object's, unless it is another's. */
export async function take(session: Session, asked: string, resource: Resource | undefined): Promise<void> {
  const { run, collection } = session;
  // A collection's key may say more than the ID that users know.
  const id = resource?.id ?? asked;
  await run.claims.run([`${run.kind.kind} ${id}`], async () => {
    // Several objects may share a relation.
    const rival = !collection.idFromEnds && (await rivalFor(session, id, resource));
    if (rival) refuse({ code: 'AlreadyManaged', noun: collection.noun, id, rival });
    const mark = (resource && markOf(resource)) ?? run.mark;
    const request = adoptionAsked(session);
    const isGranted = request === 'name' || request === asked || request === id;
    await session.save({ id, mark, adopted: isGranted ? request : run.record?.adopted });
  });
  run.event('Adopted', `Adopted ${collection.noun} ${id}`);
}

export async function adoptById(session: Session, id: string): Promise<Resource> {
  const resource = (await session.read(session.collection, id)) ?? refuse({ code: 'NothingToAdopt' });
  await take(session, id, resource);
  return resource;
}

/** The spec may by now describe the other resource, so nothing is done to this one. */
export async function refuseExchange(session: Session, resource: Resource): Promise<void> {
  const { collection, run } = session;
  const asked = adoptionAsked(session);
  const id = run.kind.definition.statusId?.(resource) ?? resource.id;
  if (asked === undefined || asked === id || asked === resource.id) return;
  await observe(session, resource);
  refuse({ code: 'AlreadyHasOne', asked, noun: collection.noun, id });
}

/** Whether ORC was stopped between putting its finalizer on the object and recording an ID. */
export function wasLeftHalfBuilt({ object, run }: Session): boolean {
  return hasFinalizer(object, run.kind.finalizer) && !hasAnyRecord(object) && !object.status?.id;
}

/** Adopts the one unmarked namesake that agrees with the spec, if there is one. */
export async function adoptNamesake(session: Session, blueprint: Blueprint): Promise<Resource | undefined> {
  const { api, collection } = session;
  if (!blueprint.namesake) return undefined;
  const candidates: Resource[] = [];
  for (const resource of await findExactly(api, collection, blueprint.namesake)) {
    const inProject = (collection.projectOf?.(resource) ?? blueprint.project) === blueprint.project;
    if (!inProject || markOf(resource) || blueprint.conflicts(withoutMark(resource)).length > 0) continue;
    if (!(await rivalFor(session, resource.id, resource))) candidates.push(resource);
  }
  const [only, ...others] = candidates;
  if (others.length > 0) {
    const ids = candidates.map(({ id }) => id).join(', ');
    refuse({ code: 'AmbiguousAdoption', noun: collection.noun, ids });
  }
  if (only) await take(session, only.id, only);
  return only;
}
