import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { ids, nowhere } from './client.ts';
import { expectRefusals, reaches, test, unique } from './cloud.ts';

describe.concurrent('Cinder', () => {
  test('volumes are checked, and found by metadata but not by ID', async ({ member, make }) => {
    const cases = [
      [{ size: 0 }, /^400/],
      [{ colour: 'red' }, /^400.*'colour' was unexpected/],
      [{ volume_type: 'none' }, /^404.*Volume type with name none/],
      [{ availability_zone: 'moon' }, /^400.*'moon' is invalid/],
      [{ imageRef: nowhere }, /^400.*Invalid image identifier/],
    ];
    await expectRefusals(
      (attributes) => member.refusal('POST', 'volume/volumes 3.53', { volume: { size: 1, ...attributes } }),
      cases,
    );
    const marked = await make('volume/volumes', { volume: { size: 1, metadata: { owner: 'us' } } });
    const plain = await make('volume/volumes', { volume: { size: 1 } });
    expect(marked).toMatchObject({
      status: 'creating',
      bootable: 'false',
      volume_type: '__DEFAULT__',
      availability_zone: 'nova',
      name: null,
    });
    for (const filter of [`{"owner":"us"}`, `{'owner': 'us'}`]) {
      expect(ids(await member.get(`volume/volumes/detail?metadata=${encodeURIComponent(filter)}`))).toEqual([
        marked.id,
      ]);
    }
    expect(ids(await member.get(`volume/volumes?id=${plain.id}`))).toEqual(ids([marked, plain]));
    expect(await member.refusal('GET', `volume/volumes?id=${plain.id} 3.31`)).toMatch(
      /^400.*Invalid filters id/,
    );
    expect(
      await member.ok('POST', `volume/volumes/${marked.id}/metadata`, { metadata: { more: 'yes' } }),
    ).toMatchObject({ more: 'yes' });
    await member.ok('DELETE', `volume/volumes/${marked.id}/metadata/owner`);
    expect((await member.get(`volume/volumes/${marked.id}`)).metadata).toEqual({ more: 'yes' });
  });

  test('a snapshot keeps its volume, and takes quota', async ({ member, make }) => {
    const [taken, other] = [
      await make('volume/volumes', { volume: { size: 2 } }),
      await make('volume/volumes', { volume: { size: 1 } }),
    ];
    await reaches(member, `volume/volumes/${taken.id}`, { status: 'available' });
    const snapshot = await make('volume/snapshots', { snapshot: { volume_id: taken.id } });
    expect(snapshot).toMatchObject({ status: 'creating', size: 2, name: null, metadata: {} });
    await reaches(member, `volume/snapshots/${snapshot.id}`, { status: 'available', volume_id: taken.id });
    expect(ids(await member.get(`volume/snapshots/detail?volume_id=${taken.id}`))).toEqual([snapshot.id]);
    expect(await member.get(`volume/snapshots/detail?volume_id=${other.id}`)).toEqual([]);
    expect(await member.refusal('DELETE', `volume/volumes/${taken.id}`)).toMatch(/^400.*have snapshots/);
    expect(await member.get(`volume/os-quota-sets/${member.projectId}?usage=true`)).toMatchObject({
      snapshots: { in_use: 1 },
      gigabytes: { in_use: 5 },
    });
  });

  test('a type in use stays, and quota is a 413', async ({ member, admin, make }) => {
    const volume_type = { name: unique(), extra_specs: { 'vendor:hidden': 'yes', multiattach: '<is> True' } };
    expect(await member.refusal('POST', 'volume/types', { volume_type })).toMatch(/^403/);
    const type = await make('volume/types', { volume_type }, admin);
    expect((await member.get(`volume/types/${type.id}`)).extra_specs).toEqual({ multiattach: '<is> True' });
    const { id } = await make('volume/volumes', { volume: { size: 1, volume_type: type.id } });
    await reaches(member, `volume/volumes/${id}`, {
      status: 'available',
      multiattach: true,
      volume_type: type.name,
    });
    expect(await admin.refusal('DELETE', `volume/types/${type.id}`)).toMatch(/^400.*still in use/);

    const picky = await make(
      'volume/types',
      { volume_type: { name: unique(), extra_specs: { speed: 'high' } } },
      admin,
    );
    const unplaced = await make('volume/volumes', { volume: { size: 1, volume_type: picky.name } });
    await reaches(member, `volume/volumes/${unplaced.id}`, { status: 'error' });

    await admin.ok('PUT', `volume/os-quota-sets/${member.projectId}`, { quota_set: { volumes: 2 } });
    expect(await member.refusal('POST', 'volume/volumes', { volume: { size: 1 } })).toMatch(
      /^413.*VolumeLimitExceeded/,
    );
    expect((await member.get('volume/limits')).absolute).toMatchObject({
      maxTotalVolumes: 2,
      totalVolumesUsed: 2,
    });
    await admin.ok('DELETE', `volume/os-quota-sets/${member.projectId}`);
  });
});

describe.concurrent('Glance', () => {
  const raw = { disk_format: 'raw', container_format: 'bare' };
  const data = Buffer.alloc(1 << 16, 'moorage');
  const checksum = createHash('md5').update(data).digest('hex');

  test('images are patched, tagged and protected', async ({ member, make }) => {
    expect(await member.refusal('POST', 'image/images', { visibility: 'public' })).toMatch(
      /^403.*publicize_image/,
    );
    expect(await member.refusal('POST', 'image/images', { colour: 1 })).toMatch(/^400/);
    expect(await member.refusal('POST', 'image/images', { status: 'active' })).toMatch(/^403.*read-only/);
    expect(
      await member.refusal('GET', `image/images/${nowhere}`, undefined, { accept: 'text/html' }),
    ).toMatch(/^404 "<html>.*No image found/);
    const image = await make('image/images', { ...raw, colour: 'red', tags: ['a'] });
    expect(image).toMatchObject({ status: 'queued', visibility: 'shared', colour: 'red', size: null });
    const path = `image/images/${image.id}`;
    const patch = (op, key, value?) =>
      member.refusal('PATCH', path, [{ op, path: `/${key}`, value }], {
        'content-type': 'application/openstack-images-v2.1-json-patch',
      });
    expect(await member.refusal('PATCH', path, [])).toMatch(/^415/);
    expect(await patch('replace', 'shape', 'round')).toMatch(/^409/);
    expect(await patch('remove', 'name')).toMatch(/^403/);
    expect(await patch('remove', 'colour')).not.toContain('colour');
    await patch('replace', 'protected', true);
    expect(await member.refusal('DELETE', path)).toMatch(/^403.*protected/);
    await patch('replace', 'protected', false);
    await member.ok('PUT', `${path}/tags/b`);
    expect(ids(await member.get('image/images?tag=a&tag=b'))).toEqual([image.id]);
  });

  test('lists omit hidden images and shares that are not accepted', async ({ member, admin, make }) => {
    const [shown, hidden, offered] = [
      await make('image/images', {}),
      await make('image/images', { os_hidden: true }),
      await make('image/images', {}, admin),
    ];
    await admin.ok('POST', `image/images/${offered.id}/members`, { member: member.projectId });
    const query = `image/images?id=in:${ids([shown, hidden, offered]).join()}`;
    expect(ids(await member.get(query))).toEqual([shown.id]);
    expect(ids(await member.get(`${query}&os_hidden=true`))).toEqual([hidden.id]);
    expect((await member.get(`image/images/${offered.id}`)).id).toBe(offered.id);
    await member.ok('PUT', `image/images/${offered.id}/members/${member.projectId}`, { status: 'accepted' });
    expect(ids(await member.get(query))).toEqual(ids([shown, offered]));
    expect((await member.call('GET', `${query}&limit=1`)).body.next).toMatch(/^\/v2\/images\?.*marker=/);
  });

  test('data is uploaded once, or staged and imported', async ({ member, make }) => {
    const [direct, staged, mislabelled] = [
      await make('image/images', raw),
      await make('image/images', raw),
      await make('image/images', { ...raw, disk_format: 'qcow2' }),
    ];
    await member.ok('PUT', `image/images/${direct.id}/file`, data);
    expect(await member.get(`image/images/${direct.id}`)).toMatchObject({
      status: 'active',
      checksum,
      size: data.length,
      os_hash_algo: 'sha512',
    });
    expect(await member.refusal('PUT', `image/images/${direct.id}/file`, Buffer.from('more'))).toMatch(
      /^409/,
    );
    expect(await member.refusal('PUT', `image/images/${mislabelled.id}/file`, data)).toMatch(/^415/);

    const path = `image/images/${staged.id}`;
    const method = { name: 'glance-direct' };
    expect(await member.refusal('POST', `${path}/import`, { method })).toMatch(/^409.*needs to be staged/);
    await member.ok('PUT', `${path}/stage`, data);
    expect((await member.get(path)).status).toBe('uploading');
    await member.ok('POST', `${path}/import`, { method });
    await reaches(member, path, { status: 'active', checksum });
  });

  test('web-download unpacks gzip, and a failure leaves the image queued', async ({
    member,
    make,
    defer,
  }) => {
    const packed = gzipSync(data);
    const files = createServer((request, response) =>
      response
        .writeHead(
          request.url === '/missing' ? 404 : 200,
          request.url === '/chunked' ? {} : { 'content-length': packed.length },
        )
        .end(packed),
    );
    await once(files.listen(0, '127.0.0.1'), 'listening');
    defer(() => files.close());
    expect((await member.get('image/info/import')).value).toContain('web-download');
    const download = async (name) => {
      const { id } = await make('image/images', raw);
      const uri = `http://127.0.0.1:${files.address().port}/${name}`;
      await member.ok('POST', `image/images/${id}/import`, { method: { name: 'web-download', uri } });
      return `image/images/${id}`;
    };
    await reaches(member, await download('disk.gz'), { status: 'active', checksum });
    for (const name of ['missing', 'chunked'])
      await reaches(member, await download(name), { status: 'queued', os_glance_failed_import: 'file' });
  });
});
