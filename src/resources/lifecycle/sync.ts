// The life of an object that is not being deleted: look, decide, act, and say what was seen.
import { NOT_READY, type Cause } from '../../causes/index.ts';
import { refuse, Superseded, waitFor, waiting, type Outcome } from '../../engine/outcome.ts';
import type { Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import { announce } from '../../openstack/searches.ts';
import type { Actions } from './actions.ts';
import { ensureCompanion } from './companions.ts';
import { converge } from './converge.ts';
import { findImported } from './import.ts';
import { locate } from './locate.ts';
import { observe } from './report.ts';
import { resyncMaxAge, resyncOf } from './resync.ts';
import type { Session } from './session.ts';

export async function sync(session: Session, actions: Actions): Promise<Outcome> {
  const { run } = session;
  const resync = resyncOf(run);
  if (!run.managed) {
    const imported = await findImported(session, resync.maxAgeMs);
    run.findings.synced = resync.isDue;
    return conclude(session, imported, []);
  }

  const wasUnanswered = run.record?.attempt !== undefined && !session.object.status?.id;
  const { resource, twins } = await locate(session, actions, resync);
  // A create that got no reply has told nobody who waits on the collection.
  if (wasUnanswered) announce(session.cloud, session.collection);
  // Status tells of the resource even if what follows fails.
  await observe(session, resource);
  try {
    const secured = await actions.secure(session, resource, twins);
    const remedies = await actions.selfRepair(session, secured);
    const progress = await converge(session, actions, secured, resync);
    const current = progress.resource ?? waitFor(NOT_READY);
    return await conclude(
      session,
      current,
      [...progress.waits, ...(await ensureCompanion(run))],
      progress.setback,
      remedies,
    );
  } catch (error) {
    // What it touches is told from the difference to status, and status is about to be written.
    if (!(error instanceof Superseded))
      await run.kind.definition.state.touches?.(run.findings.resource ?? withoutMark(resource), session);
    throw error;
  }
}

async function conclude(
  session: Session,
  resource: Resource,
  waits: Cause[],
  setback?: Cause,
  remedies: Cause[] = [],
): Promise<Outcome> {
  const { state } = session.run.kind.definition;
  const { available } = await observe(session, resource);
  session.cloud.mirror(session.collection).willWant(resource.id, resyncMaxAge(session.run));
  await state.touches?.(withoutMark(resource), session);
  const failure = state.failure?.(withoutMark(resource)) ?? setback;
  if (failure) refuse(failure, ...remedies);
  return waiting(available ? waits : [NOT_READY, ...waits]);
}
