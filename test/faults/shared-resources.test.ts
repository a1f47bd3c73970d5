// Resources that several objects, or people, have a hand in: routes, rules, policies, limits and Secrets.
import { expect } from 'vitest';
import { secretText } from '../../src/kube/objects.ts';
import { keysOf } from '../../src/openstack/services/ec2-credentials.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { regions } from '../../src/openstack/services/regions.ts';
import { exchangeRoutes, routeKey } from '../../src/openstack/services/routes.ts';
import { securityGroupRules } from '../../src/openstack/services/security-groups.ts';
import { ADOPT } from '../../src/resources/ownership.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';
import { putAll } from './scenarios/kinds.ts';

const subnet = [
  ['Network', 'net', {}],
  ['Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' }],
];
const plug = ['RouterInterface', 'plug', { type: 'Subnet', routerRef: 'r', subnetRef: 'sub' }];
const route = (n, nextHop = '10.1.0.5') => ({ destination: `10.${n}.0.0/24`, nextHop });
const tcp = (port) => ({ ethertype: 'IPv4', protocol: 'tcp', portRange: { min: port, max: port } });

async function settleOn(world, ...objects) {
  await putAll(objects)(world);
  await world.settle();
}

const idOf = async (world, kind, name) => (await world.get(kind, name)).status.id;
const saidBy = async (world, kind, name) => (await world.get(kind, name)).status.conditions.at(-1).message;

/** Lets a few resyncs pass, each of which repairs everything. */
async function resync(world, kind, name) {
  await world.patch(kind, name, { spec: { resyncPeriod: '1m' } });
  await world.wait(3 * MINUTE);
  await world.patch(kind, name, { spec: { resyncPeriod: null } });
  await world.settle();
}

habit('a Router without routes keeps those of others, and drops only its own', {}, async (world) => {
  await settleOn(world, ...subnet, plug, ['Router', 'r', {}]);
  const id = await idOf(world, 'Router', 'r');
  const theirs = { destination: '10.7.0.0/24', nexthop: '10.1.0.7' };
  const routes = () => world.cloud.inventory().routers[0].routes.map(routeKey);
  await exchangeRoutes(world.api, id, [], [theirs]);
  await settleOn(world, ['Router', 'r', { description: 'edited' }]);
  await resync(world, 'Router', 'r');
  expect(routes()).toEqual([routeKey(theirs)]);
  expect((await world.get('Router', 'r')).status.drift).toBeUndefined();

  await settleOn(world, ['Router', 'r', { routes: [route(8)] }]);
  expect(routes()).toEqual(['10.8.0.0/24 via 10.1.0.5']);
  await exchangeRoutes(world.api, id, [], [theirs]);
  await settleOn(world, ['Router', 'r', {}]);
  expect(routes()).toEqual([routeKey(theirs)]);
  await exchangeRoutes(world.api, id, [theirs], []);
});

habit('a route waits for its interface, and keeps it while the router stays', {}, async (world) => {
  await settleOn(world, ...subnet, ['Router', 'r', { routes: [route(8)] }]);
  expect(await saidBy(world, 'Router', 'r')).toMatch(/^Waiting for the router to be joined.*10\.1\.0\.5/);
  await settleOn(world, plug);
  expect((await world.get('Router', 'r')).status.resource.routes).toEqual([route(8)]);
  await world.delete('RouterInterface', 'plug');
  await world.wait(MINUTE);
  expect(await saidBy(world, 'RouterInterface', 'plug')).toContain('the route to 10.8.0.0/24 via 10.1.0.5');
});

habit("an interface does not take its Port's port along", {}, async (world) => {
  await settleOn(
    world,
    ...subnet,
    ['Router', 'r', {}],
    ['Port', 'leg', { networkRef: 'net', addresses: [{ subnetRef: 'sub' }] }],
    ['RouterInterface', 'plug', { type: 'Port', routerRef: 'r', portRef: 'leg' }],
  );
  expect((await world.get('Port', 'leg')).status.resource.deviceID).toBe(await idOf(world, 'Router', 'r'));
  await world.delete('RouterInterface', 'plug');
  await world.settle();
  expect(await saidBy(world, 'RouterInterface', 'plug')).toContain('Port/leg');
  expect(world.cloud.inventory().ports).toHaveLength(1);
});

habit("a group's repair leaves the rules that have objects, made or adopted", {}, async (world) => {
  await settleOn(world, ['SecurityGroup', 'g', { rules: [tcp(22)] }]);
  const security_group_id = await idOf(world, 'SecurityGroup', 'g');
  for (const port of [81, 82]) {
    const ports = { port_range_min: port, port_range_max: port };
    await securityGroupRules.create(world.api, {
      security_group_id,
      direction: 'ingress',
      protocol: 'tcp',
      ...ports,
    });
  }
  await world.apply(
    'SecurityGroupRule',
    'adopted',
    { spec: { cloudCredentialsRef: world.member, resource: { securityGroupRef: 'g', ...tcp(81) } } },
    { annotations: { 'moorage.dev/adopt': 'name' } },
  );
  await settleOn(world, [
    'SecurityGroupRule',
    'made',
    { securityGroupRef: 'g', description: 'web', ...tcp(80) },
  ]);
  await settleOn(world, ['SecurityGroup', 'g', { rules: [tcp(23)] }]);
  const { status } = await world.get('SecurityGroup', 'g');
  expect(status.resource.rules.map(({ portRange, description }) => [portRange.min, description])).toEqual([
    [23, undefined],
    [80, 'web'],
    [81, undefined],
  ]);
  expect(status.drift).toBeUndefined();
});

habit('a QoS policy comes off with its ref, and one that others gave stays', {}, async (world) => {
  const policyOfNetwork = () => world.cloud.inventory().networks[0].qos_policy_id;
  await settleOn(world, ['QosPolicy', 'gold', {}], ['Network', 'net', { qosPolicyRef: 'gold' }]);
  const gold = await idOf(world, 'QosPolicy', 'gold');
  expect(policyOfNetwork()).toBe(gold);
  await settleOn(world, ['Network', 'net', {}]);
  expect(policyOfNetwork()).toBeNull();
  await networks.update(world.api, (await world.get('Network', 'net')).status, { qos_policy_id: gold });
  await resync(world, 'Network', 'net');
  expect(policyOfNetwork()).toBe(gold);
});

habit('a limit and a guarantee can rise and fall together', {}, async (world) => {
  for (const kbps of [100, 1000, 10]) {
    const rules = {
      bandwidthLimitRules: [{ direction: 'egress', maxKbps: kbps }],
      minimumBandwidthRules: [{ direction: 'egress', minKbps: kbps }],
    };
    await settleOn(world, ['QosPolicy', 'p', rules]);
    expect((await world.get('QosPolicy', 'p')).status.resource).toMatchObject(rules);
  }
});

habit('a Limit waits for its registered limit, and says that it cannot become 0', {}, async (world) => {
  const cores = { serviceRef: 'name:nova', resourceName: 'cores' };
  const limit = (resourceLimit) => ['Limit', 'l', { ...cores, projectRef: 'name:demo', resourceLimit }];
  await putAll([limit(4)])(world);
  await world.wait(MINUTE);
  expect(await saidBy(world, 'Limit', 'l')).toContain('Waiting for a registered limit on "cores"');
  await settleOn(world, ['RegisteredLimit', 'usual', { ...cores, defaultLimit: 2 }]);
  await settleOn(world, limit(0));
  expect(await saidBy(world, 'Limit', 'l')).toContain('cannot change a limit to 0');
});

habit('a Limit that Keystone does not list after a lost reply says how to adopt it', {}, async (world) => {
  const cores = { serviceRef: 'name:nova', resourceName: 'cores' };
  await settleOn(
    world,
    ['RegisteredLimit', 'usual', { ...cores, defaultLimit: 2 }],
    ['Project', 'other', {}],
  );
  let made;
  world.weather.call = ({ label }) =>
    made || !/^POST .*v3\/limits$/.test(label)
      ? undefined
      : async (call) => {
          await call.perform();
          [made] = world.cloud.inventory().limits;
          return call.cut();
        };
  await putAll([['Limit', 'l', { ...cores, projectRef: 'other', resourceLimit: 4 }]])(world);
  await world.wait(MINUTE);
  expect(await saidBy(world, 'Limit', 'l')).toContain('adopt the limit by its ID');
  await world.patch('Limit', 'l', { metadata: { annotations: { [ADOPT]: made.id } } });
  await world.settle();
  expect(await idOf(world, 'Limit', 'l')).toBe(made.id);
});

habit('groups that name each other back off while their creates are refused', {}, async (world) => {
  const { cloud } = world;
  const handle = cloud.handle.bind(cloud);
  const NeutronError = { type: 'NotFound', message: 'The project could not be found.', detail: '' };
  let creates = 0;
  cloud.handle = async (request) => {
    if (!request.body?.security_group) return handle(request);
    creates++;
    return { status: 404, body: { NeutronError } };
  };
  const group = (name, remoteGroupRef) => [
    'SecurityGroup',
    name,
    { rules: [{ ...tcp(22), remoteGroupRef }] },
  ];
  await putAll([group('a', 'b'), group('b', 'a')])(world);
  await world.wait(3 * MINUTE);
  expect(creates).toBeLessThan(30);
  cloud.handle = handle;
  await world.settle();
  expect((await world.get('SecurityGroup', 'a')).status.resource.rules).toMatchObject([
    { remoteGroupID: await idOf(world, 'SecurityGroup', 'b') },
  ]);
});

habit('a Region does not take the regions within it along', {}, async (world) => {
  await settleOn(world, ['Region', 'north', {}]);
  const child = await regions.create(world.adminApi, { name: 'north-1', parent_region_id: 'north' });
  await world.delete('Region', 'north');
  await world.wait(MINUTE);
  expect(await saidBy(world, 'Region', 'north')).toContain('region north-1');
  await regions.remove(world.adminApi, child);
});

habit("an EC2Credential repairs its own Secret, and never writes another's", {}, async (world) => {
  const textIn = async (name, key) => secretText(await world.get('Secret', name), key);
  await world.secret('theirs', { AWS_SECRET_ACCESS_KEY: 'kept' });
  await settleOn(world, ['EC2Credential', 'c', { secretName: 'theirs' }]);
  expect(await saidBy(world, 'EC2Credential', 'c')).toContain('Secret/theirs already exists');
  expect(await textIn('theirs', 'AWS_SECRET_ACCESS_KEY')).toBe('kept');

  await settleOn(world, ['EC2Credential', 'c', { secretName: 'keys' }]);
  const { access, secret } = await keysOf(
    world.api,
    (await world.get('EC2Credential', 'c')).status.ownership.id,
  );
  await world.patch('Secret', 'keys', { data: { AWS_SECRET_ACCESS_KEY: 'eA==' } });
  await world.settle();
  expect([await textIn('keys', 'AWS_ACCESS_KEY_ID'), await textIn('keys', 'AWS_SECRET_ACCESS_KEY')]).toEqual([
    access,
    secret,
  ]);
  expect(JSON.stringify([await world.get('EC2Credential', 'c'), world.trace])).not.toContain(secret);
});

for (const { alias, kind, fields } of [
  { alias: 'qos', kind: 'QosPolicy', fields: {} },
  {
    alias: 'rbac-policies',
    kind: 'RBACPolicy',
    fields: { networkRef: 'name:public', targetProjectRef: 'id:other' },
  },
]) {
  habit(
    `a ${kind} names the extension that the cloud lacks`,
    { profile: { withoutExtensions: [alias] } },
    async (world) => {
      await putAll([[kind, 'it', fields]])(world);
      await world.wait(MINUTE);
      expect(await saidBy(world, kind, 'it')).toContain(`the ${alias} extension`);
    },
  );
}
