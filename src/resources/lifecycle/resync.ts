import { invalidSpec } from '../../causes/index.ts';
import { INVALID } from '../../causes/entry.ts';
import { parseDuration } from '../../common/duration.ts';
import { digest } from '../../common/json.ts';
import { refuse, type Outcome } from '../../engine/outcome.ts';
import type { Run } from './run.ts';

const JITTER = 0.2;
const SHORTEST_MS = 1000;

/** Whether this run is a resync, and if so how old a copy of the resource it may go by. */
export interface Resync {
  isDue: boolean;
  maxAgeMs?: number;
}

/** Undefined where the object is never resynced. */
function resyncPeriodOf({ spec, options }: Run): number | undefined {
  const period = spec.resyncPeriod === undefined ? options.defaultResyncMs : parseDuration(spec.resyncPeriod);
  if (period === undefined) refuse(invalidSpec('resyncPeriod must be a duration such as 30s, 10m or 1h30m'));
  return period > 0 ? Math.max(period, SHORTEST_MS) : undefined;
}

export function resyncMaxAge(run: Run): number | undefined {
  const period = resyncPeriodOf(run);
  return period && period / 2;
}

/** It follows from the object alone, so a restart neither hurries nor delays it. One never synced counts from its creation. */
function nextResync(run: Run): number {
  const { metadata, status } = run.ctx.self;
  const period = resyncPeriodOf(run);
  const since = status?.lastSyncTime ?? metadata.creationTimestamp;
  if (period === undefined || since === undefined) return Infinity;
  const chance = parseInt(digest([metadata.uid, since], 6), 16) / 16 ** 6;
  // The extra second stands for the fraction that the time leaves out.
  return Date.parse(since) + period + chance * (period * JITTER + 1000);
}

export function resyncOf(run: Run): Resync {
  return nextResync(run) > run.startedAt ? { isDue: false } : { isDue: true, maxAgeMs: resyncMaxAge(run) };
}

/** Sets the timer however the run ended, unless the spec must change first. */
export function planResync(run: Run, outcome: Outcome): void {
  if (outcome.state === 'failed' && (outcome.retry || outcome.reason === INVALID)) return;
  const next = nextResync(run);
  // A resync that this run could not finish is tried again a period later.
  run.ctx.after(next > run.startedAt ? next - run.ctx.clock.now() : (resyncPeriodOf(run) ?? Infinity));
}
