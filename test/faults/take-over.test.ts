// Deletions that come between a child's creation and its adoption of what CAPO made.
import { expect, test } from 'vitest';
import { openStackClusters } from '../../src/clusterapi/api/kinds.ts';
import { finalizerOf } from '../../src/clusterapi/family/labels.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { routerInterfaces, routers } from '../../src/openstack/services/routers.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { ADOPT, ownershipOf } from '../../src/resources/ownership.ts';
import { applyCluster } from '../support/capi.ts';
import { leftovers } from './rig/states.ts';
import { clear, trial } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';

const cidr = '10.6.0.0/24';
const CHILD_WRITE = /^PATCH (networks|subnets|routers|routerinterfaces)\//;

/** Leaves a cluster of CAPO's whose children exist, and have been able to write nothing that `hindered` matches. */
async function beginTakeOver(world, hindered = [CHILD_WRITE]) {
  const { api } = world;
  const name = `k8s-clusterapi-cluster-${world.namespace}-c`;
  const network = await networks.create(api, { name });
  const subnet = await subnets.create(api, { name, network_id: network.id, ip_version: 4, cidr });
  const router = await routers.create(api, { name });
  await routerInterfaces.create(api, { router_id: router.id, subnet_id: subnet.id });
  world.weather.call = ({ label }) =>
    hindered.some((pattern) => pattern.test(label)) ? (call) => call.answer(503) : undefined;
  const spec = {
    managedSubnets: [{ cidr }],
    apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.9' },
  };
  await applyCluster(world, 'c', spec, { metadata: { finalizers: [finalizerOf(openStackClusters)] } });
  await world.wait(MINUTE);
  const [child] = await world.list('Network');
  expect([child.metadata.annotations[ADOPT], ownershipOf(child)]).toEqual([network.id, undefined]);
  return { network, child };
}

/** Everything goes at once, and nothing new is taken. */
async function deleteNamespace(world) {
  for (const { kind, metadata } of await world.objects()) await world.delete(kind, metadata.name);
  world.weather.call = ({ to, method }) =>
    to === 'kube' && method === 'POST' ? (call) => call.answer(403) : undefined;
}

function takeOver(title, work) {
  test(title, () => trial(title, {}, work));
}

takeOver(
  "a namespace that is deleted in the midst of a take-over takes CAPO's resources along",
  async (world) => {
    await beginTakeOver(world);
    await deleteNamespace(world);
    await world.settle();
    expect([leftovers(world), await world.objects()]).toEqual([[], []]);
  },
);

takeOver('if its Secret has gone first, the cluster stays and gives the way out', async (world) => {
  await beginTakeOver(world, [CHILD_WRITE, /^PATCH secrets/]);
  await deleteNamespace(world);
  await world.wait(5 * MINUTE);
  const [child] = await world.list('Network');
  expect(conditionOf(child, 'Progressing').message).toContain(
    'To let the object go and leave its resource in the cloud',
  );
  expect(conditionOf(await world.get(openStackClusters, 'c'), 'Ready').message).toContain(
    'remove the finalizer',
  );
});

takeOver(
  'a child that alone is deleted then adopts its resource, and keeps it for the cluster',
  async (world) => {
    const { network, child } = await beginTakeOver(world);
    await world.delete('Network', child.metadata.name);
    world.weather.call = () => undefined;
    await world.settle();
    expect(await world.get('Network', child.metadata.name)).toMatchObject({ status: { id: network.id } });
    await clear(world);
  },
);
