// For tests of what work costs. Time is virtual and chance is seeded, so the counts repeat.
import { expect, test } from 'vitest';
import { byRoute } from '../../../bench/proxy.ts';
import { seeded } from './time.ts';
import { inWorld } from './world.ts';

/** Runs `work` in a world whose Neutron, like the lab's, takes tags with a new port. */
export function inCountedWorld(operator, work) {
  return seeded(1, () => inWorld({ operator, profile: 'port-tags-at-creation' }, work));
}

export function counted(name, operator, work) {
  test(name, () => inCountedWorld(operator, work));
}

/** Every call that the operator makes during `step`, each with its time and the size of its reply. */
export async function callsIn(world, step) {
  const calls = [];
  world.weather.call = () => async (call) => {
    const reply = await call.perform();
    calls.push({ ...call, at: world.time.elapsed(), bytes: JSON.stringify(reply.body)?.length ?? 0 });
    return reply;
  };
  await step();
  world.weather.call = () => undefined;
  return calls;
}

export const toCloud = (calls) => calls.filter(({ to }) => to === 'cloud');
export const bytesOf = (calls) => toCloud(calls).reduce((sum, { bytes }) => sum + bytes, 0);

export function expectAtMost(most, calls) {
  expect(toCloud(calls).length, byRoute(toCloud(calls)).join('\n')).toBeLessThanOrEqual(most);
}
