import { expect, test } from 'vitest';
import { stopped } from './harness.ts';

const neutron = '/network/v2.0';

test('missing extensions add up, and take their attributes and paths with them', async () => {
  const { call, create } = await stopped(['no-tags', 'no-trunks', 'no-port-security']);
  const aliases = (await call('GET', `${neutron}/extensions`)).extensions.map(({ alias }) => alias);
  expect(aliases.filter((alias) => /tag|trunk|^port-security$|^router$/.test(alias))).toEqual(['router']);
  const network = await create('network');
  expect(Object.keys(network).filter((key) => /tags|security|revision|_at$/.test(key))).toEqual([]);
  expect((await call('PUT', `${neutron}/networks/${network.id}/tags/a`)).status).toBe(404);
  expect((await call('GET', `${neutron}/networks?tags=a`)).networks).toContainEqual(network);
  expect((await call('GET', `${neutron}/trunks`)).status).toBe(404);
  expect(
    (await call('POST', `${neutron}/networks`, { network: { port_security_enabled: true } })).status,
  ).toBe(400);
});

test.each([
  [undefined, []],
  ['port-tags-at-creation', ['a']],
])('with the profile %s, a port created with tags has %j', async (profile, tags) => {
  const { create } = await stopped(profile);
  expect((await create('port', { network_id: (await create('network')).id, tags: ['a'] }))?.tags).toEqual(
    tags,
  );
});

test('a strict policy keeps more attributes for administrators', async () => {
  const { call, admin } = await stopped('strict-policy');
  const request = ['POST', `${neutron}/networks`, { network: { port_security_enabled: false } }];
  expect([(await call(...request)).status, (await admin(...request)).status]).toEqual([403, 201]);
});

test('an old Nova knows no newer microversion', async () => {
  const { call, boot } = await stopped('old-nova');
  expect((await call('GET', '/compute/v2.1')).version.version).toBe('2.38');
  expect((await call('GET', '/compute/v2.1/servers', undefined, '2.39')).status).toBe(406);
  expect((await boot({ tags: ['a'] })).status).toBe(400);
});

test('a soft-deleted server is neither listed nor a 404, and keeps its port until it is forced', async () => {
  const { cloud, call, subnet, boot, pass } = await stopped('soft-delete');
  const { path, read } = await boot({ networks: [{ uuid: (await subnet()).network_id }] });
  pass(1000);
  await call('DELETE', path);
  pass(1000);
  expect((await read()).status).toBe('SOFT_DELETED');
  expect((await call('GET', '/compute/v2.1/servers')).servers).toEqual([]);
  expect(cloud.inventory().ports).toHaveLength(1);
  await call('POST', `${path}/action`, { forceDelete: null });
  pass(1000);
  expect([await read(), cloud.inventory().ports]).toEqual([undefined, undefined]);
});

test('a full host is "No valid host"', async () => {
  const { boot, pass } = await stopped({ hostCores: 1 });
  const [first, second] = [await boot(), await boot()];
  pass(1000);
  expect([(await first.read()).status, (await second.read()).fault.message]).toEqual([
    'ACTIVE',
    expect.stringMatching(/^No valid host/),
  ]);
});

test("Nova's zones are not Cinder's, and an anti-affinity group spreads over them", async () => {
  const { call, boot, pass } = await stopped('different-zones');
  expect(
    (await call('POST', '/volume/v3/volumes', { volume: { size: 1, availability_zone: 'az1' } })).status,
  ).toBe(400);
  const { server_group } = await call('POST', '/compute/v2.1/os-server-groups', {
    server_group: { name: 'apart', policies: ['anti-affinity'] },
  });
  await boot({}, { group: server_group.id });
  const { read } = await boot({}, { group: server_group.id });
  pass(1000);
  expect((await read())['OS-EXT-AZ:availability_zone']).toBe('az2');
});

test('tight quotas hold until they are raised', async () => {
  const { admin, boot, create } = await stopped('tight-quotas');
  const { project_id } = await create('network');
  expect([await create('network'), (await boot()).status, (await boot()).status]).toEqual([
    undefined,
    202,
    403,
  ]);
  await admin('PUT', `/compute/v2.1/os-quota-sets/${project_id}`, { quota_set: { instances: 2 } });
  expect((await boot()).status).toBe(202);
});

test('of several external networks, only one is the default', async () => {
  const { admin } = await stopped('several-external-networks');
  const [{ id }] = (await admin('GET', `${neutron}/networks?name=public-2`)).networks;
  expect((await admin('PUT', `${neutron}/networks/${id}`, { network: { is_default: true } })).status).toBe(
    409,
  );
});

test('pages of two reach every item', async () => {
  const { call } = await stopped(['small-pages', 'several-external-networks']);
  async function pageSizes(target, key) {
    const page = await call('GET', target);
    const next = page[`${key}_links`]
      ?.find(({ rel }) => rel === 'next')
      ?.href.replace('http://cloud.test', '');
    return [page[key].length, ...(next ? await pageSizes(next, key) : [])];
  }
  expect(await pageSizes(`${neutron}/networks?router:external=true`, 'networks')).toEqual([2, 1]);
  expect(await pageSizes('/compute/v2.1/flavors', 'flavors')).toEqual([2, 2, 1]);
});

test('the OVN provider has no amphora, and lacks round robin and allowed CIDRs', async () => {
  const { cloud, call, subnet, pass } = await stopped('ovn-octavia');
  const create = (kind, attributes) =>
    call('POST', `/loadbalancer/v2/lbaas/${kind}s`, { [kind]: attributes });
  const { id: loadbalancer_id } = (await create('loadbalancer', { vip_subnet_id: (await subnet()).id }))
    .loadbalancer;
  pass(1000);
  expect(cloud.inventory().ports).toHaveLength(1);
  const tcp = { loadbalancer_id, protocol: 'TCP' };
  expect(
    (await create('listener', { ...tcp, protocol_port: 80, allowed_cidrs: ['10.0.0.0/8'] })).status,
  ).toBe(501);
  expect((await create('pool', { ...tcp, lb_algorithm: 'ROUND_ROBIN' })).status).toBe(501);
  expect((await create('pool', { ...tcp, lb_algorithm: 'SOURCE_IP_PORT' })).status).toBe(201);
});

test('the OVN provider checks health from a port of its own, and takes neither a VIP port nor a stray member', async () => {
  const { cloud, call, create, subnet, pass } = await stopped('ovn-octavia');
  const lbaas = '/loadbalancer/v2/lbaas';
  const { id: vip_subnet_id, network_id } = await subnet();
  const { id: vip_port_id, fixed_ips } = await create('port', { network_id });
  const post = (loadbalancer) => call('POST', `${lbaas}/loadbalancers`, { loadbalancer });
  const serving = (member) => {
    const healthmonitor = { type: 'TCP', delay: 5, timeout: 3, max_retries: 2 };
    const members = [{ address: fixed_ips[0].ip_address, protocol_port: 80, ...member }];
    return post({
      vip_subnet_id,
      pools: [{ protocol: 'TCP', lb_algorithm: 'SOURCE_IP_PORT', healthmonitor, members }],
    });
  };
  const owners = () => pass(1000) && cloud.inventory().ports.map((port) => port.device_owner);

  expect(await post({ vip_port_id })).toMatchObject({
    status: 500,
    faultstring: expect.stringMatching(/allocated/),
  });
  for (const member of [
    { monitor_port: 81 },
    { address: '10.9.0.1' },
    { address: 'fd00::1', subnet_id: vip_subnet_id },
  ])
    expect((await serving(member)).status).toBe(501);
  const { loadbalancer } = await serving({});
  expect(owners()).toEqual(['', 'ovn-lb:vip', 'ovn-lb-hm:distributed']);
  await call('DELETE', `${lbaas}/loadbalancers/${loadbalancer.id}?cascade=true`);
  expect(owners()).toEqual(['']);
});
