import { describe, expect } from 'vitest';
import { ids, nowhere } from './client.ts';
import { expectRefusals, reaches, test } from './cloud.ts';

const available = { status: 'available' };

describe.concurrent('copies, members and quotas', () => {
  test('a snapshot is found by metadata from 3.22, and a copy inherits no metadata', async ({
    member,
    make,
  }) => {
    const volume = await make('volume/volumes', { volume: { size: 2, metadata: { of: 'volume' } } });
    await reaches(member, `volume/volumes/${volume.id}`, available);
    const take = async (metadata) => {
      const { id } = await make('volume/snapshots', { snapshot: { volume_id: volume.id, metadata } });
      return reaches(member, `volume/snapshots/${id}`, available);
    };
    const [ours, other] = [await take({ owner: 'us' }), await take({})];
    expect([other.metadata, ours['os-extended-snapshot-attributes:project_id']]).toEqual([
      {},
      member.projectId,
    ]);
    const filtered = `volume/snapshots/detail?metadata=${encodeURIComponent('{"owner":"us"}')}`;
    expect(ids(await member.get(`${filtered} 3.22`))).toEqual([ours.id]);
    expect(ids(await member.get(filtered))).toEqual(ids([ours, other]));

    await expectRefusals(
      (more) => member.refusal('POST', 'volume/volumes', { volume: { size: 1, ...more } }),
      [
        [{ snapshot_id: ours.id }, /^400.*cannot be smaller than the snapshot size 2GB/],
        [{ source_volid: volume.id }, /^400.*cannot be smaller than original volume size/],
        [{ snapshot_id: nowhere }, /^404.*Snapshot .* could not be found/],
      ],
    );
    for (const origin of [{ snapshot_id: ours.id }, { source_volid: volume.id }]) {
      const { id } = await make('volume/volumes', { volume: { size: 2, ...origin } });
      expect((await reaches(member, `volume/volumes/${id}`, { ...available, ...origin })).metadata).toEqual(
        {},
      );
    }
  });

  test('a member is read by both sides, and is hidden once its image is private', async ({
    member,
    admin,
    make,
  }) => {
    const { id } = await make('image/images', { name: 'shared' }, admin);
    const path = `image/images/${id}/members/${member.projectId}`;
    expect(await member.refusal('GET', path)).toMatch(/^404/);
    await admin.ok('POST', `image/images/${id}/members`, { member: member.projectId });
    expect(await member.get(path)).toMatchObject({ status: 'pending' });
    await member.ok('PUT', path, { status: 'accepted' });
    expect(await admin.get(path)).toMatchObject({ status: 'accepted' });
    expect(await member.refusal('DELETE', path)).toMatch(/^403/);
    await admin.ok(
      'PATCH',
      `image/images/${id}`,
      [{ op: 'replace', path: '/visibility', value: 'private' }],
      {
        'content-type': 'application/openstack-images-v2.1-json-patch',
      },
    );
    expect(await admin.refusal('GET', path)).toMatch(/^404.*Only shared images have members/);
  });

  test.for([
    ['compute/os-quota-sets', 'quota_set', 'defaults', 'cores'],
    ['volume/os-quota-sets', 'quota_set', 'defaults', 'volumes'],
    ['network/quotas', 'quota', 'default', 'port'],
    ['loadbalancer/quotas', 'quota', 'default', 'pool'],
  ])(
    '%s tells its defaults, and goes back to them',
    async ([root, key, defaults, name], { member, admin }) => {
      const path = `${root}/${member.projectId}`;
      const usual = (await admin.get(`${path}/${defaults}`))[name];
      expect(await member.refusal('PUT', path, { [key]: { [name]: 77 } })).toMatch(/^403/);
      await admin.ok('PUT', path, { [key]: { [name]: 77 } });
      expect([(await member.get(path))[name], (await admin.get(`${path}/${defaults}`))[name]]).toEqual([
        77,
        usual,
      ]);
      await admin.ok('DELETE', path);
      expect((await member.get(path))[name]).toBe(usual);
    },
  );
});
