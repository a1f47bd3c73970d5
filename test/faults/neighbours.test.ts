// Two clusters share a namespace and a cloud, each with a credential of its own. Time is virtual, so they share no CPU.
import { expect, test } from 'vitest';
import { times } from '../../bench/workloads.ts';
import { isTrue } from '../../src/engine/conditions.ts';
import { applyCluster, applyMachine, clusterProvisioned, identityOf } from '../support/capi.ts';
import { seeded } from './rig/time.ts';
import { inWorld, MINUTE } from './rig/world.ts';

const STEP_MS = 100;
/** The jitter of the polls. */
const MARGIN_MS = 2000;

/** So that the bound on concurrency is reached. */
const slowly = (call) => call.later(500).then(call.perform);

async function provision(world, name, who) {
  const spec = { managedSubnets: [{ cidr: '10.6.0.0/24' }], managedSecurityGroups: {} };
  await applyCluster(world, name, { ...spec, identityRef: identityOf(world, who) });
  await world.wait(MINUTE);
  await clusterProvisioned(world, name);
}

async function addMachines(world, cluster, count) {
  const names = times(count, (n) => `${cluster}-${n}`);
  for (const name of names) await applyMachine(world, cluster, name);
  return names;
}

/** How long five machines take, where the other cluster has just asked for `busy`. */
async function timeBeside(world, busy) {
  await provision(world, 'busy', 'member');
  await provision(world, 'calm', 'admin');
  world.weather.call = ({ to }) => (to === 'cloud' ? slowly : undefined);
  await addMachines(world, 'busy', busy);
  await world.wait(1000);
  const began = world.time.elapsed();
  for (const name of await addMachines(world, 'calm', 5))
    while (!isTrue(await world.get('OpenStackMachine', name), 'Ready')) await world.wait(STEP_MS);
  return world.time.elapsed() - began;
}

test('a busy cluster does not hold up another', async () => {
  const time = (busy) => seeded(1, () => inWorld({}, (world) => timeBeside(world, busy)));
  expect(await time(100)).toBeLessThan((await time(0)) + MARGIN_MS);
});
