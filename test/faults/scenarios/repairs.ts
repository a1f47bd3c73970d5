// A cluster whose parts somebody deletes behind its back.
import { openStackClusters } from '../../../src/clusterapi/api/kinds.ts';
import { loadBalancers } from '../../../src/openstack/services/load-balancers.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../../support/capi.ts';
import { mishaps } from '../../support/mishaps.ts';
import { MINUTE } from '../rig/world.ts';

const instance = { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } };

export async function buildCluster(world, more) {
  await applyCluster(world, 'c', {
    managedSubnets: [{ cidr: '10.6.0.0/24' }],
    managedSecurityGroups: {},
    apiServer: { managedLoadBalancer: {} },
    bastion: { spec: instance },
    ...more,
  });
  await world.wait(3 * MINUTE);
  await clusterProvisioned(world, 'c');
  await applyMachine(world, 'c', 'm', {}, { controlPlane: true });
  await world.wait(2 * MINUTE);
  return world.get(openStackClusters, 'c');
}

/** With the sweep off, a restart is what makes the operator look. */
const noticed = (act) => async (world) => {
  const { status } = await world.get(openStackClusters, 'c');
  world.kill();
  await act(world, status);
  await world.wait(MINUTE / 2);
  world.start();
};

export const repairScenario = {
  name: 'A cluster that repairs itself',
  given: buildCluster,
  stages: {
    ...Object.fromEntries(
      Object.entries(mishaps).map(([part, mishap]) => [
        `lose the ${part}`,
        noticed(({ api }, status) => mishap(api, status)),
      ]),
    ),
    async 'replace the load balancer'(world) {
      const [{ id }] = await loadBalancers.list(world.api);
      await world.patch(openStackClusters, 'c', { metadata: { annotations: { 'moorage.dev/replace': id } } });
    },
  },
};
