import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { secrets } from '../../src/kube/objects.ts';
import { images } from '../../src/openstack/services/images.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { eventually } from '../support/eventually.ts';
import { finalizersOf, leaveAsOrc, leaveStackAsOrcDoes, queuedImage } from '../support/orc.ts';
import { test } from '../support/world.ts';

/** Serves its own path as each file. Returns a way to write the spec of an Image of one. */
async function imageSite(world) {
  const site = createServer((request, response) => response.end(request.url));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  world.afterwards(() => site.close().closeAllConnections());
  return (name, file) => {
    const download = { url: `http://127.0.0.1:${site.address().port}/${file}` };
    return { resource: { name, content: { diskFormat: 'raw', download } } };
  };
}

async function activeImage(world, name, { resource }) {
  const { id } = await queuedImage(world, name);
  const body = { method: { name: 'web-download', uri: resource.content.download.url } };
  await world.api.request({ service: 'image', method: 'POST', path: ['images', id, 'import'], body });
  await eventually(async () => expect((await images.get(world.api, id)).status).toBe('active'));
  return id;
}

/** Marks go into tags and metadata. Anything else is listed. */
function beyondMarks({ operator }) {
  const isMark = ({ path, body }) =>
    path.some((part) => ['tags', 'metadata'].includes(part)) || body?.[0]?.path === '/tags';
  return operator.changes
    .filter((call) => !isMark(call))
    .map(({ method, path }) => `${method} ${path.join('/')}`);
}

describe.concurrent('taking over from ORC', () => {
  test('only marks what it built, and clears its finalizers at the end', async ({ createWorld }) => {
    const world = await createWorld({ simulator: {} });
    const { operator } = world;
    await operator.stop();
    const disk = (await imageSite(world))('disk', 'a');
    const id = await activeImage(world, 'disk', disk);
    await leaveAsOrc(world, 'Image', 'disk', disk, { id, usedBy: ['Server'] });
    const left = [{ kind: 'Image', name: 'disk', id }, ...(await leaveStackAsOrcDoes(world, 'disk', id))];
    const kinds = new Set(left.map(({ kind }) => kind).filter((kind) => kind !== 'RouterInterface'));
    await world.patch(secrets, 'member', { metadata: { finalizers: finalizersOf(...kinds) } });
    await operator.start();

    for (const { kind, name, id: before } of left) {
      await world.until(kind, name, ({ status }) =>
        expect(status.ownership ?? status.resource).toBeDefined(),
      );
      const { status } = await world.settled(kind, name);
      expect([kind, status.id, status.drift]).toEqual([kind, before, undefined]);
    }
    await eventually(() => expect(operator.engine.backlog).toBe(0));
    expect(beyondMarks(world)).toEqual([]);

    await world.clear();
    await world.until(secrets, 'member', ({ metadata }) => expect(metadata.finalizers).toBeUndefined());
  });

  test('finishes what it began, and deletes what it was about to', async ({ createWorld }) => {
    const world = await createWorld({ simulator: {} });
    const { api, operator } = world;
    await operator.stop();
    const imageOf = await imageSite(world);
    const [unrecorded, doomed] = await Promise.all(
      ['unrecorded', 'doomed'].map((name) => networks.create(api, { name })),
    );
    const blank = await queuedImage(world, 'blank');
    await leaveAsOrc(world, 'Network', 'unrecorded', { resource: {} });
    await leaveAsOrc(world, 'Network', 'unsent', { resource: {} });
    await leaveAsOrc(world, 'Network', 'doomed', { resource: {} }, { id: doomed.id });
    await leaveAsOrc(world, 'Image', 'blank', imageOf('blank', 'a'));
    await world.delete('Network', 'doomed');
    await operator.start();

    expect((await world.settled('Network', 'unrecorded')).status.id).toBe(unrecorded.id);
    expect((await world.settled('Image', 'blank')).status.id).toBe(blank.id);
    await world.settled('Network', 'unsent');
    await world.gone('Network', 'doomed');
    expect(beyondMarks(world).toSorted()).toEqual([
      `DELETE networks/${doomed.id}`,
      `POST images/${blank.id}/import`,
      'POST networks',
    ]);
  });

  test('gives an image that two objects share to one, and keeps it for the other', async ({
    createWorld,
  }) => {
    const world = await createWorld({ simulator: {} });
    await world.operator.stop();
    const imageOf = await imageSite(world);
    const id = await activeImage(world, 'same', imageOf('same', 'a'));
    // `older` made the image, and `newer` found it by name. Kubernetes keeps the time to the second.
    await leaveAsOrc(world, 'Image', 'older', imageOf('same', 'a'), { id });
    const born = Date.parse((await world.get('Image', 'older')).metadata.creationTimestamp);
    await eventually(() => expect(Date.now()).toBeGreaterThan(born + 1000));
    await leaveAsOrc(world, 'Image', 'newer', imageOf('same', 'other'), { id });
    await world.operator.start();

    const newer = await world.says(
      'Image',
      'newer',
      new RegExp(`^image ${id} is already managed by Image/older`),
    );
    expect([newer.status.id, conditionOf(newer, 'Available').status]).toEqual([id, 'True']);
    await world.until('Image', 'older', ({ status }) => expect(status.ownership.id).toBe(id));
    await world.remove('Image', 'newer');
    expect(beyondMarks(world)).toEqual([]);

    await world.apply('Image', 'newer', {
      spec: { cloudCredentialsRef: world.member, ...imageOf('same', 'other') },
    });
    const { status } = await world.settled('Image', 'newer');
    expect([status.id === id, status.resource.sizeB]).toEqual([false, '/other'.length]);
  });
});
