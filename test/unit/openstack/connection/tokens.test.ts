import { expect, test } from 'vitest';
import { PORTS, connected, failureOf, json } from './harness.ts';

const complaint = (code: number, message: string) => ({ error: { code, title: 'Title', message } });

test("one token serves everyone until it nears its expiry by Keystone's clock", async () => {
  const { api, cloud, clock } = await connected();
  await Promise.all(Array.from({ length: 20 }, () => api.request(PORTS)));
  clock.advance(54 * 60_000);
  expect(await api.scope()).toEqual({ projectId: 'p', userId: 'u', region: 'One', roles: ['member'] });
  expect(cloud.keystone.signIns).toBe(1);

  clock.advance(2 * 60_000);
  await api.request(PORTS);
  expect(cloud.calls.at(-1)?.headers['x-auth-token']).toBe('token-2');
});

test('many 401s bring one new token', async () => {
  const { api, cloud } = await connected((request, response) =>
    json(response, request.headers['x-auth-token'] === 'token-1' ? 401 : 200, {}),
  );
  await Promise.all(Array.from({ length: 30 }, () => api.request(PORTS)));
  expect(cloud.keystone.signIns).toBe(2);
});

test('a second 401 is reported', async () => {
  const { api, cloud } = await connected((_, response) => json(response, 401, {}));
  expect((await failureOf(api.request(PORTS))).fault).toBe('unauthorized');
  expect(cloud.calls).toHaveLength(2);
});

test('a wrong password is tried ever less often', async () => {
  const { api, cloud, clock } = await connected();
  cloud.keystone.instead = (_, response) => json(response, 401, complaint(401, 'Not correct horse.'));
  const holdOffs = [];
  for (let attempt = 1; attempt <= 3; attempt++) {
    const { fault, message, details } = await failureOf(api.scope());
    expect([fault, message]).toEqual(['unauthorized', expect.stringContaining('Not ***.')]);
    holdOffs.push(details.retryAfterMs ?? 0);
    clock.advance((details.retryAfterMs ?? 0) - 10);
    expect((await failureOf(api.request(PORTS))).details.retryAfterMs).toBe(10);
    expect(cloud.keystone.signIns).toBe(attempt);
    clock.advance(10);
  }
  expect(holdOffs[2]).toBeGreaterThanOrEqual(15_000);

  cloud.keystone.instead = undefined;
  expect(await api.request(PORTS)).toEqual({});
});

test('the old token serves while Keystone is away, until it expires', async () => {
  const { api, cloud, clock } = await connected();
  await api.scope();
  cloud.keystone.instead = (_, response) => response.writeHead(502).end();
  clock.advance(58 * 60_000);
  await api.request(PORTS);
  clock.advance(2 * 60_000);
  expect((await failureOf(api.request(PORTS))).fault).toBe('unreachable');
});

test.each([
  [404, complaint(404, 'Could not find Application Credential: 1.'), 'unauthorized', 'Could not find'],
  [400, complaint(400, 'Invalid input'), 'misconfigured', 'cannot sign in'],
  [404, 'a page', 'unreachable', 'check auth_url'],
  [200, 'a page', 'unreachable', 'check auth_url'],
  [201, { token: { user: { id: 'u' } } }, 'misconfigured', 'no scope'],
])("Keystone's %d %j is never blamed on the resource", async (status, body, fault, cause) => {
  const { api, cloud } = await connected();
  cloud.keystone.instead = (_, response) => json(response, status, body, { 'x-subject-token': 't' });
  expect(await failureOf(api.request(PORTS))).toMatchObject({
    fault,
    message: expect.stringContaining(cause),
  });
});

test('a token that comes without a project is looked up, not traded', async () => {
  const { cloud, connect } = await connected();
  await connect(cloud.url, { auth_type: 'token', token: 'mine', project_name: null }).scope();
  expect(cloud.seen).toMatchObject([{ method: 'GET', headers: { 'x-subject-token': 'mine' } }]);
});
