import { describe, expect } from 'vitest';
import { lacks } from '../support/services.ts';
import { ids, nowhere } from './client.ts';
import { expectRefusals, reaches, test, unique, vanishes } from './cloud.ts';

const email = 'admin@example.org';
const domain = () => `${unique()}.test.`;

describe.skipIf(await lacks('designate'))('Designate', () => {
  test('a zone is one of its name in the whole cloud, and is pending until it is served', async ({
    member,
    admin,
    make,
  }) => {
    const name = domain();
    const zone = await make('dns/zones', { name, email, description: 'a needle here' });
    expect(zone).toMatchObject({
      status: 'PENDING',
      action: 'CREATE',
      type: 'PRIMARY',
      ttl: 3600,
      masters: [],
    });
    const path = `dns/zones/${zone.id}`;
    await expectRefusals(
      (fields) => member.refusal('POST', 'dns/zones', { name: domain(), email, ...fields }),
      [
        [{ name }, /^409.*duplicate_zone/],
        [{ name: 'no-period.test' }, /^400.*invalid_object/],
        [{ name: 'test.' }, /^400.*More than one label/],
        [{ description: 'x'.repeat(161) }, /^400.*invalid_object/],
        [{ type: 'SECONDARY', masters: ['127.0.0.1'] }, /^400.*"errors".*'email' can't be specified/],
      ],
    );
    expect(await admin.refusal('POST', 'dns/zones', { name: `sub.${name}`, email })).toMatch(
      /^403.*illegal_child/,
    );
    expect(await admin.refusal('GET', path)).toMatch(/^404.*zone_not_found/);
    expect(await member.refusal('GET', 'dns/zones/typo')).toMatch(/^400.*invalid_uuid/);
    expect(await member.refusal('GET', 'dns/zones?project_id=a')).toMatch(/^400.*Invalid filters/);
    expect(ids((await member.get('dns/zones?description=*needle*&limit=max')).zones)).toEqual([zone.id]);
    expect(ids((await member.get('dns/zones?type=SECONDARY')).zones)).toEqual([zone.id]);
    expect((await member.get('dns/zones?description=needle')).zones).toEqual([]);
    expect((await member.get('dns/zones?limit=1')).links.next).toContain(`marker=${zone.id}`);

    await reaches(member, path, { status: 'ACTIVE', action: 'NONE' });
    expect(await member.ok('PATCH', path, { ttl: 60 })).toMatchObject({
      status: 'PENDING',
      action: 'UPDATE',
      ttl: 60,
    });
    await make('dns/zones', { name: `sub.${name}`, email });
    expect(await member.refusal('DELETE', path)).toMatch(/^400.*zone_has_sub_zone/);
  });

  test('a record set is checked by its type, and goes with its zone', async ({ member, make }) => {
    const zone = await make('dns/zones', { name: domain(), email });
    const path = `dns/zones/${zone.id}/recordsets`;
    const given = { name: `www.${zone.name}`, type: 'A', records: ['192.0.2.1'] };
    await reaches(member, `dns/zones/${zone.id}`, { status: 'ACTIVE' });
    const www = await member.ok('POST', path, given);
    expect(www).toMatchObject({ status: 'PENDING', action: 'CREATE', ttl: null, zone_name: zone.name });
    const name = `other.${zone.name}`;
    await expectRefusals(
      (fields) => member.refusal('POST', path, { ...given, ...fields }),
      [
        [{}, /^409.*duplicate_recordset/],
        [{ name, records: ['::1'] }, /^400.*"errors".*'::1' is not a 'A' Record/],
        [{ name, type: 'TXT', records: ['two words'] }, /^400.*is not a 'TXT' Record/],
        [{ name, type: 'CNAME', records: ['no.period'] }, /^400.*is not a 'CNAME' Record/],
        [{ type: 'CNAME', records: [name] }, /^400.*may not share a name/],
        [{ name: 'www.elsewhere.test.' }, /^400.*not contained within/],
      ],
    );
    const { recordsets } = await member.get('dns/recordsets');
    expect(recordsets.map(({ type }) => type).sort()).toEqual(['A', 'NS', 'SOA']);
    expect(await member.refusal('GET', `${path}/${nowhere}`)).toMatch(/^404.*recordset_not_found/);

    await reaches(member, `${path}/${www.id}`, { status: 'ACTIVE' });
    const changed = await member.ok('PUT', `${path}/${www.id}`, { records: ['192.0.2.2'], ttl: null });
    expect(changed).toMatchObject({ status: 'PENDING', action: 'UPDATE', records: ['192.0.2.2'] });
    const six = await member.ok('POST', path, { name, type: 'AAAA', records: ['2001:DB8:0::1'] });
    expect(six.records).toEqual(['2001:DB8:0::1']);
    await member.ok('DELETE', `${path}/${six.id}`);
    expect(await member.refusal('GET', `${path}/${six.id}`)).toMatch(/^404/);

    expect(await member.ok('DELETE', `dns/zones/${zone.id}`)).toMatchObject({ action: 'DELETE' });
    await vanishes(member, `dns/zones/${zone.id}`);
    expect(await member.refusal('GET', `${path}/${www.id}`)).toMatch(/^404.*_not_found/);
    expect((await member.get('dns/recordsets')).recordsets).toEqual([]);
  });
});
