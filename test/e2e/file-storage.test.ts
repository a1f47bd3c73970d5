import { Readable } from 'node:stream';
import { describe, expect } from 'vitest';
import { containers } from '../../src/openstack/services/containers.ts';
import { actionsIn, applyAll, commandsFor, manifest, settleAll } from '../support/commands.ts';
import { moveToOwnProject } from '../support/own-project.ts';
import { lacks } from '../support/services.ts';
import { test } from '../support/world.ts';

describe.skipIf(await lacks('swift'))('Swift', () => {
  test('a container follows its spec, and is never emptied', async ({ world }) => {
    const name = `${world.namespace} é?#%`;
    const put = (fields) => world.manage('SwiftContainer', 'box', { name, ...fields });
    await expect(put({ metadata: [{ key: 'temp-url-key', value: 'a' }] })).rejects.toThrow('for a secret');
    await put({ writeACL: ['.r:*'] });
    await world.says(
      'SwiftContainer',
      'box',
      /Swift answered 400 Bad Request: Referrers not allowed in write ACL/,
    );
    const metadata = [{ key: 'team', value: 'a b' }];
    await put({ readACL: ['.referrer:*', '.rlistings'], writeACL: ['p:*'], metadata, versioning: true });
    expect((await world.settled('SwiftContainer', 'box')).status).toMatchObject({
      id: name,
      resource: {
        readACL: ['.r:*', '.rlistings'],
        writeACL: ['p:*'],
        metadata,
        versioning: true,
        objectCount: 0,
      },
    });
    await put({});
    const { resource, drift } = (await world.settled('SwiftContainer', 'box')).status;
    expect([resource.readACL, resource.writeACL, resource.metadata, resource.versioning, drift]).toEqual([
      undefined,
      undefined,
      undefined,
      false,
      undefined,
    ]);

    const file = { service: 'objectstore', path: [name, 'file'] };
    await world.api.request({ ...file, method: 'PUT', upload: Readable.from([Buffer.from('abc')]) });
    await world.delete('SwiftContainer', 'box');
    await world.says('SwiftContainer', 'box', /In the way: its 1 object, which Moorage never deletes/);
    await world.api.request({ ...file, method: 'DELETE' });
    await world.gone('SwiftContainer', 'box');
    expect(await containers.get(world.api, name)).toBeUndefined();
  });
});

describe.skipIf(await lacks('manila'))('Manila', () => {
  test('a share grows, and its access rules follow the spec', async ({ world }) => {
    const put = (fields) => world.manage('Share', 'files', { size: 1, shareProto: 'NFS', ...fields });
    const ip = (accessTo, accessLevel?) => ({ accessType: 'ip', accessTo, accessLevel });
    const shown = async () => (await world.settled('Share', 'files')).status.resource;
    const rulesIn = ({ accessRules }) =>
      accessRules.map((rule) => `${rule.accessTo} ${rule.accessLevel} ${rule.state}`);
    await put({ accessRules: [ip('10.0.0.0/24'), ip('10.0.1.5')], metadata: [{ key: 'a', value: '1' }] });
    const first = await shown();
    expect(rulesIn(first)).toEqual(['10.0.0.0/24 rw active', '10.0.1.5 rw active']);
    expect(first.exportLocations[0]).toEqual({ path: expect.stringContaining(':/'), preferred: true });

    const metadata = [{ key: 'b', value: '2' }];
    const grown = {
      size: 2,
      name: 'renamed',
      metadata,
      accessRules: [ip('10.0.0.0/24', 'ro'), ip('2001:db8::/64')],
    };
    await put(grown);
    const second = await shown();
    expect(second).toMatchObject({ size: 2, name: 'renamed', metadata });
    expect(rulesIn(second)).toEqual(['10.0.0.0/24 ro active', '2001:db8::/64 rw active']);
    await expect(put({ ...grown, size: 1 })).rejects.toThrow('size cannot be less than the share has');

    await put({ ...grown, accessRules: [{ accessType: 'user', accessTo: 'alice' }] });
    await world.says('Share', 'files', /backend refused the access rule for user alice/);
    await put({ ...grown, accessRules: [] });
    expect((await shown()).accessRules).toBeUndefined();
  });

  test('a share is served on a share network', async ({ world }) => {
    await world.manage('Network', 'net');
    await world.manage('Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.8.0.0/24' });
    await world.manage('ShareNetwork', 'net', { networkRef: 'net', subnetRef: 'sub' });
    await world.manage('Share', 'files', {
      size: 1,
      shareProto: 'NFS',
      shareType: 'networked',
      shareNetworkRef: 'net',
    });
    const { status } = await world.settled('Share', 'files');
    expect(status.resource.shareNetworkID).toBe((await world.get('ShareNetwork', 'net')).status.id);
  });
});

describe.skipIf(await lacks('designate', 'swift', 'manila'))('the commands', () => {
  test('plan foresees them, and import reads back what detaching left', async ({ world }) => {
    await moveToOwnProject(world);
    const commands = commandsFor(world);
    const accessRules = [{ accessType: 'ip', accessTo: '10.0.0.0/24', accessLevel: 'ro' }];
    const objects = [
      manifest(world, 'DNSZone', 'zone', { name: `${world.namespace}.test.`, email: 'a@example.org' }),
      manifest(world, 'FloatingIP', 'web', { floatingNetworkRef: 'name:public' }),
      manifest(world, 'RecordSet', 'www', {
        zoneRef: 'zone',
        type: 'A',
        addressesFrom: [{ floatingIPRef: 'web' }],
      }),
      manifest(world, 'SwiftContainer', 'box', { readACL: ['.r:*'], metadata: [{ key: 'a', value: 'b' }] }),
      manifest(world, 'Share', 'files', { size: 1, shareProto: 'NFS', accessRules }),
    ];
    expect(Object.values(actionsIn(await commands.plan(objects)))).toEqual(objects.map(() => 'create'));
    await applyAll(world, objects);
    await settleAll(world, objects);
    expect(actionsIn(await commands.plan(objects))).toEqual({});

    for (const { kind, metadata } of objects.toReversed()) {
      await world.patch(kind, metadata.name, { spec: { managedOptions: { onDelete: 'detach' } } });
      await world.remove(kind, metadata.name);
    }
    const kind = objects.map((each) => each.kind);
    const { json, err } = await commands.import({ adopt: true, kind, output: 'json' });
    const adopting = json.items.filter(({ spec }) => spec.resource);
    await applyAll(world, json.items);
    const settled = await settleAll(world, adopting);
    expect(adopting.map((each) => String(each.kind)).sort(), err).toEqual(kind.map(String).sort());
    expect(settled.flatMap(({ status }) => status.drift ?? [])).toEqual([]);
    expect(adopting.find((each) => each.kind === 'Share').spec.resource).toMatchObject({ accessRules });
  });
});
