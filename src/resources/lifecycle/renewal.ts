// A resource that cannot change, and follows something that does. Another is made beside it, its users move to
// that one, and only then is it deleted. Until it has gone, the record lists it as outgoing.
import { cloudAtWork, type Cause } from '../../causes/index.ts';
import { unlessEmpty } from '../../common/collections.ts';
import { causesOf, Interruption, waitFor } from '../../engine/outcome.ts';
import type { Resource } from '../../openstack/collection.ts';
import { markOf, withoutMark } from '../../openstack/marks.ts';
import { usersOf } from '../guards.ts';
import { rulesOf } from '../refs.ts';
import { blueprintOf } from './blueprint.ts';
import { otherManagers } from './claims.ts';
import { remove } from './removal.ts';
import { observe } from './report.ts';
import { resolveResource } from './resolve.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

function outgoingBut({ record }: Run, id: string): string[] {
  return (record?.outgoing ?? []).filter((each) => each !== id);
}

/** After a renewal that failed or was cut short, the object has the resource that it had before. */
export async function resumeFormer(session: Session): Promise<void> {
  const { run } = session;
  const id = run.record?.id === undefined ? run.record?.outgoing?.at(-1) : undefined;
  if (id !== undefined) await session.save({ id, outgoing: unlessEmpty(outgoingBut(run, id)) });
}

/** The resource to go on with. Undefined if this one is outdated, and the record is ready for another to be made. */
export async function unlessOutdated(session: Session, resource: Resource): Promise<Resource | undefined> {
  const { run, collection } = session;
  const { renewal } = run.kind.definition.changes;
  if (!renewal || run.spec.resource?.[renewal.from] === undefined) return resource;
  await observe(session, resource);
  const { spec, unknown } = await resolveResource(session, 'changeable');
  if (unknown.has(renewal.from)) return resource;
  const differences = await renewal.differences(spec, withoutMark(resource), session);
  if (differences.length === 0) return resource;

  // It is not given up unless all that the new one is made from is there.
  const resolution = await resolveResource(session, 'creation');
  if (resolution.waits.length > 0) waitFor(...resolution.waits.map(({ cause }) => cause));
  await blueprintOf(session, resolution);
  run.findings.renewal = differences;

  // A change may be taken back before the former resource has gone.
  for (const id of run.record?.outgoing ?? []) {
    const former = await session.read(collection, id, 0);
    if (!former || collection.isDeleting?.(former)) continue;
    if ((await renewal.differences(spec, withoutMark(former), session)).length > 0) continue;
    await session.save({ id, outgoing: [...outgoingBut(run, id), resource.id] });
    return former;
  }
  await session.save({ id: undefined, outgoing: [...outgoingBut(run, resource.id), resource.id] });
  return undefined;
}

/** Deletes the outgoing resources that nothing needs any more, and returns what the rest wait for. */
export async function retire(session: Session, current: Resource): Promise<Cause[]> {
  const { run, collection, object } = session;
  const { state } = run.kind.definition;
  if (!run.record?.outgoing || state.available?.(current) === false) return [];
  const id = state.id?.(current) ?? current.id;
  if (object.status?.id !== id) {
    // Its users learn of the new one from status, and our own write wakes nobody.
    session.reader.wake();
    return [cloudAtWork(`Waiting for the former ${collection.noun} to be deleted`)];
  }
  const waits = await usersYetToMove(run, id);
  if (waits.length > 0) return waits;
  for (const former of run.record.outgoing) {
    try {
      await removeIfOurs(session, former);
      await session.save({ outgoing: unlessEmpty(outgoingBut(run, former)) });
    } catch (error) {
      if (!(error instanceof Interruption) || error.outcome.state !== 'waiting') throw error;
      waits.push(...causesOf(error.outcome));
    }
  }
  return waits;
}

async function removeIfOurs(session: Session, id: string): Promise<void> {
  const former = await session.read(session.collection, id);
  if (!former || !session.run.marks.includes(markOf(former) ?? session.run.mark)) return;
  if ((await otherManagers(session, id)).length === 0) await remove(session, former);
}

/** One that has no resource yet counts too, since it may be about to make one with the former ID. */
async function usersYetToMove({ ctx, kind, options }: Run, id: string): Promise<Cause[]> {
  const { collection, changes } = kind.definition;
  const waits: Cause[] = [];
  for (const user of options.kinds) {
    if (!rulesOf(user.refs.resource).some(({ target }) => target === kind.kind)) continue;
    for (const { metadata } of await usersOf(ctx, ctx.self, user.finalizer, user)) {
      const shown = (await ctx.get(user, metadata.name))?.status?.resource ?? {};
      if (changes.renewal?.hasMoved?.(shown, id) === false)
        waits.push({ code: 'UserYetToMove', kind: user.kind, name: metadata.name, noun: collection.noun });
    }
  }
  return waits;
}
