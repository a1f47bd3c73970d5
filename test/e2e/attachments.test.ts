// Ports and volumes follow their server with the sweep off.
import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { attachVolume } from '../../src/openstack/services/server-actions.ts';
import { servers, volumesOf } from '../../src/openstack/services/servers.ts';
import { isAttachedTo, volumes } from '../../src/openstack/services/volumes.ts';
import { eventually } from '../support/eventually.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { test } from '../support/world.ts';

function portShows(world, name, deviceID) {
  return world.until('Port', name, ({ status: { resource } }) => {
    expect([resource.deviceID, resource.status]).toEqual([deviceID, deviceID ? 'ACTIVE' : 'DOWN']);
    expect(resource.deviceOwner).toEqual(deviceID && expect.stringMatching(/^compute:/));
  });
}

function volumeShows(world, name, serverID) {
  return world.until('Volume', name, ({ status: { resource } }) => {
    expect(resource.attachments?.map((attachment) => attachment.serverID)).toEqual(serverID && [serverID]);
    expect(resource.status).toBe(serverID ? 'in-use' : 'available');
  });
}

const withVolumes = (...names) => ({ volumes: names.map((volumeRef) => ({ volumeRef })) });

test('ports and volumes show a boot, an attach, a detach and a deletion', async ({ world }) => {
  await networkWithPorts(world, 'p1', 'p2');
  await Promise.all(['v1', 'v2'].map((name) => world.manage('Volume', name, { size: 1 })));
  await world.manage('Server', 's', serverOn(['p1'], withVolumes('v1')));
  const { id } = (await world.settled('Server', 's')).status;
  await Promise.all([portShows(world, 'p1', id), volumeShows(world, 'v1', id)]);

  await world.manage('Server', 's', serverOn(['p2'], withVolumes('v2')));
  const { resource } = (await world.settled('Server', 's')).status;
  const [p2, v2] = await Promise.all([portShows(world, 'p2', id), volumeShows(world, 'v2', id)]);
  await Promise.all([portShows(world, 'p1', undefined), volumeShows(world, 'v1', undefined)]);
  expect(resource.interfaces.map(({ portID }) => portID)).toEqual([p2.status.id]);
  expect(resource.volumes).toEqual([{ id: v2.status.id }]);

  await world.remove('Server', 's');
  await Promise.all([portShows(world, 'p2', undefined), volumeShows(world, 'v2', undefined)]);
});

test('a crash after any call to Nova changes nothing', async ({ world }) => {
  await networkWithPorts(world, 'p');
  await world.manage('Volume', 'v', { size: 1 });
  const crashAfter = async (wanted, last, act) => {
    const crashed = world.operator.crashAfter(
      ({ service, method, path }) =>
        service === 'compute' && method === wanted && (!last || path.includes(last)),
    );
    await act?.();
    await crashed;
    await world.operator.start();
  };
  await crashAfter('POST', 'servers', () =>
    world.manage('Server', 's', serverOn(['p'], { name: world.namespace })),
  );
  const { id } = (await world.settled('Server', 's')).status;
  expect(await servers.find(world.api, { name: world.namespace })).toHaveLength(1);
  await portShows(world, 'p', id);

  await crashAfter('POST', 'os-volume_attachments', () =>
    world.manage('Server', 's', serverOn(['p'], withVolumes('v'))),
  );
  await world.settled('Server', 's');
  await volumeShows(world, 'v', id);

  await crashAfter('DELETE', undefined, () => world.delete('Server', 's'));
  await world.gone('Server', 's');
  await Promise.all([portShows(world, 'p', undefined), volumeShows(world, 'v', undefined)]);
});

test('a second server waits for a held port or volume, and boots once it is free', async ({ world }) => {
  await networkWithPorts(world, 'shared', 'own');
  await world.manage('Volume', 'v', { size: 1 });
  await world.manage('Server', 'first', serverOn(['shared'], withVolumes('v')));
  await world.until('Server', 'first', ({ status }) => expect(status.id).toBeDefined());
  await world.manage('Server', 'wants-port', serverOn(['shared']));
  await world.manage('Server', 'wants-volume', serverOn(['own'], withVolumes('v')));
  await world.says('Server', 'wants-port', 'Waiting for Port/shared to be released by Server/first');
  await world.says('Server', 'wants-volume', 'Waiting for Volume/v to be released by Server/first');

  await world.settled('Server', 'first');
  await world.remove('Server', 'first');
  await portShows(world, 'shared', (await world.settled('Server', 'wants-port')).status.id);
  await volumeShows(world, 'v', (await world.settled('Server', 'wants-volume')).status.id);
});

test('a server boots from a volume, and keeps what others attach when told to', async ({ world }) => {
  await networkWithPorts(world, 'p');
  await world.manage('Volume', 'root', { size: 1, imageRef: 'name:cirros' });
  await Promise.all(['data', 'theirs'].map((name) => world.manage('Volume', name, { size: 1 })));
  const boot = {
    imageRef: undefined,
    bootVolume: { volumeRef: 'root' },
    blockDevices: [{ volumeRef: 'data', tag: 'etcd' }],
  };
  const keeping = { managedOptions: { foreignItems: 'keep' } };
  await world.manage('Server', 's', serverOn(['p'], { ...boot, tags: ['old'] }), keeping);
  const { id } = (await world.settled('Server', 's')).status;
  await Promise.all([volumeShows(world, 'root', id), volumeShows(world, 'data', id)]);

  const theirs = (await world.settled('Volume', 'theirs')).status.id;
  const server = await servers.get(world.api, id);
  await attachVolume(world.api, server, theirs);
  await servers.update(world.api, server, { tags: ['old', 'theirs'] });
  await eventually(async () => expect(isAttachedTo(await volumes.get(world.api, theirs), id)).toBe(true));
  await world.operator.restart();
  await world.manage('Server', 's', serverOn(['p'], { ...boot, tags: ['new'] }), keeping);
  expect((await world.settled('Server', 's')).status.resource.tags).toEqual(['new', 'theirs']);
  expect(volumesOf(await servers.get(world.api, id))).toHaveLength(3);
  await world.remove('Server', 's');
});

test("a server that cannot be placed tells Nova's fault", async ({ world }) => {
  await networkWithPorts(world, 'p1', 'p2');
  await world.manage('ServerGroup', 'apart', { name: world.namespace, policy: 'anti-affinity' });
  const apart = { schedulerHints: { serverGroupRef: 'apart' } };
  await world.manage('Server', 'fits', serverOn(['p1'], apart));
  await world.settled('Server', 'fits');
  await world.manage('Server', 'does-not', serverOn(['p2'], apart));
  const failed = await world.says('Server', 'does-not', /^Server is in ERROR state: No valid host/);
  expect(conditionOf(failed, 'Progressing')).toMatchObject({ status: 'False', reason: 'UnrecoverableError' });
});
