// Making the calls that close the differences which are due.
import type { Cause } from '../../causes/index.ts';
import { unique } from '../../common/collections.ts';
import { causesOf, Interruption } from '../../engine/outcome.ts';
import type { Resource } from '../../openstack/collection.ts';
import { askedOf } from '../attributes.ts';
import type { Change } from '../definition.ts';
import { itemsOf, type Difference } from '../diff.ts';
import type { Progress } from './actions.ts';
import { compare, knownRows } from './compare.ts';
import { differencesIn, isDue, mismatchesOf, type ToChange } from './decide.ts';
import { HALF_APPLIED } from './edits.ts';
import { observe } from './report.ts';
import type { Resolution } from './resolve.ts';
import { sendSecrets } from './secrets.ts';
import type { Session } from './session.ts';
import { update } from './update.ts';

export async function repair(
  session: Session,
  resolution: Resolution,
  resource: Resource,
  decision: ToChange,
): Promise<Progress> {
  // Half a repair is neither spec, so going back to the former one must count as an edit too.
  const touched = [...decision.attributes, ...mismatchesOf(decision.parts)].flatMap(({ from }) => from);
  const halves = decision.due.edited
    .filter((field) => touched.includes(field))
    .map((field) => [field, HALF_APPLIED] as const);
  await session.save({ applied: { ...session.run.record?.applied, ...Object.fromEntries(halves) } });
  if (halves.length > 0) session.run.findings.appliedDigest = HALF_APPLIED;
  try {
    return await closeDifferences(session, resolution, resource, decision);
  } catch (error) {
    if (!(error instanceof Interruption)) await lookAgain(session, resolution, resource).catch(() => {});
    throw error;
  }
}

/** Earlier calls, and even the one that failed, may have taken effect. Neither status nor the next try may miss that. */
async function lookAgain(session: Session, resolution: Resolution, { id }: Resource): Promise<void> {
  const resource = await session.after(id, undefined);
  if (!resource) return;
  await observe(session, resource);
  session.run.findings.drift = differencesIn(await compare(session, resolution, resource));
}

async function closeDifferences(
  session: Session,
  resolution: Resolution,
  resource: Resource,
  { due, attributes, parts }: ToChange,
): Promise<Progress> {
  const { run, collection } = session;
  const closed: Difference[] = [...attributes];
  const changes = Object.fromEntries(attributes.map(({ field, desired }) => [field, desired]));
  let current = attributes.length > 0 ? await update(session, resource, changes, run.mark) : resource;
  await session.save({ added: addedItems(session, resolution) });
  let called = await sendSecrets(session, resolution, resource);

  // A part's calls may depend on an attribute, as a trunk's subports do on whether it is locked.
  const fresh =
    current === resource ? parts : current ? (await compare(session, resolution, current)).parts : [];
  const waits: Cause[] = [];
  for (const change of fresh.filter((each) => isDue(due, each))) {
    const waiting = await waitsOf(change);
    waits.push(...waiting);
    if (waiting.length === 0) closed.push(...change.differences);
    called ||= waiting.length === 0 && change.differences.length > 0;
  }
  if (called) current = await session.after(resource.id, undefined);
  if (closed.length > 0 && !run.findings.created) {
    const fields = unique(closed.map(({ field }) => field)).join(', ');
    run.event('Updated', `Updated ${fields} of ${collection.noun} ${resource.id}`);
  }
  return { resource: current, waits };
}

/** Where others' list items are kept, the record tells ours from theirs. */
export function addedItems(session: Session, resolution: Resolution) {
  if (!session.keepsForeign) return undefined;
  const asked = askedOf(
    knownRows(session, resolution).filter(({ isFixed }) => !isFixed),
    resolution.spec,
  );
  const unchanged = Object.entries(session.run.record?.added ?? {}).filter(([name]) => !(name in asked));
  return { ...Object.fromEntries(unchanged), ...itemsOf(asked) };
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
