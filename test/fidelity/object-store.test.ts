import { describe, expect } from 'vitest';
import { lacks } from '../support/services.ts';
import { expectRefusals, test } from './cloud.ts';

describe.skipIf(await lacks('swift'))('Swift', () => {
  test('a container lives in headers, and a second PUT changes it', async ({ member, defer }) => {
    const path = 'objectstore/a%20box';
    const send = async (method, headers) => (await member.call(method, path, undefined, headers)).status;
    const shown = async () => Object.fromEntries((await member.call('HEAD', path)).headers);
    const listed = async (marker) =>
      (await member.call('GET', `objectstore/?format=json&marker=${marker}`)).body;
    const missing = await member.call('HEAD', path);
    expect([missing.status, missing.headers.has('x-openstack-request-id')]).toEqual([404, true]);
    expect(await listed('')).toEqual([]);

    expect(
      await send('PUT', {
        'x-container-meta-a': '1',
        'x-container-read': '.referrer:*.example.org, .rlistings',
      }),
    ).toBe(201);
    defer(() => member.ok('DELETE', path));
    expect(await send('PUT', { 'x-container-meta-b': '2', 'x-versions-enabled': 'true' })).toBe(202);
    expect(await shown()).toMatchObject({
      'x-container-meta-a': '1',
      'x-container-meta-b': '2',
      'x-container-read': '.r:.example.org,.rlistings',
      'x-container-object-count': '0',
      'x-versions-enabled': 'True',
    });
    await send('POST', {
      'x-remove-container-meta-a': 'x',
      'x-remove-container-read': 'x',
      'x-versions-enabled': 'false',
    });
    const after = await shown();
    expect([after['x-container-meta-a'], after['x-container-read'], after['x-versions-enabled']]).toEqual([
      undefined,
      undefined,
      'False',
    ]);
    await expectRefusals(
      (headers) => member.refusal('PUT', path, undefined, headers),
      [
        [{ 'x-container-write': '.r:*' }, /^400 "Referrers not allowed in write ACL/],
        [{ 'x-container-read': '.x:*' }, /^400 "Unknown designator/],
        [{ 'x-storage-policy': 'gold' }, /^400 "Invalid X-Storage-Policy/],
      ],
    );
    expect(await listed('')).toMatchObject([{ name: 'a box' }]);
    expect(await listed('a%20box')).toEqual([]);
  });

  test('a container that holds an object is not deleted', async ({ member }) => {
    await member.ok('PUT', 'objectstore/box');
    await member.ok('PUT', 'objectstore/box/file', new Uint8Array(3));
    expect((await member.call('HEAD', 'objectstore/box')).headers.get('x-container-bytes-used')).toBe('3');
    expect(await member.refusal('DELETE', 'objectstore/box')).toMatch(/^409 "<html><h1>Conflict/);
    await member.ok('DELETE', 'objectstore/box/file');
    await member.ok('DELETE', 'objectstore/box');
    expect(await member.refusal('DELETE', 'objectstore/box')).toMatch(/^404 "<html><h1>Not Found/);
  });
});
