// Making a resource, in an order that no crash and no lost reply can turn into a leak.
import { NOT_READY, type Cause } from '../../causes/index.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { createGathered, REFUSED_IN_BULK } from '../../openstack/bulk.ts';
import type { Attributes, Resource } from '../../openstack/collection.ts';
import { CloudError, isFault } from '../../openstack/errors.ts';
import { firstWithRoom } from '../../openstack/marks.ts';
import { announce, findExactly } from '../../openstack/searches.ts';
import { holdKey, storedHolds, type Hold } from '../holds.ts';
import type { Ownership } from '../ownership.ts';
import type { Blueprint } from './blueprint.ts';
import { onceFree } from './claims.ts';
import { attributeMismatches } from './compare.ts';
import { requireLastingCredentials } from './connect.ts';
import { digestsOf } from './edits.ts';
import { findOurs, recordFound } from './recover.ts';
import { addedItems } from './repair.ts';
import { secretVersions } from './secrets.ts';
import { isReplaceable } from './self-repair.ts';
import type { Session } from './session.ts';

/** The attributes with the mark among them. Undefined where the request has no room for one. */
export async function withMark({ api, collection, run }: Session, { attributes }: Blueprint) {
  const atCreation = collection.marking?.atCreation ?? [];
  const slots = typeof atCreation === 'function' ? await atCreation(api) : atCreation;
  const carried = firstWithRoom(slots, attributes, run.mark);
  return carried && { ...attributes, ...carried };
}

/** What the resource needs for itself alone, and what the record must say of it from the start. */
export async function prepare(
  session: Session,
  { resolution, attributes }: Blueprint,
): Promise<{ holds: Hold[]; record: Partial<Ownership> }> {
  const { run } = session;
  const { creation, relation, state } = run.kind.definition;
  const holds = (await creation.holds?.(resolution.spec, session)) ?? [];
  const record = {
    id: relation?.keyOf(attributes),
    mark: run.mark,
    // What an earlier spec took, for a create that failed, is needed no more.
    holds: storedHolds(holds.map(holdKey)),
    pins: resolution.pins,
    secrets: secretVersions(session, resolution),
    applied: digestsOf(run, resolution),
    added: addedItems(session, resolution),
    isFirstRepairDue: true,
    usedBefore: false,
    isUnproven: (state.failure && isReplaceable(run)) || undefined,
  };
  return { holds, record };
}

/** A plain refusal binds the object to nothing: no project, no namesake, and no ID that a name led to. */
const UNATTEMPTED = {
  id: undefined,
  attempt: undefined,
  pins: undefined,
  applied: undefined,
  added: undefined,
  isFirstRepairDue: undefined,
  usedBefore: undefined,
  isUnproven: undefined,
};

export async function create(session: Session, blueprint: Blueprint): Promise<Resource> {
  const { api, cloud, collection, run } = session;
  const { holds, record } = await prepare(session, blueprint);
  const marked = await withMark(session, blueprint);
  const attributes: Attributes = marked ?? blueprint.attributes;
  const unanswered = run.record?.attempt?.unanswered ?? 0;
  const intent = marked || record.id ? {} : await intentOf(session, blueprint);
  await requireLastingCredentials(run);

  // The attempt is on record before the request leaves, so that no crash can lose what it makes.
  const { project } = blueprint;
  const attempt = { ...intent, project, at: new Date(run.ctx.clock.now()).toISOString(), unanswered };
  const former = run.record?.attempt;
  await onceFree(session, holds, async () => {
    try {
      await session.save({ ...record, attempt: { ...attempt, unanswered: unanswered + 1 } });
    } catch (error) {
      // The write may have landed, and a deletion must not wait for a request that was never sent.
      await session.save({ attempt: former }).catch(() => {});
      throw error;
    }
  });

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
      // What stands in the way may be the result of an earlier create, which has only now taken effect.
      const earlier = unanswered > 0 && (await findEarlier(session, project, record.id));
      if (earlier) return earlier;
    }
    const taken = isFault(error, 'conflict') && (await nameTaken(session, blueprint));
    if (taken) refuse(taken);
    throw error;
  }
  const id = typeof created === 'string' ? created : created.id;
  announce(cloud, collection);
  // The mirror hears first: if the record cannot be written, the next run starts from the truth.
  const reply = typeof created === 'string' ? undefined : await session.after(id, created);
  // A relation is mirrored as absent until then, and would pass for lost.
  const seen = reply ?? (record.id ? await session.after(id, undefined) : undefined);
  const isFirstRepairDue = !reply || !isWhole(session, blueprint, reply) || undefined;
  await session.save({ id, attempt: unanswered > 0 ? attempt : undefined, isFirstRepairDue });
  run.findings.created = true;
  run.event('Created', `Created ${collection.noun} ${id}`);
  return seen ?? (await session.after(id, undefined)) ?? waitFor(NOT_READY);
}

/** What stands in for a mark: the name that is asked for, and the IDs that have it already. */
async function intentOf({ api, collection }: Session, { resolution }: Blueprint) {
  const { name } = resolution.spec;
  return { name, namesakes: (await findExactly(api, collection, { name })).map(({ id }) => id) };
}

/** Whether the create alone has applied the whole spec, which saves a write of the record. */
function isWhole(session: Session, { resolution }: Blueprint, reply: Resource): boolean {
  const { parts = [] } = session.run.kind.definition.changes;
  if (!parts.every((part) => part.isDoneByCreate?.(resolution.spec))) return false;
  return attributeMismatches(session, resolution, reply).every(({ isUnseen }) => isUnseen);
}

async function findEarlier(session: Session, project: string, relationKey: string | undefined) {
  if (relationKey !== undefined) return session.after(relationKey, undefined);
  const [found] = await findOurs(session, project);
  return found && recordFound(session, found);
}

/** Where names are unique: whose resource is in the way. */
export async function nameTaken(
  { api, collection }: Session,
  { namesake, project }: Blueprint,
): Promise<Cause | undefined> {
  if (!collection.uniqueNames || !namesake) return undefined;
  const namesakes = await findExactly(api, collection, namesake).catch(() => []);
  const rival = namesakes.find((resource) => (collection.projectOf?.(resource) ?? project) === project);
  return rival && { code: 'NameTaken', noun: collection.noun, id: rival.id, cloudName: rival.name ?? '' };
}

/** Whether the service has finished with the request. A gateway that gave up on it cannot say. */
function wasAnswered(error: unknown): boolean {
  if (!(error instanceof CloudError)) return false;
  return error.fault !== 'unreachable' || error.details.status === 500 || error.details.status === 503;
}
