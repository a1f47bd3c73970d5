import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import type { Certificate } from '../../../../src/common/certificates.ts';
import { silentLog } from '../../../../src/common/log.ts';
import { addressPolicy } from '../../../../src/openstack/connection/addresses.ts';
import { parseCredentials } from '../../../../src/openstack/connection/credentials.ts';
import { createConnector, type ConnectorOptions } from '../../../../src/openstack/connection/index.ts';
import { CloudError } from '../../../../src/openstack/errors.ts';

export const PORTS = { service: 'network', method: 'GET', path: ['ports'] } as const;

export function manualClock() {
  let time = 0;
  const timers = new Set<{ at: number; callback: () => void }>();
  return {
    now: () => Date.now(),
    elapsed: () => time,
    after(ms: number, callback: () => void) {
      const timer = { at: time + ms, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    advance(ms: number) {
      time += ms;
      for (const timer of timers) if (timer.at <= time && timers.delete(timer)) timer.callback();
    },
    /** The time left on each timer. */
    pending: () => [...timers].map(({ at }) => at - time),
  };
}

export function until(condition: () => unknown) {
  return vi.waitUntil(condition, { interval: 2, timeout: 10_000 });
}

export async function failureOf(work: Promise<unknown>): Promise<CloudError> {
  const outcome = await work.catch((error: unknown) => error);
  if (outcome instanceof CloudError) return outcome;
  throw new Error(`expected a CloudError, got ${String(outcome)}`);
}

export function json(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

/** A loopback server that lasts as long as the test. */
export async function serve(handle: Handler, tls?: Certificate) {
  const seen: IncomingMessage[] = [];
  const listener = (request: IncomingMessage, response: ServerResponse) => {
    seen.push(request);
    handle(request, response);
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address() as AddressInfo;
  return { server, port, seen, url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}` };
}

/** Keystone and, under /<type>, every other service, which `handle` plays. */
export async function fakeCloud(
  handle: Handler = (_, response) => json(response, 200, {}),
  tls?: Certificate,
) {
  const keystone = {
    signIns: 0,
    /** Replaces Keystone while it is set. */
    instead: undefined as Handler | undefined,
    /** Replaces the catalog's own origin. */
    origin: undefined as string | undefined,
  };
  const calls: IncomingMessage[] = [];
  const served = await serve((request, response) => {
    if (request.url !== '/v3/auth/tokens') {
      calls.push(request);
      return handle(request, response);
    }
    keystone.signIns++;
    if (keystone.instead) return keystone.instead(request, response);
    const catalog = ['network', 'compute', 'image', 'volumev3', 'sharev2'].map((type) => ({
      type,
      endpoints: [{ interface: 'public', region_id: 'One', url: `${keystone.origin ?? served.url}/${type}` }],
    }));
    // Keystone's clock is years from ours.
    const token = {
      user: { id: 'u' },
      project: { id: 'p' },
      roles: [{ name: 'member' }],
      expires_at: '2001-01-01T01:00:00.000000Z',
      catalog,
    };
    const date = 'Mon, 01 Jan 2001 00:00:00 GMT';
    json(response, 201, { token }, { 'x-subject-token': `token-${keystone.signIns}`, date });
  }, tls);
  return { ...served, keystone, calls, paths: () => calls.map((call) => call.url) };
}

/** A connector that may dial loopback, on a clock that only the test moves. */
export function connector(options: Partial<ConnectorOptions> = {}) {
  const clock = manualClock();
  const policy = addressPolicy({ allow: ['127.0.0.1'], deny: [] });
  const open = createConnector({ policy, clock, log: silentLog, userAgent: 'test', ...options });
  function connect(auth_url: string, settings: object = {}, cacert?: string, client = {}) {
    const entry = {
      auth_url,
      username: 'demo',
      password: 'correct horse',
      project_name: 'demo',
      ...settings,
    };
    const api = open(
      parseCredentials({
        cloudsYaml: JSON.stringify({ clouds: { c: entry } }),
        cloudName: 'c',
        cacert,
        ...client,
      }),
    );
    onTestFinished(() => api.close());
    return api;
  }
  return { clock, connect };
}

/** One cloud and one connection to it. */
export async function connected(handle?: Handler, options?: Partial<ConnectorOptions>) {
  const cloud = await fakeCloud(handle);
  const { clock, connect } = connector(options);
  return { cloud, clock, connect, api: connect(cloud.url) };
}
