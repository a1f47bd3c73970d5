// What the benchmark's workloads cost the cloud. Time is virtual and chance is seeded, so the counts repeat.
import { expect, test } from 'vitest';
import { byRoute } from '../../bench/proxy.ts';
import { estate, ports, stack, times } from '../../bench/workloads.ts';
import { isTrue } from '../../src/engine/conditions.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { ports as neutronPorts } from '../../src/openstack/services/ports.ts';
import { applyCluster, applyMachine, clusterProvisioned, machineProvisioned } from '../support/capi.ts';
import { seeded } from './rig/time.ts';
import { inWorld, MINUTE } from './rig/world.ts';

/** About as fast as kubectl applies. */
const APPLY_MS = 10;

function counted(name, operator, work) {
  test(name, () =>
    seeded(1, () =>
      inWorld({ operator }, async (world) => {
        /** Every call that the operator makes during `step`. */
        world.callsIn = async (step) => {
          const calls = [];
          world.weather.call = (call) => void calls.push(call);
          await step();
          return calls;
        };
        await work(world);
      }),
    ),
  );
}

function expectAtMost(most, calls) {
  const requests = calls.filter(({ to }) => to === 'cloud');
  expect(requests.length, byRoute(requests).join('\n')).toBeLessThanOrEqual(most);
}

async function bringUp(world, objects) {
  for (const { kind, metadata, spec } of objects) {
    const credentials = spec.cloudCredentialsRef && { cloudCredentialsRef: world.member };
    await world.apply(kind, metadata.name, { spec: { ...spec, ...credentials } });
    await world.wait(APPLY_MS);
  }
  await world.wait(MINUTE / 2);
  const available = (await world.objects()).filter((object) => isTrue(object, 'Available'));
  expect(available).toHaveLength(objects.length);
}

counted('a stack comes up in 90 requests, and goes down in 80', {}, async (world) => {
  expectAtMost(90, await world.callsIn(() => bringUp(world, stack())));
  const down = await world.callsIn(async () => {
    for (const { kind, metadata } of stack()) await world.delete(kind, metadata.name);
    await world.settle();
  });
  expectAtMost(80, down);
  expect(Object.keys(world.cloud.inventory())).toEqual([]);
});

counted('200 ports come up in 40 requests, and are resynced in 20 a minute', {}, async (world) => {
  expectAtMost(40, await world.callsIn(() => bringUp(world, ports(200, { resyncPeriod: '30s' }))));
  expectAtMost(20, await world.callsIn(() => world.wait(MINUTE)));
});

async function clusterUp(world, size) {
  const names = times(size, (n) => `c-${n}`);
  await applyCluster(world, 'c', { managedSubnets: [{ cidr: '10.6.0.0/24' }], managedSecurityGroups: {} });
  await world.wait(MINUTE / 6);
  await clusterProvisioned(world, 'c');
  for (const name of names) {
    await applyMachine(world, 'c', name, {}, { controlPlane: name === 'c-0' });
    await world.wait(APPLY_MS);
  }
  await world.wait(MINUTE / 2);
  for (const name of names) await machineProvisioned(world, name);
}

counted('a cluster of 10 machines comes up in 130 requests', {}, async (world) => {
  expectAtMost(130, await world.callsIn(() => clusterUp(world, 10)));
});

const DEFAULT_PERIODS = { observePeriodMs: MINUTE, syncPeriodMs: 10 * MINUTE };

counted("an idle cluster costs less than CAPO's 72 in ten minutes", DEFAULT_PERIODS, async (world) => {
  await clusterUp(world, 5);
  await world.wait(2 * MINUTE);
  expectAtMost(2 * 72 - 1, await world.callsIn(() => world.wait(20 * MINUTE)));
});

counted('a restart changes nothing, and a sweep costs little', { observePeriodMs: MINUTE }, async (world) => {
  await bringUp(world, estate(200));
  const restart = await world.callsIn(async () => {
    world.crash();
    await world.wait(MINUTE);
  });
  const sweep = await world.callsIn(() => world.wait(MINUTE));
  expect([...restart, ...sweep].filter(({ changing }) => changing)).toEqual([]);
  expectAtMost(30, restart);
  // One for each hundred ports, and one for each of the other collections.
  expectAtMost(2 + 7, sweep);
});

counted('a sweep that shares its lists still sees what has left them', DEFAULT_PERIODS, async (world) => {
  await bringUp(world, stack());
  const statusOf = async (kind, name) => (await world.get(kind, name)).status;
  await floatingIps.update(world.api, await statusOf('FloatingIP', 'web-0'), { port_id: null });
  await neutronPorts.remove(world.api, await statusOf('Port', 'web-2'));
  await neutronPorts.update(world.api, await statusOf('Port', 'web-3'), { name: 'meddled' });
  await world.wait(MINUTE + 1000);
  expect((await statusOf('FloatingIP', 'web-0')).resource.portID).toBeUndefined();
  expect((await statusOf('Port', 'web-2')).resource).toBeUndefined();
  expect((await statusOf('Server', 'web-2')).resource.interfaces).toBeUndefined();
  expect((await statusOf('Port', 'web-3')).resource.name).toBe('meddled');
});

counted('where long URLs are refused, a sweep asks for each by itself', DEFAULT_PERIODS, async (world) => {
  await bringUp(world, stack());
  await neutronPorts.remove(world.api, (await world.get('Port', 'web-2')).status);
  world.weather.call = ({ query }) =>
    query?.getAll('device_id').length > 1 ? (call) => call.answer(403) : undefined;
  await world.wait(MINUTE + 1000);
  expect((await world.get('Server', 'web-2')).status.resource.interfaces).toBeUndefined();
});
