// A parent's child that holds no data mends itself: it is made again when it vanishes, or fails without ever having worked.
import { awaitsObject, NOT_READY, type Cause } from '../../causes/index.ts';
import { timestamp } from '../../common/clock.ts';
import { waitFor } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import type { Resource } from '../../openstack/collection.ts';
import { isFault } from '../../openstack/errors.ts';
import { withoutMark } from '../../openstack/marks.ts';
import { nextRepairAt, REPLACE, withRepair } from '../repairs.ts';
import { blueprintOf } from './blueprint.ts';
import { remove } from './removal.ts';
import { resolveResource } from './resolve.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

const MAX_FORMER_IDS = 8;

export function isReplaceable({ ctx, spec, options }: Run): boolean {
  const isDeclared = options.composition?.isReplaceable(ctx.self) ?? false;
  return isDeclared && spec.managedOptions?.onLoss !== 'fail' && !isDeleting(ctx.self);
}

/** A sibling's deletion may have taken the resource along, and the object's own comes next. */
export async function endIfParentIsLeaving({ ctx, options }: Run): Promise<void> {
  const parent = await options.composition?.leavingParent(ctx);
  if (parent) waitFor(awaitsObject(parent.kind, parent.metadata.name, 'deleted'));
}

/** The wait for the next repair, if it is too soon for one. The object runs again when it is not. */
export function waitForTurn({ ctx, record }: Run): Cause[] {
  const next = nextRepairAt(record?.repairs);
  if (record?.repairs?.discards === record?.id || next <= ctx.clock.now()) return [];
  ctx.after(next - ctx.clock.now());
  return [{ code: 'AwaitsRepair', time: timestamp(next) }];
}

/** What the record says once its resource has gone. One that we deleted ourselves has been counted. */
export function afterLoss({ ctx, record }: Run) {
  const { id = '', repairs: last, formerIds = [] } = record ?? {};
  const counted =
    last?.discards === id ? { count: last.count, at: last.at } : withRepair(last, ctx.clock.now());
  return { repairs: counted, formerIds: [id, ...formerIds].slice(0, MAX_FORMER_IDS) };
}

/** Records that the resource has worked, after which it is never replaced unasked. */
export async function noteIfWorking(session: Session, resource: Resource): Promise<void> {
  const { record, kind } = session.run;
  if (record?.isUnproven && kind.definition.state.available?.(resource))
    await session.save({ isUnproven: undefined });
}

/** Returns what there is to say of a resource that stays failed. While one is being replaced, it ends the run. */
export async function selfRepair(session: Session, resource: Resource): Promise<Cause[]> {
  const { run, object } = session;
  if (!isReplaceable(run)) return [];
  const { state } = run.kind.definition;
  await noteIfWorking(session, resource);
  if (run.record?.repairs?.discards === resource.id) return discard(session, resource);
  const isAsked = object.metadata.annotations?.[REPLACE] === resource.id;
  if (!isAsked && !state.failure?.(withoutMark(resource))) return [];
  if (await run.options.composition?.leavingParent(run.ctx)) return [];
  if (isAsked) return replace(session, resource, 'that was asked for');
  // One that has worked may still carry traffic.
  if (!run.record?.isUnproven) return mend(session, resource);
  const waits = waitForTurn(run);
  if (waits.length > 0) return waits;
  await requireStillFailed(session, resource);
  return replace(session, resource, 'it failed before it ever worked');
}

/** Only the sweep follows a failed resource, and an earlier try or somebody else may have mended it since. */
async function requireStillFailed(session: Session, { id }: Resource): Promise<void> {
  const now = await session.read(session.collection, id, 0);
  if (now && session.run.kind.definition.state.failure?.(withoutMark(now))) return;
  session.reader.wake();
  waitFor(NOT_READY);
}

async function replace(session: Session, resource: Resource, why: string): Promise<never> {
  const { run, collection } = session;
  // Nothing is deleted unless all that the new one is made from is there.
  const resolution = await resolveResource(session, 'creation');
  if (resolution.waits.length > 0) waitFor(...resolution.waits.map(({ cause }) => cause));
  await blueprintOf(session, resolution);
  await session.save({
    repairs: { ...withRepair(run.record?.repairs, run.ctx.clock.now()), discards: resource.id },
  });
  run.tell({
    type: 'Warning',
    reason: 'Replacing',
    message: `Replacing ${collection.noun} ${resource.id}, since ${why}`,
  });
  return discard(session, resource);
}

async function discard(session: Session, resource: Resource): Promise<never> {
  await remove(session, resource);
  // It went at once, and our own news wakes nobody.
  session.reader.wake();
  return waitFor({ code: 'NotDeleted' });
}

async function mend(session: Session, resource: Resource): Promise<Cause[]> {
  const { run, collection } = session;
  const { mending } = run.kind.definition.state;
  const facts = { noun: collection.noun, id: resource.id };
  if (mending && waitForTurn(run).length === 0) {
    await requireStillFailed(session, resource);
    const repairs = withRepair(run.record?.repairs, run.ctx.clock.now());
    await session.save({ repairs });
    try {
      await mending.call(resource, session);
      run.tell({
        type: 'Warning',
        reason: 'Mending',
        message: `Began a ${mending.name} of ${facts.noun} ${facts.id}`,
      });
    } catch (error) {
      if (!isFault(error, 'forbidden', 'unsupported', 'invalid')) throw error;
      await session.save({ repairs: { ...repairs, isRefused: true } });
    } finally {
      await session.after(resource.id, undefined);
    }
    if (!run.record?.repairs?.isRefused) {
      session.reader.wake();
      waitFor({ code: 'CloudAtWork', doing: `Waiting for the ${mending.name} to end` });
    }
  }
  if (!mending) return [];
  const waits = waitForTurn(run);
  const refused: Cause = {
    code: 'MayNotMend',
    remedy: mending.name,
    command: `${mending.command} ${facts.id}`,
  };
  return [
    ...(run.record?.repairs?.isRefused ? [refused] : waits),
    { code: 'WayOutByReplacing', id: facts.id },
  ];
}
