// The one place where a resource object's status is made and written.
import { timestamp } from '../../common/clock.ts';
import { isList, isRecord, sameJson } from '../../common/json.ts';
import { withConditions, type Statement } from '../../engine/conditions.ts';
import { causesOf, describe, type Outcome } from '../../engine/outcome.ts';
import { publish } from '../../engine/published-causes.ts';
import type { Attributes, Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import { KEEP_EMPTY } from '../definition.ts';
import { show, summarize } from '../diff.ts';
import type { ResourceStatus } from '../envelope.ts';
import type { Findings, Run } from './run.ts';
import type { Session } from './session.ts';

type Sight = NonNullable<Findings['sight']>;

export const ABSENT: Sight = { id: undefined, resource: undefined, available: false };
const MAX_DRIFT = 32;
// ORC's users match on these words.
const AVAILABLE = 'OpenStack resource is available';
const UP_TO_DATE = 'OpenStack resource is up to date';

export async function observe(session: Session, marked: Resource): Promise<Sight> {
  const { findings, kind } = session.run;
  const { definition } = kind;
  const resource = withoutMark(marked);
  const observed = compact(await definition.observed(resource, session)) as Attributes | undefined;
  return (findings.sight = {
    id: definition.statusId ? definition.statusId(resource) : resource.id,
    resource: definition.flat ? undefined : (observed ?? {}),
    available: definition.available?.(resource) ?? true,
  });
}

/** Leaves out what is empty. False and zero stay. */
function compact(value: unknown): unknown {
  if (value === KEEP_EMPTY) return '';
  if (isList(value)) return value.length > 0 ? value.map((item) => compact(item) ?? item) : undefined;
  if (!isRecord(value)) return value === '' || value === null ? undefined : value;
  const kept = Object.keys(value)
    .map((key) => [key, compact(value[key])] as const)
    .filter(([, field]) => field !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export async function report(run: Run, outcome: Outcome): Promise<void> {
  const { ctx, findings } = run;
  const before: ResourceStatus = ctx.self.status ?? {};
  const { sight } = findings;
  const now = ctx.clock.now();
  const synced = outcome.state === 'done' && (findings.synced || !before.lastSyncTime);
  const drift = findings.drift
    ?.slice(0, MAX_DRIFT)
    .map(({ field, desired, actual }) => ({ field, desired: show(desired), actual: show(actual) }));
  const available = sight?.available ?? ((before.id ?? before.resource) === undefined ? false : 'Unknown');
  const statements = [...findings.conditions, ...conditionsOf(outcome, available)];

  await ctx.writeStatus({
    ...before,
    ...findings.status,
    ...(sight && { id: sight.id, resource: sight.resource, drift: drift?.length ? drift : undefined }),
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
  if (outcome.state === 'failed')
    run.tell({ type: 'Warning', reason: outcome.reason, message: outcome.message });
}

function conditionsOf(outcome: Outcome, available: boolean | 'Unknown'): Statement[] {
  const progress =
    outcome.state === 'done'
      ? { status: false, reason: 'Success', message: UP_TO_DATE }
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
