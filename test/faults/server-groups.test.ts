// The server groups that `serverGroup.policy` asks for.
import { expect, test } from 'vitest';
import { machines } from '../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { secrets } from '../../src/kube/objects.ts';
import { serverGroups } from '../../src/openstack/services/server-groups.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../support/capi.ts';
import { WORKERS_ONLY } from '../support/machines.ts';
import { setQuota } from '../support/own-project.ts';
import { casesOf } from './rig/explorer.ts';
import { habit } from './rig/habit.ts';
import { inWorld, MINUTE } from './rig/world.ts';
import { expectAllPass } from './sample.ts';
import { applyMember, serverGroupScenario, smallCluster } from './scenarios/server-group.ts';

/** Each group in the cloud, as its policy and the names of its servers. */
function groupsIn({ cloud }) {
  const { server_groups: groups = [], servers = [] } = cloud.inventory();
  const nameOf = (id) => servers.find((server) => server.id === id).name;
  return groups.map(({ policy, members }) => [policy, ...members.map(nameOf).sort()].join(' ')).sort();
}

async function retire(world, ...names) {
  for (const name of names) await world.delete(openStackMachines, name);
  await world.settle();
  for (const name of names) await world.delete(machines, name);
}

habit('each set has one group, which outlives a rollout and goes with its last member', {}, async (world) => {
  await smallCluster(world);
  await applyMachine(
    world,
    'c',
    'cp',
    { serverGroup: { policy: 'soft-anti-affinity' } },
    { controlPlane: true },
  );
  for (const name of ['a', 'b']) await applyMember(world, name);
  await applyMember(world, 'x', { deployment: 'other' });
  await world.settle();
  expect(groupsIn(world)).toEqual(['a b', 'cp', 'x'].map((names) => `soft-anti-affinity ${names}`));
  const groupOf = async (name) => (await world.get(openStackMachines, name)).status.resolved.serverGroupID;
  const first = await groupOf('a');

  await applyMember(world, 'a2');
  await retire(world, 'a', 'b', 'x');
  expect([await groupOf('a2'), groupsIn(world)]).toEqual([
    first,
    ['soft-anti-affinity a2', 'soft-anti-affinity cp'],
  ]);

  await applyMember(world, 'a3', { policy: 'soft-affinity' });
  await retire(world, 'cp');
  expect(groupsIn(world)).toEqual(['soft-affinity a3', 'soft-anti-affinity a2']);
  await retire(world, 'a2');
  expect(groupsIn(world)).toEqual(['soft-affinity a3']);
});

habit('a machine that comes at any step of the last one leaving has a group', {}, async (world) => {
  await smallCluster(world);
  await applyMember(world, 'm0');
  const steps = [
    /^DELETE .*servers\//,
    /^PATCH servergroups/,
    /^DELETE servergroups/,
    /^DELETE .*os-server-groups/,
  ];
  for (const [n, step] of steps.entries()) {
    await world.settle();
    world.weather.call = ({ label }) =>
      step.test(label)
        ? async (call) => {
            world.weather.call = () => undefined;
            await applyMember(world, `m${n + 1}`);
            await call.later(1000);
            return call.perform();
          }
        : undefined;
    await retire(world, `m${n}`);
    expect(groupsIn(world), String(step)).toEqual([`soft-anti-affinity m${n + 1}`]);
  }
});

habit('a group whose object is deleted serves old and new members to the end', {}, async (world) => {
  await smallCluster(world);
  await applyMember(world, 'a');
  await world.settle();
  const [{ metadata }] = await world.list('ServerGroup');
  await world.delete('ServerGroup', metadata.name);
  await applyMember(world, 'b');
  await world.settle();
  expect(groupsIn(world)).toEqual(['soft-anti-affinity a b']);
});

habit('a group goes with machines that were removed by force', {}, async (world) => {
  await smallCluster(world);
  await applyMember(world, 'a');
  await world.settle();
  world.kill();
  await world.patch(openStackMachines, 'a', { metadata: { finalizers: null } });
  await world.delete(openStackMachines, 'a');
  world.start();
  await world.settle();
  expect([groupsIn(world), await world.list('ServerGroup')]).toEqual([[], []]);
});

const PERIODS = { operator: { observePeriodMs: MINUTE, syncPeriodMs: 2 * MINUTE } };

test('a group that was deleted in the cloud is made again for new members', () =>
  inWorld(PERIODS, async (world) => {
    await applyCluster(world, 'c', { managedSubnets: [{ cidr: '10.6.0.0/24' }], ...WORKERS_ONLY });
    await world.wait(MINUTE);
    await clusterProvisioned(world, 'c');
    await applyMember(world, 'a');
    await world.wait(MINUTE);
    await serverGroups.remove(world.api, world.cloud.inventory().server_groups[0]);
    await applyMember(world, 'b');
    await world.wait(5 * MINUTE);
    expect(groupsIn(world)).toEqual(['soft-anti-affinity b']);
  }));

habit('a group follows its cluster to another Secret', {}, async (world) => {
  await smallCluster(world);
  for (const name of ['a', 'b']) await applyMember(world, name);
  await world.settle();
  await world.secret('next', { 'clouds.yaml': world.cloudsYaml });
  await world.patch(openStackClusters, 'c', { spec: { identityRef: { name: 'next' } } });
  await world.delete(secrets, 'cloud');
  await applyMember(world, 'n');
  await world.settle();
  expect(
    (await world.list(secrets))
      .map(({ metadata }) => metadata.name)
      .filter((name) => name.startsWith('cloud')),
  ).toEqual([]);
  expect(groupsIn(world)).toEqual(['soft-anti-affinity a b n']);
});

habit('a machine tells why its group cannot be made, and its policy can be taken back', {}, async (world) => {
  await smallCluster(world);
  await setQuota(world, 'compute', { server_groups: 0 });
  await applyMember(world, 'a');
  await world.wait(MINUTE);
  expect(conditionOf(await world.get(openStackMachines, 'a'), 'Ready')).toMatchObject({
    reason: 'InstanceCreateFailed',
    message: expect.stringMatching(/^ServerGroup\/c-md-soft-anti-affinity-.*too many server groups/),
  });
  await world.patch(openStackMachines, 'a', { spec: { serverGroup: null } });
  await world.settle();
  expect(await world.list('ServerGroup')).toEqual([]);
  expect(conditionOf(await world.get(openStackMachines, 'a'), 'Ready').status).toBe('True');
});

test('a server group ends as it does with no fault', async () => {
  const cases = await casesOf(serverGroupScenario);
  await expectAllPass(
    cases.filter(({ title }) => /server-?groups/.test(title)),
    3,
  );
});
