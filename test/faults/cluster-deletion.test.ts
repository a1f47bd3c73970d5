// One part of a cluster or a machine cannot be deleted.
import { expect } from 'vitest';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { convert } from '../../src/clusterapi/conversion/index.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { applyCluster, applyMachine } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { leftovers } from './rig/states.ts';
import { MINUTE } from './rig/world.ts';

const instance = { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } };
const withVolume = { ...instance, rootVolume: { sizeGiB: 1 } };

async function build(world, more) {
  await applyCluster(world, 'c', {
    managedSubnets: [{ cidr: '10.6.0.0/24' }],
    managedSecurityGroups: {},
    ...more,
  });
  await world.settle();
}

/** Deletes an object while the cloud refuses to delete from one collection. Returns the object. */
async function deleteWithout(world, collection, kind, name) {
  world.weather.call = ({ to, method, path }) =>
    to === 'cloud' && method === 'DELETE' && path.includes(`/${collection}/`)
      ? (call) => call.answer(409)
      : undefined;
  await world.delete(kind, name);
  await world.wait(3 * MINUTE);
  world.weather.call = () => undefined;
  return world.get(kind, name);
}

const childKindsIn = async (world) =>
  (await world.objects())
    .flatMap(({ kind, metadata }) => (metadata.labels?.['moorage.dev/child-of'] ? kind : []))
    .sort();

for (const [collection, left] of Object.entries({
  'security-groups': ['SecurityGroup', 'SecurityGroup', 'SecurityGroup'],
  volumes: ['OpenStackServer', 'Volume'],
  loadbalancers: ['LoadBalancer', 'Network', 'Subnet'],
  floatingips: ['FloatingIP', 'FloatingIP', 'Network', 'Router', 'RouterInterface', 'Subnet'],
})) {
  habit(
    `a cluster whose ${collection} cannot be deleted loses all else, and names what remains`,
    {},
    async (world) => {
      await build(world, { apiServer: { managedLoadBalancer: {} }, bastion: { spec: withVolume } });
      const cluster = await deleteWithout(world, collection, openStackClusters, 'c');
      expect(await childKindsIn(world)).toEqual(left);
      const { message } = conditionOf(cluster, 'Ready');
      for (const kind of left)
        for (const { metadata } of await world.list(kind))
          expect(message).toContain(`${kind}/${metadata.name}`);
      expect(message).toContain('remove the finalizer');

      const { bastion, router, conditions } = cluster.status;
      expect([bastion, router !== undefined]).toEqual([undefined, left.includes('Router')]);
      expect(conditions.filter(({ status }) => status === 'True').map(({ type }) => type)).toEqual([
        'OpenStackAuthenticationSucceeded',
      ]);
    },
  );
}

habit('a cluster says whose object holds its network, and how to leave that behind', {}, async (world) => {
  await build(world);
  const [{ metadata }] = await world.list('Network');
  await world.manage('Port', 'own', { networkRef: metadata.name });
  await world.settle();
  const cluster = await deleteWithout(world, 'nothing', openStackClusters, 'c');
  expect(conditionOf(cluster, 'Ready').message).toMatch(
    /Port\/own to stop using it\n.*remove the finalizers/,
  );
});

habit('a machine whose volume cannot be deleted says that its server has gone', {}, async (world) => {
  await build(world);
  await applyMachine(world, 'c', 'm', withVolume, { controlPlane: true });
  await world.settle();
  const machine = await deleteWithout(world, 'volumes', openStackMachines, 'm');
  const { status } = convert(machine, 'infrastructure.cluster.x-k8s.io/v1beta1');
  expect(status).toMatchObject({ ready: false, instanceState: 'DELETED' });
  expect([status.addresses, status.resources]).toEqual([undefined, undefined]);
  expect(conditionOf(machine, 'APIServerIngressReady').status).toBe('False');
});

habit("a machine's trunk that cannot be deleted holds up its own port alone", {}, async (world) => {
  await build(world);
  await applyMachine(world, 'c', 'm', { ...withVolume, ports: [{ trunk: true }, {}] });
  await world.settle();
  await deleteWithout(world, 'trunks', openStackMachines, 'm');
  expect(new Set(leftovers(world).filter((each) => / m(-|$)/.test(each)))).toEqual(
    new Set(['ports m-0', 'trunks m-0']),
  );
});
