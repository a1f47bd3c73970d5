// The conditions that warn of a Node that does not come, and of quota that will not suffice.
import { expect } from 'vitest';
import { machines } from '../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { applyCluster, applyMachine } from '../support/capi.ts';
import { setQuota } from '../support/own-project.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';
import { applyMember, smallCluster } from './scenarios/server-group.ts';

const said = async (world, name, type, kind = openStackMachines) =>
  conditionOf(await world.get(kind, name), type);

habit('a server that has run for ten minutes with no Node is told of, restart or not', {}, async (world) => {
  await smallCluster(world);
  for (const name of ['lost', 'joined']) await applyMachine(world, 'c', name);
  await world.wait(6 * MINUTE);
  const join = (name) => world.patch(machines, name, { status: { nodeRef: { name } } }, 'status');
  await join('joined');
  const ready = await said(world, 'lost', 'Ready');
  world.crash();
  await world.wait(4 * MINUTE);
  expect(await said(world, 'lost', 'NodeJoined')).toBeUndefined();
  await world.wait(MINUTE);
  expect(await said(world, 'lost', 'NodeJoined')).toMatchObject({ status: 'False', reason: 'NodeNotJoined' });
  expect(await said(world, 'lost', 'Ready')).toEqual({ ...ready, status: 'True' });
  expect(await said(world, 'joined', 'NodeJoined')).toBeUndefined();

  await join('lost');
  await world.settle();
  expect(await said(world, 'lost', 'NodeJoined')).toBeUndefined();
  expect((await world.get(openStackMachines, 'lost')).status.causes).toBeUndefined();
});

const isQuotaRead = ({ method, path, to }) => to === 'cloud' && method === 'GET' && path.includes('quota');

/** Every message that an object's condition is written with from now on. */
function warningsTo(world, name) {
  const messages = new Set();
  const { request } = world.client;
  world.client.request = (asked) => {
    if (asked.path.endsWith(`/${name}/status`))
      for (const [message] of JSON.stringify(asked.body).matchAll(/(Nova|Neutron|Cinder) \w+: needs[^"\\]*/g))
        messages.add(message);
    return request(asked);
  };
  return messages;
}

habit('a batch that will not fit says so while it waits, and as much as fits is built', {}, async (world) => {
  await smallCluster(world);
  await setQuota(world, 'compute', { instances: 2 });
  await setQuota(world, 'volume', { gigabytes: 7 });
  const names = ['a', 'b', 'c'];
  const apply = (name, options) => applyMachine(world, 'c', name, { rootVolume: { sizeGiB: 3 } }, options);
  for (const name of names) await apply(name, { bootstrap: false });
  await world.settle();
  expect(world.cloud.inventory().servers).toBeUndefined();
  for (const name of names) {
    expect((await said(world, name, 'QuotaSufficient')).message.split('\n')).toEqual([
      'Quota will not suffice. Nova instances: needs 3, and 2 of 2 are free',
      'Quota will not suffice. Cinder gigabytes: needs 9, and 7 of 7 are free',
    ]);
  }

  for (const name of names) await apply(name);
  await world.wait(3 * MINUTE);
  const warnings = async () =>
    (await Promise.all(names.map((name) => said(world, name, 'QuotaSufficient')))).filter(Boolean);
  expect(world.cloud.inventory().servers).toHaveLength(2);
  expect(await warnings()).toMatchObject([
    { message: expect.stringContaining('gigabytes: needs 3, and 1 of 7') },
  ]);

  await setQuota(world, 'compute', { instances: 3 });
  await setQuota(world, 'volume', { gigabytes: 9 });
  await world.settle();
  expect([world.cloud.inventory().servers.length, await warnings()]).toEqual([3, []]);
});

habit('a batch that fits exactly is never warned, and shares its readings', {}, async (world) => {
  await smallCluster(world);
  await setQuota(world, 'compute', { instances: 6 });
  await setQuota(world, 'volume', { volumes: 6 });
  const reads = [];
  world.weather.call = (call) => void reads.push(...[call].filter(isQuotaRead));
  const warnings = warningsTo(world, 'm5');
  for (let n = 0; n < 6; n++) {
    await applyMachine(world, 'c', `m${n}`, { rootVolume: { sizeGiB: 1 } });
    await world.wait(1200);
  }
  await world.settle();
  expect([world.cloud.inventory().servers.length, [...warnings]]).toEqual([6, []]);
  // Two rounds in seven seconds, of Nova, Neutron and Cinder.
  expect(reads).toHaveLength(6);
});

habit('a cluster that will not fit says so from its first status, until it does', {}, async (world) => {
  await setQuota(world, 'network', { security_group: 3, floatingip: 1 });
  await setQuota(world, 'compute', { instances: 0 });
  const warnings = warningsTo(world, 'c');
  const bastion = { spec: { flavor: { id: '1' }, image: { filter: { name: 'cirros' } } } };
  await applyCluster(world, 'c', {
    managedSubnets: [{ cidr: '10.6.0.0/24' }],
    managedSecurityGroups: {},
    bastion,
  });
  const quota = () => said(world, 'c', 'QuotaSufficient', openStackClusters);
  await world.wait(MINUTE / 2);
  expect([...warnings].slice(0, 2)).toEqual([
    'Nova instances: needs 1, and 0 of 0 are free',
    'Neutron floatingip: needs 2, and 1 of 1 are free',
  ]);
  expect((await quota()).message.split('\n')).toEqual([
    'Quota will not suffice. Nova instances: needs 1, and 0 of 0 are free',
    'Quota will not suffice. Neutron floatingip: needs 1, and 0 of 1 are free',
    'Quota will not suffice. Neutron security_group: needs 1, and 0 of 3 are free',
  ]);
  const reads = [];
  world.weather.call = (call) => void reads.push(...[call].filter(isQuotaRead));
  await world.wait(MINUTE);
  expect(reads.length).toBeLessThanOrEqual(2);

  await setQuota(world, 'network', { security_group: 4, floatingip: 2 });
  await setQuota(world, 'compute', { instances: 1 });
  await world.settle();
  expect(await quota()).toBeUndefined();
  expect(await said(world, 'c', 'BastionReady', openStackClusters)).toMatchObject({ status: 'True' });
});

habit('a set that is larger than a server group may be says so', {}, async (world) => {
  await smallCluster(world);
  await setQuota(world, 'compute', { server_group_members: 1 });
  const warnings = warningsTo(world, 'b');
  for (const name of ['a', 'b']) await applyMember(world, name);
  await world.wait(MINUTE);
  expect([...warnings]).toEqual(['Nova server_group_members: needs 2, and 1 of 1 are free']);
});

for (const [how, fault] of Object.entries({
  refuses: (call) => call.answer(403),
  'fails at': (call) => call.answer(500),
  'hangs at': () => new Promise(() => {}),
})) {
  habit(
    `a cloud that ${how} quota reads holds nothing up, and is not asked again soon`,
    {},
    async (world) => {
      await smallCluster(world);
      const reads = [];
      world.weather.call = (call) => (isQuotaRead(call) && reads.push(call) ? fault : undefined);
      for (const name of ['a', 'b']) {
        await applyMachine(world, 'c', name);
        await world.wait(MINUTE / 2);
        expect(await said(world, name, 'Ready')).toMatchObject({ status: 'True' });
      }
      expect(reads).toHaveLength(2);
    },
  );
}
