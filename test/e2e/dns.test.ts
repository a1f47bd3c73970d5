import { Resolver } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { dnsZones, recordSets } from '../../src/openstack/services/designate.ts';
import { eventually } from '../support/eventually.ts';
import { lacks } from '../support/services.ts';
import { foreign } from '../support/topology.ts';
import { test } from '../support/world.ts';

/** What the name server answers. Only the lab has one, so elsewhere it is what Designate lists. */
async function addressesOf(world, name) {
  if (world.simulator || !process.env.LAB_DIR)
    return (await recordSets.find(world.api, { name }))[0].records.sort();
  const resolver = new Resolver({ timeout: 2000 });
  resolver.setServers([
    `127.0.0.1:${5300 + Number(readFileSync(`${process.env.LAB_DIR}/port-offset`, 'utf8'))}`,
  ]);
  return (await resolver.resolve4(name)).sort();
}

describe.skipIf(await lacks('designate'))('DNS', () => {
  test('a name follows its addresses, and the zone waits for what others put in it', async ({ world }) => {
    const domain = `${world.namespace}.test`;
    const www = `www.${domain}.`;
    const portAt = (ip) =>
      world.manage('Port', 'web', { networkRef: 'net', addresses: [{ subnetRef: 'sub', ip }] });
    await world.manage('Network', 'net');
    await world.manage('Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.7.0.0/24' });
    await portAt('10.7.0.10');
    await world.manage('FloatingIP', 'web', { floatingNetworkRef: 'name:public' });
    await world.manage('DNSZone', domain, { email: 'admin@example.org' });
    const addressesFrom = [{ portRef: 'web' }, { floatingIPRef: 'web' }];
    await world.manage('RecordSet', 'www', { zoneRef: domain, type: 'A', addressesFrom });
    await world.settled('RecordSet', 'www');
    const { floatingIP } = (await world.get('FloatingIP', 'web')).status.resource;
    expect(await addressesOf(world, www)).toEqual(['10.7.0.10', String(floatingIP)].sort());
    await portAt('10.7.0.11');
    await eventually(async () =>
      expect(await addressesOf(world, www)).toEqual(['10.7.0.11', String(floatingIP)].sort()),
    );

    const note = (records) =>
      world.manage('RecordSet', 'note', { zoneRef: domain, name: '@', type: 'TXT', records });
    await note(['two words']);
    await world.says(
      'RecordSet',
      'note',
      /'two words' is not a 'TXT' Record \(text with a space needs double quotes/,
    );
    await note(['"two words"']);
    const { status } = await world.settled('RecordSet', 'note');
    await world.import('RecordSet', 'seen', { id: status.id });
    expect((await world.settled('RecordSet', 'seen')).status.resource.name).toBe(`${domain}.`);

    await world.import('DNSZone', 'seen', { id: status.resource.zoneID });
    expect((await world.settled('DNSZone', 'seen')).status.resource.type).toBe('PRIMARY');

    const theirs = {
      zone_id: status.resource.zoneID,
      name: `theirs.${domain}.`,
      type: 'A',
      records: ['192.0.2.1'],
    };
    await recordSets.create(world.api, theirs);
    for (const name of ['www', 'note']) await world.delete('RecordSet', name);
    await world.delete('DNSZone', domain);
    await world.says(
      'DNSZone',
      domain,
      /^The zone is kept, because the A record set theirs\.\S+ would be deleted with it/,
    );
    await world.patch('DNSZone', domain, { spec: { resource: { deleteForeignRecords: true } } });
    await world.gone('DNSZone', domain);
  });

  test("somebody else's zone is imported by its ID, and outlives its object", async ({ world }) => {
    const theirs = {
      name: `${world.namespace}.test.`,
      email: 'admin@example.org',
      description: 'Theirs',
      ttl: 1800,
    };
    const { id } = await foreign(world, dnsZones, theirs);
    await world.import('DNSZone', 'theirs', { id });
    expect((await world.settled('DNSZone', 'theirs')).status).toMatchObject({
      id,
      resource: { ...theirs, type: 'PRIMARY', status: 'ACTIVE' },
      conditions: [
        { type: 'Available', status: 'True', reason: 'Success' },
        { type: 'Progressing', status: 'False', reason: 'Success' },
      ],
    });
    await world.remove('DNSZone', 'theirs');
    expect(await dnsZones.get(world.api, id)).toMatchObject({ ...theirs, status: 'ACTIVE' });
  });

  test('admission refuses a record set that says nothing, or too much', async ({ world }) => {
    const attempt = (fields) => world.manage('RecordSet', 'a', { zoneRef: 'zone', type: 'A', ...fields });
    await expect(attempt({})).rejects.toThrow('records or addressesFrom must be specified');
    await expect(attempt({ type: 'TXT', addressesFrom: [{ portRef: 'a' }] })).rejects.toThrow(
      'only for the types A and AAAA',
    );
    await expect(attempt({ addressesFrom: [{ portRef: 'a', floatingIPRef: 'a' }] })).rejects.toThrow(
      'exactly one of',
    );
  });
});
