// A cluster whose cloud controller and CSI driver have been at work.
import { clusters, machines } from '../../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../../src/clusterapi/api/kinds.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../../support/capi.ts';
import { standInWorkload } from '../../support/workload-api.ts';
import { workloadResources } from '../../support/workload-resources.ts';

export const resourcesIn = (world) => workloadResources(world.api, (check) => world.wait(30_000).then(check));

/** A cluster with one machine, which has its name. Gives the cluster's status and the node. */
export async function clusterWithNode(world, name, spec = { managedSubnets: [{ cidr: '10.6.0.0/24' }] }) {
  await applyCluster(world, name, { managedSecurityGroups: {}, ...spec });
  await world.patch(clusters, name, {
    spec: { clusterNetwork: { pods: { cidrBlocks: ['192.168.0.0/16'] } } },
  });
  await world.wait(60_000);
  const { status } = await clusterProvisioned(world, name);
  await applyMachine(world, name, name);
  await world.wait(60_000);
  return { status, node: await resourcesIn(world).nodeOf(await world.get(openStackMachines, name)) };
}

export const cleanupScenario = {
  name: 'A cluster that is cleaned up',
  async given(world) {
    const made = resourcesIn(world);
    const spec = { managedSubnets: [{ cidr: '10.6.0.0/24' }], cleanup: { volumes: 'Delete' } };
    const { status, node } = await clusterWithNode(world, 'c', spec);
    const { service } = await made.expose('web', [node], { externalId: status.externalNetwork.id });
    await made.admit(service, [node]);
    await made.route(status.router.id, '192.168.1.0/24', node.ip);
    const { id, pv } = await made.provision('pvc-1');
    await made.snapshot(id, 'snapshot-1');
    await standInWorkload(world, 'c', [service, pv]);
    // The period in which the evidence is gathered has passed.
    world.crash();
  },
  stages: {
    'delete the machine': (world) => world.delete(openStackMachines, 'c'),
    async 'delete the cluster'(world) {
      await world.delete(machines, 'c');
      await world.delete(openStackClusters, 'c');
    },
  },
};
