// The resource of a managed object: the one that it has, or else the one that it gets.
import { refuse, waitFor } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import type { Resource } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';
import type { Actions } from './actions.ts';
import { adoptionAsked, readRecorded, refuseExchange, settleAdoption, take } from './adopt.ts';
import { blueprintOf, type Blueprint } from './blueprint.ts';
import { decide, type Absent } from './decide.ts';
import { digestsOf, editedFields, wasAppliedEarlier } from './edits.ts';
import { identityOfKind } from './identities.ts';
import { resumeFormer, unlessOutdated } from './renewal.ts';
import { ABSENT } from './report.ts';
import { resolveResource } from './resolve.ts';
import type { Resync } from './resync.ts';
import { afterLoss, endIfParentIsLeaving, isReplaceable, waitForTurn } from './self-repair.ts';
import type { Session } from './session.ts';

/** A resource, with the twins that were found beside it. */
export interface Located {
  resource: Resource;
  twins: readonly Resource[];
}

export async function locate(session: Session, actions: Actions, resync: Resync): Promise<Located> {
  const { run, collection } = session;
  await identityOfKind(run.kind).inherit(session);
  await resumeFormer(session);
  const id = run.record?.id;
  const known = id === undefined ? undefined : await readRecorded(session, id, resync.maxAgeMs);
  if (id !== undefined && !known) await forgetLost(session, resync);
  if (!known && run.record) run.findings.observation = ABSENT;
  // A repair that has made nothing so far is given up with its parent.
  if (!known && run.record?.repairs) await endIfParentIsLeaving(run);
  const located = known ? { resource: known, twins: [] } : await obtain(session, actions);

  const { resource } = located;
  await settleAdoption(session);
  await refuseExchange(session, resource);
  const mark = markOf(resource);
  if (mark && !run.marks.includes(mark)) {
    if (adoptionAsked(session) === resource.id) await take(session, resource.id, resource);
    else refuse({ code: 'MarkReplaced', noun: collection.noun, id: resource.id, mark });
  }
  const current = await unlessOutdated(session, resource);
  if (!current) return obtain(session, actions);
  return current === resource ? located : { resource: current, twins: [] };
}

/** Lets go of a resource that has vanished, if something asks for a new one. Otherwise it ends the run. */
async function forgetLost(session: Session, resync: Resync): Promise<void> {
  const { run, object, collection } = session;
  run.findings.observation = { ...ABSENT, id: object.status?.id };
  await run.kind.definition.state.touches?.(undefined, session);
  if (identityOfKind(run.kind).isYetToBeMade(run)) return;
  await endIfParentIsLeaving(run);

  const waits = isReplaceable(run) ? waitForTurn(run) : undefined;
  const decision = decide({
    is: 'lost',
    mayRecreate: run.spec.managedOptions?.onLoss !== 'fail' && !isDeleting(object),
    isAskedFor:
      waits?.length === 0 ||
      (await hasUnappliedSpec(session)) ||
      resync.isDue ||
      adoptionAsked(session) !== undefined,
  });
  if (decision.to === 'refuse') refuse(decision.cause, ...(waits ?? []));
  const message = `${collection.noun} ${run.record?.id} has been deleted from OpenStack, and will be made again`;
  if (run.record?.repairs?.discards !== run.record?.id)
    run.tell({ type: 'Warning', reason: 'Lost', message });
  await session.save({ id: undefined, ...FORGOTTEN, ...(waits && afterLoss(run)) });
}

/** A name may have passed to a new resource, as it does when a whole stack is rebuilt. */
const FORGOTTEN = { pins: undefined, added: undefined, applied: undefined, operation: undefined };

async function hasUnappliedSpec(session: Session): Promise<boolean> {
  const { run } = session;
  const resolution = await resolveResource(session, 'changeable');
  if (!resolution.isComplete) return false;
  const { applied, isFirstRepairDue = false } = run.record ?? {};
  if (!applied) return !wasAppliedEarlier(run, resolution);
  return isFirstRepairDue || editedFields(applied, digestsOf(run, resolution)).length > 0;
}

async function obtain(session: Session, actions: Actions): Promise<Located> {
  const { run, collection } = session;
  const identity = identityOfKind(run.kind);

  async function settle(found: Omit<Absent, 'is' | 'noun'>, blueprint?: Blueprint): Promise<Located> {
    const decision = decide({ is: 'absent', noun: collection.noun, ...found });
    switch (decision.to) {
      case 'refuse':
        return refuse(decision.cause);
      case 'wait':
        return waitFor(...decision.causes);
      case 'adopt':
        await take(session, decision.id, decision.resource);
        return { resource: decision.resource, twins: [] };
      case 'recover':
        return { resource: await identity.record(session, decision.resource), twins: decision.twins };
      case 'create':
        if (!blueprint) throw new Error('a create was decided on before its refs were resolved');
        return { resource: await actions.create(session, blueprint), twins: [] };
    }
  }

  const id = adoptionAsked(session);
  if (id !== undefined && id !== 'name' && identity.mayAdoptById(run)) {
    return settle({ named: { id, resource: await session.read(collection, id) } });
  }
  const resolution = await resolveResource(session, 'creation');
  const waits = resolution.waits.map(({ cause }) => cause);
  // What an earlier create made is ours even if what it was made from has since gone.
  if (waits.length > 0) return settle({ waits, ours: await identity.attempted(session) });
  const blueprint = await blueprintOf(session, resolution);
  return identity.alone(session, blueprint, async () =>
    settle(await identity.search(session, blueprint), blueprint),
  );
}
