// Deleting one resource, and saying what keeps the cloud from doing so.
import type { Cause } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Resource } from '../../openstack/collection.ts';
import { isFault, unlessMissing, type CloudError } from '../../openstack/errors.ts';
import { markFor, withoutMark } from '../../openstack/marks.ts';
import { announce } from '../../openstack/searches.ts';
import { waitForManagers } from '../cascades.ts';
import type { Blocker } from '../definition.ts';
import { haveOneParent } from './dependents.ts';
import type { Session } from './session.ts';
import { update } from './update.ts';

/** While the resource is going, this ends the run. */
export async function remove(session: Session, resource: Resource & { status?: unknown }): Promise<void> {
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
