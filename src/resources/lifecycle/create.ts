// Giving an object a resource: the one that is already its own, one that it may adopt, or a new one.
import { NOT_READY } from '../../causes/index.ts';
import { failure, Interruption, refuse, waitFor } from '../../engine/outcome.ts';
import { createGathered, REFUSED_IN_BULK } from '../../openstack/bulk.ts';
import type { Attributes, Resource } from '../../openstack/collection.ts';
import { CloudError, isFault } from '../../openstack/errors.ts';
import { firstWithRoom, markOf, withoutMark } from '../../openstack/marks.ts';
import { announce, findExactly } from '../../openstack/searches.ts';
import { summarize } from '../diff.ts';
import type { Ownership } from '../ownership.ts';
import { adoptById, adoptionAsked, adoptNamesake, wasLeftHalfBuilt } from './adopt.ts';
import { blueprintOf, type Blueprint } from './blueprint.ts';
import { requireLastingCredentials } from './connect.ts';
import { accountFor, discardTwins, findOurs } from './recover.ts';
import { resolveResource, type Resolution } from './resolve.ts';
import { secretVersions } from './secrets.ts';
import type { Session } from './session.ts';

/** The one step that makes a resource. A plan puts its own in its place. */
export type Send = typeof sendCreate;

export async function obtain(session: Session, send: Send = sendCreate): Promise<Resource> {
  const { run, collection } = session;
  const asked = adoptionAsked(session);
  // A relation's ends say which it is. Only a parent knows its key sooner than they do.
  const mayAdoptById = !collection.idFromEnds || run.options.composition?.isChild(session.object);
  if (asked && asked !== 'name' && mayAdoptById) return adoptById(session, asked);

  const resolution = await resolveResource(session, 'all');
  if (resolution.waits.length > 0) {
    // What an earlier create made is ours even if what it was made from has since gone.
    const attempt = run.record?.attempt;
    return (attempt && (await recover(session, attempt.project))) ?? waitFor(...resolution.waits);
  }
  const blueprint = await blueprintOf(session, resolution);
  if (collection.idFromEnds)
    return relate(session, collection.idFromEnds(blueprint.attributes), blueprint, resolution, send);

  const atCreation = collection.marking?.atCreation ?? [];
  const slots = typeof atCreation === 'function' ? await atCreation(session.api) : atCreation;
  const carried = firstWithRoom(slots, blueprint.attributes, run.mark);
  const findOrCreate = async () =>
    (await recover(session, blueprint.project, blueprint)) ??
    (asked === 'name' || wasLeftHalfBuilt(session) ? await adoptNamesake(session, blueprint) : undefined) ??
    create(session, blueprint, resolution, send, carried && { ...blueprint.attributes, ...carried });
  // Without a mark, two objects that ask for one name at once could not tell their resources apart.
  return carried
    ? session.inTurn(blueprint.attributes, findOrCreate)
    : run.claims.run([`${run.kind.kind} named ${resolution.spec.name}`], findOrCreate);
}

/** Records the resource that an earlier create made, if there is one. */
export async function recover(session: Session, project: string, blueprint?: Blueprint) {
  const { run, collection } = session;
  const [found, ...twins] = await findOurs(session, project);
  if (!found) return undefined;
  const attempt = run.record?.attempt;
  // With no attempt on record, it was made for an earlier object of this name, perhaps from another spec.
  const conflicts = attempt ? [] : (blueprint?.conflicts(withoutMark(found)) ?? []);
  if (conflicts.length > 0) {
    refuse({
      code: 'MadeFromAnotherSpec',
      noun: collection.noun,
      id: found.id,
      differences: summarize(conflicts),
    });
  }
  await session.save({ id: found.id, mark: markOf(found) ?? run.mark, attempt: accountFor(attempt, 1) });
  run.event('Found', `Found ${collection.noun} ${found.id}, which was made for this object`);
  await discardTwins(session, found, twins);
  return (await session.read(collection, found.id)) ?? found;
}

/** A relation is known by its ends, so the record can name it before it exists. */
async function relate(
  session: Session,
  id: string,
  blueprint: Blueprint,
  resolution: Resolution,
  send: Send,
) {
  const { run, collection } = session;
  return run.claims.run([`${run.kind.kind} ${id}`], async () => {
    const existing = await session.read(collection, id, 0);
    if (!existing) return send(session, blueprint.attributes, { id, pins: resolution.pins }, blueprint);
    await session.save({ id, pins: resolution.pins, attempt: accountFor(run.record?.attempt, 1) });
    return existing;
  });
}

async function create(
  session: Session,
  blueprint: Blueprint,
  resolution: Resolution,
  send: Send,
  marked?: Attributes,
) {
  const { api, collection, run } = session;
  const holds = (await run.kind.definition.holds?.(resolution.spec, session)) ?? [];
  await session.hold(holds);
  // What an earlier spec took, for a create that failed, is needed no more.
  if (session.held.length > 0) await session.recordHolds(holds.map(({ key }) => key));
  const record = { mark: run.mark, pins: resolution.pins, secrets: secretVersions(session, resolution) };
  if (marked) return send(session, marked, record, blueprint);
  const { name } = resolution.spec;
  const namesakes = (await findExactly(api, collection, { name })).map(({ id }) => id);
  return send(session, blueprint.attributes, record, blueprint, { name, namesakes });
}

/** A plain refusal binds the object to nothing: no project, no namesake, and no ID that a name led to. */
const UNATTEMPTED = { id: undefined, attempt: undefined, pins: undefined };

/** The attempt is on record before the request leaves, so that no crash can lose what it makes. */
async function sendCreate(
  session: Session,
  attributes: Attributes,
  record: Partial<Ownership>,
  blueprint: Blueprint,
  intent?: { name: string; namesakes: string[] },
): Promise<Resource> {
  const { api, cloud, collection, run } = session;
  await requireLastingCredentials(run);
  const { project } = blueprint;
  const unanswered = run.record?.attempt?.unanswered ?? 0;
  const attempt = { ...intent, project, at: new Date(run.ctx.clock.now()).toISOString(), unanswered };
  const former = run.record?.attempt;
  try {
    await session.save({ ...record, attempt: { ...attempt, unanswered: unanswered + 1 } });
  } catch (error) {
    // The write may have landed, and a deletion must not wait for a request that was never sent.
    await session.save({ attempt: former }).catch(() => {});
    throw error;
  }

  let created;
  try {
    created = await createGathered(cloud, collection, attributes);
    if (created === REFUSED_IN_BULK) {
      created = (await findOurs(session, project))[0] ?? (await collection.create(api, attributes));
    }
  } catch (error) {
    if (wasAnswered(error)) {
      const madeNothing = unanswered === 0 && created !== REFUSED_IN_BULK && !isFault(error, 'unreachable');
      await session.save(madeNothing ? UNATTEMPTED : { attempt });
      // What stands in the way may be the fruit of an earlier create, which has only now taken effect.
      const earlier = unanswered > 0 && (await findEarlier(session, project, record.id));
      if (earlier) return earlier;
    }
    throw await explained(session, blueprint, error);
  }
  const id = typeof created === 'string' ? created : created.id;
  announce(cloud, collection);
  // The mirror hears first: if the record cannot be written, the next run starts from the truth.
  const reply = typeof created === 'string' ? undefined : await session.after(id, created);
  await session.save({ id, attempt: unanswered > 0 ? attempt : undefined });
  run.findings.created = true;
  run.event('Created', `Created ${collection.noun} ${id}`);
  return reply ?? (await session.after(id, undefined)) ?? waitFor(NOT_READY);
}

function findEarlier(session: Session, project: string, relationId: string | undefined) {
  return relationId === undefined ? recover(session, project) : session.after(relationId, undefined);
}

/** Where names are unique, a conflict says whose resource is in the way, and what to do about it. */
export async function explained(
  { api, collection }: Session,
  { namesake, project }: Blueprint,
  error: unknown,
) {
  if (!collection.uniqueNames || !namesake || !isFault(error, 'conflict')) return error;
  const namesakes = await findExactly(api, collection, namesake).catch(() => []);
  const rival = namesakes.find((resource) => (collection.projectOf?.(resource) ?? project) === project);
  if (!rival) return error;
  const cloudName = rival.name ?? '';
  return new Interruption(failure({ code: 'NameTaken', noun: collection.noun, id: rival.id, cloudName }));
}

/** Whether the service has finished with the request. A gateway that gave up on it cannot say. */
function wasAnswered(error: unknown): boolean {
  if (!(error instanceof CloudError)) return false;
  return error.fault !== 'unreachable' || error.details.status === 500 || error.details.status === 503;
}
