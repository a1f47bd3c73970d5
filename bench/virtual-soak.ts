// An hour of the soak's churn in virtual time. The cloud and the API server share the heap, and keep a history, so the
// operator that has done the work is weighed against a new one in the same world.
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DEFAULT_PERIODS, fleetUp, machinesOf } from '../test/faults/rig/fleet.ts';
import { inWorld, MINUTE } from '../test/faults/rig/world.ts';
import { catalog, tier, times } from './workloads.ts';

const MACHINES = 3;

async function heap() {
  setFlagsFromString('--expose-gc');
  // What a weak map lets go of takes more than one collection.
  for (const collect of times(3, () => runInNewContext('gc'))) await setImmediate(collect());
  return process.memoryUsage().heapUsed / 2 ** 20;
}

async function applyAll(world, objects) {
  for (const { kind, metadata, spec } of objects)
    await world.apply(kind, metadata.name, { spec: { ...spec, cloudCredentialsRef: world.member } });
}

/** Takes two minutes. */
async function churn(world, names) {
  const objects = names.flatMap((name) => tier(name, { ports: 20, servers: 3 }));
  const remove = (kind, some) => Promise.all(some.map((name) => world.delete(kind, name)));
  const machines = names.flatMap((name) => machinesOf(name, MACHINES));
  await applyAll(world, objects);
  await fleetUp(world, names, MACHINES);
  for (const { kind, metadata } of objects) await world.delete(kind, metadata.name);
  await remove('OpenStackMachine', machines);
  await world.wait(MINUTE / 2);
  await remove('OpenStackCluster', names);
  await world.wait(MINUTE / 2);
  await Promise.all([remove('Machine', machines), remove('Cluster', names)]);
  await remove('Secret', [...names, ...machines.map((name) => `${name}-bootstrap`)]);
}

export function virtualSoak() {
  return inWorld({ operator: DEFAULT_PERIODS }, async (world) => {
    await applyAll(world, catalog());
    for (let round = 0; round < 30; round++)
      await churn(
        world,
        times(3, (n) => `round${round}-${n}`),
      );
    await world.wait(MINUTE);
    const left = Object.keys(world.cloud.inventory()).filter((kind) => kind !== 'application_credentials');
    if (left.length > 0) throw new Error(`The churn left ${left.join(', ')} in the cloud.`);
    const aged = await heap();
    world.crash();
    await world.wait(MINUTE);
    return { 'after an hour': { heap: aged }, 'with a new operator': { heap: await heap() } };
  });
}
