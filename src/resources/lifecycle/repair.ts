import { NOT_READY, type Cause } from '../../causes/index.ts';
import { causesOf, Interruption } from '../../engine/outcome.ts';
import type { Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import type { Change, Difference } from '../definition.ts';
import { diff, itemsOf } from '../diff.ts';
import type { Resolution } from './resolve.ts';
import { sendSecrets } from './secrets.ts';
import type { Session } from './session.ts';
import { update } from './update.ts';

type Spec = Resolution['spec'];

function attributeDifferences(
  session: Session,
  spec: Spec,
  resource: Resource,
  unseen = false,
): Difference[] {
  const { definition } = session.run.kind;
  const added = session.keepsForeign ? (session.run.record?.added ?? {}) : undefined;
  return diff(definition, definition.desired?.(spec) ?? {}, { ...withoutMark(resource) }, { added, unseen });
}

async function partChanges(session: Session, spec: Spec, resource: Resource): Promise<Change[]> {
  const { parts = [] } = session.run.kind.definition;
  return (await Promise.all(parts.map(async (part) => part(spec, withoutMark(resource), session)))).flat();
}

/** Every way in which a resource is not as specified. It changes nothing. */
export async function differencesOf(
  session: Session,
  spec: Spec,
  resource: Resource,
  unseen = false,
): Promise<Difference[]> {
  const changes = await partChanges(session, spec, resource);
  return [
    ...attributeDifferences(session, spec, resource, unseen),
    ...changes.flatMap((change) => change.differences),
  ];
}

interface Repaired {
  resource: Resource | undefined;
  waits: Cause[];
}

/** Makes a resource as specified, as far as can be done now. With nothing to wait for, it is done. */
export async function repair(
  session: Session,
  resolution: Resolution,
  resource: Resource,
): Promise<Repaired> {
  if (session.run.kind.definition.busy?.(resource)) return { resource, waits: [NOT_READY] };
  try {
    return await closeDifferences(session, resolution, resource);
  } catch (error) {
    // A call that failed may still have taken effect, and the next try must not start from before it.
    if (!(error instanceof Interruption)) await session.after(resource.id, undefined).catch(() => {});
    throw error;
  }
}

async function closeDifferences(
  session: Session,
  resolution: Resolution,
  resource: Resource,
): Promise<Repaired> {
  const { run, collection } = session;
  const { spec, pins } = resolution;
  const justCreated = run.findings.created;
  const differences = attributeDifferences(session, spec, resource, !justCreated);
  const changes = Object.fromEntries(differences.map(({ field, desired }) => [field, desired]));
  let current = differences.length > 0 ? await update(session, resource, changes, run.mark) : resource;
  const added = session.keepsForeign ? itemsOf(run.kind.definition.desired?.(spec) ?? {}) : undefined;
  await session.save({ pins, added });

  const waits: Cause[] = [];
  let called = await sendSecrets(session, resolution, resource);
  for (const change of current ? await partChanges(session, spec, current) : []) {
    const waiting = await waitsOf(change);
    waits.push(...waiting);
    if (waiting.length === 0) differences.push(...change.differences);
    called ||= waiting.length === 0 && change.differences.length > 0;
  }
  if (called) current = await session.after(resource.id, undefined);
  if (differences.length > 0 && !justCreated) {
    const fields = [...new Set(differences.map(({ field }) => field))].join(', ');
    run.event('Updated', `Updated ${fields} of ${collection.noun} ${resource.id}`);
  }
  return { resource: current, waits };
}

async function waitsOf(change: Change): Promise<readonly Cause[]> {
  try {
    await change.apply();
    return [];
  } catch (error) {
    if (error instanceof Interruption && error.outcome.state === 'waiting') return causesOf(error.outcome);
    throw error;
  }
}
