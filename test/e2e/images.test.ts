import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { images } from '../../src/openstack/services/images.ts';
import { disk, hashOf, packed } from '../support/disks.ts';
import { eventually } from '../support/eventually.ts';
import { foreign } from '../support/topology.ts';
import { test } from '../support/world.ts';

const other = Buffer.alloc(4096, 'other');

/** Serves each path's bytes, or lets its function answer. Returns the URL's beginning. */
async function serve(world, files) {
  const server = createServer((request, response) => {
    const file = files[new URL(request.url, 'http://host').pathname.slice(1)];
    if (typeof file === 'function') file(request, response);
    else if (file) response.end(file);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.afterwards(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function image(world, name, download, resource = {}, more = {}) {
  return world.manage('Image', name, { content: { diskFormat: 'raw', download }, ...resource }, more);
}

async function expectData(world, name, bytes) {
  const { status } = await world.settled('Image', name);
  expect(status.resource).toMatchObject({
    status: 'active',
    sizeB: bytes.length,
    hash: hashOf(bytes, 'sha512'),
  });
  expect(conditionOf({ status }, 'Downloading')).toMatchObject({ status: 'False', message: 'Data saved' });
  return status;
}

const callsTo = (world, { id }) =>
  world.operator.changes.filter(({ path }) => path[1] === id).map(({ path }) => path[2]);

test("images of one name are told apart, and a stranger's is left alone", async ({ world }) => {
  const site = await serve(world, { disk, other });
  const name = `ubuntu:${world.namespace}`;
  const strangers = await foreign(world, images, { name });
  await image(world, 'a', { url: `${site}/disk?signature=hush` }, { name, tags: ['a'] });
  await image(world, 'b', { url: `${site}/other` }, { name });
  const [a, b] = [await expectData(world, 'a', disk), await expectData(world, 'b', other)];
  expect(callsTo(world, a)).toEqual(['import']);
  expect(JSON.stringify(await images.get(world.api, a.id))).not.toContain('hush');
  await world.import('Image', 'found', { filter: { name, tags: ['a'] } });
  expect((await world.settled('Image', 'found')).status.id).toBe(a.id);

  // As after losing the cluster: the object is gone, and its image, hidden since, still has the mark.
  await world.operator.stop();
  await world.patch('Image', 'b', { metadata: { finalizers: null } });
  await world.remove('Image', 'b');
  await images.update(world.api, b, { os_hidden: true });
  await world.operator.start();
  await image(world, 'b', { url: `${site}/disk` }, { name });
  await world.says('Image', 'b', new RegExp(`^image ${b.id} has this object's mark, but moorage_source is`));
  await world.remove('Image', 'b');
  await image(world, 'b', { url: `${site}/other` }, { name, protected: true });
  expect((await expectData(world, 'b', other)).id).toBe(b.id);

  await world.delete('Image', 'b');
  await world.says('Image', 'b', new RegExp(`openstack image set --unprotected ${b.id}`));
  await images.update(world.api, b, { protected: false });
  await world.clear();
  expect(await images.get(world.api, b.id)).toBeUndefined();
  expect(await images.get(world.api, strangers.id)).toEqual(strangers);
});

test('data is unpacked and checked, and bad data never becomes an image', async ({ world }) => {
  const site = await serve(world, {
    ...packed,
    disk,
    // Glance's import fails, and the operator's own download does not.
    picky: ({ headers }, response) =>
      response.writeHead(headers['user-agent'] === 'moorage' ? 200 : 403).end(other),
  });
  for (const [decompress, bytes] of Object.entries(packed)) {
    await image(world, decompress, { url: `${site}/${decompress}`, decompress, hash: hashOf(bytes) });
  }
  await image(world, 'wrong', { url: `${site}/disk`, hash: hashOf(other, 'md5') });
  await image(world, 'large', { url: `${site}/xz`, decompress: 'xz', maxSizeMB: 1 });
  await image(world, 'picky', { url: `${site}/picky` });
  await image(world, 'absent', { url: `${site}/absent?signature=hush`, hash: hashOf(disk) });

  for (const name of Object.keys(packed))
    expect((await expectData(world, name, disk)).downloadAttempts).toBe(1);
  expect(callsTo(world, await expectData(world, 'picky', other))).toEqual(['import', 'file']);
  const absent = await world.says('Image', 'absent', /Trying again: cannot download \S+\/absent: .* 404/);
  expect(absent.status.downloadAttempts).toBe(0);
  const large = await world.says('Image', 'large', "the image's data is larger than the limit of 1 MiB");
  const wrong = await world.says(
    'Image',
    'wrong',
    `Unable to download content after 5 attempts: download hash verification failed. got: ${hashOf(disk, 'md5').value}`,
  );
  expect([large, wrong].map(({ status }) => status.downloadAttempts)).toEqual([1, 5]);
  for (const { status } of [large, wrong]) {
    await eventually(async () => expect((await images.get(world.api, status.id)).status).toBe('queued'));
  }
  expect(world.operator.logs.join('')).not.toContain('hush');
});

test('a transfer ends with its object, and starts again after a crash', async ({ world }) => {
  const open = new Set();
  let stalls = true;
  const site = await serve(world, {
    disk: (_, response) => {
      if (!stalls) return response.end(disk);
      open.add(response.on('close', () => open.delete(response)));
      return response.write(disk.subarray(0, 2 ** 20));
    },
  });
  const ids = {};
  for (const name of ['kept', 'dropped']) {
    await image(world, name, { url: `${site}/disk`, hash: hashOf(disk) });
    const saving = await world.until('Image', name, ({ status }) =>
      expect(status).toMatchObject({ downloadAttempts: 1, resource: { status: 'saving' } }),
    );
    expect(conditionOf(saving, 'Downloading').status).toBe('True');
    ids[name] = saving.status.id;
  }
  await world.remove('Image', 'dropped');
  await eventually(() => expect(open.size).toBe(1));
  expect(await images.get(world.api, ids.dropped)).toBeUndefined();

  await world.operator.stop();
  await eventually(() => expect(open.size).toBe(0));
  stalls = false;
  await world.operator.start();
  expect(await expectData(world, 'kept', disk)).toMatchObject({ id: ids.kept, downloadAttempts: 2 });
});

test('Glance is not asked for an address that the operator refuses', async ({ createWorld }) => {
  const world = await createWorld({ simulator: {}, operator: { denyNetworks: ['127.0.0.2/32'] } });
  await image(world, 'a', { url: 'http://127.0.0.2:9/disk' });
  const { status } = await world.says(
    'Image',
    'a',
    /cannot download http:\/\/127.0.0.2:9\/disk: .*--allow-networks/,
  );
  expect(callsTo(world, status)).toEqual([]);
});

test('an image that Glance makes of a broken upload is deleted', async ({ createWorld }) => {
  const world = await createWorld({ simulator: {} });
  world.simulator.intercept((request, proceed) => {
    const { data } = request;
    request.data &&= (async function* () {
      try {
        yield* data;
      } catch {
        // A careless proxy takes a broken connection for the end of the data.
      }
    })();
    return proceed();
  });
  const site = await serve(world, { disk });
  await image(world, 'a', { url: `${site}/disk`, hash: hashOf(other) });
  const { status } = await world.says('Image', 'a', 'resource has been deleted from OpenStack');
  expect(await images.get(world.api, status.id)).toBeUndefined();
  expect(JSON.stringify(world.operator.kubeCalls)).not.toContain('OpenStack resource is available');
});
