import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { ids, nowhere } from './client.ts';
import { expectRefusals, reaches, test as base, unique, vanishes } from './cloud.ts';

const test = base.extend({
  server: async ({ member }, use) => {
    const [image] = await member.get('image/images?name=cirros');
    await use((attributes = {}) => ({
      name: 'web',
      flavorRef: '1',
      imageRef: image.id,
      networks: 'none',
      ...attributes,
    }));
  },
});

const boot = 'compute/servers 2.90';

describe.concurrent('Nova', () => {
  test('microversions decide what is known', async ({ member, admin, make }) => {
    expect(await member.refusal('GET', 'compute/flavors 2.200')).toMatch(/^406.*not supported by the API/);
    expect((await member.call('GET', 'compute/flavors/1 latest')).headers.get('openstack-api-version')).toBe(
      'compute 2.100',
    );
    const flavor = {
      name: unique(),
      ram: 1,
      vcpus: 1,
      disk: 0,
      description: 'small',
      'os-flavor-access:is_public': false,
    };
    expect(await admin.refusal('POST', 'compute/flavors 2.54', { flavor })).toMatch(
      /^400.*'description' was unexpected/,
    );
    expect(await member.refusal('POST', 'compute/flavors 2.55', { flavor })).toMatch(/^403/);
    const { id } = await make('compute/flavors 2.55', { flavor }, admin);
    expect(await admin.refusal('POST', 'compute/flavors 2.55', { flavor })).toMatch(/^409/);
    await admin.ok('POST', `compute/flavors/${id}/os-extra_specs`, { extra_specs: { a: 'b' } });
    expect(await admin.get(`compute/flavors/${id} 2.61`)).toMatchObject({
      swap: '',
      extra_specs: { a: 'b' },
    });
    expect(await admin.get(`compute/flavors/${id} 2.75`)).toMatchObject({ swap: 0 });
    expect(await member.refusal('GET', `compute/flavors/${id}`)).toMatch(/^404/);
    expect(ids(await admin.get('compute/flavors'))).not.toContain(id);
    expect(ids(await admin.get('compute/flavors?is_public=None'))).toContain(id);
  });

  test('key pairs are checked and fingerprinted', async ({ member }) => {
    const keypair = {
      name: 'key',
      public_key: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl me',
    };
    const create = (changes) =>
      member.refusal('POST', 'compute/os-keypairs 2.2', { keypair: { ...keypair, ...changes } });
    expect(await create({})).toMatch(/^201.*65:96:2d:fc:e8:d5:a9:11:64:0c:0f:ea:00:6e:5b:bd/);
    expect(await create({})).toMatch(/^409/);
    expect(await create({ name: 'other', public_key: 'ssh-rsa AAAA' })).toMatch(
      /^400.*failed to generate fingerprint/,
    );
    expect(await create({ name: 'a.b' })).toMatch(/^400.*Only expected characters/);
    expect(await member.refusal('DELETE', 'compute/os-keypairs/key')).toMatch(/^202/);
  });

  test('a boot that cannot work is refused at once', async ({ member, admin, server }) => {
    const cases = [
      [{ flavorRef: 'none' }, /^400.*Flavor none could not be found/],
      [{ imageRef: nowhere }, /^400.*Can not find requested image/],
      [{ imageRef: '' }, /^400.*Missing imageRef/],
      [{ networks: undefined }, /^400.*'networks' is a required property/],
      [{ networks: [{ port: nowhere }] }, /^400.*Port id .* could not be found/],
      [{ key_name: 'none' }, /^400.*Invalid key_name/],
      [{ availability_zone: 'moon' }, /^400.*zone is not available/],
      [{ tags: ['a/b'] }, /^400/],
      [{ tags: ['x'.repeat(61)] }, /^400/],
      [{ metadata: { 'a/b': 'c' } }, /^400/],
    ];
    await expectRefusals((attributes) => member.refusal('POST', boot, { server: server(attributes) }), cases);
    await admin.ok('PUT', `compute/os-quota-sets/${member.projectId}`, { quota_set: { instances: 0 } });
    expect(await member.refusal('POST', boot, { server: server() })).toMatch(
      /^403.*Quota exceeded for instances: Requested 1, but already used 0 of 0/,
    );
    expect((await member.get('compute/limits')).absolute.maxTotalInstances).toBe(0);
    await admin.ok('DELETE', `compute/os-quota-sets/${member.projectId}`);
  });

  test('the console gives its last lines', async ({ member, make, server }) => {
    const { id } = await make(boot, { server: server() });
    await reaches(member, `compute/servers/${id}`, { status: 'ACTIVE' });
    const read = (asked) =>
      member.ok('POST', `compute/servers/${id}/action`, { 'os-getConsoleOutput': asked });
    expect(await read({})).toMatch(/\nLAST LINE$/);
    expect(await read({ length: 1 })).toBe('LAST LINE');
  });

  test('ports and volumes follow a server, some time after each call', async ({
    member,
    make,
    port,
    server,
  }) => {
    const [first, second] = [await port(), await port()];
    const volume = await make('volume/volumes', { volume: { size: 1 } });
    const volumePath = `volume/volumes/${volume.id}`;
    await reaches(member, volumePath, { status: 'available' });
    const { id } = await make(boot, { server: server({ networks: [{ port: first.id }] }) });
    const path = `compute/servers/${id}`;
    const attach = { volumeAttachment: { volumeId: volume.id } };
    expect(await member.refusal('POST', `${path}/os-volume_attachments`, attach)).toMatch(
      /^409.*vm_state building/,
    );

    await reaches(member, path, {
      status: 'ACTIVE',
      addresses: { inside: [{ addr: first.fixed_ips[0].ip_address, 'OS-EXT-IPS:type': 'fixed' }] },
    });
    await reaches(member, `network/ports/${first.id}`, {
      status: 'ACTIVE',
      device_id: id,
      device_owner: 'compute:nova',
    });
    expect(
      await member.refusal('POST', boot, { server: server({ networks: [{ port: first.id }] }) }),
    ).toMatch(/^409.*still in use/);
    await member.ok('POST', `${path}/os-interface`, { interfaceAttachment: { port_id: second.id } });
    expect(await member.get(`${path}/os-interface`)).toHaveLength(2);
    await member.ok('DELETE', `${path}/os-interface/${second.id}`);
    await reaches(member, `network/ports/${second.id}`, { status: 'DOWN', device_id: '' });

    expect(await member.ok('POST', `${path}/os-volume_attachments`, attach)).toMatchObject({
      device: '/dev/sdb',
    });
    await reaches(member, volumePath, {
      status: 'in-use',
      attachments: [{ server_id: id, device: '/dev/sdb' }],
    });
    expect(await member.refusal('POST', `${path}/os-volume_attachments`, attach)).toMatch(
      /^400.*already attached/,
    );
    expect(await member.refusal('DELETE', volumePath)).toMatch(/^400.*Volume status must be available/);

    await member.ok('DELETE', path);
    await vanishes(member, path);
    await reaches(member, volumePath, { status: 'available', attachments: [] });
    await reaches(member, `network/ports/${first.id}`, { status: 'DOWN', device_id: '', device_owner: '' });
  });

  test('what Nova made for a server goes with it', async ({ member, make, subnet, server }) => {
    const root = {
      source_type: 'image',
      uuid: server().imageRef,
      destination_type: 'volume',
      volume_size: 1,
      boot_index: 0,
      delete_on_termination: true,
    };
    const { id } = await make(boot, {
      server: server({
        imageRef: '',
        networks: [{ uuid: subnet.network_id }],
        block_device_mapping_v2: [root],
      }),
    });
    const path = `compute/servers/${id}`;
    await reaches(member, path, { status: 'ACTIVE', image: '' });
    const [volume] = await member.get('volume/volumes/detail');
    expect(volume).toMatchObject({ status: 'in-use', bootable: 'true' });
    expect(await member.refusal('DELETE', `${path}/os-volume_attachments/${volume.id}`)).toMatch(
      /^400.*root device/,
    );
    await member.ok('DELETE', path);
    await vanishes(member, `volume/volumes/${volume.id}`);
    await eventually(async () => expect(await member.get('network/ports')).toEqual([]));
  });

  test("a volume stays once its flag is cleared, and Nova's own port once it has no device", async ({
    member,
    make,
    defer,
    subnet,
    server,
  }) => {
    const volume = await make('volume/volumes', { volume: { size: 1 } });
    await reaches(member, `volume/volumes/${volume.id}`, { status: 'available' });
    const { id } = await make(boot, { server: server({ networks: [{ uuid: subnet.network_id }] }) });
    const path = `compute/servers/${id}`;
    await reaches(member, path, { status: 'ACTIVE' });
    const flagged = (delete_on_termination) => ({
      volumeAttachment: { volumeId: volume.id, delete_on_termination },
    });
    await member.ok('POST', `${path}/os-volume_attachments 2.79`, flagged(true));
    await reaches(member, `volume/volumes/${volume.id}`, { status: 'in-use' });
    const attachment = `${path}/os-volume_attachments/${volume.id}`;
    expect(await member.refusal('PUT', `${attachment} 2.84`, flagged(false))).toMatch(/^400/);
    await member.ok('PUT', `${attachment} 2.85`, flagged(false));
    expect(await member.get(`${path} 2.79`)).toMatchObject({
      'os-extended-volumes:volumes_attached': [{ id: volume.id, delete_on_termination: false }],
    });
    const [port] = await member.get(`network/ports?device_id=${id}`);
    defer(() => member.ok('DELETE', `network/ports/${port.id}`));
    await member.ok('PUT', `network/ports/${port.id}`, { port: { device_id: '', device_owner: '' } });

    await member.ok('DELETE', path);
    await vanishes(member, path);
    await reaches(member, `volume/volumes/${volume.id}`, { status: 'available' });
    await reaches(member, `network/ports/${port.id}`, { device_id: '' });
  });

  test('a resize waits to be confirmed, and one that finds no host shows only in the log', async ({
    admin,
    member,
    make,
    server,
  }) => {
    const huge = await make(
      'compute/flavors',
      { flavor: { name: unique(), vcpus: 200_000, ram: 64, disk: 1 } },
      admin,
    );
    const { id } = await make(boot, { server: server() });
    const path = `compute/servers/${id}`;
    const act = (action) => member.refusal('POST', `${path}/action`, action);
    await reaches(member, path, { status: 'ACTIVE' });
    expect(await act({ resize: { flavorRef: '1' } })).toMatch(/^400.*must change flavor/);
    expect(await act({ resize: { flavorRef: 'none' } })).toMatch(/^400.*Flavor none could not be found/);
    expect(await act({ confirmResize: null })).toMatch(/^409/);

    expect(await act({ resize: { flavorRef: huge.id } })).toMatch(/^202/);
    const log = `${path}/os-instance-actions`;
    const [{ action, request_id }] = await member.get(log);
    expect(action).toBe('resize');
    const failed = expect.objectContaining({ event: 'conductor_migrate_server', result: 'Error' });
    const { events } = await reaches(member, `${log}/${request_id} 2.84`, {
      events: expect.arrayContaining([failed]),
    });
    expect(events.filter(({ details }) => details)).toEqual([]);
    expect(JSON.stringify(await admin.get(`${log}/${request_id} 2.84`))).toContain('No valid host');
    await reaches(member, path, { status: 'ACTIVE', flavor: { id: '1' }, 'OS-EXT-STS:task_state': null });

    await member.ok('POST', `${path}/action`, { 'os-stop': null });
    await reaches(member, path, { status: 'SHUTOFF' });
    expect(await act({ resize: { flavorRef: '2' } })).toMatch(/^202/);
    expect(await member.get(path)).toMatchObject({ status: 'RESIZE' });
    expect(await act({ resize: { flavorRef: '2' } })).toMatch(/^409/);
    await reaches(member, path, {
      status: 'VERIFY_RESIZE',
      flavor: { id: '2' },
      'OS-EXT-STS:task_state': null,
    });
    await eventually(async () => expect(await act({ confirmResize: null })).toMatch(/^204/));
    expect(await act({ confirmResize: null })).toMatch(/^40[09]/);
    await reaches(member, path, { status: 'SHUTOFF', flavor: { id: '2' } });
  });

  test('lists drop unknown filters, and only changes-since shows the deleted', async ({
    member,
    make,
    server,
  }) => {
    const group = await make('compute/os-server-groups 2.64', {
      server_group: { name: 'apart', policy: 'anti-affinity' },
    });
    const inGroup = (attributes) =>
      make(boot, { server: server(attributes), 'os:scheduler_hints': { group: group.id } });
    const placed = await inGroup({ name: 'web-1', tags: ['a'], metadata: { k: 'v' } });
    const path = `compute/servers/${placed.id}`;
    await reaches(member, `${path} 2.90`, {
      status: 'ACTIVE',
      server_groups: [group.id],
      'OS-EXT-SRV-ATTR:hostname': 'web-1',
    });
    const failed = await inGroup({ name: 'web-10' });
    await reaches(member, `compute/servers/${failed.id}`, {
      status: 'ERROR',
      fault: { message: expect.stringMatching(/^No valid host/) },
    });
    expect(
      await member.refusal('POST', `compute/servers/${failed.id}/metadata`, { metadata: { a: 'b' } }),
    ).toMatch(/^409/);

    const listed = async (query) => ids(await member.get(`compute/servers/detail?${query}`));
    expect(await listed('name=web-1')).toEqual(ids([placed, failed]));
    expect(await listed('name=%5Eweb-1$')).toEqual([placed.id]);
    expect(await listed(`uuid=${placed.id} 2.90`)).toEqual(ids([placed, failed]));
    expect(await listed('tags=a 2.25')).toEqual(ids([placed, failed]));
    expect(await listed('tags=a 2.26')).toEqual([placed.id]);
    expect(await member.refusal('GET', 'compute/servers?colour=red 2.75')).toMatch(/^400/);
    expect(await member.refusal('GET', 'compute/servers?status=red 2.38')).toMatch(/^400.*Invalid status/);
    expect(await listed(`metadata=${encodeURIComponent('{"k":"v"}')} 2.90`)).toEqual(ids([placed, failed]));

    await member.ok('POST', `${path}/action`, { 'os-stop': null });
    const { updated } = await reaches(member, path, { status: 'SHUTOFF' });
    await member.ok('PUT', `${path}/tags 2.26`, { tags: ['b'] });
    expect(await member.get(`${path} 2.26`)).toMatchObject({ tags: ['b'], updated });

    await member.ok('DELETE', path);
    await vanishes(member, path);
    expect(await listed('')).toEqual([failed.id]);
    expect(await member.get(`compute/servers/detail?changes-since=${updated}`)).toContainEqual(
      expect.objectContaining({ id: placed.id, status: 'DELETED' }),
    );
  });
});
