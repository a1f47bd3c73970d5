import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { PORTS, connected, failureOf, fakeCloud, json, until, type Handler } from './harness.ts';

const SERVERS = { ...PORTS, service: 'compute' } as const;

test('credentials take turns', async () => {
  const { api, cloud, connect } = await connected(undefined, { concurrency: 1 });
  const other = connect(cloud.url, { username: 'other' });
  await api.scope();
  await other.scope();
  await Promise.all([...Array.from({ length: 20 }, () => api.request(PORTS)), other.request(PORTS)]);
  expect(cloud.calls.findIndex(({ headers }) => headers['x-auth-token'] === 'token-2')).toBe(2);
});

test('a service that hangs leaves room for others, within a bound that is for one cloud only', async () => {
  const held: ServerResponse[] = [];
  const hang: Handler = ({ method }, response) =>
    method === 'GET' ? held.push(response) : json(response, 200, {});
  const { api, connect } = await connected(hang, { concurrency: 4 });
  const burst = (request: typeof PORTS | typeof SERVERS) => {
    for (let n = 0; n < 10; n++) void failureOf(api.request(request));
  };

  burst(PORTS);
  await until(() => held.length >= 3);
  await api.request({ ...SERVERS, method: 'POST' });
  burst(SERVERS);
  await until(() => held.length >= 4);
  await connect((await fakeCloud()).url).request(PORTS);
  expect(held).toHaveLength(4);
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
