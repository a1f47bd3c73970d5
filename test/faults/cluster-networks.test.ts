// Several subnets, and what can change while a cluster runs.
import { expect, test } from 'vitest';
import { admit } from '../../src/clusterapi/admission/index.ts';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { finalizerOf } from '../../src/clusterapi/family/labels.ts';
import { mergePatch } from '../../src/common/json.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { events } from '../../src/kube/events.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { routers } from '../../src/openstack/services/routers.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { applyCluster, applyMachine, identityOf } from '../support/capi.ts';
import { complaints } from '../support/complaints.ts';
import { mishaps } from '../support/mishaps.ts';
import { casesOf } from './rig/explorer.ts';
import { habit } from './rig/habit.ts';
import { story } from './rig/story.ts';
import { MINUTE } from './rig/world.ts';
import { expectAllPass } from './sample.ts';
import { networkScenario, pooled } from './scenarios/networks.ts';

const options = { profile: { ...networkScenario.options.profile, computeZones: ['a', 'b', 'c'] } };
const instance = { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } };
const first = { cidr: '10.6.0.0/24' };
const balanced = (more) => ({ apiServer: { managedLoadBalancer: { enabled: true, ...more } } });
const inCloud = (world, collection) => world.cloud.inventory()[collection];

async function current(world) {
  await world.wait(3 * MINUTE);
  return world.get(openStackClusters, 'c');
}

async function build(world, spec) {
  await applyCluster(world, 'c', { managedSubnets: [first], managedSecurityGroups: {}, ...spec });
  return current(world);
}

/** The API server in memory admits everything, so admission is asked first. */
async function refusalsOf(world, fields) {
  const oldObject = await world.get(openStackClusters, 'c');
  const object = { ...oldObject, spec: { ...oldObject.spec, ...fields } };
  return admit({ operation: 'UPDATE', object, oldObject, dryRun: false });
}

async function change(world, fields) {
  expect(await refusalsOf(world, fields)).toEqual([]);
  const { spec } = await world.get(openStackClusters, 'c');
  await world.patch(openStackClusters, 'c', { spec: mergePatch(spec, { ...spec, ...fields }) });
  return current(world);
}

/** The addresses of a new machine, without their host parts. */
async function prefixesOf(world, name, placement) {
  await applyMachine(world, 'c', name, {}, placement);
  await world.wait(MINUTE);
  const { addresses = [] } = (await world.get(openStackMachines, name)).status;
  const internal = addresses.filter(({ type }) => type === 'InternalIP');
  return internal.map(({ address }) => /^(\d+\.\d+\.\d+|\w+:\w+:\w+)/.exec(address)[0]);
}

const membersOf = (world) =>
  inCloud(world, 'members')
    .map(({ address, protocol_port }) => `${address.includes(':') ? 'IPv6' : 'IPv4'} ${protocol_port}`)
    .sort((a, b) => a.localeCompare(b));

test('a dual-stack cluster that changes ends as it does with no fault', async () => {
  await expectAllPass(await casesOf(networkScenario), 1);
});

habit("a machine gets its zone's subnet, and one of the other IP version", options, async (world) => {
  const managedSubnets = [first, { cidr: '10.6.1.0/24', failureDomains: ['b', 'bb'] }, pooled];
  const { status } = await build(world, {
    managedSubnets,
    bastion: { spec: instance, availabilityZone: 'b' },
  });
  expect(status.bastion.ip).toMatch(/^10\.6\.1\./);
  expect(await prefixesOf(world, 'in-a', { failureDomain: 'a' })).toEqual(['10.6.0', '2001:db8:6']);
  expect(await prefixesOf(world, 'in-b', { failureDomain: 'b' })).toEqual(['10.6.1', '2001:db8:6']);
  const warning = (await world.list(events)).find(({ reason }) => reason === 'UnknownFailureDomain');
  expect(warning.message).toContain('lacks: bb. It has: a, b, c');

  await change(world, {
    managedSubnets: [...managedSubnets, { cidr: '10.6.2.0/24', failureDomains: ['b'] }],
  });
  expect(await prefixesOf(world, 'later', { failureDomain: 'b' })).toEqual(['10.6.2', '2001:db8:6']);
  expect(await complaints(world)).toEqual([]);
});

habit(
  'a SLAAC subnet that is appended is no drift on the ports that Neutron puts on it',
  options,
  async (world) => {
    const zoned = { ...first, failureDomains: ['a'] };
    await build(world, { managedSubnets: [zoned] });
    await prefixesOf(world, 'm', { failureDomain: 'a' });
    await change(world, { managedSubnets: [zoned, pooled] });
    world.crash();
    await world.settle();
    const [{ status }] = await world.list('Port');
    expect([status.resource.fixedIPs.length, status.drift]).toEqual([2, undefined]);
  },
);

habit(
  'a subnet that was appended by mistake can be corrected or removed, until it works',
  options,
  async (world) => {
    await build(world, balanced({}));
    const mistakes = [
      [{ subnetPool: { filter: { name: 'v66' } } }, 'v66'],
      [{ ...pooled, ipv6AddressMode: undefined, prefixLength: 48 }, 'minimum allowed prefix is 64'],
      [{ cidr: '2001:db8:7::/64', subnetPool: pooled.subnetPool }, 'Cannot allocate requested subnet'],
    ];
    for (const [mistake, said] of mistakes) {
      const cluster = await change(world, { managedSubnets: [first, mistake, { cidr: '10.6.9.0/24' }] });
      expect(conditionOf(cluster, 'Ready')).toMatchObject({
        status: 'False',
        message: expect.stringMatching(said),
      });
      expect(cluster.status.correctableFields).toEqual(['managedSubnets.1', 'managedSubnets.2']);
      expect(cluster.status.network.subnets).toHaveLength(1);
    }
    await change(world, { managedSubnets: [first] });
    expect([await complaints(world), inCloud(world, 'subnets').length]).toEqual([[], 1]);

    await change(world, { managedSubnets: [first, pooled] });
    expect(await refusalsOf(world, { managedSubnets: [first] })).toEqual([
      expect.stringContaining('subnets can only be appended'),
    ]);
  },
);

habit('a subnet that a borrowed router refuses gives way to its correction', options, async (world) => {
  await world.manage('Router', 'theirs', {
    name: 'theirs',
    externalGateways: [{ networkRef: 'name:public' }],
  });
  await world.manage('Network', 'theirs', {});
  const taken = { cidr: '10.6.1.0/24' };
  await world.manage('Subnet', 'theirs', {
    networkRef: 'theirs',
    ipVersion: 4,
    routerRef: 'theirs',
    ...taken,
  });
  await world.settle();
  await build(world, { router: { filter: { name: 'theirs' } } });
  const refused = await change(world, { managedSubnets: [first, { ...taken, failureDomains: ['b'] }] });
  expect(conditionOf(refused, 'RouterReady').message).toContain('overlaps with cidr');
  expect(await prefixesOf(world, 'm', { failureDomain: 'b' })).toEqual([]);
  expect(await complaints(world)).toContainEqual(expect.stringContaining('subnet for the failure domain b'));

  const { status } = await change(world, {
    managedSubnets: [first, { cidr: '10.6.2.0/24', failureDomains: ['b'] }],
  });
  expect(status.network.subnets.map(({ cidr }) => cidr)).toEqual([first.cidr, '10.6.2.0/24']);
  expect(await prefixesOf(world, 'm', { failureDomain: 'b' })).toEqual(['10.6.2']);
  expect([await complaints(world), inCloud(world, 'subnets').length]).toEqual([[], 3]);
  for (const kind of [openStackMachines, 'Machine']) await world.delete(kind, 'm');
});

habit('a borrowed subnet can be appended, for new machines', options, async (world) => {
  const network = await networks.create(world.api, { name: 'theirs' });
  for (const [name, cidr] of [
    ['v4', first.cidr],
    ['v6', '2001:db8:6::/64'],
  ])
    await subnets.create(world.api, { network_id: network.id, name, cidr, ip_version: Number(name[1]) });
  const named = (...names) => ({ subnets: names.map((name) => ({ filter: { name } })) });
  const fixed = { enableFloatingIP: false, fixedIP: '10.6.0.9' };
  await build(world, { managedSubnets: undefined, apiServer: fixed, ...named('v4') });
  expect(conditionOf(await change(world, named('v4', 'v66')), 'NetworkReady').message).toContain('v66');
  await change(world, named('v4', 'v6'));
  expect(await prefixesOf(world, 'm', {})).toEqual(['10.6.0', '2001:db8:6']);
  expect(await refusalsOf(world, named('v4'))).toHaveLength(1);
  await world.delete(openStackMachines, 'm');
  await world.settle();
  await networks.remove(world.api, network);
});

habit('tags reach all that the cluster has made, and its machines stay ready', options, async (world) => {
  await build(world, { tags: ['kept', 'old'], bastion: { spec: instance }, ...balanced({}) });
  await applyMachine(world, 'c', 'm', { tags: ['own'], trunk: true }, { controlPlane: true });
  await world.wait(MINUTE);
  const tagged = (tag) =>
    Object.entries(world.cloud.inventory()).flatMap(([collection, rows]) =>
      rows.filter(({ tags }) => tags?.includes(tag)).map(({ id }) => `${collection} ${id}`),
    );
  const [all, own] = [tagged('old'), tagged('own')];
  const since = async () => conditionOf(await world.get(openStackMachines, 'm'), 'Ready').lastTransitionTime;
  const readySince = await since();
  expect(all.filter((each) => /^(servers|trunks|members)/.test(each))).toHaveLength(4);

  await change(world, { tags: ['kept', 'new'] });
  expect([tagged('old'), tagged('new'), tagged('kept'), tagged('own')]).toEqual([[], all, all, own]);
  expect(await since()).toBe(readySince);
});

habit('a port that cannot be added keeps no machine from serving the API', options, async (world) => {
  await build(world, balanced({}));
  const overQuota = {
    status: 403,
    headers: {},
    body: { faultstring: 'Quota has been met for resources: Listener' },
  };
  world.weather.call = ({ label }) => (/^POST .*\/listeners$/.test(label) ? () => overQuota : undefined);
  await change(world, balanced({ additionalPorts: [8132] }));
  await prefixesOf(world, 'm', { controlPlane: true });
  expect(membersOf(world)).toEqual(['IPv4 6443']);
  world.weather.call = () => undefined;
  await world.settle();
  expect(membersOf(world)).toEqual(['IPv4 6443', 'IPv4 8132']);
});

habit('a port may come back at any moment of its removal', options, async (world) => {
  await build(world, balanced({ additionalPorts: [8132] }));
  await prefixesOf(world, 'm', { controlPlane: true });
  for (const ms of [20, 2000, 5000]) {
    await world.patch(openStackClusters, 'c', { spec: balanced({ additionalPorts: null }) });
    await world.wait(ms);
    await change(world, balanced({ additionalPorts: [8132] }));
    expect([await complaints(world), membersOf(world)], `${ms} ms`).toEqual([[], ['IPv4 6443', 'IPv4 8132']]);
  }
});

for (const octavia of ['amphora', 'ovn']) {
  habit(
    `a dual-stack cluster on ${octavia} loses nothing with its status`,
    { profile: { ...options.profile, octavia } },
    async (world) => {
      const allowedCIDRs = ['192.0.2.0/24', '2001:db8:99::/48'];
      const managedSubnets = [pooled, first, pooled];
      const before = await build(world, { managedSubnets, ...balanced({ dualStack: true, allowedCIDRs }) });
      await prefixesOf(world, 'm', { controlPlane: true });
      const balancer = before.status.apiServerManagedLoadBalancer;
      expect(balancer).toMatchObject({
        internalIP: expect.stringMatching(/^10\.6\.0\./),
        additionalIPs: [expect.stringMatching(/^2001:db8:6:0:/)],
      });
      if (octavia === 'amphora')
        expect(balancer.allowedCIDRs).toEqual(expect.arrayContaining([...allowedCIDRs, '2001:db8:6:1::/64']));
      expect(membersOf(world)).toEqual(['IPv4 6443', 'IPv6 6443']);

      // As `clusterctl move` leaves it.
      world.kill();
      for (const { kind, metadata, status } of await world.objects())
        if (status) await world.patch(kind, metadata.name, { status: null }, 'status');
      const sent = [];
      world.weather.call = ({ to, changing, label }) => {
        if (to === 'cloud' && changing) sent.push(label);
      };
      world.start();
      const after = await current(world);
      expect([sent, await complaints(world)]).toEqual([[], []]);
      expect(after.status.network).toEqual(before.status.network);
    },
  );
}

const sweeping = { ...options, operator: { observePeriodMs: MINUTE } };

story('a router and a load balancer that are made again serve every subnet', sweeping, async (world) => {
  const managedSubnets = [first, pooled, { cidr: '10.6.1.0/24' }];
  const { status } = await build(world, { managedSubnets, ...balanced({ dualStack: true }) });
  await prefixesOf(world, 'm', { controlPlane: true });
  for (const part of ['router', 'load balancer']) await mishaps[part](world.api, status);
  const mended = await current(world);
  const joints = inCloud(world, 'ports').filter(
    ({ device_owner }) => device_owner === 'network:router_interface',
  );
  expect(joints.map(({ device_id }) => device_id)).toEqual(managedSubnets.map(() => mended.status.router.id));
  expect([await complaints(world), membersOf(world)]).toEqual([[], ['IPv4 6443', 'IPv6 6443']]);
  expect(mended.status.network).toEqual(status.network);
});

story("the spec may follow an admin who changes the router's address", sweeping, async (world) => {
  const [
    {
      id: network_id,
      subnets: [subnet_id],
    },
  ] = await networks.list(world.api, { 'router:external': true });
  const at = (fixedIP) => ({ managedRouter: { externalIPs: [{ subnet: { id: subnet_id }, fixedIP }] } });
  const { status } = await build(world, { identityRef: identityOf(world, 'admin'), ...at('127.77.0.50') });
  expect(await refusalsOf(world, at('127.77.0.51'))).toEqual([
    expect.stringContaining('openstack router set'),
  ]);
  const external_fixed_ips = [{ subnet_id, ip_address: '127.77.0.51' }];
  await routers.update(world.adminApi, status.router, {
    external_gateway_info: { network_id, external_fixed_ips },
  });
  await current(world);
  await change(world, at('127.77.0.51'));
  const [router] = await world.list('Router');
  expect([router.status.drift, await complaints(world)]).toEqual([undefined, []]);
});

habit('the pools and tags of a subnet that CAPO made can change', options, async (world) => {
  const name = `k8s-clusterapi-cluster-${world.namespace}-c`;
  const upTo = (end) => [{ start: '10.6.0.10', end }];
  const network = await networks.create(world.api, { name });
  const made = { name, network_id: network.id, ip_version: 4, ...first, allocation_pools: upTo('10.6.0.20') };
  const subnet = await subnets.create(world.api, made);
  await subnets.update(world.api, subnet, { tags: ['old', 'theirs'] });
  const spec = { managedSubnets: [{ ...first, allocationPools: upTo('10.6.0.20') }], tags: ['old'] };
  await applyCluster(world, 'c', spec, { metadata: { finalizers: [finalizerOf(openStackClusters)] } });
  await current(world);
  const { status } = await change(world, {
    managedSubnets: [{ ...first, allocationPools: upTo('10.6.0.30') }],
    tags: ['new'],
  });
  expect(status.network.subnets).toMatchObject([{ id: subnet.id, tags: ['new', 'theirs'] }]);
  expect(await subnets.get(world.api, subnet.id)).toMatchObject({ allocation_pools: upTo('10.6.0.30') });
});

habit('a cluster may have only IPv6, from a pool', options, async (world) => {
  const { apiServer } = balanced({});
  const { spec } = await build(world, {
    managedSubnets: [pooled],
    apiServer: { ...apiServer, enableFloatingIP: false },
  });
  expect(spec.controlPlaneEndpoint.host).toMatch(/^2001:db8:6:/);
  await prefixesOf(world, 'm', { controlPlane: true });
  expect([await complaints(world), membersOf(world)]).toEqual([[], ['IPv6 6443']]);
});

habit(
  'a subnet that its pool has no room for can be removed even while it is tried again',
  options,
  async (world) => {
    await build(world, {});
    await change(world, {
      managedSubnets: [first, { cidr: '2001:db8:7::/64', subnetPool: pooled.subnetPool }],
    });
    const verdicts = [];
    world.weather.call = ({ label }) => {
      if (!/^POST .*v2.0\/subnets$/.test(label)) return undefined;
      return async (call) => {
        await call.later(1000);
        verdicts.push(await refusalsOf(world, { managedSubnets: [first] }));
        return call.perform();
      };
    };
    await current(world);
    expect([verdicts.length > 0, verdicts.flat()]).toEqual([true, []]);
  },
);
