// Everyday slips that could cost somebody their data: a copied manifest, an adopted server, a quick deletion.
import { expect } from 'vitest';
import { Limiter } from '../../src/common/limiter.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { network } from '../../src/resources/network/network.ts';
import { randomFrom } from '../faults/rig/time.ts';
import { adoptServer, bootByHand } from '../support/by-hand.ts';
import { eventually } from '../support/eventually.ts';
import { beginDeletion } from '../support/slow-deletion.ts';
import { networkWithPorts } from '../support/stacks.ts';
import { test } from '../support/world.ts';

test('a manifest that was copied with its names replaced gets a volume of its own', async ({ world }) => {
  await world.manage('Volume', 'blue', { size: 1 });
  const { metadata, spec, status } = await world.settled('Volume', 'blue');
  const { annotations, finalizers } = JSON.parse(JSON.stringify(metadata).replaceAll('blue', 'green'));
  await world.apply('Volume', 'green', { spec }, { annotations, finalizers });
  const green = await world.settled('Volume', 'green');
  expect(green.status.id).not.toBe(status.id);
  await world.remove('Volume', 'green');
  expect(await volumes.get(world.api, green.status.id)).toBeUndefined();
  expect(await volumes.get(world.api, status.id)).toMatchObject({ name: 'blue', status: 'available' });
});

test('deleting an adopted server leaves its volumes and its port to their objects', async ({ world }) => {
  await networkWithPorts(world);
  const wait = (check) => eventually(check);
  const made = await bootByHand(
    world.api,
    (await world.settled('Subnet', 'net')).status.resource.networkID,
    wait,
  );
  await adoptServer(world, made);
  await world.settled('Server', 'vm');

  await world.remove('Server', 'vm');
  expect(await servers.get(world.api, made.server)).toBeUndefined();
  for (const id of [made.root, made.data])
    expect(await volumes.get(world.api, id)).toMatchObject({ status: 'available' });
  expect(await ports.get(world.api, made.port)).toMatchObject({ device_id: '' });
});

const made = (world) => networks.list(world.api, { name: world.namespace });

test('an object that the API server drops in spite of its finalizer leaks nothing', async ({ world }) => {
  await world.operator.stop();
  await world.manage('Network', 'a', { name: world.namespace });
  const finish = await beginDeletion(world.client, network, { namespace: world.namespace, name: 'a' });
  await world.operator.start();
  await world.settled('Network', 'a');
  await finish();
  expect(await world.get('Network', 'a')).toBeUndefined();
  await eventually(async () => expect(await made(world)).toEqual([]));
});

test('nor do objects that are deleted as soon as they are made', async ({ createWorld }) => {
  const world = await createWorld({ operator: { lateReplyMs: 3000 } });
  const random = randomFrom(5);
  const sixAtATime = new Limiter(6);
  const churn = Array.from({ length: 150 }, (_, n) =>
    sixAtATime.run('', async () => {
      await world.manage('Network', `n${n}`, { name: world.namespace });
      // Some reads, so that the deletion meets another step of the creation each time.
      for (let reads = Math.floor(random() * 8); reads > 0; reads--) await world.get('Network', `n${n}`);
      await world.delete('Network', `n${n}`);
    }),
  );
  await Promise.all(churn);
  await eventually(async () => expect([await world.list('Network'), await made(world)]).toEqual([[], []]));
  expect(world.operator.changes.filter(({ method }) => method === 'POST')).not.toEqual([]);
});
