import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { containers } from '../../src/openstack/services/containers.ts';
import { dnsZones, recordSets } from '../../src/openstack/services/designate.ts';
import { images } from '../../src/openstack/services/images.ts';
import { services } from '../../src/openstack/services/keystone.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { act, shares } from '../../src/openstack/services/shares.ts';
import { ADOPT } from '../../src/resources/ownership.ts';
import { habit } from './rig/habit.ts';
import { IMAGE_SITE } from './rig/wires.ts';
import { MINUTE } from './rig/world.ts';
import { putAll } from './scenarios/kinds.ts';

const zone = ['DNSZone', 'zone', { name: 'example.test.', email: 'admin@example.org' }];
const subnet = [
  ['Network', 'net', {}],
  ['Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' }],
];
const record = (name, fields) => ['RecordSet', name, { zoneRef: 'zone', type: 'A', ...fields }];

async function after(world, objects, kind, name) {
  await putAll(objects)(world);
  await world.wait(3 * MINUTE);
  const object = await world.get(kind, name);
  return { ...object.status, says: conditionOf(object, 'Progressing').message };
}

habit(
  'a record follows a port that has no object, and a change of its own is only drift',
  { operator: { observePeriodMs: MINUTE } },
  async (world) => {
    const {
      resource: { networkID: network_id },
    } = await after(world, [zone, ...subnet], 'Subnet', 'sub');
    const port = await ports.create(world.api, {
      network_id,
      name: 'theirs',
      fixed_ips: [{ ip_address: '10.1.0.7' }],
    });
    const www = (objects = []) => after(world, objects, 'RecordSet', 'www');
    const follower = record('www', { records: ['192.0.2.1'], addressesFrom: [{ portRef: 'name:theirs' }] });
    expect((await www([follower])).resource.records).toEqual(['10.1.0.7', '192.0.2.1']);
    await ports.update(world.api, port, { fixed_ips: [{ ip_address: '10.1.0.8' }] });
    expect((await www()).resource.records).toEqual(['10.1.0.8', '192.0.2.1']);

    const [found] = await recordSets.find(world.api, { type: 'A' });
    await recordSets.update(world.api, found, { records: ['192.0.2.9'] });
    expect(await www()).toMatchObject({
      resource: { records: ['192.0.2.9'] },
      drift: [{ field: 'records' }],
    });
    await ports.remove(world.api, port);
    expect(await www()).toMatchObject({
      resource: { records: ['192.0.2.9'] },
      says: expect.stringContaining('Port/name:theirs'),
    });
  },
);

habit("a record takes a load balancer's address, of its own IP version only", {}, async (world) => {
  const addressesFrom = [{ loadBalancerRef: 'lb' }];
  const objects = [zone, ...subnet, ['LoadBalancer', 'lb', { vipSubnetRef: 'sub', vipAddress: '10.1.0.9' }]];
  const records = [record('four', { addressesFrom }), record('six', { type: 'AAAA', addressesFrom })];
  expect((await after(world, [...objects, ...records], 'RecordSet', 'four')).resource.records).toEqual([
    '10.1.0.9',
  ]);
  expect((await after(world, [], 'RecordSet', 'six')).says).toBe(
    'Waiting for an IPv6 address, which nothing in addressesFrom has',
  );
});

habit('a whole name that lacks its period is refused', {}, async (world) => {
  const { says } = await after(
    world,
    [zone, record('www.example.test', { records: ['192.0.2.1'] })],
    'RecordSet',
    'www.example.test',
  );
  expect(says).toContain('would become www.example.test.example.test.');
});

habit("a stranger's record set and container are left alone until they are adopted", {}, async (world) => {
  const { id: zone_id } = await after(world, [zone], 'DNSZone', 'zone');
  await recordSets.create(world.api, {
    zone_id,
    name: 'WWW.example.test.',
    type: 'A',
    records: ['192.0.2.1'],
  });
  const headers = { 'x-container-read': 'p:*', 'x-container-meta-temp-url-key': 'hush' };
  await world.api.request({ service: 'objectstore', method: 'PUT', path: ['box'], headers });
  const objects = [
    record('www', { records: ['192.0.2.2'] }),
    ['SwiftContainer', 'box', { readACL: ['.r:*'] }],
  ];
  for (const [kind, name] of objects)
    expect((await after(world, objects, kind, name)).causes).toMatchObject([{ code: 'NameTaken' }]);
  expect((await containers.get(world.api, 'box')).read).toEqual(['p:*']);

  for (const [kind, name] of objects)
    await world.patch(kind, name, { metadata: { annotations: { [ADOPT]: 'name' } } });
  expect((await after(world, [], 'RecordSet', 'www')).resource.records).toEqual(['192.0.2.2']);
  const box = await after(world, [], 'SwiftContainer', 'box');
  expect([box.resource.readACL, box.resource.metadata]).toEqual([['.r:*'], undefined]);
  const shown = await world.api.request({
    service: 'objectstore',
    method: 'HEAD',
    path: ['box'],
    reads: 'headers',
  });
  expect(shown['x-container-meta-temp-url-key']).toBe('hush');
});

for (const how of ['made', 'adopted'])
  habit(
    `a stranger's container is not taken for the one that we ${how}`,
    { operator: { observePeriodMs: MINUTE } },
    async (world) => {
      const box = (readACL) =>
        after(world, [['SwiftContainer', 'box', { readACL }]], 'SwiftContainer', 'box');
      if (how === 'adopted') await containers.create(world.api, { name: 'box' });
      await box([]);
      if (how === 'adopted')
        await world.patch('SwiftContainer', 'box', { metadata: { annotations: { [ADOPT]: 'name' } } });
      expect((await box([])).causes).toBeUndefined();
      await containers.remove(world.api, { name: 'box' });
      await containers.create(world.api, { name: 'box' });
      await world.wait(2 * MINUTE);
      expect((await box(['.r:*'])).causes).toMatchObject([{ code: 'NameTaken' }]);
      await world.delete('SwiftContainer', 'box');
      await world.wait(MINUTE);
      const theirs = await containers.get(world.api, 'box');
      expect([theirs.read, theirs.metadata]).toEqual([[], {}]);
      await containers.remove(world.api, theirs);
    },
  );

habit('a share that keeps foreign items drops only its own access rules', {}, async (world) => {
  async function allow(...clients) {
    const accessRules = clients.map((accessTo) => ({ accessType: 'ip', accessTo }));
    const more = { managedOptions: { foreignItems: 'keep' } };
    await world.manage('Share', 'files', { size: 1, shareProto: 'NFS', accessRules }, more);
    await world.settle();
    return (await world.get('Share', 'files')).status;
  }
  const share = await allow('10.0.0.1');
  await act(world.api, share, {
    allow_access: { access_type: 'ip', access_to: '10.0.0.9', access_level: 'rw' },
  });
  await world.settle();
  await allow('10.0.0.1', '10.0.0.2');
  const { resource, drift } = await allow('10.0.0.2');
  expect(resource.accessRules.map(({ accessTo }) => accessTo)).toEqual(['10.0.0.2', '10.0.0.9']);
  expect(drift).toBeUndefined();
});

habit('nothing is made under an ID that no URL can hold', {}, async (world) => {
  const publicKey = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJdD7y3aLq454yWBdwLWbieU1ebz9/cu7/QEXn9OIeZJ';
  const objects = [
    ['Region', 'slash', { name: 'eu/west' }],
    ['Region', 'dots', { name: '..' }],
    ['KeyPair', 'dot', { name: '.', publicKey }],
    ['Flavor', 'dots', { id: '..', ram: 64, vcpus: 1, disk: 1 }],
  ];
  await putAll(objects)(world);
  for (const [kind, name] of objects)
    expect((await after(world, [], kind, name)).says).toContain('it is used in URLs');
});

habit("an image's firmware reaches Glance under the name that Nova reads", {}, async (world) => {
  const content = { diskFormat: 'raw', download: { url: `${IMAGE_SITE}/disk` } };
  const properties = { hardware: { firmwareType: 'uefi' } };
  const { id } = await after(world, [['Image', 'efi', { content, properties }]], 'Image', 'efi');
  expect(await images.get(world.api, id)).toMatchObject({ hw_firmware_type: 'uefi' });
});

habit('a zone waits for a record set that names it by ID, whatever it may delete', {}, async (world) => {
  const [kind, name, fields] = zone;
  const { id } = await after(world, [[kind, name, { ...fields, deleteForeignRecords: true }]], kind, name);
  await after(world, [record('www', { zoneRef: `id:${id}`, records: ['192.0.2.1'] })], 'RecordSet', 'www');
  await world.delete(kind, name);
  expect((await after(world, [], kind, name)).causes).toMatchObject([{ code: 'WouldTakeAlong' }]);
  expect(await dnsZones.get(world.api, id)).toMatchObject({ status: 'ACTIVE' });
});

habit('a cloud without the service is told by its name', {}, async (world) => {
  world.kill();
  for (const type of ['dns', 'object-store', 'sharev2']) {
    const [service] = await services.find(world.adminApi, { type });
    await services.update(world.adminApi, service, { enabled: false });
  }
  world.start();
  expect((await after(world, [zone], 'DNSZone', 'zone')).says).toContain('catalog has no Designate (dns)');
  const { says } = await after(world, [['SwiftContainer', 'box', {}]], 'SwiftContainer', 'box');
  expect(says).toContain('catalog has no Swift (object-store)');
  const share = ['Share', 'files', { size: 1, shareProto: 'NFS' }];
  expect((await after(world, [share], 'Share', 'files')).says).toContain('catalog has no Manila');
});

habit('lists are read to their end', { profile: 'small-pages' }, async (world) => {
  const objects = ['a', 'b', 'c', 'd', 'e'].flatMap((name) => [
    ['DNSZone', name, { name: `${name}.test.`, email: 'admin@example.org' }],
    ['SwiftContainer', name, {}],
    ['Share', name, { size: 1, shareProto: 'NFS' }],
  ]);
  await after(world, objects, 'Share', 'e');
  const lists = [dnsZones, recordSets, containers, shares].map((each) => each.find(world.api, {}));
  expect((await Promise.all(lists)).map(({ length }) => length)).toEqual([5, 10, 5, 5]);
});

habit('a container whose marking is refused is not taken for lost', {}, async (world) => {
  await containers.create(world.api, { name: 'box' });
  let posts = 0;
  world.weather.call = ({ label }) =>
    /^POST .*\/box$/.test(label) && posts++ === 0 ? (call) => call.answer(403) : undefined;
  await world.apply(
    'SwiftContainer',
    'box',
    { spec: { cloudCredentialsRef: world.member, resource: {} } },
    { annotations: { [ADOPT]: 'name' } },
  );
  expect((await after(world, [], 'SwiftContainer', 'box')).causes).toBeUndefined();
  expect(posts).toBe(2);
});
