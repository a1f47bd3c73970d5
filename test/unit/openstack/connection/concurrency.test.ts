import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { PORTS, connected, failureOf, fakeCloud, json, serve, until, type Handler } from './harness.ts';

const SERVERS = { ...PORTS, service: 'compute' } as const;

test('credentials take turns', async () => {
  const { api, cloud, connect } = await connected(undefined, { concurrency: 1 });
  const other = connect(cloud.url, { username: 'other' });
  await api.scope();
  await other.scope();
  await Promise.all([...Array.from({ length: 20 }, () => api.request(PORTS)), other.request(PORTS)]);
  expect(cloud.calls.findIndex(({ headers }) => headers['x-auth-token'] === 'token-2')).toBe(1);
});

/** Answers all but the reads, which it keeps. */
function hanging() {
  const held: ServerResponse[] = [];
  const handle: Handler = ({ method }, response) =>
    method === 'GET' ? held.push(response) : json(response, 200, {});
  return { held, handle };
}

function burst(api, ...requests) {
  for (const request of requests) for (let n = 0; n < 20; n++) void failureOf(api.request(request));
}

const write = (request) => ({ ...request, method: 'POST' });

test('what hangs leaves room for other services and credentials, within a bound for each host', async () => {
  const { held, handle } = hanging();
  const { api, cloud, connect } = await connected(handle);
  const [second, third] = ['second', 'third'].map((username) => connect(cloud.url, { username }));

  burst(api, PORTS);
  await until(() => held.length >= 12);
  await api.request(write(SERVERS));
  await second.request(write(PORTS));
  burst(api, SERVERS);
  await until(() => held.length >= 14);
  await second.request(write(PORTS));
  burst(second, PORTS);
  burst(third, SERVERS);
  await until(() => held.length >= 16);
  await connect((await fakeCloud()).url).request(PORTS);
  expect(held).toHaveLength(16);
});

test('a service that hangs for everybody leaves room for the others', async () => {
  const { held, handle } = hanging();
  const { api, cloud, connect } = await connected(handle);
  for (const username of ['a', 'b', 'c']) burst(connect(cloud.url, { username }), PORTS);
  await until(() => held.length >= 14);
  expect(await api.request(write(SERVERS))).toEqual({});
});

test("a tenant's own endpoints that hang take nothing from the cloud, under any number of Secrets", async () => {
  const { api, cloud, connect } = await connected();
  const nowhere = await serve(() => {});
  const overrides = Object.fromEntries(
    ['network', 'compute', 'image'].map((type) => [`${type}_endpoint_override`, `${nowhere.url}/${type}`]),
  );
  const upload = () => ({ ...PORTS, service: 'image', method: 'PUT', upload: Readable.from(['disk']) });
  for (const username of ['a', 'b', 'c']) {
    const tenant = connect(cloud.url, { username, ...overrides });
    await tenant.scope();
    burst(tenant, PORTS, SERVERS);
    for (let n = 0; n < 2; n++) void failureOf(tenant.request(upload()));
  }
  await until(() => nowhere.seen.length >= 20);
  expect(await api.request(PORTS)).toEqual({});
  expect(await api.request(upload())).toEqual({});
});

test('a question that all share does not wait behind the requests of the one who asked first', async () => {
  const handle: Handler = ({ url }, response) =>
    url?.endsWith('/extensions') && json(response, 200, { extensions: [{ alias: 'trunk' }] });
  const { api, cloud, connect } = await connected(handle);
  burst(api, SERVERS, { ...PORTS, service: 'image' });
  await until(() => cloud.calls.length >= 14);
  void api.hasExtension('trunk').catch(() => {});
  expect(await connect(cloud.url, { username: 'other' }).hasExtension('trunk')).toBe(true);
});

test('a pause that one set of credentials is asked for holds back no other', async () => {
  const { api, cloud, connect } = await connected(({ headers }, response) =>
    json(response, headers['x-auth-token'] === 'token-1' ? 429 : 200, {}, { 'retry-after': '60' }),
  );
  await failureOf(api.request(PORTS));
  expect(await connect(cloud.url, { username: 'other' }).request(PORTS)).toEqual({});
});

test('uploads take no turn from other requests', async () => {
  const handle: Handler = ({ method }, response) => method === 'PUT' || json(response, 200, {});
  const { api, cloud } = await connected(handle, { concurrency: 1 });
  void failureOf(api.request({ ...PORTS, method: 'PUT', upload: Readable.from(['disk']) }));
  await until(() => cloud.calls[0]);
  expect(await api.request(PORTS)).toEqual({});
});

test.each([
  [429, '2', 2000],
  [503, 'Mon, 01 Jan 2001 00:00:03 GMT', 3000],
])('a %d with Retry-After %s holds back that service alone', async (status, retryAfter, ms) => {
  const statuses = [status];
  const headers = { 'retry-after': retryAfter, date: 'Mon, 01 Jan 2001 00:00:00 GMT' };
  const { api, cloud, clock } = await connected((_, response) =>
    json(response, statuses.pop() ?? 200, {}, headers),
  );
  expect((await failureOf(api.request(PORTS))).details.retryAfterMs).toBe(ms);

  const waiting = api.request(PORTS);
  await api.request(SERVERS);
  expect(cloud.calls).toHaveLength(2);
  expect(clock.pending()).toEqual([ms]);
  clock.advance(ms);
  await waiting;
});

test('a long hold is capped, and refuses requests at once', async () => {
  const { api, cloud } = await connected((_, response) =>
    json(response, 429, {}, { 'retry-after': '86400' }),
  );
  await failureOf(api.request(PORTS));
  expect(await failureOf(api.request(PORTS))).toMatchObject({
    fault: 'throttled',
    details: { retryAfterMs: 300_000 },
  });
  expect(cloud.calls).toHaveLength(1);
});

test('without Retry-After, the hold doubles', async () => {
  const { api, clock } = await connected((_, response) => json(response, 503, {}));
  await failureOf(api.request(PORTS));
  for (const most of [250, 500, 1000]) {
    const failure = failureOf(api.request(PORTS));
    await until(() => clock.pending().length > 0);
    expect(clock.pending()[0]).toBeGreaterThan(most / 2);
    clock.advance(most);
    await failure;
  }
});
