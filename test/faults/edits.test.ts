// What an edit applies, and when a resync comes round.
import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { act, attachVolume } from '../../src/openstack/services/server-actions.ts';
import { servers, volumesOf } from '../../src/openstack/services/servers.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { OWNERSHIP } from '../../src/resources/ownership.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const SWEEPING = { operator: { observePeriodMs: MINUTE } };
const statusOf = async (world, kind, name) => (await world.get(kind, name)).status;
const refusing = (world, pattern, status = 409) => {
  const body = { NeutronError: { type: 'Refused', message: 'No.' } };
  world.weather.call = ({ label }) => (pattern.test(label) ? () => ({ status, body }) : undefined);
};
const relent = (world) => void (world.weather.call = () => undefined);

habit(
  'renaming a server leaves a volume that was attached by hand, until a resync',
  SWEEPING,
  async (world) => {
    await networkWithPorts(world, 'a');
    await world.manage('Volume', 'a', { size: 1 });
    await world.manage('Server', 'a', serverOn(['a']));
    await world.wait(MINUTE);
    const [server, volume] = [await statusOf(world, 'Server', 'a'), await statusOf(world, 'Volume', 'a')];
    await attachVolume(world.api, server, volume.id);
    await world.wait(2 * MINUTE);

    await world.manage('Server', 'a', serverOn(['a'], { name: 'renamed' }));
    await world.wait(2 * MINUTE);
    expect(await statusOf(world, 'Server', 'a')).toMatchObject({
      resource: { name: 'renamed', volumes: [{ id: volume.id }] },
      drift: [{ field: 'volumes' }],
    });
    await world.manage('Server', 'a', serverOn(['a'], { name: 'renamed' }), { resyncPeriod: '1m' });
    await world.wait(2 * MINUTE);
    expect(volumesOf(await servers.get(world.api, server.id))).toEqual([]);
  },
);

habit(
  'a record of release 0.1 gains its digests without a repair, unless an edit was pending',
  SWEEPING,
  async (world) => {
    for (const name of ['applied', 'edited']) await world.manage('Network', name, {});
    await world.wait(MINUTE);
    world.kill();
    for (const name of ['applied', 'edited']) {
      const { id, ownership } = await statusOf(world, 'Network', name);
      const { applied: _applied, usedBefore: _used, ...earlier } = ownership;
      await world.patch('Network', name, {
        metadata: { annotations: { [OWNERSHIP]: JSON.stringify(earlier) } },
      });
      await world.patch(
        'Network',
        name,
        { status: { ownership: { applied: null, usedBefore: null } } },
        'status',
      );
      await networks.update(world.api, { id }, { name: 'meddled' });
    }
    await world.manage('Network', 'edited', { mtu: 1300 });
    world.start();
    await world.wait(MINUTE);
    expect(await statusOf(world, 'Network', 'applied')).toMatchObject({
      resource: { name: 'meddled' },
      ownership: { applied: {} },
    });
    expect((await statusOf(world, 'Network', 'edited')).resource.mtu).toBe(1300);
  },
);

habit("an edit of an import's filter chooses again", {}, async (world) => {
  const importing = (name) =>
    world.apply('Network', 'seen', {
      spec: {
        cloudCredentialsRef: world.member,
        managementPolicy: 'unmanaged',
        import: { filter: { name } },
      },
    });
  for (const name of ['a', 'b']) await world.manage('Network', name, {});
  for (const name of ['a', 'b']) {
    await importing(name);
    await world.settle();
    expect((await statusOf(world, 'Network', 'seen')).id).toBe((await statusOf(world, 'Network', name)).id);
  }
});

habit('a name whose resource goes before its first use is looked up again', SWEEPING, async (world) => {
  await networkWithPorts(world, 'a');
  await world.manage('Server', 'a', serverOn(['a']));
  const former = await volumes.create(world.api, { name: 'theirs', size: 1 });
  await world.wait(MINUTE);
  refusing(world, /POST .*os-volume_attachments/, 503);
  await world.manage('Server', 'a', serverOn(['a'], { volumes: [{ volumeRef: 'name:theirs' }] }));
  await world.wait(MINUTE);
  await volumes.remove(world.api, former);
  const successor = await volumes.create(world.api, { name: 'theirs', size: 1 });
  await world.wait(MINUTE);
  relent(world);
  await world.wait(3 * MINUTE);
  expect((await statusOf(world, 'Server', 'a')).resource.volumes).toEqual([{ id: successor.id }]);
  await world.delete('Server', 'a');
  await world.wait(MINUTE);
  await volumes.remove(world.api, successor);
});

habit('so is one that a create without a reply had named', SWEEPING, async (world) => {
  const former = await networks.create(world.api, { name: 'theirs' });
  refusing(world, /POST .*ports/, 504);
  await world.manage('Port', 'a', { networkRef: 'name:theirs' });
  await world.wait(MINUTE);
  await networks.remove(world.api, former);
  const successor = await networks.create(world.api, { name: 'theirs' });
  relent(world);
  await world.wait(5 * MINUTE);
  expect((await statusOf(world, 'Port', 'a')).resource.networkID).toBe(successor.id);
  await world.delete('Port', 'a');
  await world.wait(5 * MINUTE);
  await networks.remove(world.api, successor);
});

habit('an object that never succeeded is resynced, and made again', {}, async (world) => {
  // The network stays DOWN, as far as the operator can tell.
  const sicken = (reply) => ({
    ...reply,
    body: JSON.parse(JSON.stringify(reply.body ?? null).replace('"ACTIVE"', '"DOWN"')),
  });
  world.weather.call = ({ to, path }) =>
    to === 'cloud' && path.includes('/networks') ? (call) => call.perform().then(sicken) : undefined;
  await world.manage('Network', 'a', {}, { resyncPeriod: '5m' });
  await world.wait(MINUTE);
  const first = await statusOf(world, 'Network', 'a');
  expect([first.resource.status, first.lastSyncTime]).toEqual(['DOWN', undefined]);
  await networks.remove(world.api, first);
  relent(world);
  await world.wait(7 * MINUTE);
  expect(conditionOf(await world.get('Network', 'a'), 'Progressing').reason).toBe('Success');
  expect((await statusOf(world, 'Network', 'a')).id).not.toBe(first.id);
});

habit('an object that is waiting keeps its timer, and its pace', SWEEPING, async (world) => {
  await networkWithPorts(world, 'a');
  await world.manage('Server', 'a', serverOn(['a']), { resyncPeriod: '10m' });
  await world.wait(MINUTE);
  const server = await statusOf(world, 'Server', 'a');
  await act(world.api, server, { 'os-stop': null });
  for (const name of ['first', 'second']) {
    await servers.update(world.api, server, { name });
    await world.wait(3 * MINUTE);
    expect((await servers.get(world.api, server.id)).name).toBe(name);
    while ((await servers.get(world.api, server.id)).name === name && world.time.elapsed() < 40 * MINUTE)
      await world.wait(MINUTE);
    expect((await servers.get(world.api, server.id)).name).toBe('a');
  }
});

habit('a repair that fails leaves the drift in status', SWEEPING, async (world) => {
  await world.manage('Network', 'a', {}, { resyncPeriod: '3m' });
  await world.wait(MINUTE);
  await networks.update(world.api, await statusOf(world, 'Network', 'a'), { name: 'meddled' });
  refusing(world, /PUT .*networks/);
  await world.wait(5 * MINUTE);
  expect(await statusOf(world, 'Network', 'a')).toMatchObject({
    causes: [{ code: 'CloudConflict' }],
    drift: [{ field: 'name' }],
  });
  relent(world);
});

const tcp = (port) => ({
  direction: 'ingress',
  ethertype: 'IPv4',
  protocol: 'tcp',
  portRange: { min: port, max: port },
});

const client = (n) => ({ accessType: 'ip', accessTo: `10.0.0.${n}` });

for (const { kind, field, specWith } of [
  { kind: 'Network', field: 'tags', specWith: (items) => ({ tags: items.map(String) }) },
  { kind: 'SecurityGroup', field: 'rules', specWith: (items) => ({ rules: items.map(tcp) }) },
  {
    kind: 'Share',
    field: 'accessRules',
    specWith: (items) => ({ size: 1, shareProto: 'NFS', accessRules: items.map(client) }),
  },
])
  habit(
    `a ${kind}'s own ${field} are still its own after foreignItems has become keep`,
    {},
    async (world) => {
      const keep = { managedOptions: { foreignItems: 'keep' } };
      for (const [items, more] of [[[22, 80]], [[22, 80], keep], [[80], keep]]) {
        await world.manage(kind, 'it', specWith(items), more);
        await world.settle();
      }
      expect((await world.get(kind, 'it')).status.resource[field]).toHaveLength(1);
    },
  );
