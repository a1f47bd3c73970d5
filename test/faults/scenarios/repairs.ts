// A cluster whose parts somebody deletes behind its back.
import { openStackClusters } from '../../../src/clusterapi/api/kinds.ts';
import { floatingIps } from '../../../src/openstack/services/floating-ips.ts';
import { loadBalancers, removeWithCascade } from '../../../src/openstack/services/load-balancers.ts';
import { ports } from '../../../src/openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../../src/openstack/services/routers.ts';
import { securityGroups } from '../../../src/openstack/services/security-groups.ts';
import { servers } from '../../../src/openstack/services/servers.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../../support/capi.ts';
import { MINUTE } from '../rig/world.ts';

const instance = { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } };

/** By the API and the cluster's status. Each does what OpenStack demands beforehand. */
export const mishaps = {
  'load balancer': (api, status) => removeWithCascade(api, status.apiServerManagedLoadBalancer.id),
  async router(api, { router, network }) {
    for (const ip of await floatingIps.list(api, { router_id: router.id }))
      await floatingIps.update(api, ip, { port_id: null });
    await routerInterfaces.remove(api, { router_id: router.id, subnet_id: network.subnets[0].id });
    await routers.remove(api, router);
  },
  async 'security group'(api, { controlPlaneSecurityGroup: group }) {
    for (const port of await ports.list(api, { security_groups: group.id }))
      await ports.update(api, port, { security_groups: [] });
    await securityGroups.remove(api, group);
  },
  bastion: (api, { bastion }) => servers.remove(api, bastion),
};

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
