import { invalidSpec } from '../../causes/index.ts';
import { parseDuration } from '../../common/duration.ts';
import { digest } from '../../common/json.ts';
import { refuse } from '../../engine/outcome.ts';
import type { Run } from './run.ts';

const JITTER = 0.2;
const SHORTEST_MS = 1000;

/** Undefined where the object is never resynced. */
function resyncPeriodOf({ spec, options }: Run): number | undefined {
  const period = spec.resyncPeriod === undefined ? options.defaultResyncMs : parseDuration(spec.resyncPeriod);
  if (period === undefined) refuse(invalidSpec('resyncPeriod must be a duration such as 30s, 10m or 1h30m'));
  return period > 0 ? Math.max(period, SHORTEST_MS) : undefined;
}

/** How old a sight of the resource a resync may go by. */
export function resyncMaxAge(run: Run): number | undefined {
  const period = resyncPeriodOf(run);
  return period && period / 2;
}

/** The time until the next resync. It follows from status alone, so a restart neither hurries nor delays it. */
export function untilResync(run: Run): number {
  const { metadata, status } = run.ctx.self;
  const period = resyncPeriodOf(run);
  if (period === undefined || !status?.lastSyncTime) return Infinity;
  const chance = parseInt(digest([metadata.uid, status.lastSyncTime], 6), 16) / 16 ** 6;
  // The extra second stands for the fraction that `lastSyncTime` leaves out.
  return Date.parse(status.lastSyncTime) + period + chance * (period * JITTER + 1000) - run.ctx.clock.now();
}
