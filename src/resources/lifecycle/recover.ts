// Finding what an earlier create made, whether or not its reply arrived.
import { sortBy } from '../../common/collections.ts';
import { unlessMissing } from '../../openstack/errors.ts';
import type { Resource } from '../../openstack/collection.ts';
import { markOf, withoutMark } from '../../openstack/marks.ts';
import { findExactly, findMarked } from '../../openstack/searches.ts';
import type { Ownership } from '../ownership.ts';
import { otherManagers } from './claims.ts';
import type { Session } from './session.ts';

type Attempt = NonNullable<Ownership['attempt']>;

const LATE_POLLS = 20;

/** The resources that are this object's by mark or by recorded intent, the one to keep first. */
export async function findOurs(session: Session, project: string): Promise<Resource[]> {
  const { cloud, collection, run } = session;
  const attempt = run.record?.attempt;
  const name = run.spec.resource?.name;
  const marked = await findMarked(cloud, collection, {
    marks: run.marks,
    project: attempt?.project ?? project,
    afterAttempt: attempt !== undefined,
    name: typeof name === 'string' ? name : session.object.metadata.name,
  });
  const found = [...marked, ...(attempt ? await findIntended(session, attempt) : [])];
  const rank = (resource: Resource & { created_at?: string }) =>
    `${collection.isUsed?.(resource) ? 0 : 1} ${hasFailed(session, resource) ? 1 : 0} ${resource.created_at} ${resource.id}`;
  return sortBy(found, rank).filter(
    (resource) => !collection.isDeleting?.(resource) && !run.record?.outgoing?.includes(resource.id),
  );
}

/** Namesakes that have appeared since the intent was recorded, and that are nobody else's. */
async function findIntended(
  session: Session,
  { name, namesakes = [], project }: Attempt,
): Promise<Resource[]> {
  const { api, collection } = session;
  const found = [];
  for (const resource of name === undefined ? [] : await findExactly(api, collection, { name })) {
    const inProject = (collection.projectOf?.(resource) ?? project) === project;
    if (!inProject || markOf(resource) || namesakes.includes(resource.id)) continue;
    if ((await otherManagers(session, resource.id)).length === 0) found.push(resource);
  }
  return found;
}

/** Records a resource that an earlier create made. */
export async function recordFound(session: Session, found: Resource): Promise<Resource> {
  const { run, collection } = session;
  await session.save({
    id: found.id,
    mark: markOf(found) ?? run.mark,
    attempt: accountFor(run.record?.attempt, 1),
  });
  run.event('Found', `Found ${collection.noun} ${found.id}, which was made for this object`);
  return (await session.read(collection, found.id)) ?? found;
}

/** The attempt once some of its creates are accounted for. Undefined when all are. */
export function accountFor(attempt: Attempt | undefined, creates: number): Attempt | undefined {
  return attempt && attempt.unanswered > creates
    ? { ...attempt, unanswered: attempt.unanswered - creates }
    : undefined;
}

/** Whether a create that got no reply could still take effect. If so, the object is run again to look. */
export function awaitsLateCreate({ run }: Session): boolean {
  const { ctx, options, record } = run;
  if (!record?.attempt?.unanswered) return false;
  if (ctx.clock.now() - Date.parse(record.attempt.at) > options.lateReplyMs) return false;
  ctx.after(options.lateReplyMs / LATE_POLLS);
  return true;
}

/** Deletes the twins that late creates have made, for as long as more could come. Returns the one that is kept. */
export async function watchForTwins(session: Session, recorded: Resource): Promise<Resource> {
  const attempt = session.run.record?.attempt;
  if (!attempt) return recorded;
  const waiting = awaitsLateCreate(session);
  const twins = (await findOurs(session, attempt.project)).filter(({ id }) => id !== recorded.id);
  // The recorded one may have failed only because its twin had its ports.
  const working = hasFailed(session, recorded) ? twins.find((twin) => !hasFailed(session, twin)) : undefined;
  const kept = working && attempt.unanswered > 0 ? working : recorded;
  await session.save({ id: kept.id });
  const rest = [recorded, ...twins].filter((resource) => resource !== kept);
  if ((await discardTwins(session, kept, rest)) && !waiting) await session.save({ attempt: undefined });
  return kept === recorded ? kept : ((await session.read(session.collection, kept.id)) ?? kept);
}

function hasFailed({ run }: Session, resource: Resource): boolean {
  return run.kind.definition.state.failure?.(withoutMark(resource)) !== undefined;
}

/** False if it is too early to tell which of them will work. */
export async function discardTwins(
  session: Session,
  kept: Resource,
  twins: readonly Resource[],
): Promise<boolean> {
  const { api, collection, run } = session;
  const { id } = kept;
  if (twins.length > 0 && run.record?.attempt?.unanswered && run.kind.definition.state.busy?.(kept))
    return false;
  for (const twin of twins) {
    const attempt = run.record?.attempt;
    // Restoring a backup copies metadata, and a namesake may be anybody's: only our own create explains those.
    const isDisposable = !collection.holdsData && !collection.uniqueNames && markOf(twin) !== undefined;
    const explained = Boolean(attempt?.unanswered) || isDisposable;
    if (collection.isUsed?.(twin) || !explained) {
      const message = `${collection.noun} ${twin.id} has the same mark as ${id}, and was left alone`;
      session.event({ type: 'Warning', reason: 'Twin', message });
      continue;
    }
    await unlessMissing(collection.remove(api, twin));
    run.event('TwinDeleted', `Deleted ${collection.noun} ${twin.id}, a twin of ${id}`);
    await session.save({ attempt: accountFor(attempt, 1) });
  }
  return true;
}
