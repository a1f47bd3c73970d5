import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { lacks } from '../support/services.ts';
import { ids, nowhere } from './client.ts';
import { expectRefusals, reaches, test } from './cloud.ts';

const nfs = { size: 1, share_proto: 'NFS' };

describe.skipIf(await lacks('manila'))('Manila', () => {
  test('a share is made, relabelled and extended', async ({ member, make }) => {
    await expectRefusals(
      (fields) => member.refusal('POST', 'share/shares 2.45', { share: { ...nfs, ...fields } }),
      [
        [{ share_proto: 'HDFS' }, /^400.*Invalid share protocol/],
        [{ share_type: 'gold' }, /^404.*Share type not found/],
        [{ share_type: 'networked' }, /^400.*Share network must be set/],
        [{ availability_zone: 'elsewhere' }, /^404.*Availability zone elsewhere could not be found/],
      ],
    );
    expect(await member.refusal('GET', `share/shares/${nowhere} 2.45`)).toMatch(
      /^404.*itemNotFound.*The resource could not be found/,
    );
    expect(await member.refusal('GET', `share/share-access-rules?share_id=${nowhere} 2.45`)).toMatch(/^400/);

    const share = await make('share/shares 2.45', { share: { ...nfs, name: 'a', metadata: { 'a:b': 'c' } } });
    expect(share).toMatchObject({ status: 'creating', share_type_name: 'default' });
    const path = `share/shares/${share.id}`;
    await reaches(member, `${path} 2.45`, { status: 'available', availability_zone: 'nova' });
    expect(await member.get(`${path}/export_locations 2.45`)).toContainEqual(
      expect.objectContaining({ preferred: true }),
    );
    const having = (value) => member.get(`share/shares/detail?metadata={"a:b":"${value}"} 2.45`);
    expect([ids(await having('c')), await having('d')]).toEqual([[share.id], []]);

    const labels = { name: 'ignored', display_description: 'new' };
    expect(await member.ok('PUT', `${path} 2.45`, { share: labels })).toMatchObject({
      name: 'a',
      description: 'new',
    });
    const extend = (new_size) => member.refusal('POST', `${path}/action 2.45`, { extend: { new_size } });
    expect(await extend(1)).toMatch(/^400.*must be greater than current size/);
    expect(await extend(2)).toMatch(/^202/);
    await reaches(member, `${path} 2.45`, { status: 'available', size: 2 });
  });

  test('a client has one access rule, which the backend may refuse later', async ({ member, make }) => {
    const { id } = await make('share/shares 2.45', { share: nfs });
    await reaches(member, `share/shares/${id}`, { status: 'available' });
    const action = `share/shares/${id}/action 2.45`;
    const allow = (access_type, access_to) => ({ allow_access: { access_type, access_to } });
    const states = (expected) =>
      eventually(async () => {
        const rules = await member.get(`share/share-access-rules?share_id=${id} 2.45`);
        expect(rules.map((rule) => `${rule.access_to} ${rule.state}`).sort()).toEqual(expected);
      });
    const rule = await member.ok('POST', action, allow('ip', '192.0.2.1'));
    expect(rule).toMatchObject({ state: 'queued_to_apply', access_level: 'rw' });
    expect(await member.refusal('POST', action, allow('ip', '192.0.2.1/32'))).toMatch(
      /^400.*Share access .* exists/,
    );
    expect(await member.refusal('POST', action, allow('ip', 'typo'))).toMatch(/^400.*does not appear to be/);
    await member.ok('POST', action, allow('user', 'alice'));
    await states(['192.0.2.1 active', 'alice error']);
    await member.ok('POST', action, { deny_access: { access_id: rule.id } });
    await states(['alice error']);
  });
});
