// What the benchmark's workloads cost the cloud and Kubernetes.
import { expect } from 'vitest';
import { estate, ports, stack, times } from '../../bench/workloads.ts';
import { isTrue } from '../../src/engine/conditions.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports as neutronPorts } from '../../src/openstack/services/ports.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { trunks } from '../../src/openstack/services/trunks.ts';
import { applyCluster, applyMachine, clusterProvisioned, machineProvisioned } from '../support/capi.ts';
import { bytesOf, callsIn, counted, expectAtMost, toCloud } from './rig/counting.ts';
import { DEFAULT_PERIODS } from './rig/fleet.ts';
import { MINUTE } from './rig/world.ts';

/** About as fast as kubectl applies. */
const APPLY_MS = 10;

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

counted('a stack comes up in 48 requests, and goes down in 44', {}, async (world) => {
  expectAtMost(48, await callsIn(world, () => bringUp(world, stack())));
  const down = await callsIn(world, async () => {
    for (const { kind, metadata } of stack()) await world.delete(kind, metadata.name);
    await world.settle();
  });
  expectAtMost(44, down);
  expect(Object.keys(world.cloud.inventory())).toEqual([]);
});

counted('200 ports come up in 24 requests, and are resynced in 20 a minute', {}, async (world) => {
  expectAtMost(24, await callsIn(world, () => bringUp(world, ports(200, { resyncPeriod: '30s' }))));
  expectAtMost(20, await callsIn(world, () => world.wait(MINUTE)));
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

counted('a cluster of 10 machines comes up in 72 requests', {}, async (world) => {
  expectAtMost(72, await callsIn(world, () => clusterUp(world, 10)));
});

counted("an idle cluster costs less than CAPO's 72 in ten minutes", DEFAULT_PERIODS, async (world) => {
  await clusterUp(world, 5);
  // What only a first run reads must not stay in the sweeps.
  world.crash();
  await world.wait(2 * MINUTE);
  const calls = await callsIn(world, () => world.wait(20 * MINUTE));
  expectAtMost(2 * 72 - 1, calls);
  expect(bytesOf(calls) / 2).toBeLessThan(125 * 1024);
});

counted('an object is made in 3.6 writes', {}, async (world) => {
  const calls = await callsIn(world, () => bringUp(world, estate(200)));
  expect(calls.filter(({ to, changing }) => to === 'kube' && changing).length / 202).toBeLessThan(3.6);
});

counted('a sweep sees a rule go with the group that it names', DEFAULT_PERIODS, async (world) => {
  const remote = await securityGroups.create(world.api, { name: 'remote' });
  const rules = [{ direction: 'ingress', ethertype: 'IPv4', remoteGroupRef: `id:${remote.id}` }];
  await world.manage('SecurityGroup', 'own', { rules });
  await world.wait(2 * MINUTE);
  const shown = async () => (await world.get('SecurityGroup', 'own')).status.resource.rules ?? [];
  expect(await shown()).toHaveLength(1);
  await securityGroups.remove(world.api, remote);
  await world.wait(MINUTE + 1000);
  expect(await shown()).toEqual([]);
});

counted(
  'under a budget, new work and deletions go before sweeps',
  { ...DEFAULT_PERIODS, qps: 0.1 },
  async (world) => {
    const shown = async (name) => (await world.get('Network', name))?.status?.resource?.name;
    const { id } = await networks.create(world.api, { name: 'watched' });
    await world.manage('Network', 'watched', undefined, { managementPolicy: 'unmanaged', import: { id } });
    for (const name of times(10, (n) => `old-${n}`)) await world.manage('Network', name, {});
    await world.wait(5 * MINUTE);
    await networks.update(world.api, { id }, { name: 'renamed' });

    // That is five minutes of the budget.
    const calls = await callsIn(world, async () => {
      for (const name of times(10, (n) => `old-${n}`)) await world.delete('Network', name);
      for (const name of times(20, (n) => `new-${n}`)) await world.manage('Network', name, {});
      await world.wait(4 * MINUTE);
    });
    expect(toCloud(calls).length).toBeGreaterThanOrEqual(23);
    expectAtMost(25, calls);
    expect(toCloud(calls).filter(({ changing }) => changing).length).toBeGreaterThanOrEqual(18);
    expect(world.controllers.clouds.staleMs).toBeGreaterThan(1.5 * MINUTE);

    await world.wait(5 * MINUTE);
    expect([await shown('old-9'), await shown('new-19'), await shown('watched')]).toEqual([
      undefined,
      'new-19',
      'renamed',
    ]);
    expect(world.controllers.clouds.staleMs).toBeLessThan(1.5 * MINUTE);
  },
);

counted(
  'a port that nothing followed is true again once its unfinished server has gone',
  {},
  async (world) => {
    await bringUp(world, ports(1));
    const server = { flavorRef: 'name:m1.tiny', imageRef: 'name:cirros', ports: [{ portRef: 'port-0' }] };
    await world.manage('Server', 'brief', server);
    await world.wait(5000);
    expect((await world.get('Server', 'brief')).status.resource.status).toBe('BUILD');
    await world.delete('Server', 'brief');
    await world.settle();
    const { id, resource } = (await world.get('Port', 'port-0')).status;
    expect(resource.revisionNumber).toBe((await neutronPorts.get(world.api, id)).revision_number);
  },
);

counted('a restart changes nothing, and a sweep costs little', { observePeriodMs: MINUTE }, async (world) => {
  await bringUp(world, estate(200));
  const restart = await callsIn(world, async () => {
    world.crash();
    await world.wait(MINUTE);
  });
  const sweep = await callsIn(world, () => world.wait(MINUTE));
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

counted('a port that cannot be deleted shows that its server has gone', {}, async (world) => {
  await bringUp(world, ports(1));
  const { id } = (await world.get('Port', 'port-0')).status;
  await trunks.create(world.api, { port_id: id });
  await world.manage('Server', 'on', {
    flavorRef: 'name:m1.tiny',
    imageRef: 'name:cirros',
    ports: [{ portRef: 'port-0' }],
  });
  await world.settle();
  await world.delete('Port', 'port-0');
  await world.delete('Server', 'on');
  await world.wait(MINUTE);
  const { status, deviceID } = (await world.get('Port', 'port-0')).status.resource;
  expect([status, deviceID]).toEqual(['DOWN', undefined]);
});
