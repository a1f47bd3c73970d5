import { sameJson } from '../../common/json.ts';
import { hasAny, type Attributes, type Resource } from '../../openstack/collection.ts';
import { isFault } from '../../openstack/errors.ts';
import { firstWithRoom, markOf, withoutMark, type Carried } from '../../openstack/marks.ts';
import { announce } from '../../openstack/searches.ts';
import { satisfies } from '../diff.ts';
import { refuseMarks } from './blueprint.ts';
import type { Session } from './session.ts';

/**
 * Sends changes, spoken of as the user sees the resource, so that the result carries `mark`: tags that are
 * replaced keep it, a description that is set moves it, and an undefined mark takes it off.
 */
export async function update(
  session: Session,
  resource: Resource,
  changes: Attributes,
  mark: string | undefined,
) {
  const { api, cloud, collection } = session;
  refuseMarks(changes);
  const request = { ...changes, ...(await carrierChanges(session, resource, changes, mark)) };
  if (!hasAny(request)) return resource;
  const reply = await session.inTurn({ ...resource }, () => collection.update(api, resource, request));
  announce(cloud, collection);
  return session.after(resource.id, reply);
}

async function carrierChanges(
  session: Session,
  resource: Resource,
  changes: Carried,
  mark: string | undefined,
) {
  const slots = (await session.collection.marking?.afterwards(session.api, resource)) ?? [];
  if (slots.length === 0) return {};
  const { description, tags, metadata } = { ...withoutMark(resource), ...changes };
  const visible = { description, tags, metadata };
  const staysAlone = mark !== undefined && resource.description === mark && !description;
  const target: Attributes = {
    ...visible,
    ...(staysAlone ? { description: mark } : mark && firstWithRoom(slots, visible, mark)),
  };
  const actual: Attributes = { ...resource };
  const isSame = (field: string) =>
    field === 'metadata' ? sameJson(actual[field], target[field]) : satisfies(actual[field], target[field]);
  return Object.fromEntries(
    Object.keys(visible).map((field) => [field, isSame(field) ? undefined : target[field]]),
  );
}

/** Marks what was adopted, moved here from another installation, or stripped of its mark. */
export async function keepMarked(session: Session, resource: Resource): Promise<Resource | undefined> {
  const { run, collection } = session;
  let current: Resource | undefined = resource;
  if (markOf(resource) !== run.mark && !run.kind.definition.state.busy?.(resource)) {
    try {
      current = await update(session, resource, {}, run.mark);
    } catch (error) {
      const isRefused = isFault(error, 'forbidden', 'invalid', 'unsupported', 'quota', 'conflict');
      // The recorded ID is enough to go on with, unless only the mark tells the resource from a stranger's.
      if (!isRefused || collection.keepsMark) throw error;
      const message = `Cannot mark ${collection.noun} ${resource.id}: ${error.message}`;
      session.event({ type: 'Warning', reason: 'Unmarked', message });
    }
  }
  if (current && (markOf(current) ?? run.mark) === run.mark) await session.save({ mark: run.mark });
  return current;
}
