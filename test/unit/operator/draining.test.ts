// A replica that stops while the API server is still calling it, down connections that it keeps alive.
import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { drainer, listen, route } from '../../../src/operator/http.ts';
import { useFakeTime } from '../../support/fake-time.ts';

const { clock, advance } = useFakeTime();

async function serve(answer = async () => ({ body: 'ok' })) {
  const server = createServer(route({ '/': answer }, silentLog));
  const drain = drainer(server, clock);
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const port = await listen(server, { host: '127.0.0.1', port: 0 }, lifetime.signal);
  const agent = new Agent({ keepAlive: true });
  const drained = vi.fn();
  return {
    server,
    drained,
    stop: () => void drain().then(drained),
    /** Returns what the reply says of its connection. */
    call: async () => {
      const [response] = await once(request({ host: '127.0.0.1', port, agent }).end(), 'response');
      await once(response.resume(), 'end');
      return response.headers.connection;
    },
  };
}

test('callers are answered and told to leave, until none has come for a second', async () => {
  const { call, stop, drained } = await serve();
  expect(await call()).toBe('keep-alive');
  stop();
  for (let round = 0; round < 5; round++) {
    await advance(900);
    expect(await call()).toBe('close');
  }
  expect(drained).not.toHaveBeenCalled();
  await advance(1100);
  expect(drained).toHaveBeenCalled();
});

test('a slow review that began earlier is finished', async () => {
  let finish;
  const { server, call, stop, drained } = await serve(() => new Promise((resolve) => (finish = resolve)));
  const reply = call();
  await once(server, 'request');
  stop();
  await advance(5000);
  expect(drained).not.toHaveBeenCalled();
  finish({ body: 'ok' });
  expect(await reply).toBe('close');
  await advance(1100);
  expect(drained).toHaveBeenCalled();
});

test('an idle replica stops at once', async () => {
  const { call, stop, drained } = await serve();
  await call();
  await advance(1000);
  stop();
  await advance(0);
  expect(drained).toHaveBeenCalled();
});

test("callers who never stop do not keep it past its pod's grace period", async () => {
  const { call, stop, drained } = await serve();
  await call();
  stop();
  for (let round = 0; round < 21; round++) await advance(500).then(call);
  expect(drained).toHaveBeenCalled();
});
