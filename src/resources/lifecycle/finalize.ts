// Deleting needs only IDs and marks, never a spec that resolves, and never creates anything.
import { awaitsFinalizer, cloudAtWork, type Cause } from '../../causes/index.ts';
import { done, waitFor, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, withoutFinalizers } from '../../kube/objects.ts';
import { unlessMissing } from '../../openstack/errors.ts';
import { guardsOf, usersOf } from '../guards.ts';
import { isBeingMoved } from '../labels.ts';
import { hasAnyRecord } from '../ownership.ts';
import { labelFor, successorTo } from './claims.ts';
import { dismiss, ownCompanions } from './companions.ts';
import { identityOfKind } from './identities.ts';
import { awaitsLateCreate } from './recover.ts';
import { remove } from './removal.ts';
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
