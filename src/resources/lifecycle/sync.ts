// The life of an object that is not being deleted: find or create, repair or report drift, observe.
import { NOT_READY, type Cause } from '../../causes/index.ts';
import { digest } from '../../common/json.ts';
import { conditionOf } from '../../engine/conditions.ts';
import { refuse, Superseded, waitFor, waiting, type Outcome } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import type { Resource } from '../../openstack/collection.ts';
import { markOf, withoutMark } from '../../openstack/marks.ts';
import { adoptionAsked, inheritedId, refuseExchange, settleAdoption, take } from './adopt.ts';
import { ensureCompanions } from './companions.ts';
import { obtain, type Send } from './create.ts';
import { findImported } from './import.ts';
import { watchForTwins } from './recover.ts';
import { differencesOf, repair } from './repair.ts';
import { ABSENT, observe } from './report.ts';
import { resolveResource, type Resolution } from './resolve.ts';
import { resyncMaxAge, untilResync } from './resync.ts';
import { assumeSecretsSent, rememberSecrets } from './secrets.ts';
import type { Session } from './session.ts';
import { keepMarked } from './update.ts';

export async function sync(session: Session): Promise<Outcome> {
  const { run } = session;
  const resyncing = untilResync(run) <= 0;
  const maxAgeMs = resyncing ? resyncMaxAge(run) : undefined;
  run.findings.synced = resyncing;
  if (run.managed) return manage(session, resyncing, maxAgeMs);
  return conclude(session, await findImported(session, maxAgeMs), []);
}

async function manage(session: Session, resyncing: boolean, maxAgeMs: number | undefined): Promise<Outcome> {
  const resource = await locate(session, resyncing, maxAgeMs);
  // Status tells of the resource even if what follows fails.
  await observe(session, resource);
  try {
    const marked = (await keepMarked(session, resource)) ?? waitFor(NOT_READY);
    return await converge(session, await watchForTwins(session, marked), resyncing);
  } catch (error) {
    // What it touches is told from the difference to status, and status is about to be written.
    if (!(error instanceof Superseded))
      await session.run.kind.definition.touches?.(withoutMark(resource), session);
    throw error;
  }
}

/** The resource of a managed object: the one that it has, or else the one that it gets. */
export async function locate(
  session: Session,
  resyncing: boolean,
  maxAgeMs: number | undefined,
  send?: Send,
): Promise<Resource> {
  const { run, collection } = session;
  const inherited = collection.idFromEnds ? undefined : inheritedId(run);
  if (inherited) {
    const found = await session.read(collection, inherited);
    // Even if it turns out to be another object's, those who use this one can go on doing so.
    if (found) await observe(session, found);
    await take(session, inherited, found);
  }

  const id = run.record?.id;
  const known = id === undefined ? undefined : await session.read(collection, id, maxAgeMs);
  if (id !== undefined && !known) await forgetLost(session, resyncing);
  if (!known && run.record) run.findings.sight = ABSENT;
  const resource = known ?? (await obtain(session, send));
  await settleAdoption(session);
  await refuseExchange(session, resource);
  const mark = markOf(resource);
  if (mark && !run.marks.includes(mark)) {
    if (adoptionAsked(session) === resource.id) await take(session, resource.id, resource);
    else refuse({ code: 'MarkReplaced', noun: collection.noun, id: resource.id, mark });
  }
  return resource;
}

/** A repair is due when the spec, or what it refers to, has changed since it was last applied in full. */
export function pendingDigest(session: Session, resolution: Resolution): string | undefined {
  const { run, object } = session;
  const current = digest([run.record?.id, run.spec.resource, resolution.mutableIds], 16);
  if (resolution.complete && wasSettledByOrc(session)) run.findings.appliedDigest = current;
  return current === (run.findings.appliedDigest ?? object.status?.appliedDigest) ? undefined : current;
}

function wasSettledByOrc({ object }: Session): boolean {
  const progressing = conditionOf(object, 'Progressing');
  const settled =
    progressing?.status === 'False' && progressing.observedGeneration === object.metadata.generation;
  return settled && object.status?.id !== undefined && !object.status.ownership;
}

/** Lets go of a resource that has vanished, if something asks for a new one. Otherwise it ends the run. */
async function forgetLost(session: Session, resyncing: boolean): Promise<void> {
  const { run, object, collection } = session;
  run.findings.sight = { ...ABSENT, id: object.status?.id };
  await run.kind.definition.touches?.(undefined, session);
  // A relation's ID is on record before it exists.
  if (collection.idFromEnds && run.record?.attempt) return;
  const resolution = await resolveResource(session, 'mutable');
  const changed = resolution.complete && pendingDigest(session, resolution) !== undefined;
  const asked = resyncing || changed || adoptionAsked(session) !== undefined;
  if (run.spec.managedOptions?.onLoss === 'fail' || !asked || isDeleting(object)) {
    const wait = untilResync(run);
    if (wait > 0) run.ctx.after(wait);
    refuse({ code: 'Vanished' });
  }
  const message = `${collection.noun} ${run.record?.id} has been deleted from OpenStack, and will be made again`;
  session.event({ type: 'Warning', reason: 'Lost', message });
  // A name may have passed to a new resource, as it does when a whole stack is rebuilt.
  await session.save({ id: undefined, pins: undefined, added: undefined });
}

async function converge(session: Session, resource: Resource, resyncing: boolean) {
  const { run } = session;
  await assumeSecretsSent(session);
  const resolution = await resolveResource(session, 'mutable');
  const pending = pendingDigest(session, resolution);
  const waits = [];
  let current = resource;
  if ((pending || resyncing) && run.kind.definition.failure?.(withoutMark(resource)) === undefined) {
    waits.push(...resolution.waits);
    if (waits.length === 0) {
      // Half a repair is neither spec, so going back to the former one must bring a repair too.
      if (pending) run.findings.appliedDigest = '';
      const repaired = await repair(session, resolution, resource);
      current = repaired.resource ?? waitFor(NOT_READY);
      waits.push(...repaired.waits);
    }
    if (waits.length === 0 && pending) Object.assign(run.findings, { appliedDigest: pending, synced: true });
  }
  rememberSecrets(session, resolution, current);
  // What is on its way to the spec has not drifted from it.
  if (waits.length === 0 && resolution.complete)
    run.findings.drift = await differencesOf(session, resolution.spec, current);
  waits.push(...((await run.kind.definition.tend?.(resolution.spec, withoutMark(current), session)) ?? []));
  return conclude(session, current, [...waits, ...(await ensureCompanions(run))]);
}

async function conclude(session: Session, resource: Resource, waits: Cause[]): Promise<Outcome> {
  const { definition } = session.run.kind;
  const { available } = await observe(session, resource);
  session.cloud.mirror(session.collection).willWant(resource.id, resyncMaxAge(session.run));
  await definition.touches?.(withoutMark(resource), session);
  const failure = definition.failure?.(withoutMark(resource));
  if (failure !== undefined) refuse(failure);
  return waiting(available ? waits : [NOT_READY, ...waits]);
}
