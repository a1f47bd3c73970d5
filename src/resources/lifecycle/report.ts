// The one place where a resource object's status is made and written.
import { mistakeIn } from '../../causes/mistakes.ts';
import { timestamp } from '../../common/clock.ts';
import { ensure, unique } from '../../common/collections.ts';
import { sameJson } from '../../common/json.ts';
import type { Reader } from '../../common/topics.ts';
import { withConditions, type Statement } from '../../engine/conditions.ts';
import { causesOf, describe, type Outcome } from '../../engine/outcome.ts';
import { publish } from '../../engine/published-causes.ts';
import type { Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import type { Mismatch } from '../attributes.ts';
import { show, summarize } from '../diff.ts';
import { MAX_DRIFT, type Drift, type ResourceStatus } from '../envelope.ts';
import { specPathOf } from '../kind.ts';
import { statusOf } from '../seen.ts';
import { resyncOf } from './resync.ts';
import type { Findings, Run } from './run.ts';
import type { Session } from './session.ts';

type Observation = NonNullable<Findings['observation']>;

export const ABSENT: Observation = { id: undefined, resource: undefined, available: false };
// ORC's users match on these words.
const AVAILABLE = 'OpenStack resource is available';
const UP_TO_DATE = 'OpenStack resource is up to date';
const DRIFTED = 'OpenStack resource differs from the spec in';

export async function observe(session: Session, marked: Resource): Promise<Observation> {
  const { findings, kind, spec } = session.run;
  const { flat, state, status } = kind.definition;
  const resource = withoutMark(marked);
  const shown = flat ? undefined : await statusOf(status, resource, session);
  findings.resource = resource;
  return (findings.observation = {
    id: state.id ? state.id(resource) : resource.id,
    resource: shown,
    available: state.available?.(resource, spec.resource) ?? true,
  });
}

/** What status said of one resource must not vouch for a record that names another. */
function observationOf({ ctx, findings, record }: Run): Observation | undefined {
  const { ownership, id } = ctx.self.status ?? {};
  const isAnother = record?.id !== undefined && record.id !== (ownership?.id ?? id);
  return findings.observation ?? (isAnother ? ABSENT : undefined);
}

/** The immutable fields come first, since admission frees those that it finds here. */
function driftOf({ kind }: Run, mismatches: readonly Mismatch[]): Drift[] | undefined {
  const isFixed = ({ from }: Mismatch) => from.every((field) => kind.immutableFields.includes(field));
  const drift = [...mismatches.filter(isFixed), ...mismatches.filter((each) => !isFixed(each))].map(
    ({ field, from, desired, actual }) => ({
      field,
      paths: from.map((name) => `${specPathOf(kind)}.${name}`),
      desired: show(desired),
      actual: show(actual),
    }),
  );
  return drift.length > 0 ? drift.slice(0, MAX_DRIFT) : undefined;
}

/** About as long as a network and its subnet take. */
const FIRST_WAIT_MS = 2000;
const firstWaits = new WeakMap<Reader, number>();

/** Objects that are applied together mostly wait for one another only a moment, which is not worth a write each. */
export function holdsBackFirstWait({ ctx, record }: Run, outcome: Outcome): boolean {
  if (ctx.self.status || record || outcome.state !== 'waiting') return false;
  if (!causesOf(outcome).every(({ code }) => code === 'AwaitsObject')) return false;
  const now = ctx.clock.elapsed();
  const left = ensure(firstWaits, ctx.reader, () => now) + FIRST_WAIT_MS - now;
  if (left > 0) ctx.after(left);
  return left > 0;
}

export async function report(run: Run, outcome: Outcome): Promise<void> {
  const { ctx, findings } = run;
  const before: ResourceStatus = ctx.self.status ?? {};
  const observation = observationOf(run);
  const now = ctx.clock.now();
  const isDone = outcome.state === 'done';
  const synced = isDone
    ? findings.synced || findings.created || !before.lastSyncTime
    : findings.synced && resyncOf(run).isDue;
  // A run that could not compare leaves the drift as it was, unless there is no resource to differ.
  const isAbsent = observation !== undefined && observation.resource === undefined && !observation.available;
  const drift = findings.drift ? driftOf(run, findings.drift) : isAbsent ? undefined : before.drift;
  const available =
    observation?.available ?? ((before.id ?? before.resource) === undefined ? false : 'Unknown');
  const statements = [...findings.conditions, ...conditionsOf(outcome, available, drift)];

  await ctx.writeStatus({
    ...before,
    ...findings.status,
    ...(observation && { id: observation.id, resource: observation.resource }),
    drift,
    conditions: withConditions(before.conditions, statements, {
      generation: ctx.self.metadata.generation,
      now,
    }),
    causes: publish(causesOf(outcome), before.causes),
    lastSyncTime: synced ? timestamp(now) : before.lastSyncTime,
    appliedDigest: findings.appliedDigest ?? before.appliedDigest,
    ownership: run.record ?? before.ownership,
  });
  if (findings.drift?.length && !sameJson(drift, before.drift)) {
    ctx.event({ type: 'Warning', reason: 'Drift', message: summarize(findings.drift) });
  }
  if (!sameJson(ctx.self.status?.causes, before.causes))
    for (const message of causesOf(outcome).flatMap((cause) => mistakeIn(cause) ?? []))
      ctx.event({ type: 'Warning', reason: 'NotFound', message });
  if (outcome.state === 'failed')
    run.tell({ type: 'Warning', reason: outcome.reason, message: outcome.message });
}

function conditionsOf(
  outcome: Outcome,
  available: boolean | 'Unknown',
  drift: Drift[] | undefined,
): Statement[] {
  const settled = drift ? `${DRIFTED} ${unique(drift.map(({ field }) => field)).join(', ')}` : UP_TO_DATE;
  const progress =
    outcome.state === 'done'
      ? { status: false, reason: 'Success', message: settled }
      : {
          status: outcome.state === 'waiting' || outcome.retry,
          reason: outcome.state === 'waiting' ? 'Progressing' : outcome.reason,
          message: describe(outcome),
        };
  const availability = available === true ? { reason: 'Success', message: AVAILABLE } : progress;
  return [
    { ...availability, type: 'Available', status: available },
    { ...progress, type: 'Progressing' },
  ];
}
