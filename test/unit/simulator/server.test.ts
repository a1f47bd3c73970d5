import { Agent, request } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { selfSignedCertificate } from '../../../src/common/certificates.ts';
import { startSimulator } from '../../../src/simulator/index.ts';
import { connectTo } from '../../fidelity/client.ts';
import { served } from './harness.ts';

const network = { network: { name: 'one' } };

test('the inventory holds what was made, without the seed or default groups', async () => {
  const { simulator, member } = await served();
  expect(await member.get('network/security-groups')).toHaveLength(1);
  expect(simulator.inventory()).toEqual({});
  const { id } = await member.ok('POST', 'network/networks', network);
  expect(simulator.inventory()).toEqual({
    networks: [expect.objectContaining({ id, name: 'one', subnets: [] })],
  });
  await member.ok('DELETE', `network/networks/${id}`);
  expect(simulator.inventory()).toEqual({});
});

test('requests are logged', async () => {
  const { simulator, member } = await served();
  await member.call('GET', 'network/ports?colour=red', undefined, { 'user-agent': 'tester' });
  expect(simulator.requests.at(-1)).toEqual({
    service: 'network',
    method: 'GET',
    path: '/v2.0/ports',
    query: 'colour=red',
    status: 400,
    userAgent: 'tester',
  });
});

test('a hook can answer in place of the cloud, until it is removed', async () => {
  const { simulator, member } = await served();
  const remove = simulator.intercept(() => ({
    status: 429,
    headers: { 'retry-after': '3' },
    body: '<html>',
  }));
  const { status, headers, body } = await member.call('POST', 'network/networks', network);
  expect([status, headers.get('retry-after'), body]).toEqual([429, '3', '<html>']);
  expect(simulator.inventory()).toEqual({});
  remove();
  expect((await member.call('POST', 'network/networks', network)).status).toBe(201);
});

test('a hook can lose the reply to a request that took effect, even from inside another', async () => {
  const { simulator, member } = await served();
  simulator.intercept((_, proceed) => proceed().then(() => 'drop'));
  simulator.intercept((_, proceed) => proceed());
  await expect(member.call('POST', 'network/networks', network)).rejects.toThrow('fetch failed');
  expect(simulator.inventory().networks).toHaveLength(1);
  expect(simulator.requests.at(-1).status).toBe(0);
});

test('a reply that is held back shows the moment at which it was made', async () => {
  const { simulator, member } = await served();
  const { id } = await member.ok('POST', 'volume/volumes', { volume: { size: 1 } });
  const remove = simulator.intercept(async (_, proceed) => {
    remove();
    const reply = await proceed();
    await member.ok('PUT', `volume/volumes/${id}`, { volume: { name: 'renamed' } });
    return reply;
  });
  expect((await member.get(`volume/volumes/${id}`)).name).toBeNull();
  expect((await member.get(`volume/volumes/${id}`)).name).toBe('renamed');
});

test('expired tokens are a 401, and new ones work', async () => {
  const { simulator, member } = await served();
  simulator.expireTokens();
  expect(await member.refusal('GET', 'network/ports')).toMatch(/^401/);
  expect(await (await connectTo(simulator.cloudsYaml, 'devstack-alt')).get('network/ports')).toEqual([]);
});

test('a body that is not JSON, or a filter that is no dictionary, is a 400', async () => {
  const { member } = await served();
  const headers = { 'x-auth-token': member.tokenId, 'content-type': 'application/json' };
  const { status } = await fetch(`${member.endpoint('network')}/v2.0/networks`, {
    method: 'POST',
    headers,
    body: '{',
  });
  expect(status).toBe(400);
  expect(await member.refusal('GET', 'volume/volumes?metadata=word')).toMatch(/^400/);
});

test('TLS uses the given certificate', async () => {
  const tls = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
  const { url, caCert, cloudsYaml, close } = await startSimulator({ profile: { tls } });
  onTestFinished(close);
  expect(cloudsYaml).toContain(`auth_url: ${url}/identity/v3`);
  await expect(request(`${url}/identity/v3`)).rejects.toThrow(/self.signed/);
  expect(
    (await request(`${url}/identity/v3`, { dispatcher: new Agent({ connect: { ca: caCert } }) })).statusCode,
  ).toBe(200);
});

test('a flaky proxy answers some requests with HTML', async () => {
  const { member } = await served({ profile: { proxyErrorEvery: 3 } });
  expect(await member.refusal('GET', 'network/ports')).toMatch(/^200/);
  expect(await member.refusal('GET', 'network/ports')).toMatch(/^503 "<html>/);
});

test('regions share only Keystone, and endpoints may hold the project', async () => {
  const { simulator, member } = await served({ profile: ['several-regions', 'project-ids-in-catalog'] });
  const elsewhere = await connectTo(simulator.cloudsYaml, 'openstack', 'RegionTwo');
  expect(elsewhere.endpoint('volume')).toBe(`${simulator.url}/RegionTwo/volume/v3/${member.projectId}`);
  const { id } = await elsewhere.ok('POST', 'volume/volumes', { volume: { size: 1 } });
  expect(await member.refusal('GET', `volume/volumes/${id}`)).toMatch(/^404/);
  expect(simulator.inventory().volumes).toHaveLength(1);
});

test('a cloud without Octavia does not list it', async () => {
  const { member } = await served({ profile: 'no-octavia' });
  expect(member.endpoint('loadbalancer')).toBeUndefined();
});

test('web-download refuses a scheme other than HTTP', async () => {
  const { member } = await served();
  const { id } = await member.ok('POST', 'image/images', { disk_format: 'raw', container_format: 'bare' });
  const method = { name: 'web-download', uri: 'ftp://127.0.0.1/disk' };
  expect(await member.refusal('POST', `image/images/${id}/import`, { method })).toMatch(
    /^400.*does not pass filtering/,
  );
});
