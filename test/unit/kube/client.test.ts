import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createKubeClient } from '../../../src/kube/client.ts';
import { certificateChain } from '../../support/chain.ts';
import { serve as serveOnLoopback } from '../openstack/connection/harness.ts';

const sendTwoEvents = (_, response) => response.write('{"n":1}\n{"n":2}\n');

/** By default, the server keeps the watch open. */
async function setUp(serve = sendTwoEvents) {
  const server = createServer(serve);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = createKubeClient({
    server: `http://127.0.0.1:${server.address().port}`,
    namespace: 'default',
    credentials: async () => ({ tls: {} }),
  });
  onTestFinished(async () => {
    await client.close();
    server.close().closeAllConnections();
  });
  const hungUp = once(server, 'request').then(([, response]) => once(response, 'close'));
  return {
    client,
    watch: (signal?) => client.stream({ method: 'GET', path: '/watch', signal }, 60_000),
    hungUp,
  };
}

// An error that nobody hears would end the operator, and fails the test run.
test('leaving a watch early hangs up, and raises no error', async () => {
  const { watch, hungUp } = await setUp();
  const seen = [];
  for await (const event of watch()) if (seen.push(event)) break;
  await hungUp;
  expect(seen).toEqual([{ n: 1 }]);
});

test('an abort reaches the reader of a watch, and nobody else', async () => {
  const { watch, hungUp } = await setUp();
  const stop = new AbortController();
  const read = async () => {
    for await (const { n } of watch(stop.signal)) if (n === 2) stop.abort(new Error('stopping'));
  };
  await expect(read()).rejects.toThrow('stopping');
  await hungUp;
});

test('a burst in one namespace leaves room for another', async () => {
  const held = [];
  const { client } = await setUp(({ url }, response) =>
    url.includes('/busy/') ? held.push(response) : response.end('{"served":true}'),
  );
  const get = (namespace) => client.request({ method: 'GET', path: `/api/v1/namespaces/${namespace}/pods` });
  void Promise.allSettled(Array.from({ length: 100 }, () => get('busy')));
  expect(await get('calm')).toEqual({ served: true });
  await expect.poll(() => held.length).toBe(8);
});

test('a long queue in one lane does not delay another', async () => {
  const order = [];
  const { client } = await setUp(({ url }, response) => {
    order.push(url.split('/').at(-1));
    response.end('{}');
  });
  const get = (lane) => client.request({ method: 'GET', path: `/api/v1/namespaces/all/pods/${lane}`, lane });
  await Promise.all([...Array.from({ length: 100 }, () => get('busy')), get('calm')]);
  expect(order.indexOf('calm')).toBeLessThan(50);
});

test('a 429 is tried again when Retry-After says, for a request and a watch alike', async () => {
  const seen = new Map();
  const { client, watch } = await setUp(({ url }, response) => {
    const first = seen.get(url);
    seen.set(url, performance.now());
    if (first) response.end(`${JSON.stringify({ waited: performance.now() - first })}\n`);
    else response.writeHead(429, { 'retry-after': '0.2' }).end('{}');
  });
  const { waited } = await client.request({ method: 'POST', path: '/things', body: {} });
  expect(waited).toBeGreaterThan(190);
  expect((await watch().next()).value).toHaveProperty('waited');
});

test('429s do not go on for ever, and closing ends the pause', async () => {
  let requests = 0;
  const { client } = await setUp(({ url }, response) => {
    requests++;
    response.writeHead(429, { 'retry-after': url.slice(1) }).end('{}');
  });
  await expect(client.request({ method: 'GET', path: '/0.001' })).rejects.toMatchObject({ status: 429 });
  expect(requests).toBe(10);
  const paused = client.request({ method: 'GET', path: '/3600' }).catch((error) => error.status);
  await expect.poll(() => requests).toBe(11);
  await client.close();
  expect(await paused).toBeOneOf([0, 429]);
});

test("any certificate of the server's chain is an anchor", async () => {
  const { served, anchors } = await certificateChain();
  const { url: server } = await serveOnLoopback((_, response) => response.end('{}'), served);
  for (const ca of anchors) {
    const client = createKubeClient({ server, namespace: '', credentials: async () => ({ tls: { ca } }) });
    expect(await client.request({ method: 'GET', path: '/' }).finally(() => client.close())).toEqual({});
  }
});
