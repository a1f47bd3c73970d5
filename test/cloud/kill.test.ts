// The examples, built by the real program through a proxy that loses replies, while the program is killed.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { startProxy } from '../../bench/proxy.ts';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { loopbackConnector, startCloud } from '../support/cloud.ts';
import { startCommand } from '../support/command.ts';
import { buildProgram } from '../support/replica.ts';

let program;
beforeAll(async () => void (program = await buildProgram()));
afterAll(() => program.close());

const MARK = /(?<=moorage-[0-9a-f]{12}-|"moorage:object":")[0-9a-f]{20}/g;

async function originsOf(admin) {
  const api = loopbackConnector('moorage-test')(parseCredentials(admin));
  const endpoints = await api.list({ service: 'identity', path: ['endpoints'] }, 'endpoints');
  api.close();
  return new Set(endpoints.map(({ url }) => new URL(url).origin));
}

/** The URLs of the marked resources that an exchange made, with the marks. */
function madeBy({ origin, incoming, body, status, text }) {
  const marks = body.toString().match(MARK) ?? [];
  if (incoming.method !== 'POST' || status >= 300 || incoming.url.endsWith('metadata')) return [];
  const made = marks.length > 0 ? Object.values(JSON.parse(text)).flat() : [];
  return made.map(({ id }, n) => ({ url: `${origin}${incoming.url}/${id}`, mark: marks[n] }));
}

test.concurrent.for([
  ['examples/web-server', ['floatingips']],
  ['examples/cluster', ['servers']],
])('%s survives lost replies and kill -9', async ([example, killAt], { expect, onTestFinished }) => {
  const { simulator, member, admin } = await startCloud();
  const home = mkdtempSync(join(tmpdir(), 'moorage-kill-'));
  const made = [];
  const routes = new Set();
  let running, token;

  // The first create of each collection loses its reply. At some, the program dies as well.
  const proxy = await startProxy(await originsOf(admin), (exchange) => {
    token = exchange.incoming.headers['x-auth-token'] ?? token;
    const news = madeBy(exchange);
    made.push(...news);
    const route = exchange.incoming.url.split('/').at(-1);
    if (news.length === 0 || routes.has(route)) return false;
    routes.add(route);
    if (killAt.includes(route)) running.signal('SIGKILL');
    return true;
  });
  onTestFinished(async () => {
    running.signal('SIGKILL');
    await Promise.all([running.ended, proxy.close(), simulator?.close()]);
    rmSync(home, { recursive: true, maxRetries: 5 });
  });
  const env = { XDG_STATE_HOME: home, OS_CLIENT_CONFIG_FILE: join(home, 'clouds.yaml') };
  writeFileSync(env.OS_CLIENT_CONFIG_FILE, proxy.disguise(member.cloudsYaml));
  const run = (...args) => (running = startCommand(program, args, env)).ended;
  const up = () => run('up', '--os-cloud', member.cloudName, '-f', example, '--exit-when-ready');

  for (const route of killAt) expect(await up(), `killed at ${route}`).toMatchObject({ code: null });
  expect(await up()).toMatchObject({ code: 0, stderr: '' });
  expect([...routes]).toEqual(expect.arrayContaining(['networks', 'ports', 'servers', 'floatingips']));
  expect(new Set(made.map(({ mark }) => mark)).size).toBe(made.length);

  expect(await run('down')).toMatchObject({ code: 0, stderr: '' });
  const statusOf = async ({ url }) => [
    url,
    (await fetch(url, { headers: { 'x-auth-token': token } })).status,
  ];
  expect(await Promise.all(made.map(statusOf))).toEqual(made.map(({ url }) => [url, 404]));
  if (simulator) expect(simulator.inventory()).toEqual({});
});
