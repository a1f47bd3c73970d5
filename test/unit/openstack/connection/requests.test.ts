import { text } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { PORTS, connected, failureOf, json, until, type Handler } from './harness.ts';

describe('request', () => {
  test("keeps users' text as text, and reports what it sent", async () => {
    const onRequest = vi.fn();
    const echo: Handler = async (request, response) =>
      json(response, 200, JSON.parse(await text(request)), { 'x-openstack-request-id': 'req-1' });
    const { api, cloud } = await connected(echo, { onRequest });
    const query = { id: ['a', 'b'], name: 'é &=+', shared: false, none: undefined };
    const body = { name: 'é"' };
    expect(await api.request({ ...PORTS, method: 'PUT', path: ['ports', 'a/b?c#%'], query, body })).toEqual(
      body,
    );
    expect(cloud.paths()).toEqual([
      '/network/v2.0/ports/a%2Fb%3Fc%23%25?id=a&id=b&name=%C3%A9+%26%3D%2B&shared=false',
    ]);
    expect(onRequest.mock.calls.flat()).toMatchObject([
      { service: 'identity', method: 'POST', resource: 'tokens', status: 201 },
      { service: 'network', method: 'PUT', resource: 'ports', status: 200, requestId: 'req-1' },
    ]);
  });

  test.each(['', '.', '..', '/', '../networks', '\ud800'])('refuses the segment %j', async (segment) => {
    const { api, cloud } = await connected();
    expect((await failureOf(api.request({ ...PORTS, path: ['ports', segment] }))).fault).toBe('invalid');
    expect(cloud.seen).toEqual([]);
  });

  test('gives undefined for an empty reply', async () => {
    const { api } = await connected((_, response) => response.writeHead(204).end());
    expect(await api.request({ ...PORTS, method: 'DELETE' })).toBeUndefined();
  });

  test.each<[string, Handler]>([
    [
      'or a proxy in front of it, answered 404',
      (_, response) => response.writeHead(404).end('<p>private</p>'),
    ],
    ['did not answer with JSON', (_, response) => response.end('<p>private</p>')],
    ['the connection broke', (request) => request.socket.destroy()],
    ['the reply is not HTTP', (request) => request.socket.end('private\r\n\r\n')],
    ['larger than the limit', (_, response) => response.end(Buffer.alloc(33 * 2 ** 20))],
  ])('says "%s", and does not try again', async (cause, handle) => {
    const { api, cloud } = await connected(handle);
    const { fault, message } = await failureOf(api.request(PORTS));
    expect([fault, message]).toEqual(['unreachable', expect.stringContaining(cause)]);
    expect(message).not.toContain('private');
    expect(cloud.calls).toHaveLength(1);
  });

  test.each<[string, Handler]>([
    ['headers', () => {}],
    ['body', (_, response) => response.write('{')],
  ])('gives up on late %s', async (_, handle) => {
    const { api, cloud, clock } = await connected(handle);
    const failure = failureOf(api.request(PORTS));
    await until(() => cloud.calls[0]);
    clock.advance(60_000);
    expect((await failure).message).toMatch(/^Neutron at http:.*: no reply in 60 s$/);
    await until(() => cloud.calls[0]?.socket.destroyed);
  });

  test('close ends what is in flight or queued, for those credentials alone', async () => {
    const handle: Handler = (request, response) => request.method === 'GET' || json(response, 200, {});
    const { api, cloud, clock, connect } = await connected(handle, { concurrency: 1 });
    const other = connect(cloud.url, { username: 'other' });
    const failures = [failureOf(api.request(PORTS)), failureOf(api.request(PORTS))];
    await until(() => cloud.calls[0]);
    api.close();
    for (const { message } of await Promise.all(failures)) expect(message).toContain('was closed');
    expect((await failureOf(api.request(PORTS))).message).toContain('was closed');
    expect(await other.request({ ...PORTS, method: 'POST' })).toEqual({});
    expect(cloud.calls).toHaveLength(2);
    expect(clock.pending()).toEqual([]);
  });

  test('credentials share kept-alive sockets', async () => {
    const { cloud, connect } = await connected();
    for (let user = 0; user < 6; user++) await connect(cloud.url, { username: `u${user}` }).request(PORTS);
    // A socket is free again a moment after its reply, so two take turns.
    expect(new Set(cloud.seen.map((request) => request.socket)).size).toBeLessThanOrEqual(2);
  });
});

describe('discovery', () => {
  const SERVERS = { service: 'compute', method: 'GET', path: ['servers'] } as const;
  const documents: Record<string, unknown> = {
    '/compute/v2.1/': { version: { id: 'v2.1', min_version: '2.1', version: '2.38' } },
    '/volumev3/v3/': { versions: [{ id: 'v3.0', min_version: '3.0', version: '3.71' }] },
    '/sharev2/v2/': { versions: [{ id: 'v1.0' }, { id: 'v2.0', min_version: '2.0', version: '2.89' }] },
    '/image/': { versions: [{ id: 'v2.9' }, { id: 'v2.17' }] },
    '/network/v2.0/extensions': { extensions: [{ alias: 'trunk' }] },
  };
  const discoverable: Handler = ({ url = '' }, response) =>
    json(response, url === '/image/' ? 300 : 200, documents[url] ?? {});

  test('happens only when needed, and once for all credentials', async () => {
    const { api, cloud, connect } = await connected(discoverable);
    await api.request(SERVERS);
    expect(cloud.paths()).toEqual(['/compute/v2.1/servers']);
    expect(cloud.calls[0]?.headers).not.toHaveProperty('openstack-api-version');

    const answers = [api, connect(cloud.url, { username: 'other' })].flatMap((each) => [
      each.hasMicroversion('compute', '2.4'),
      each.hasMicroversion('compute', '2.100'),
      each.hasMicroversion('image', '2.10'),
      each.hasExtension('trunk'),
      each.hasExtension('qos'),
    ]);
    expect((await Promise.all(answers)).slice(5)).toEqual([true, false, true, true, false]);
    expect(cloud.calls).toHaveLength(4);
  });

  test.each([
    ['compute', '2.100', { 'openstack-api-version': 'compute 2.38', 'x-openstack-nova-api-version': '2.38' }],
    ['compute', '2.4', { 'openstack-api-version': 'compute 2.4' }],
    ['volume', '3.60', { 'openstack-api-version': 'volume 3.60' }],
    ['share', '2.100', { 'x-openstack-manila-api-version': '2.89' }],
  ] as const)('asks %s for the best up to %s', async (service, want, headers) => {
    const { api, cloud } = await connected(discoverable);
    await api.request({ ...SERVERS, service, microversion: { want } });
    expect(cloud.calls[1]?.headers).toMatchObject(headers);
  });

  test('names what an old cloud lacks', async () => {
    const { api } = await connected(discoverable);
    const microversion = { want: '2.60', need: { version: '2.52', for: 'tags' } };
    expect(await failureOf(api.request({ ...SERVERS, microversion }))).toMatchObject({
      fault: 'unsupported',
      message: "tags needs Nova API version 2.52, and this cloud's newest is 2.38",
    });
  });

  test('a failure is neither kept nor taken for a missing resource, and an answer lasts an hour', async () => {
    let handle: Handler = (_, response) =>
      json(response, 404, { itemNotFound: { code: 404, message: 'No.' } });
    const { api, cloud, clock } = await connected((request, response) => handle(request, response));
    expect((await failureOf(api.request({ ...SERVERS, microversion: { want: '2.4' } }))).fault).toBe(
      'unreachable',
    );
    handle = discoverable;
    expect(await api.hasMicroversion('compute', '2.4')).toBe(true);
    clock.advance(3_600_000);
    await api.hasMicroversion('compute', '2.4');
    expect(cloud.calls).toHaveLength(3);
  });
});

describe('list', () => {
  const pages =
    (...bodies: unknown[]): Handler =>
    (_, response) =>
      json(response, 200, bodies.shift());
  const NEXT = 'http://inner.invalid/v2/things?limit=1&marker=a%26b';

  test.each([
    {
      things_links: [
        { rel: 'previous', href: '?marker=z' },
        { rel: 'next', href: NEXT },
      ],
    },
    { thing_links: [{ rel: 'next', href: NEXT }] },
    { next: '/v2/things?marker=a%26b' },
    { links: { next: NEXT }, truncated: true },
  ])('keeps its own host and filters when it follows %j', async (link) => {
    const { api, cloud } = await connected(
      pages({ things: [1], ...link }, { things: [2], links: { next: null } }),
    );
    expect(await api.list({ ...PORTS, query: { name: 'n' } }, 'things')).toEqual([1, 2]);
    expect(cloud.paths()[1]).toBe('/network/v2.0/ports?name=n&marker=a%26b');
  });

  test('goes past a page that policy has emptied', async () => {
    const { api } = await connected(pages({ things: [], next: NEXT }, { things: [1] }));
    expect(await api.list(PORTS, 'things')).toEqual([1]);
  });

  test('pages server groups by offset, whatever the cloud takes for a page', async () => {
    const [a, b, c] = ['a', 'b', 'c'].map((id) => ({ id }));
    const { api, cloud } = await connected(pages({ things: [a, b] }, { things: [b, c] }, { things: [b, c] }));
    const request = { service: 'compute', path: ['os-server-groups'] } as const;
    expect(await api.list(request, 'things')).toEqual([a, b, c]);
    expect(cloud.paths().map((path) => path.split('?')[1])).toEqual([undefined, 'offset=2', 'offset=4']);
  });

  test.each([
    [{ things: [1], next: NEXT }, 'circle'],
    [{ things: [1], truncated: true }, 'list_limit'],
    [{ others: [] }, 'a list of things'],
  ])('gives no part of a list that goes %j', async (page, cause) => {
    const { api } = await connected(pages(page, page));
    expect((await failureOf(api.list(PORTS, 'things'))).message).toContain(cause);
  });

  test('takes a deleted marker for a conflict', async () => {
    const { api } = await connected(({ url }, response) =>
      url?.includes('marker')
        ? json(response, 404, { NeutronError: { type: 'PortNotFound', message: 'Gone.' } })
        : json(response, 200, { things: [1], next: NEXT }),
    );
    expect((await failureOf(api.list(PORTS, 'things'))).fault).toBe('conflict');
  });
});
