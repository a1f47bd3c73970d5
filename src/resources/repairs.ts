// The pace of self-repair: the first comes at once, and each further one waits twice as long as the last.
import { z } from 'zod';
import { timestamp } from '../common/clock.ts';
import { int32 } from '../engine/schema.ts';

const FIRST_MS = 60_000;
const LONGEST_MS = 60 * 60_000;
/** A repair that holds for this long is not counted against the next. */
const FORGOTTEN_MS = 24 * 60 * 60_000;

/** The ID of the resource that its owner wants deleted and made again. */
export const REPLACE = 'moorage.dev/replace';

export const repairs = z.object({
  count: int32().describe('How many have followed each other.'),
  at: z.string().describe('When the last began.'),
});

export type Repairs = z.infer<typeof repairs>;

/** When the next may begin. */
export function nextRepairAt(last: Repairs | undefined): number {
  return last ? Date.parse(last.at) + Math.min(FIRST_MS * 2 ** (last.count - 1), LONGEST_MS) : -Infinity;
}

export function withRepair(last: Repairs | undefined, now: number): Repairs {
  const count = last && now - Date.parse(last.at) < FORGOTTEN_MS ? last.count : 0;
  return { count: count + 1, at: timestamp(now) };
}
