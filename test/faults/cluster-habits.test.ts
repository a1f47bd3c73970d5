// What people do to a cluster that is running, and around it.
import { expect } from 'vitest';
import { clusters } from '../../src/clusterapi/api/core.ts';
import {
  openStackClusters,
  openStackFloatingIPPools,
  openStackMachines,
  openStackMachineTemplates,
} from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { controlledBy } from '../../src/kube/objects.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { images } from '../../src/openstack/services/images.ts';
import { listeners, pools } from '../../src/openstack/services/load-balancers.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { applyCluster, applyMachine, identityOf } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const instance = { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } };
const tcp = (name, port, more) => ({
  name,
  description: name,
  direction: 'ingress',
  protocol: 'tcp',
  portRangeMin: port,
  portRangeMax: port,
  ...more,
});
const workerRules = (...rules) => ({ managedSecurityGroups: { workerNodesSecurityGroupRules: rules } });

async function current(world) {
  await world.wait(3 * MINUTE);
  return world.get(openStackClusters, 'c');
}

async function build(world, spec) {
  const usual = { managedSubnets: [{ cidr: '10.6.0.0/24' }], managedSecurityGroups: {} };
  await applyCluster(world, 'c', { ...usual, ...spec });
  return current(world);
}

async function change(world, spec) {
  await world.patch(openStackClusters, 'c', { spec });
  return current(world);
}

async function rulesOf(world, { status }, wanted) {
  const group = await securityGroups.get(world.api, status.workerSecurityGroup.id);
  return group.security_group_rules.filter(({ description }) => description === wanted);
}

habit(
  'a listener that is restored gets its pool back',
  { operator: { syncPeriodMs: 10 * MINUTE } },
  async (world) => {
    await build(world, { apiServer: { managedLoadBalancer: { enabled: true } } });
    const [[listener], [pool]] = [await listeners.list(world.api, {}), await pools.list(world.api, {})];
    await listeners.remove(world.api, listener);
    await world.wait(11 * MINUTE);
    expect(await listeners.list(world.api, {})).toMatchObject([{ default_pool_id: pool.id }]);
  },
);

habit('a bastion that comes back while its group is going waits for a new group', {}, async (world) => {
  const { status } = await build(world, { bastion: { spec: instance } });
  const former = status.bastionSecurityGroup.id;
  const port = await ports.create(world.api, { network_id: status.network.id, security_groups: [former] });
  await change(world, { bastion: { enabled: false } });
  const held = await change(world, { bastion: { enabled: true } });
  expect(held.status.bastion).toBeUndefined();
  expect(conditionOf(held, 'SecurityGroupsReady')).toMatchObject({
    status: 'True',
    observedGeneration: held.metadata.generation - 1,
    message: expect.stringContaining(port.id),
  });

  await ports.remove(world.api, port);
  const mended = await current(world);
  expect(mended.status.bastionSecurityGroup.id).not.toBe(former);
  expect(mended.status.conditions.filter((each) => each.status !== 'True' || each.message)).toMatchObject([
    { type: 'Paused' },
  ]);
  expect(await rulesOf(world, mended, 'SSH')).toHaveLength(1);
});

habit('a bastion takes its address from a pool, and gets no other', {}, async (world) => {
  const { group: apiGroup, kind } = openStackFloatingIPPools;
  await world.apply(kind, 'pool', { spec: { identityRef: identityOf(world), reclaimPolicy: 'Delete' } });
  const cluster = await build(world, {
    apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.9' },
    bastion: { spec: { ...instance, floatingIPPoolRef: { apiGroup, kind, name: 'pool' } } },
  });
  expect(conditionOf(cluster, 'BastionReady').status).toBe('True');
  const { ip, floatingIP } = cluster.status.bastion;
  expect(await floatingIps.list(world.api, {})).toMatchObject([
    { floating_ip_address: floatingIP, fixed_ip_address: ip },
  ]);
});

habit('a rule that names a group that does not exist fails the cluster', {}, async (world) => {
  await build(world, workerRules(tcp('ssh', 22)));
  const remoteGroupID = '11111111-1111-4111-8111-111111111111';
  const cluster = await change(world, workerRules(tcp('metrics', 9100, { remoteGroupID })));
  expect(conditionOf(cluster, 'SecurityGroupsReady')).toMatchObject({
    status: 'False',
    reason: 'SecurityGroupCreateFailed',
    message: expect.stringContaining(remoteGroupID),
  });
});

habit('a range of ports may begin at 0', {}, async (world) => {
  const cluster = await build(world, workerRules(tcp('low', 0, { portRangeMax: 1023 })));
  expect(await rulesOf(world, cluster, 'low')).toMatchObject([{ port_range_min: 1, port_range_max: 1023 }]);
});

habit("a router's address may be on a subnet that the tenant cannot see", {}, async (world) => {
  const [
    {
      subnets: [id],
    },
  ] = await networks.list(world.api, { 'router:external': true });
  const hidden = {
    status: 404,
    headers: {},
    body: { NeutronError: { type: 'SubnetNotFound', message: 'No.' } },
  };
  world.weather.call = ({ path }) => (path.endsWith(`/subnets/${id}`) ? () => hidden : undefined);
  // The simulator's policy lets only an admin choose the subnet.
  const cluster = await build(world, {
    identityRef: identityOf(world, 'admin'),
    managedRouter: { externalIPs: [{ subnet: { id } }] },
  });
  expect(conditionOf(cluster, 'RouterReady').status).toBe('True');
});

habit("valueSpecs may set what a port's own fields leave open", {}, async (world) => {
  await build(world);
  const sent = { mac_address: 'fa:16:3e:00:00:01', 'binding:vnic_type': 'normal' };
  const valueSpecs = Object.entries(sent).map(([key, value]) => ({ name: key, key, value }));
  const bodies = [];
  world.weather.call = ({ label, body }) => {
    if (/^POST .*v2.0\/ports$/.test(label)) bodies.push(body);
  };
  await applyMachine(world, 'c', 'm', { ports: [{ valueSpecs }] });
  await world.settle();
  expect(bodies).toMatchObject([{ port: sent }]);
});

habit(
  'a new machine gets the image that has the name now, whatever its template found',
  {},
  async (world) => {
    await build(world);
    const image = { filter: { name: 'node' } };
    const upload = () =>
      images.create(world.api, { name: 'node', disk_format: 'raw', container_format: 'bare' });
    const former = await upload();
    const ownerReferences = [controlledBy(await world.get(clusters, 'c'))];
    const template = { spec: { ...instance, image } };
    await world.apply(openStackMachineTemplates, 't', { spec: { template } }, { ownerReferences });
    await world.wait(MINUTE);

    await images.update(world.api, former, { name: 'node-old' });
    const latest = await upload();
    await applyMachine(world, 'c', 'm', { image });
    await world.wait(MINUTE);
    expect((await world.get(openStackMachines, 'm')).status.resolved.imageID).toBe(latest.id);
    for (const each of [former, latest]) await images.remove(world.api, each);
  },
);
