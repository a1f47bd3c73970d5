// Deleting needs only IDs and marks, never a spec that resolves, and never creates anything.
import { awaitsFinalizer, cloudAtWork, type Cause } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import { done, refuse, waitFor, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, isDeleting, withoutFinalizers } from '../../kube/objects.ts';
import type { Resource } from '../../openstack/collection.ts';
import { isFault, unlessMissing, type CloudError } from '../../openstack/errors.ts';
import { markOf, withoutMark } from '../../openstack/marks.ts';
import { announce } from '../../openstack/searches.ts';
import type { Blocker } from '../definition.ts';
import { guardsOf, usersOf } from '../guards.ts';
import { isBeingMoved } from '../labels.ts';
import { hasAnyRecord } from '../ownership.ts';
import { inheritedId, rivalFor } from './adopt.ts';
import { blueprintOf } from './blueprint.ts';
import { otherManagers } from './claims.ts';
import { dismiss, ownCompanions } from './companions.ts';
import { recover } from './create.ts';
import { awaitsLateCreate } from './recover.ts';
import { ABSENT, observe } from './report.ts';
import { resolveResource } from './resolve.ts';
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
  const { run, collection } = session;
  await recordInherited(session);
  // Somebody may have erased both copies of the record.
  if (!run.record) await recover(session, session.scope.projectId);
  const id = run.record?.id;
  let known = id === undefined ? undefined : await session.read(collection, id);
  // A relation is mirrored as absent before it is made. Its create may be late, or its run may have been cut short.
  if (id !== undefined && collection.idFromEnds) known ??= await session.read(collection, id, 0);
  if (known && !(await dispose(session, known))) return;

  // Each turn accounts for one create whose reply never came.
  while (run.record?.attempt && !collection.idFromEnds) {
    const found = await recover(session, run.record.attempt.project);
    if (!found) break;
    if (!(await dispose(session, found))) return;
  }
  run.findings.sight = ABSENT;
  await run.kind.definition.touches?.(undefined, session);
  if (awaitsLateCreate(session)) waitFor({ code: 'AwaitsLateCreate' });
  if (session.touchesPending) waitFor(cloudAtWork('Waiting for OpenStack to release what was attached'));
}

/** An object that ORC left may be deleted before Moorage has recorded it. */
async function recordInherited(session: Session): Promise<void> {
  const { collection, run } = session;
  const id = inheritedId(run);
  if (id === undefined) return;
  if (collection.idFromEnds) {
    if (run.kind.definition.keyIn) return session.save({ id });
    const resolution = await resolveResource(session, 'all');
    if (!resolution.complete) return;
    return session.save({ id: collection.idFromEnds((await blueprintOf(session, resolution)).attributes) });
  }
  const resource = await session.read(collection, id);
  if (resource && !(await rivalFor(session, resource.id, resource))) await session.save({ id: resource.id });
}

/** True once the resource is gone, and false if it is to stay. While it is going, this ends the run. */
async function dispose(session: Session, resource: Resource): Promise<boolean> {
  const { run, collection } = session;
  const label = `${collection.noun} ${resource.id}`;
  const mark = markOf(resource);
  const sharers = collection.idFromEnds ? await otherManagers(run, session.scope, resource.id) : [];
  if ((mark && !run.marks.includes(mark)) || sharers.some((object) => !isDeleting(object))) {
    run.event('Left', `Left ${label}, which is another object's`);
    return false;
  }
  await observe(session, resource);
  if (run.spec.managedOptions?.onDelete === 'detach') {
    await unlessMissing(update(session, resource, {}, undefined));
    run.event('Detached', `Detached ${label}`);
    return false;
  }
  await remove(session, resource);
  return true;
}

async function remove(session: Session, resource: Resource & { status?: unknown }): Promise<void> {
  const { api, cloud, collection, reader, run } = session;
  const { definition } = run.kind;
  await definition.beforeDelete?.(withoutMark(resource), session);
  // One that comes to rest in another state, such as an error or a recycle bin, is asked again at once.
  const deletion = { label: `deletion from ${String(resource.status)}`, until: (now?: Resource) => !now };
  const asked = cloud.mirror(collection).isExpecting(resource.id, deletion.label);
  if (!asked && !collection.isDeleting?.(resource)) {
    const removal = definition.remove?.(withoutMark(resource), session) ?? collection.remove(api, resource);
    const result = await unlessMissing(removal).catch(async (error: unknown) => {
      if (!isFault(error, 'conflict') || !definition.blockers) throw error;
      const inTheWay = await definition.blockers(withoutMark(resource), session).catch(() => []);
      return refuse(blockedBy(inTheWay, error));
    });
    run.event('Deleted', `Deleted ${collection.noun} ${resource.id}`);
    if (result !== 'going') {
      cloud.absorb(collection, resource.id, undefined, reader);
      return announce(cloud, collection);
    }
    cloud.expect(collection, resource.id, deletion);
  }
  await definition.touches?.(withoutMark(resource), session);
  run.findings.sight &&= { ...run.findings.sight, available: false };
  waitFor({ code: 'NotDeleted' });
}

const MAX_NAMED = 5;

function blockedBy(inTheWay: Blocker[], { message: said, details }: CloudError): Cause {
  const sorted = sortBy(inTheWay, ({ label }) => label);
  const [first] = sorted;
  const requestID = details.requestId;
  if (!first) return { code: 'CloudConflict', said, requestID };
  const more = sorted.length - MAX_NAMED;
  const named = [
    ...sorted.slice(0, MAX_NAMED).map(({ label }) => label),
    ...(more > 0 ? [`and ${more} more`] : []),
  ];
  return {
    code: 'DeletionBlocked',
    said,
    requestID,
    blockers: named.join(', '),
    blockerID: first.id,
    command: first.command,
  };
}
