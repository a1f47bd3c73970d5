import { expect } from 'vitest';
import { listeners, loadBalancers, pools } from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { failOver } from '../support/amphorae.ts';
import { provisionCluster } from '../support/capi.ts';
import { eventually } from '../support/eventually.ts';
import { subnetWithPorts } from '../support/topology.ts';
import { test } from '../support/world.ts';

const tcp = { type: 'TCP', delay: 5, timeout: 3, maxRetries: 2 };
const KINDS = ['LoadBalancer', 'Listener', 'Pool', 'Member'];

/** One of each kind, all called `a`. */
function chain(changes = {}) {
  const specs = {
    LoadBalancer: { vipSubnetRef: 'sub' },
    Listener: { loadBalancerRef: 'a', protocol: 'TCP', port: 443 },
    Pool: { listenerRef: 'a', protocol: 'TCP', algorithm: 'ROUND_ROBIN', monitor: tcp },
    Member: { poolRef: 'a', address: '10.7.0.50', port: 443 },
  };
  return KINDS.map((kind) => [kind, 'a', { ...specs[kind], ...changes[kind] }]);
}

/** Applies all at once. Returns each one's settled status, under `Kind/name`. */
async function settle(world, objects, more) {
  await Promise.all(objects.map(([kind, name, spec]) => world.manage(kind, name, spec, more)));
  const statuses = {};
  for (const [kind, name] of objects) {
    await world.settled(kind, name);
    const atRest = await world.until(kind, name, ({ status: { resource, drift } }) => {
      expect([resource.provisioningStatus, resource.monitor?.provisioningStatus ?? 'ACTIVE']).toEqual([
        'ACTIVE',
        'ACTIVE',
      ]);
      expect(drift).toBeUndefined();
    });
    statuses[`${kind}/${name}`] = atRest.status;
  }
  return statuses;
}

const atRest = (world, { id }) =>
  eventually(async () => expect((await loadBalancers.get(world.api, id)).provisioning_status).toBe('ACTIVE'));

test('a whole load balancer is created, changed and deleted at once, with no call refused', async ({
  world,
}) => {
  const refused = [];
  world.operator.onCall = (request, proceed) =>
    proceed().catch((error) => {
      if (request.service === 'loadbalancer' && request.method !== 'GET') refused.push(error.message);
      throw error;
    });
  await subnetWithPorts(world, []);
  const web = (listener, monitor, member) => [
    ['Listener', 'web', { loadBalancerRef: 'a', protocol: 'HTTP', port: 80, ...listener }],
    ['Pool', 'web', { listenerRef: 'web', protocol: 'HTTP', algorithm: 'ROUND_ROBIN', monitor }],
    ['Member', 'one', { poolRef: 'web', address: '10.7.0.51', port: 80, subnetRef: 'sub', ...member }],
    ['Member', 'two', { poolRef: 'web', address: '10.7.0.52', port: 80 }],
  ];
  const made = await settle(world, [
    ...chain({ LoadBalancer: { tags: ['x'], vipAddress: '10.7.0.9' } }),
    ...web({ allowedCIDRs: ['10.1.2.3/16', '10.2.0.0/16'], connectionLimit: 9 }, tcp, {
      weight: 5,
      monitorPort: 81,
    }),
  ]);
  expect(made).toMatchObject({
    'LoadBalancer/a': { resource: { vipAddress: '10.7.0.9', tags: ['x'] } },
    'Listener/web': {
      resource: { port: 80, allowedCIDRs: ['10.1.0.0/16', '10.2.0.0/16'], connectionLimit: 9 },
    },
    'Pool/web': { resource: { monitor: tcp, listenerIDs: [made['Listener/web'].id] } },
    'Member/one': { id: expect.stringMatching(/^[\w-]{36}$/), resource: { weight: 5, monitorPort: 81 } },
  });

  const http = { ...tcp, type: 'HTTP', urlPath: '/healthz' };
  const changed = await settle(world, [
    ...chain({
      LoadBalancer: { name: 'b', vipAddress: '10.7.0.9' },
      Pool: { description: 'api', monitor: { ...tcp, delay: 7 } },
    }),
    ...web({ timeoutClientData: 9000 }, http, {}),
  ]);
  expect(changed).toMatchObject({
    'LoadBalancer/a': { resource: { name: 'b' } },
    'Listener/web': { resource: { connectionLimit: -1, timeoutClientData: 9000 } },
    'Pool/a': {
      resource: { description: 'api', monitor: { id: made['Pool/a'].resource.monitor.id, delay: 7 } },
    },
    'Pool/web': { resource: { monitor: { ...http, expectedCodes: '200' } } },
    'Member/one': { resource: { weight: 1 } },
  });
  expect(changed['LoadBalancer/a'].resource.tags).toBeUndefined();
  expect(changed['Listener/web'].resource.allowedCIDRs).toBeUndefined();
  expect(changed['Member/one'].resource.monitorPort).toBeUndefined();

  await world.clear();
  expect(await loadBalancers.get(world.api, made['LoadBalancer/a'].id)).toBeUndefined();
  expect(refused).toEqual([]);
});

test('each kind is adopted by name and by ID, and a cascade waits for the parts that have objects', async ({
  world,
}) => {
  await subnetWithPorts(world, []);
  const objects = chain({ LoadBalancer: { name: world.namespace, cascade: true } });
  const detach = { managedOptions: { onDelete: 'detach' } };
  const made = await settle(world, objects, detach);
  const adopt = async (how, more) => {
    for (const kind of KINDS.toReversed()) await world.remove(kind, 'a');
    for (const [kind, name, spec] of objects) {
      const { id } = made[`${kind}/a`];
      await world.manage(kind, name, spec, {
        ...more,
        metadata: { annotations: { 'moorage.dev/adopt': how ?? id } },
      });
      expect((await world.settled(kind, name)).status.id).toBe(id);
    }
  };
  await adopt('name', detach);
  await adopt(undefined, {});
  await world.import('Member', 'seen', { id: made['Member/a'].id });
  expect((await world.settled('Member', 'seen')).status.resource.address).toBe('10.7.0.50');
  const inCloud = await members.get(world.api, made['Member/a'].id);
  expect(inCloud.tags).toEqual([made['Member/a'].ownership.mark]);

  await world.delete('LoadBalancer', 'a');
  await world.says(
    'LoadBalancer',
    'a',
    /^Waiting for Listener\/a to be deleted, since its resource would go/,
  );
  for (const kind of KINDS.slice(1)) await world.delete(kind, 'a');
  await world.gone('LoadBalancer', 'a');
  await world.says('Member', 'seen', 'resource has been deleted from OpenStack');
});

test('a listener that is made again gets its pool back', async ({ world }) => {
  await subnetWithPorts(world, []);
  const before = await settle(world, chain());
  await listeners.remove(world.api, before['Listener/a']);
  await atRest(world, before['LoadBalancer/a']);

  await world.patch('Listener', 'a', { spec: { resyncPeriod: '1s' } });
  const { status } = await world.until('Listener', 'a', (object) =>
    expect([undefined, before['Listener/a'].id]).not.toContain(object.status.id),
  );
  await world.until('Pool', 'a', (object) =>
    expect(object.status).toMatchObject({ id: before['Pool/a'].id, resource: { listenerIDs: [status.id] } }),
  );
  expect((await listeners.get(world.api, status.id)).default_pool_id).toBe(before['Pool/a'].id);
});

test("a lost reply makes no second pool, and a stranger's listener holds up deletion", async ({ world }) => {
  await subnetWithPorts(world, []);
  const balancer = (await settle(world, chain().slice(0, 1)))['LoadBalancer/a'];
  const crashed = world.operator.crashAfter(({ method }) => method === 'POST');
  await world.manage('Pool', 'a', { loadBalancerRef: 'a', protocol: 'TCP', algorithm: 'ROUND_ROBIN' });
  await crashed;
  await atRest(world, balancer);
  const theirs = await listeners.create(world.api, {
    loadbalancer_id: balancer.id,
    protocol: 'TCP',
    protocol_port: 22,
  });
  await world.operator.start();
  await world.settled('Pool', 'a');
  expect(await pools.find(world.api, { loadbalancer_id: balancer.id })).toHaveLength(1);

  await world.delete('LoadBalancer', 'a');
  await world.remove('Pool', 'a');
  await world.says('LoadBalancer', 'a', `Waiting for listener ${theirs.id} to be deleted`);
  await listeners.remove(world.api, theirs);
  await world.gone('LoadBalancer', 'a');
});

/** A flavor or a zone, with its profile. It is called after the namespace. */
async function offer(world, what, data) {
  const { adminApi, namespace: name } = world;
  const create = async (singular, fields) => {
    const path = [`${singular.replaceAll('_', '')}s`];
    const body = { [singular]: { name, ...fields } };
    const { id = name } = (await adminApi.request({ service: 'loadbalancer', method: 'POST', path, body }))[
      singular
    ];
    world.afterwards(() =>
      adminApi.request({ service: 'loadbalancer', method: 'DELETE', path: [...path, id] }),
    );
    return id;
  };
  const profile = what === 'flavor' ? 'flavorprofile' : `${what}_profile`;
  const profileId = await create(profile, {
    provider_name: 'amphora',
    [`${what}_data`]: JSON.stringify(data),
  });
  return create(what, { [`${what}_profile_id`]: profileId });
}

test("a load balancer, and a cluster's, have the flavor, zone and addresses asked for", async ({ world }) => {
  const { namespace: name } = world;
  const flavorID = await offer(world, 'flavor', { loadbalancer_topology: 'SINGLE' });
  await offer(world, 'availability_zone', { compute_zone: 'nova' });
  await world.manage('Network', 'vips', { name });
  await world.manage('Subnet', 'v4', { networkRef: 'vips', ipVersion: 4, cidr: '10.7.0.0/24' });
  await world.manage('Subnet', 'v6', { networkRef: 'vips', ipVersion: 6, cidr: 'fd00:7::/64' });
  const [vips, v4, v6] = await Promise.all([
    world.settled('Network', 'vips'),
    world.settled('Subnet', 'v4'),
    world.settled('Subnet', 'v6'),
  ]);
  const asked = { flavor: name, availabilityZone: name };
  const additionalVIPs = [{ subnetRef: 'v6', ip: 'fd00:7::9' }];
  await world.manage('LoadBalancer', 'wrong', { vipNetworkRef: 'vips', flavor: 'huge' });
  const managedLoadBalancer = { ...asked, provider: 'amphora', network: { filter: { name } } };
  const [made, { spec, status }] = await Promise.all([
    settle(world, [['LoadBalancer', 'a', { ...asked, vipNetworkRef: 'vips', additionalVIPs }]]),
    provisionCluster(world, 'c', { apiServer: { enableFloatingIP: false, managedLoadBalancer } }),
  ]);
  expect(made['LoadBalancer/a'].resource).toMatchObject({
    flavorID,
    availabilityZone: name,
    vipSubnetID: v4.status.id,
    additionalVIPs: [{ subnetID: v6.status.id, ip: 'fd00:7::9' }],
  });
  expect(await loadBalancers.get(world.api, status.apiServerManagedLoadBalancer.id)).toMatchObject({
    flavor_id: flavorID,
    availability_zone: name,
    vip_network_id: vips.status.id,
    vip_address: spec.controlPlaneEndpoint.host,
  });
  await world.says('LoadBalancer', 'wrong', /^Octavia has no flavor "huge"/);
});

test('a load balancer in ERROR says so, and can be deleted with its parts', async ({ createWorld }) => {
  const world = await createWorld({ simulator: {}, operator: { observePeriodMs: 3000 } });
  await subnetWithPorts(world, []);
  // The amphora needs a port on each member's subnet, and this one has no address left.
  await world.manage('Network', 'full');
  await world.manage('Subnet', 'full', {
    networkRef: 'full',
    ipVersion: 4,
    cidr: '10.8.0.0/30',
    enableDHCP: false,
  });
  await world.manage('Port', 'last', { networkRef: 'full', addresses: [{ subnetRef: 'full' }] });
  await settle(world, chain());
  await world.settled('Port', 'last');
  await world.manage('Member', 'b', { poolRef: 'a', address: '10.8.0.2', port: 80, subnetRef: 'full' });
  await world.says('Member', 'b', /^Octavia has it in ERROR/);
  const { status } = await world.settled('LoadBalancer', 'a');
  await eventually(() => failOver(world, status.id));
  await world.says('LoadBalancer', 'a', /^Octavia has it in ERROR/);
  await world.delete('Member', 'a');
  await world.says('Member', 'a', /^load balancer \S+ is in ERROR/);
  await world.delete('LoadBalancer', 'a');
  await world.says('LoadBalancer', 'a', /Waiting for Member\/b to be deleted/);
  await world.clear();
});

test('OVN works and says what it lacks, as does a cloud without Octavia', async ({ createWorld }) => {
  const [ovn, none] = await Promise.all(
    ['ovn-octavia', 'no-octavia'].map((profile) => createWorld({ simulator: { profile } })),
  );
  for (const world of [ovn, none]) await subnetWithPorts(world, []);
  await none.manage('LoadBalancer', 'a', { vipSubnetRef: 'sub' });
  expect(
    (await settle(ovn, chain({ Pool: { algorithm: 'SOURCE_IP_PORT' } })))['LoadBalancer/a'].resource.provider,
  ).toBe('ovn');
  await ovn.patch('Listener', 'a', { spec: { resource: { allowedCIDRs: ['10.0.0.0/8'] } } });
  await ovn.says('Listener', 'a', /ovn.*allowed_cidrs/);
  await none.says('LoadBalancer', 'a', /no .*(Octavia|load-balancer)/);
});
