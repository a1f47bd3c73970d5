// A cluster whose parts fail, or are deleted behind its back.
import { openStackClusters } from '../../../src/clusterapi/api/kinds.ts';
import { loadBalancers } from '../../../src/openstack/services/load-balancers.ts';
import { networks } from '../../../src/openstack/services/networks.ts';
import { ports } from '../../../src/openstack/services/ports.ts';
import { addUnreachableMember, failOver, tinySubnet, widen } from '../../support/amphorae.ts';
import { applyCluster, applyMachine, clusterProvisioned, identityOf } from '../../support/capi.ts';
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

/** Leaves it in ERROR. Returns the subnet that has no room for its amphora. */
export async function breakLoadBalancer(world) {
  const subnet = await tinySubnet(world);
  const [{ id }] = await loadBalancers.list(world.api);
  await addUnreachableMember(world, id, subnet);
  await world.wait(MINUTE);
  await failOver(world, id);
  return subnet;
}

/** The operator is away until the subnet has room, since it would not rest before. */
async function makeRoom(world) {
  await widen(world, world.crowded);
  world.start();
}

/** They borrow the test's own subnet, which must go for the cloud to be empty. */
async function afterwards(world) {
  const { network_id: id } = world.crowded;
  for (const port of await ports.list(world.api, { network_id: id })) await ports.remove(world.api, port);
  await networks.remove(world.api, { id });
}

export const replacementScenario = {
  name: 'A load balancer that fails before it has worked',
  async given(world) {
    world.crowded = await tinySubnet(world);
    const apiServer = { enableFloatingIP: false, managedLoadBalancer: {} };
    await applyCluster(world, 'c', { network: { id: world.crowded.network_id }, apiServer });
    await world.wait(3 * MINUTE);
    world.kill();
  },
  stages: { replace: makeRoom },
  afterwards,
};

export const failoverScenario = {
  name: 'A load balancer that fails after it has worked',
  async given(world) {
    await buildCluster(world, { bastion: undefined, identityRef: identityOf(world, 'admin') });
    world.kill();
    world.crowded = await breakLoadBalancer(world);
  },
  stages: { 'fail over': makeRoom },
  // The record counts tries, and a fault may cost one.
  mayDiffer: /\.repairs\.count = /,
  afterwards,
};
