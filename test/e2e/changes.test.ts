// What is running is changed in place.
import { Readable } from 'node:stream';
import { describe, expect } from 'vitest';
import { images, uploadImage } from '../../src/openstack/services/images.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { commandsFor, manifest } from '../support/commands.ts';
import { disk } from '../support/disks.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { foreign } from '../support/topology.ts';
import { test } from '../support/world.ts';

const edited = async (world, kind, fields, more) => {
  await world.manage(kind, 'a', fields, more);
  return (await world.settled(kind, 'a')).status;
};

describe.concurrent('in place', () => {
  test('a server is stopped, rebuilt and started, while its volume grows and its port gains an address', async ({
    world,
  }) => {
    const allowed = { managedOptions: { allowDisruption: ['Rebuild'] } };
    const spec = (more) => serverOn(['a'], { volumes: [{ volumeRef: 'a' }], ...more });
    await networkWithPorts(world, 'a');
    await world.manage('Volume', 'a', { size: 1, metadata: [{ name: 'old', value: '1' }] });
    await world.manage('VolumeType', 'a', { name: world.namespace }, { cloudCredentialsRef: world.admin });
    const image = await foreign(world, images, {
      name: world.namespace,
      disk_format: 'raw',
      container_format: 'bare',
    });
    await uploadImage(world.api, image.id, Readable.from([disk]));
    const imageRef = `id:${image.id}`;
    const { id } = await edited(world, 'Server', spec());

    const volume = { size: 2, metadata: [{ name: 'new', value: '2' }] };
    const { json } = await commandsFor(world).plan([
      manifest(world, 'Volume', 'a', volume),
      manifest(world, 'Server', 'a', spec({ powerState: 'Off' })),
    ]);
    expect(
      json.steps.map(({ kind, changes, disruptions }) => [
        kind,
        changes.map(({ field }) => field),
        disruptions,
      ]),
    ).toEqual(
      expect.arrayContaining([
        ['Volume', ['size', 'metadata'], undefined],
        ['Server', ['power_state'], ['Stop']],
      ]),
    );
    const grown = await edited(world, 'Volume', volume);
    expect(grown.resource).toMatchObject({ size: 2, status: 'in-use' });
    expect(grown.resource.metadata.map(({ name }) => name).filter((name) => /old|new/.test(name))).toEqual([
      'new',
    ]);
    await expect(world.manage('Volume', 'a', { ...volume, size: 1 })).rejects.toThrow(
      'size cannot be less than the volume has',
    );
    expect((await edited(world, 'Volume', { ...volume, volumeTypeRef: 'a' })).resource.volumeType).toBe(
      world.namespace,
    );

    const [{ ip }] = (await world.get('Port', 'a')).status.resource.fixedIPs;
    const addresses = [{ subnetRef: 'net' }, { ip: ip.replace(/\d+$/, '251') }];
    const { fixedIPs } = (await edited(world, 'Port', { networkRef: 'net', addresses })).resource;
    expect(new Set(fixedIPs.map((each) => each.ip))).toEqual(new Set([ip, addresses[1].ip]));

    expect((await edited(world, 'Server', spec({ powerState: 'Off' }))).resource.status).toBe('SHUTOFF');
    await expect(world.manage('Server', 'a', spec({ imageRef }))).rejects.toThrow(
      'allowDisruption lists Rebuild',
    );
    await edited(world, 'Server', spec({ imageRef, powerState: 'Off' }), allowed);
    expect(await servers.get(world.api, id)).toMatchObject({ status: 'SHUTOFF', image: { id: image.id } });
    expect(await edited(world, 'Server', spec({ imageRef, powerState: 'On' }))).toMatchObject({
      id,
      resource: { status: 'ACTIVE' },
    });
  });

  test('a router gains and loses its gateway, and the smaller fields follow their edits', async ({
    world,
  }) => {
    const { id } = await edited(world, 'Router', { name: 'a' });
    const joined = await edited(world, 'Router', {
      name: 'a',
      externalGateways: [{ networkRef: 'name:public' }],
    });
    expect([joined.id, joined.resource.externalGateways.length]).toEqual([id, 1]);
    expect((await edited(world, 'Router', { name: 'a' })).resource.externalGateways).toBeUndefined();

    const admin = { cloudCredentialsRef: world.admin };
    const flavor = { name: world.namespace, vcpus: 1, ram: 64, disk: 1 };
    for (const [kind, before, change, more] of [
      ['SecurityGroup', {}, { stateful: false }],
      ['Network', {}, { dnsDomain: 'example.org.' }],
      ['Flavor', flavor, { description: 'small' }, admin],
    ]) {
      await edited(world, kind, before, more);
      expect((await edited(world, kind, { ...before, ...change }, more)).resource).toMatchObject(change);
    }
  });
});
