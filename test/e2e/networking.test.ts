import { expect } from 'vitest';
import { ports } from '../../src/openstack/services/ports.ts';
import { routers } from '../../src/openstack/services/routers.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { changeSubports, trunks } from '../../src/openstack/services/trunks.ts';
import { externalNetwork, foreign, subnetWithPorts } from '../support/topology.ts';
import { test } from '../support/world.ts';

test('a spelling is not drift, and a network lists its subnets', async ({ world }) => {
  await world.manage('Network', 'net');
  await world.manage('Subnet', 'v6', {
    networkRef: 'net',
    ipVersion: 6,
    cidr: '2001:DB8:0:0::5/64',
    gateway: { type: 'IP', ip: '2001:DB8::0:1' },
    allocationPools: [{ start: '2001:db8::0010', end: '2001:DB8::FF' }],
    dnsNameservers: ['2001:db8:0::B', '2001:db8::a'],
    hostRoutes: [{ destination: '2001:DB8:1:0::/64', nextHop: '2001:db8::0:2' }],
  });
  const { status } = await world.settled('Subnet', 'v6');
  expect(status.drift).toBeUndefined();
  expect(status.resource).toMatchObject({
    cidr: '2001:db8::/64',
    dnsNameservers: ['2001:db8::b', '2001:db8::a'],
  });
  expect(world.operator.changes.map(({ method }) => method)).toEqual(['POST', 'POST']);

  await world.import('Subnet', 'found', { filter: { networkRef: 'net', cidr: '2001:0DB8::/64' } });
  expect((await world.settled('Subnet', 'found')).status.id).toBe(status.id);
  await world.until('Network', 'net', (net) => expect(net.status.resource.subnets).toEqual([status.id]));
  await world.remove('Subnet', 'v6');
  await world.until('Network', 'net', (net) => expect(net.status.resource.subnets).toBeUndefined());
});

test("a deletion names the stranger's port that blocks it", async ({ world }) => {
  await subnetWithPorts(world, []);
  await world.manage('Network', 'bare');
  await world.manage('SecurityGroup', 'group');
  await world.manage('Router', 'router');
  const idOf = async (kind, name) => (await world.settled(kind, name)).status.id;
  const [subnet_id, router] = [await idOf('Subnet', 'sub'), await idOf('Router', 'router')];
  const squatter = await foreign(world, ports, {
    name: 'squatter',
    network_id: await idOf('Network', 'net'),
    security_groups: [await idOf('SecurityGroup', 'group')],
  });
  const nameless = await foreign(world, ports, { network_id: await idOf('Network', 'bare') });
  const { port_id } = await routers.call(world.api, 'PUT', [router, 'add_router_interface'], { subnet_id });

  const blocked = [
    ['SecurityGroup', 'group', `In the way: port ${squatter.id} ("squatter").`],
    ['Network', 'bare', `In the way: port ${nameless.id}.`],
    ['Router', 'router', `In the way: port ${port_id} (network:router_interface ${router}).`],
    ['Subnet', 'sub', `port ${squatter.id} ("squatter")`],
  ];
  try {
    for (const [kind, name] of blocked) await world.delete(kind, name);
    for (const [kind, name, cause] of blocked) {
      await world.until(kind, name, ({ status }) => expect(status.conditions[1].message).toContain(cause));
    }
  } finally {
    await routers.call(world.api, 'PUT', [router, 'remove_router_interface'], { subnet_id });
    for (const port of [squatter, nameless]) await ports.remove(world.api, port);
  }
});

test("a router's gateway takes the address that is asked for", async ({ world }) => {
  const asAdmin = { cloudCredentialsRef: world.admin };
  await world.import('Network', 'public', { filter: { name: externalNetwork.slice('name:'.length) } });
  const { id: network_id } = (await world.settled('Network', 'public')).status;
  const [{ id: subnetID, allocation_pools }] = await subnets.list(world.adminApi, {
    network_id,
    ip_version: 4,
  });
  const taken = (await ports.list(world.adminApi, { network_id })).flatMap(({ fixed_ips }) => fixed_ips);
  const { end } = allocation_pools[0];
  const ip = [0, 1, 2, 3, 4, 5, 6, 7]
    .map((back) => end.replace(/\d+$/, (last) => String(last - back)))
    .find((address) => !taken.some(({ ip_address }) => ip_address === address));

  const externalGateways = [{ networkRef: 'public', fixedIPs: [{ subnetRef: `id:${subnetID}`, ip }] }];
  await world.manage('Router', 'router', { externalGateways }, asAdmin);
  expect((await world.settled('Router', 'router')).status.resource.externalGateways).toEqual([
    { networkID: network_id, fixedIPs: [{ subnetID, ip }] },
  ]);
});

test("a trunk keeps others' subports, and takes them with it on request", async ({ world }) => {
  const [, own] = await subnetWithPorts(world, ['parent', 'own']);
  const apply = (segmentationID) =>
    world.manage(
      'Trunk',
      'trunk',
      {
        portRef: 'parent',
        adminStateUp: false,
        deleteForeignSubports: true,
        subports: [{ portRef: 'own', segmentationType: 'vlan', segmentationID }],
      },
      { managedOptions: { foreignItems: 'keep' } },
    );
  const ownerIs = (owner) =>
    world.until('Port', 'own', ({ status }) => expect(status.resource.deviceOwner).toBe(owner));
  await apply(5);
  const { id } = (await world.settled('Trunk', 'trunk')).status;
  await ownerIs('trunk:subport');

  const network_id = (await world.get('Network', 'net')).status.id;
  const addPod = async (segmentation_id) => {
    const { id: port_id } = await foreign(world, ports, { network_id });
    const subport = { port_id, segmentation_type: 'vlan', segmentation_id };
    await changeSubports(world.api, await trunks.get(world.api, id), [], [subport]);
    return port_id;
  };
  const pod = await addPod(100);
  await apply(6);
  expect((await world.settled('Trunk', 'trunk')).status.resource).toMatchObject({
    adminStateUp: false,
    subports: [
      { portID: own, segmentationID: 6 },
      { portID: pod, segmentationID: 100 },
    ],
  });

  // The operator has not seen this one, and is killed while only its record leads to the two.
  await addPod(101);
  const crashed = world.operator.crashAfter(({ path }) => path.includes('remove_subports'));
  await world.delete('Trunk', 'trunk');
  await crashed;
  await world.operator.start();
  await world.gone('Trunk', 'trunk');
  const left = await ports.list(world.api, { network_id });
  expect(
    left
      .flatMap(({ name, device_owner }) => (device_owner.startsWith('network:') ? [] : name))
      .toSorted((a, b) => a.localeCompare(b)),
  ).toEqual(['own', 'parent']);
  await ownerIs(undefined);
});

test('a cloud without trunks is named as the cause', async ({ createWorld }) => {
  const world = await createWorld({ simulator: { profile: 'no-trunks' } });
  await subnetWithPorts(world, ['parent']);
  await world.manage('Trunk', 'trunk', { portRef: 'parent' });
  await world.says('Trunk', 'trunk', "this cloud's Neutron has no trunks (the trunk extension)");
});
