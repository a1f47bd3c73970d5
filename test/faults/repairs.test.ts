// A cluster mends what it made, at a bounded pace, and says what it cannot.
import { expect, test } from 'vitest';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { listeners, loadBalancers } from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routers } from '../../src/openstack/services/routers.ts';
import { tinySubnet, widen } from '../support/amphorae.ts';
import { applyCluster, identityOf } from '../support/capi.ts';
import { complaints } from '../support/complaints.ts';
import { mishaps } from '../support/mishaps.ts';
import { casesOf } from './rig/explorer.ts';
import { FAULTS } from './rig/faults.ts';
import { story } from './rig/story.ts';
import { MINUTE } from './rig/world.ts';
import { expectAllPass } from './sample.ts';
import {
  breakLoadBalancer,
  buildCluster,
  failoverScenario,
  repairScenario,
  replacementScenario,
} from './scenarios/repairs.ts';

const SWEEPING = { operator: { observePeriodMs: MINUTE } };
const NO_BASTION = { bastion: undefined };
const cluster = (world) => world.get(openStackClusters, 'c');
const toldOnCluster = (world, reason) =>
  world.events.filter((each) => each.involvedObject.kind === 'OpenStackCluster' && each.reason === reason);

/** What a client of the endpoint and a user of the bastion depend on, with no ID in it. */
async function service(world) {
  const { api } = world;
  const { spec, status } = await cluster(world);
  const [balancer] = await loadBalancers.list(api);
  const [port] = await ports.list(api, {
    device_id: (await world.get(openStackMachines, 'm')).status.instanceID,
  });
  const ips = await floatingIps.list(api);
  return {
    endpoint: spec.controlPlaneEndpoint,
    vip: balancer.vip_address,
    leadsToVip: ips.find(({ port_id }) => port_id === balancer.vip_port_id)?.floating_ip_address,
    attached: ips.filter(({ port_id }) => port_id).length,
    ports: (await listeners.list(api)).map(({ protocol_port }) => protocol_port),
    members: (await members.find(api, {})).map(({ address }) => address),
    hasGroup: port.security_groups.includes(status.controlPlaneSecurityGroup.id),
    bastion: [status.bastion?.state, status.bastion?.floatingIP],
    complaints: await complaints(world),
  };
}

test.for([repairScenario, replacementScenario, failoverScenario])(
  '$name ends as it does with no fault',
  async (scenario) => {
    await expectAllPass(await casesOf(scenario), 3);
  },
);

story(
  'what is deleted comes back and serves as before, with an Event on the cluster',
  SWEEPING,
  async (world) => {
    await buildCluster(world);
    const before = await service(world);
    for (const [part, mishap] of Object.entries(mishaps)) {
      await mishap(world.api, (await cluster(world)).status);
      await world.wait(8 * MINUTE);
      expect({ part, ...(await service(world)) }).toEqual({ part, ...before });
      expect(toldOnCluster(world, 'Lost').map(({ message }) => message)).toContainEqual(
        expect.stringContaining(part),
      );
    }
  },
);

story(
  'while the load balancer is made again, the endpoint is not said to be ready',
  SWEEPING,
  async (world) => {
    const { status } = await buildCluster(world, NO_BASTION);
    world.weather.call = ({ method, path }) =>
      method === 'POST' && path.endsWith('/listeners')
        ? (call) => call.later(20_000).then(call.perform)
        : undefined;
    await mishaps['load balancer'](world.api, status);
    while (
      (await loadBalancers.list(world.api)).every(({ id }) => id === status.apiServerManagedLoadBalancer.id)
    )
      await world.wait(1000);
    await world.wait(15_000);
    const now = await cluster(world);
    expect(
      ['APIEndpointReady', 'Ready', 'NetworkReady'].map((type) => conditionOf(now, type).status),
    ).toEqual(['False', 'False', 'True']);
  },
);

story(
  'one that fails before it ever worked is replaced at a slowing pace, until it works',
  {},
  async (world) => {
    const subnet = await tinySubnet(world);
    const apiServer = { enableFloatingIP: false, managedLoadBalancer: {} };
    await applyCluster(world, 'c', { network: { id: subnet.network_id }, apiServer });
    await world.wait(60 * MINUTE);
    expect(toldOnCluster(world, 'Replacing')).toHaveLength(6);
    expect(conditionOf(await cluster(world), 'APIEndpointReady')).toMatchObject({
      status: 'False',
      message: expect.stringMatching(/Octavia has it in ERROR.*\n.*the next try is at /),
    });
    await widen(world, subnet);
    await world.wait(10 * MINUTE);
    expect(await complaints(world)).toEqual([]);
    expect((await cluster(world)).spec.controlPlaneEndpoint.host).toBe('10.8.0.2');
    expect(await loadBalancers.list(world.api)).toHaveLength(1);
  },
);

story('one that has worked is kept in ERROR, and replaced only on request', SWEEPING, async (world) => {
  const { id } = (await buildCluster(world, NO_BASTION)).status.apiServerManagedLoadBalancer;
  const before = await service(world);
  await breakLoadBalancer(world);
  await world.wait(30 * MINUTE);
  expect(await loadBalancers.list(world.api)).toMatchObject([{ id, provisioning_status: 'ERROR' }]);
  const { status, message } = conditionOf(await cluster(world), 'APIEndpointReady');
  expect([status, message]).toEqual([
    'False',
    expect.stringContaining(`openstack loadbalancer failover ${id}`),
  ]);

  const [, key, value] = /annotate the OpenStackCluster with (\S+)=(\S+)/.exec(message);
  await world.patch(openStackClusters, 'c', { metadata: { annotations: { [key]: value } } });
  await world.wait(8 * MINUTE);
  expect(await service(world)).toEqual(before);
  expect(toldOnCluster(world, 'Replacing')).toHaveLength(1);
});

story('credentials that may fail it over do, at a slowing pace', SWEEPING, async (world) => {
  const { status } = await buildCluster(world, { ...NO_BASTION, identityRef: identityOf(world, 'admin') });
  const subnet = await breakLoadBalancer(world);
  await world.wait(20 * MINUTE);
  expect(world.trace.filter(([, text]) => text.includes('/failover 202'))).toHaveLength(5);
  await widen(world, subnet);
  await world.wait(20 * MINUTE);
  const { id } = status.apiServerManagedLoadBalancer;
  expect(await loadBalancers.list(world.api)).toMatchObject([{ id, provisioning_status: 'ACTIVE' }]);
  expect(await complaints(world)).toEqual([]);
  expect(toldOnCluster(world, 'Mending')[0].message).toContain(`Began a failover of load balancer ${id}`);
});

story(
  'a floating IP that is the endpoint and cannot come back says so, and how it can',
  SWEEPING,
  async (world) => {
    const { spec } = await buildCluster(world, NO_BASTION);
    const before = await service(world);
    const [{ id, floating_network_id, floating_ip_address }] = await floatingIps.list(world.api);
    await floatingIps.remove(world.api, { id });
    await world.wait(5 * MINUTE);
    expect(conditionOf(await cluster(world), 'Ready')).toMatchObject({
      status: 'False',
      message: expect.stringContaining(`endpoint ${spec.controlPlaneEndpoint.host} has been deleted`),
    });
    expect(await floatingIps.list(world.api)).toEqual([]);

    await floatingIps.create(world.adminApi, { floating_network_id, floating_ip_address });
    const [{ metadata }] = await world.list('FloatingIP');
    await world.patch('FloatingIP', metadata.name, {
      metadata: { annotations: { 'moorage.dev/adopt': 'name' } },
    });
    await world.wait(5 * MINUTE);
    expect(await service(world)).toEqual(before);
  },
);

story('a bastion that keeps vanishing is made again at a slowing pace', SWEEPING, async (world) => {
  await buildCluster(world);
  for (let minute = 0; minute < 40; minute++) {
    const { bastion } = (await cluster(world)).status;
    if (bastion?.state === 'ACTIVE') await mishaps.bastion(world.api, { bastion }).catch(() => {});
    await world.wait(MINUTE);
  }
  expect(toldOnCluster(world, 'Lost')).toHaveLength(6);
});

story('a borrowed router that is deleted is not made again', SWEEPING, async (world) => {
  const [{ id: network_id }] = await networks.list(world.api, { name: 'public' });
  const { id } = await routers.create(world.api, { external_gateway_info: { network_id } });
  const { status } = await buildCluster(world, { ...NO_BASTION, router: { id } });
  await mishaps.router(world.api, status);
  await world.wait(10 * MINUTE);
  expect(await routers.list(world.api)).toEqual([]);
  expect(conditionOf(await cluster(world), 'RouterReady').status).toBe('False');
});

test('a pool that begins to work during a slow call is known to have worked', async () => {
  const cases = (await casesOf(replacementScenario)).filter(({ title }) =>
    /slow reply at POST .*healthmonitors/.test(title),
  );
  expect(cases).toHaveLength(1);
  await expectAllPass(cases, Infinity);
});

for (const fault of ['lost reply', 'effect before retry'])
  story(
    `a load balancer that a failover has mended is not failed over again: ${fault}`,
    {},
    async (world) => {
      await failoverScenario.given(world);
      await world.settle();
      const met = [];
      world.weather.call = ({ label }) => {
        if (!label.endsWith('/failover')) return undefined;
        met.push(world.cloud.inventory().loadbalancers[0].provisioning_status);
        return met.length === 1 ? FAULTS[fault] : undefined;
      };
      await failoverScenario.stages['fail over'](world);
      await world.settle();
      expect([met[0], met.includes('ACTIVE'), await complaints(world)]).toEqual(['ERROR', false, []]);
    },
  );

story('a repair that keeps failing is given up once the cluster is being deleted', {}, async (world) => {
  await buildCluster(world, NO_BASTION);
  await floatingIps.remove(world.api, (await floatingIps.list(world.api))[0]);
  world.crash();
  const tries = () => world.trace.filter(([, text]) => text.endsWith('/floatingips 403')).length;
  await world.wait(5 * MINUTE);
  await world.delete(openStackClusters, 'c');
  const before = tries();
  await world.wait(10 * MINUTE);
  expect([before > 0, tries()]).toEqual([true, before]);
});
