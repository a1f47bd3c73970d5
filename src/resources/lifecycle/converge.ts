// Bringing a resource that exists to its spec, as far as edits and resyncs ask for that.
import type { Cause } from '../../causes/index.ts';
import type { Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import type { Actions, Progress } from './actions.ts';
import { compare } from './compare.ts';
import { decide, differencesIn, type Present } from './decide.ts';
import { editedOnly } from './edit-only.ts';
import { digestsOf, editedFields, wasAppliedEarlier, wholeDigest } from './edits.ts';
import { editedOperations, failedOperation, operationFor } from './operations.ts';
import { addedItems } from './repair.ts';
import { resolveResource, type Resolution } from './resolve.ts';
import type { Resync } from './resync.ts';
import { assumeSecretsSent, rememberSecrets } from './secrets.ts';
import type { Session } from './session.ts';

/** `setback` is an operation that failed, and left the resource as it was. */
export async function converge(
  session: Session,
  actions: Actions,
  resource: Resource,
  resync: Resync,
): Promise<Progress & { setback?: Cause }> {
  const { run } = session;
  await assumeSecretsSent(session);
  const resolution = await resolveResource(session, 'changeable', [
    ...editedOperations(run).map(({ field }) => field),
    ...editedOnly(run),
  ]);
  await startDigests(session, resolution);
  const situation = await look(session, resolution, resource, resync);
  await recordOwnItems(session, resolution, situation);
  const decision = decide(situation);
  // If the calls fail, nothing is on its way to the spec, and every difference stands.
  run.findings.drift = differencesIn(situation);

  let progress: Progress = { resource, waits: [] };
  if (decision.to === 'wait') progress = { resource, waits: decision.causes };
  if (decision.to === 'change') progress = await actions.change(session, resolution, resource, decision);
  if (decision.to === 'operate') progress = await actions.operate(session, resource, decision);
  run.findings.drift = decision.drift;
  const { resource: current, waits } = progress;
  if (!current) return progress;
  if (decision.to === 'operate')
    return waits.length > 0 ? progress : converge(session, actions, current, resync);

  // A cloud may accept a change and not make it.
  if (decision.to === 'change' && waits.length === 0) {
    run.findings.drift = differencesIn(await compare(session, resolution, current));
  }
  if (waits.length === 0 && !situation.hasFailed)
    await recordApplied(session, resolution, decision.to === 'change');
  rememberSecrets(session, resolution, current);
  return {
    resource: current,
    waits: [...waits, ...(await actions.tend(session, resolution, current))],
    setback: await failedOperation(session, run.findings.drift),
  };
}

/** Gives digests to a record that has none: that of an adopted resource, or one that ORC or release 0.1 left. */
async function startDigests(session: Session, resolution: Resolution): Promise<void> {
  const { run } = session;
  if (run.record?.applied) return;
  const isFirstRepairDue = !resolution.isComplete || !wasAppliedEarlier(run, resolution) || undefined;
  await session.save({ applied: digestsOf(run, resolution), isFirstRepairDue });
}

/** Once `foreignItems` has become `keep`, the record must say which items are ours. A change with no difference only records. */
async function recordOwnItems(
  session: Session,
  resolution: Resolution,
  { due, parts }: Present,
): Promise<void> {
  if (!session.keepsForeign || session.run.record?.added || due.isFirst || !resolution.isComplete) return;
  for (const part of parts) if (part.differences.length === 0) await part.apply();
  await session.save({ added: addedItems(session, resolution) });
}

async function look(
  session: Session,
  resolution: Resolution,
  resource: Resource,
  resync: Resync,
): Promise<Present> {
  const { run } = session;
  const { state } = run.kind.definition;
  const { applied = {}, isFirstRepairDue = false } = run.record ?? {};
  return {
    is: 'present',
    hasFailed: state.failure?.(withoutMark(resource)) !== undefined,
    isBusy: state.busy?.(resource) ?? false,
    due: {
      edited: editedFields(applied, digestsOf(run, resolution)),
      isEverything: isFirstRepairDue || resync.isDue,
      isFirst: isFirstRepairDue,
    },
    waits: resolution.waits,
    ...(await compare(session, resolution, resource)),
    operation: await operationFor(session, resolution, resource),
  };
}

/** A name is pinned only now, so one whose resource goes before it has been used is looked up again. */
async function recordApplied(session: Session, resolution: Resolution, hasRepaired: boolean): Promise<void> {
  const { run } = session;
  await session.save({
    applied: digestsOf(run, resolution),
    isFirstRepairDue: undefined,
    pins: resolution.pins,
  });
  run.findings.appliedDigest = wholeDigest(run, resolution);
  run.findings.synced = hasRepaired;
}
