import { expect } from 'vitest';
import { openStackMachines, openStackServers } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { qosPolicies } from '../../src/openstack/services/qos-policies.ts';
import { applyMachine } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';
import { smallCluster } from './scenarios/server-group.ts';

const policiesNamed = (world, ...names) =>
  Promise.all(names.map((name) => qosPolicies.create(world.adminApi, { name })));

async function removeAll(world, kind, name, policies) {
  await world.delete(kind, name);
  await world.settle();
  for (const policy of policies) await qosPolicies.remove(world.adminApi, policy);
}

habit("a machine's ports get their QoS policies, and a wrong name can be corrected", {}, async (world) => {
  const [gold, silver] = await policiesNamed(world, 'gold', 'silver');
  await smallCluster(world);
  const apply = (name) =>
    applyMachine(world, 'c', 'm', {
      ports: [
        { qosPolicy: { filter: { name } } },
        { qosPolicy: { id: silver.id } },
        { valueSpecs: [{ name: 'as with CAPO', key: 'qos_policy_id', value: silver.id }] },
        {},
      ],
    });
  await apply('glod');
  await world.wait(MINUTE);
  const stuck = await world.get(openStackMachines, 'm');
  expect(conditionOf(stuck, 'Ready').message).toBe(
    'Waiting for a network qos policy that matches {"name":"glod"}',
  );
  expect(stuck.status.correctableFields).toContain('ports');

  await apply('gold');
  await world.settle();
  const policiesOfPorts = async () =>
    (await world.list('Port')).map(({ status }) => status.resource.qosPolicyID);
  expect(await policiesOfPorts()).toEqual([gold.id, silver.id, silver.id, undefined]);

  // A move loses the status, and by then the name may mean another policy.
  await qosPolicies.update(world.adminApi, gold, { name: 'former' });
  await world.patch(openStackServers, 'm', { status: { resolved: null } }, 'status');
  await world.settle();
  expect((await world.get(openStackServers, 'm')).status.resolved.ports[0].qosPolicyID).toBe(gold.id);
  await removeAll(world, openStackMachines, 'm', [gold, silver]);
});

habit("a Port's policy follows an edit, and another shows as drift", {}, async (world) => {
  const [gold, silver] = await policiesNamed(world, 'gold', 'silver');
  await world.manage('Network', 'net', {});
  for (const { id } of [gold, silver]) {
    await world.manage('Port', 'p', { networkRef: 'net', qosPolicyRef: `id:${id}` });
    await world.settle();
    expect(world.cloud.inventory().ports).toMatchObject([{ qos_policy_id: id }]);
  }
  await ports.update(world.api, (await world.get('Port', 'p')).status, { qos_policy_id: gold.id });
  world.crash();
  await world.settle();
  expect((await world.get('Port', 'p')).status.drift).toMatchObject([{ field: 'qos_policy_id' }]);
  await removeAll(world, 'Port', 'p', [gold, silver]);
});
