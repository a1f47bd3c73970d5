import { afterEach, beforeEach, vi } from 'vitest';
import { systemClock } from '../../src/common/clock.ts';

/** The system clock, run by vitest's fake timers for the tests of the calling file. */
export function useFakeTime() {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] }));
  afterEach(() => void vi.useRealTimers());
  return { clock: systemClock, advance: (ms) => vi.advanceTimersByTimeAsync(ms) };
}
