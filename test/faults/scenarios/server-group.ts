// A MachineDeployment whose machines share a server group, through a rollout that changes the policy.
import { machines } from '../../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../../src/clusterapi/api/kinds.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../../support/capi.ts';
import { WORKERS_ONLY } from '../../support/machines.ts';

export async function smallCluster(world) {
  await applyCluster(world, 'c', { managedSubnets: [{ cidr: '10.6.0.0/24' }], ...WORKERS_ONLY });
  await world.settle();
  await clusterProvisioned(world, 'c');
}

export function applyMember(world, name, { policy = 'soft-anti-affinity', deployment = 'md', ...spec } = {}) {
  const labels = { 'cluster.x-k8s.io/deployment-name': deployment };
  return applyMachine(world, 'c', name, { serverGroup: { policy }, ...spec }, { labels });
}

export const serverGroupScenario = {
  name: 'A server group',
  given: smallCluster,
  stages: {
    'create two members at once': (world) => Promise.all(['a', 'b'].map((name) => applyMember(world, name))),
    async 'roll one to another policy'(world) {
      await world.delete(openStackMachines, 'a');
      await applyMember(world, 'n', { policy: 'soft-affinity' });
    },
    'delete the last of each': (world) =>
      Promise.all(['b', 'n'].map((name) => world.delete(openStackMachines, name))),
    async 'delete the cluster'(world) {
      for (const name of ['a', 'b', 'n']) await world.delete(machines, name);
      await world.delete(openStackClusters, 'c');
    },
  },
};
