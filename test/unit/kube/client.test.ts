import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createKubeClient } from '../../../src/kube/client.ts';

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
