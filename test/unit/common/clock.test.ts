import { expect, test, vi } from 'vitest';
import { pause, systemClock } from '../../../src/common/clock.ts';

test('a deadline that has passed gives Node no negative delay, of which it would warn amid the JSON log', async () => {
  const timer = vi.spyOn(globalThis, 'setTimeout');
  await pause(systemClock, -0.4);
  const { calls } = timer.mock;
  timer.mockRestore();
  expect(calls).toContainEqual([expect.any(Function), 0]);
});
