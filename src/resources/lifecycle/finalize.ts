// Deleting needs only IDs and marks, never a spec that resolves, and never creates anything.
import { awaitsFinalizer, cloudAtWork, type Cause } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import { done, refuse, waitFor, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, withoutFinalizers } from '../../kube/objects.ts';
import type { Resource } from '../../openstack/collection.ts';
import { isFault, unlessMissing, type CloudError } from '../../openstack/errors.ts';
import { markFor, withoutMark } from '../../openstack/marks.ts';
import { announce } from '../../openstack/searches.ts';
import { waitForManagers } from '../cascades.ts';
import type { Blocker } from '../definition.ts';
import { guardsOf, usersOf } from '../guards.ts';
import { isBeingMoved } from '../labels.ts';
import { hasAnyRecord } from '../ownership.ts';
import { labelFor, successorTo } from './claims.ts';
import { dismiss, ownCompanions } from './companions.ts';
import { haveOneParent } from './dependents.ts';
import { identityOfKind } from './identities.ts';
import { awaitsLateCreate } from './recover.ts';
import { ABSENT, observe } from './report.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';
import { update } from './update.ts';

/** The garbage collector's finalizers wait for us, so we must not wait for them. */
const COLLECTORS = ['foregroundDeletion', 'orphan'];

export async function finalize(run: Run, connect: () => Promise<Session>): Promise<Outcome> {
  const { ctx, kind, record } = run;
  if (!hasFinalizer(ctx.self, kind.finalizer)) return done;
  if (!isBeingMoved(ctx.self)) {
    const waits = await blockers(run);
    if (waits.length > 0) {
      // It is still in use, so its status must stay true. The wait stands whatever the cloud says.
      if (record?.id)
        await connect()
          .then(lookAgain)
          .catch(() => {});
      waitFor(...waits);
    }
    const mayHaveResource = record?.id ?? record?.attempt ?? !hasAnyRecord(ctx.self);
    if (run.managed && mayHaveResource) await letGo(await connect());
  }
  await ctx.editSelf((object) => withoutFinalizers(object, kind.finalizer));
  return done;
}

async function lookAgain(session: Session): Promise<void> {
  const resource = await session.read(session.collection, session.run.record?.id ?? '');
  if (resource) await observe(session, resource);
}

/** Whatever must go first: the users behind each guard, others' finalizers, and then the companions. */
async function blockers(run: Run): Promise<Cause[]> {
  const { ctx, kind, options } = run;
  const companions = await ownCompanions(run);
  const isChild = options.composition?.isChild(ctx.self) ?? false;
  const waits: Cause[] = [];
  for (const finalizer of ctx.self.metadata.finalizers ?? []) {
    if (finalizer === kind.finalizer || COLLECTORS.includes(finalizer)) continue;
    const user = guardsOf(options.kinds).get(finalizer);
    if (user) {
      const users = await usersOf(ctx, ctx.self, finalizer, user);
      const [first, ...more] = users.filter(
        ({ metadata }) => !companions.some((own) => own.metadata.uid === metadata.uid),
      );
      const code = more.length > 0 ? 'InUseByMany' : 'InUse';
      if (first) waits.push({ code, kind: user.kind, name: first.metadata.name });
    } else if (!isChild || finalizer.includes('moorage.dev/')) {
      waits.push(awaitsFinalizer(finalizer));
    }
  }
  return waits.length > 0 ? waits : dismiss(run, companions);
}

async function letGo(session: Session): Promise<void> {
  const { run } = session;
  const identity = identityOfKind(run.kind);
  // An object that ORC left may be deleted before Moorage has recorded it.
  await identity.inheritToDelete(session);
  for await (const resource of identity.toDelete(session)) {
    if (await identity.isAnothers(session, resource)) {
      return run.event('Left', `Left ${session.collection.noun} ${resource.id}, which is another object's`);
    }
    await observe(session, resource);
    const successor = await successorTo(run, resource.id);
    if (successor || run.spec.managedOptions?.onDelete === 'detach') {
      await unlessMissing(update(session, resource, {}, undefined));
      const why = successor ? `, since ${labelFor(run, successor)} waits to adopt it` : '';
      return run.event('Detached', `Detached ${session.collection.noun} ${resource.id}${why}`);
    }
    await remove(session, resource);
  }
  run.findings.observation = ABSENT;
  await run.kind.definition.state.touches?.(undefined, session);
  if (awaitsLateCreate(session)) waitFor({ code: 'AwaitsLateCreate' });
  if (session.touchesPending) waitFor(cloudAtWork('Waiting for OpenStack to release what was attached'));
}

/** While the resource is going, this ends the run. */
async function remove(session: Session, resource: Resource & { status?: unknown }): Promise<void> {
  const { api, cloud, collection, reader, run } = session;
  const { deletion, state } = run.kind.definition;
  // One that comes to rest in another state, such as an error or a recycle bin, is asked again at once.
  const going = { label: `deletion from ${String(resource.status)}`, until: (now?: Resource) => !now };
  const asked = cloud.mirror(collection).isExpecting(resource.id, going.label);
  if (!asked && !collection.isDeleting?.(resource)) {
    const dependents = await session.dependentsOf(run.kind.kind, resource.id);
    // A parent deletes its children in an order of its own.
    waitForManagers(
      session,
      dependents.filter(({ object }) => !haveOneParent(run, object)),
    );
    await deletion.before?.(withoutMark(resource), session);
    const removal = deletion.remove?.(withoutMark(resource), session) ?? collection.remove(api, resource);
    const result = await unlessMissing(removal).catch(async (error: unknown) => {
      if (!isFault(error, 'conflict') || !deletion.blockers) throw error;
      const inTheWay = await deletion.blockers(withoutMark(resource), session).catch(() => []);
      const lasting = inTheWay.filter(({ isLasting }) => isLasting);
      const mayLeave = lasting.length > 0 && run.options.composition?.isChild(run.ctx.self);
      return mayLeave ? leaveBehind(session, resource, lasting) : refuse(blockedBy(inTheWay, error));
    });
    if (result === 'left') return;
    run.event('Deleted', `Deleted ${collection.noun} ${resource.id}`);
    if (result !== 'going') {
      cloud.absorb(collection, resource.id, undefined, reader);
      return announce(cloud, collection);
    }
    cloud.expect(collection, resource.id, going);
  }
  await state.touches?.(withoutMark(resource), session);
  run.findings.observation &&= { ...run.findings.observation, available: false };
  waitFor({ code: 'NotDeleted' });
}

/** It gets a mark that no object has, so that `orphans` lists it and a later child of this name does not take it. */
async function leaveBehind(session: Session, resource: Resource, keptBy: Blocker[]): Promise<'left'> {
  const { run, collection } = session;
  const message = `Left ${collection.noun} ${resource.id} in the cloud, because of ${labelsOf(keptBy)}. \`moorage orphans\` lists it.`;
  // Told first: once the mark has changed, a run that starts over takes the resource for another's.
  run.tell({ type: 'Warning', reason: 'LeftBehind', message });
  await unlessMissing(update(session, resource, {}, markFor(run.options.ownerId, `left ${resource.id}`)));
  return 'left';
}

const MAX_NAMED = 5;

function labelsOf(inTheWay: Blocker[]): string {
  const labels = inTheWay.map(({ label }) => label).sort();
  const more = labels.length - MAX_NAMED;
  return [...labels.slice(0, MAX_NAMED), ...(more > 0 ? [`and ${more} more`] : [])].join(', ');
}

function blockedBy(inTheWay: Blocker[], { message: said, details }: CloudError): Cause {
  const [first] = sortBy(inTheWay, ({ label }) => label);
  const requestID = details.requestId;
  if (!first) return { code: 'CloudConflict', said, requestID };
  return {
    code: 'DeletionBlocked',
    said,
    requestID,
    blockers: labelsOf(inTheWay),
    blockerID: first.id,
    command: first.command,
  };
}
