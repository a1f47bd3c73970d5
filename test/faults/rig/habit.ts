import { test } from 'vitest';
import { clear, trial } from './trial.ts';

/** A test in a world of its own. In its last act, everything is deleted and nothing may be left. */
export function habit(title, options, work) {
  test(title, () => trial(title, options, (world) => work(world).then(() => clear(world))));
}
