// What a cluster does when Octavia fails its load balancer, or its endpoint's address is lost.
import { describe, expect } from 'vitest';
import { openStackClusters } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { listeners, loadBalancers } from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { addUnreachableMember, failOver, tinySubnet, widen } from '../support/amphorae.ts';
import { applyMachine, identityOf, machineProvisioned, provisionCluster } from '../support/capi.ts';
import { realCloud } from '../support/cloud.ts';
import { externalNetworkId, untilCondition } from '../support/clusters.ts';
import { eventually } from '../support/eventually.ts';
import { mishaps } from '../support/mishaps.ts';
import { test } from '../support/world.ts';

/**
 * A cluster with a load balancer and a control-plane machine. `serves` waits until it is Ready and its first endpoint
 * leads to that machine, and returns the ID of the load balancer.
 */
async function servingCluster(createWorld, who = 'member') {
  const world = await createWorld({ operator: { observePeriodMs: realCloud ? 15_000 : 3000 } });
  const { api } = world;
  const { spec, status } = await provisionCluster(world, 'c', {
    identityRef: identityOf(world, who),
    externalNetwork: { id: await externalNetworkId(world) },
    apiServer: { managedLoadBalancer: {} },
  });
  await applyMachine(world, 'c', 'm', {}, { controlPlane: true });
  const { addresses } = (await machineProvisioned(world, 'm')).status;
  const { address } = addresses.find(({ type }) => type === 'InternalIP');
  const { id, internalIP } = status.apiServerManagedLoadBalancer;
  const active = { provisioning_status: 'ACTIVE' };
  async function serves() {
    const cluster = await world.until(openStackClusters, 'c', async (now) => {
      expect(conditionOf(now, 'Ready').status).toBe('True');
      const balancer = await loadBalancers.get(api, now.status.apiServerManagedLoadBalancer.id);
      expect(balancer).toMatchObject({ ...active, vip_address: internalIP });
      expect(await floatingIps.list(api, { port_id: balancer.vip_port_id })).toMatchObject([
        { floating_ip_address: spec.controlPlaneEndpoint.host },
      ]);
      expect(await listeners.list(api, { loadbalancer_id: balancer.id })).toMatchObject([
        { ...active, protocol_port: 6443 },
      ]);
      expect(await members.find(api, { pool_id: balancer.pools[0].id })).toContainEqual(
        expect.objectContaining({ ...active, address, protocol_port: 6443 }),
      );
    });
    expect(cluster.spec.controlPlaneEndpoint).toEqual(spec.controlPlaneEndpoint);
    return cluster.status.apiServerManagedLoadBalancer.id;
  }
  await serves();
  return { world, spec, status, id, serves };
}

/** Leaves it in ERROR. Returns the subnet that has no room for its amphora. */
async function breakLoadBalancer(world, id, memberPort?) {
  const { api } = world;
  const subnet = await tinySubnet(world);
  world.afterwards(() => networks.remove(api, { id: subnet.network_id }));
  const port = await addUnreachableMember(world, id, subnet, memberPort);
  world.afterwards(() => ports.remove(api, port));
  await eventually(() => failOver(world, id));
  await eventually(async () => expect((await loadBalancers.get(api, id)).provisioning_status).toBe('ERROR'));
  return subnet;
}

const told = async (world, reason) =>
  (await world.events('c')).filter((each) => each.reason === reason).map(({ message }) => message);

const tells = (world, reason, text) =>
  eventually(async () => expect(await told(world, reason)).toContainEqual(expect.stringContaining(text)));

// Each test has two mishaps, since a cluster is costly to build on a real cloud.
describe.concurrent('a cluster', () => {
  test('makes again a load balancer that never worked, and says when its endpoint is lost', async ({
    createWorld,
  }) => {
    const { world, spec, status, id, serves } = await servingCluster(createWorld);
    const { api } = world;
    // The next load balancer gets its VIP, and its amphora nothing.
    const subnet = await subnets.get(api, status.network.subnets[0].id);
    const { internalIP } = status.apiServerManagedLoadBalancer;
    await subnets.update(api, subnet, { allocation_pools: [{ start: internalIP, end: internalIP }] });
    await mishaps['load balancer'](api, status);
    await untilCondition(world, 'c', 'APIEndpointReady', {
      status: 'False',
      message: expect.stringContaining('Octavia has it in ERROR'),
    });
    const [failed] = await loadBalancers.list(api, { vip_subnet_id: subnet.id });

    await subnets.update(api, subnet, { allocation_pools: subnet.allocation_pools });
    const working = await serves();
    expect([id, failed.id]).not.toContain(working);
    await tells(world, 'Replacing', `${failed.id}, since it failed before it ever worked`);
    expect(await loadBalancers.list(api, { vip_subnet_id: subnet.id })).toHaveLength(1);

    const floating_ip_address = spec.controlPlaneEndpoint.host;
    const [lost] = await floatingIps.list(world.api, { floating_ip_address });
    await floatingIps.remove(world.api, lost);
    await untilCondition(world, 'c', 'Ready', {
      status: 'False',
      message: expect.stringContaining(`endpoint ${floating_ip_address} has been deleted`),
    });

    const { floating_network_id } = lost;
    await floatingIps.create(world.adminApi, { floating_network_id, floating_ip_address });
    const [{ metadata }] = await world.list('FloatingIP');
    await world.patch('FloatingIP', metadata.name, {
      metadata: { annotations: { 'moorage.dev/adopt': 'name' } },
    });
    expect(await serves()).toBe(working);
  });

  test('fails over a load balancer that has worked if it may, and else replaces it only on request', async ({
    createWorld,
  }) => {
    const { world, id, serves } = await servingCluster(createWorld, 'admin');
    // A failover before there is room again would fail too, and the next would be a minute away.
    await world.operator.stop();
    await widen(world, await breakLoadBalancer(world, id));
    await world.operator.start();
    await tells(world, 'Mending', `Began a failover of load balancer ${id}`);
    expect(await serves()).toBe(id);

    await world.patch(openStackClusters, 'c', { spec: { identityRef: identityOf(world) } });
    await untilCondition(world, 'c', 'Ready', { status: 'True' });
    await breakLoadBalancer(world, id, 81);
    const cluster = await untilCondition(world, 'c', 'APIEndpointReady', {
      status: 'False',
      message: expect.stringContaining(`openstack loadbalancer failover ${id}`),
    });
    expect(await loadBalancers.get(world.api, id)).toMatchObject({ provisioning_status: 'ERROR' });
    expect(await told(world, 'Replacing')).toEqual([]);

    const { message } = conditionOf(cluster, 'APIEndpointReady');
    const [, key, value] = /annotate the OpenStackCluster with (\S+)=(\S+)/.exec(message);
    await world.patch(openStackClusters, 'c', { metadata: { annotations: { [key]: value } } });
    expect(await serves()).not.toBe(id);
    await tells(world, 'Replacing', `${id}, since that was asked for`);
    expect(await loadBalancers.get(world.api, id)).toBeUndefined();
  });
});
