// Starting, resuming and ending operations. Each is on record before its first call, and goes by what the cloud shows.
import type { Cause } from '../../causes/index.ts';
import { isFault } from '../../openstack/errors.ts';
import type { Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import type { Mismatch } from '../attributes.ts';
import { specPathOf } from '../kind.ts';
import type { Step } from '../operation.ts';
import type { OperationRecord } from '../ownership.ts';
import type { Progress } from './actions.ts';
import type { Present, ToOperate } from './decide.ts';
import { digestOfField, isEdited } from './edits.ts';
import type { Resolution } from './resolve.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

/** An operation that the cloud has accepted once is never started again. */
const UNDONE: Step = { is: 'failed', said: 'the cloud accepted it, and then left the resource as it was' };

export function operationNamed({ kind }: Run, record: OperationRecord | undefined) {
  return kind.definition.changes.operations?.find(({ name }) => name === record?.name);
}

export function isDisruptive({ kind }: Run, { field }: { field: string }): boolean {
  return !kind.editOnlyFields.includes(field);
}

/** The operations whose fields have been edited, if none is under way. A child has none. */
export function editedOperations(run: Run) {
  const { kind, record, options, ctx } = run;
  const { applied, operation } = record ?? {};
  if (!applied || (operation && !operation.failure) || options.composition?.isChild(ctx.self)) return [];
  const { operations = [] } = kind.definition.changes;
  return operations.filter(({ field }) => isEdited(applied[field], digestOfField(run, field)));
}

/** The first of those that the object allows. */
function requestedOperation(run: Run) {
  const allowed: readonly string[] = run.spec.managedOptions?.allowDisruption ?? [];
  return editedOperations(run).find((each) => !isDisruptive(run, each) || allowed.includes(each.name));
}

export async function operationFor(
  session: Session,
  { spec, waits }: Resolution,
  marked: Resource,
): Promise<Present['operation']> {
  const { run } = session;
  const resource = withoutMark(marked);
  const recorded = run.record?.operation;
  const underWay = recorded?.failure ? undefined : operationNamed(run, recorded);
  if (underWay && recorded) {
    const step = await underWay.next(recorded.goal, resource, session);
    const isUndone = step.is === 'first' && recorded.hasBegun;
    return { record: recorded, field: underWay.field, step: isUndone ? UNDONE : step };
  }
  const requested = requestedOperation(run);
  if (!requested || waits.some(({ field }) => field === requested.field)) return undefined;
  const { name, field } = requested;
  const goal = await requested.goal(spec, resource, session);
  const record = { name, goal, applies: digestOfField(run, field) ?? '' };
  return { record, field, step: await requested.next(goal, resource, session) };
}

export async function operate(session: Session, resource: Resource, decision: ToOperate): Promise<Progress> {
  const { run, collection } = session;
  const { record, step } = decision;
  const wasUnderWay = run.record?.operation?.applies === record.applies;
  switch (step.is) {
    case 'waiting':
      return { resource, waits: [step.cause] };
    case 'done':
      await endOperation(session, decision);
      if (wasUnderWay)
        run.event('OperationDone', `${record.name} of ${collection.noun} ${resource.id} is done`);
      return { resource, waits: [] };
    case 'failed':
      await endOperation(session, decision, step.said);
      return { resource, waits: [] };
    case 'first':
    case 'next':
      await session.save({ operation: record });
      try {
        await step.call();
      } catch (error) {
        return afterRefusal(session, resource, decision, error);
      }
      return { resource: await afterCall(session, resource, decision), waits: [] };
  }
}

async function afterCall(session: Session, known: Resource, { record, step }: ToOperate) {
  // The mirror hears first, so that no later run takes the resource as it was before the call for the outcome.
  const resource = await session.after(known.id, undefined);
  if (step.is === 'first') {
    await session.save({ operation: { ...record, hasBegun: true } });
    session.run.event(
      'OperationStarted',
      `${record.name} of ${session.collection.noun} ${known.id} has begun`,
    );
  }
  return resource;
}

/** The edit counts as applied even if it failed, so that only another edit tries again. */
export async function endOperation(
  session: Session,
  { record, field }: ToOperate,
  failure?: string,
): Promise<void> {
  // A field that was removed has no digest. An empty one would count as an edit again, without end.
  const { [field]: _former, ...others } = session.run.record?.applied ?? {};
  const applied = record.applies ? { ...others, [field]: record.applies } : others;
  await session.save({ applied, operation: failure === undefined ? undefined : { ...record, failure } });
}

async function afterRefusal(
  session: Session,
  known: Resource,
  decision: ToOperate,
  error: unknown,
): Promise<Progress> {
  const { record, step } = decision;
  // The call, or an earlier one whose reply was lost, may have taken effect.
  const resource = await session.after(known.id, undefined);
  if (step.is !== 'first' || !resource || isFault(error, 'unreachable')) throw error;
  const now = await operationNamed(session.run, record)?.next(record.goal, withoutMark(resource), session);
  if (now?.is !== 'first' && now?.is !== 'failed') return { resource, waits: [] };
  if (isFault(error, 'invalid', 'forbidden', 'quota', 'unsupported')) {
    await endOperation(session, decision, error.message);
    return { resource, waits: [] };
  }
  // Nothing has begun, so an edit that takes the change back can still call it off.
  if (now.is === 'first') await session.save({ operation: undefined });
  throw error;
}

/** The failure on record, for as long as the field asks for what failed and the resource lacks it. */
export async function failedOperation(
  session: Session,
  drift: readonly Mismatch[],
): Promise<Cause | undefined> {
  const { run } = session;
  const recorded = run.record?.operation;
  const field = operationNamed(run, recorded)?.field;
  if (!recorded?.failure || field === undefined) return undefined;
  if (
    !isEdited(recorded.applies, digestOfField(run, field)) &&
    drift.some(({ from }) => from.includes(field))
  ) {
    const path = `${specPathOf(run.kind)}.${field}`;
    return { code: 'OperationFailed', operation: recorded.name, said: recorded.failure, path, field: path };
  }
  await session.save({ operation: undefined });
  return undefined;
}
