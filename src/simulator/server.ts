import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createCloud, type Cloud } from './cloud.ts';
import type { CloudRequest, Reply, ServiceType } from './core/http.ts';
import type { Pace } from './core/timeline.ts';
import { combine, type Profile, type ProfileChoice } from './profiles.ts';

export interface SimulatorOptions {
  /** By default, any free port. */
  port?: number;
  pace?: Pace;
  profile?: ProfileChoice;
  /** The same as the profile option of that name. */
  tls?: Profile['tls'];
}

export interface LoggedRequest extends Pick<CloudRequest, 'service' | 'method' | 'path'> {
  /** Without its question mark. */
  query: string;
  /** 0 until the reply is sent, and for good if the connection was dropped. */
  status: number;
  userAgent: string;
}

/** `proceed` performs the request. Returning `'drop'` closes the connection with no reply. */
export type Hook = (
  request: CloudRequest,
  proceed: () => Promise<Reply>,
) => Reply | 'drop' | Promise<Reply | 'drop'>;

export interface Simulator extends Pick<Cloud, 'cloudsYaml' | 'expireTokens' | 'inventory'> {
  url: string;
  /** What a client must trust, when TLS is on. */
  caCert?: string;
  /** Every request, in order of arrival. */
  requests: LoggedRequest[];
  /** Adds a hook around those added before it, and returns the function that removes it. */
  intercept: (hook: Hook) => () => void;
  close: () => Promise<void>;
}

/** Milliseconds for a read and for a write, at the realistic pace. */
const latencies: Record<ServiceType, [number, number]> = {
  identity: [20, 60],
  network: [50, 250],
  compute: [80, 400],
  volume: [40, 200],
  image: [30, 80],
  loadbalancer: [50, 300],
  share: [30, 80],
  dns: [30, 120],
  objectstore: [15, 40],
  keymanager: [30, 100],
};

/** The longest request line that the usual web servers accept. */
const longestTarget = 8190;

const htmlPage = (status: number, title: string, text = ''): Reply => ({
  status,
  headers: { 'content-type': 'text/html' },
  body: `<html><body><h1>${status} ${title}</h1>\n${text}\n</body></html>\n`,
});

function flakyProxy(every: number): Hook {
  let seen = 0;
  return (_, proceed) =>
    ++seen % every === 0
      ? htmlPage(503, 'Service Unavailable', 'No server is available to handle this request.')
      : proceed();
}

const realisticLatency: Hook = async ({ service, method }, proceed) => {
  await sleep(latencies[service][method === 'GET' ? 0 : 1]);
  return proceed();
};

/** Carries an inner hook's `'drop'` out through the `proceed` of the hooks around it. */
class Dropped extends Error {}

async function through(hooks: Hook[], request: CloudRequest, cloud: Cloud): Promise<Reply> {
  const hook = hooks.at(-1);
  if (!hook) return cloud.handle(request);
  const reply = await hook(request, () => through(hooks.slice(0, -1), request, cloud));
  if (reply === 'drop') throw new Dropped();
  return reply;
}

function send(response: ServerResponse, { status, headers, body }: Reply) {
  const raw = typeof body === 'string';
  const payload = raw ? body : (JSON.stringify(body) ?? '');
  response.statusCode = status;
  if (payload) response.setHeader('content-type', raw ? 'text/html; charset=UTF-8' : 'application/json');
  for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value);
  response.end(payload);
}

async function readBody(incoming: IncomingMessage): Promise<Pick<CloudRequest, 'body' | 'data'>> {
  if (incoming.headers['content-type'] === 'application/octet-stream') return { data: incoming };
  const source = await text(incoming);
  try {
    return { body: JSON.parse(source) };
  } catch {
    // Each service refuses a missing body in its own words.
    return {};
  }
}

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const profile = combine(options.profile);
  const tls = options.tls ?? profile.tls;
  const settings = { keepAliveTimeout: 120_000, requestTimeout: 0, maxHeaderSize: 1 << 17 };
  const server = tls
    ? createTlsServer({ ...settings, cert: tls.cert, key: tls.key })
    : createServer(settings);
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  const address = server.address();
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${typeof address === 'object' ? address?.port : options.port}`;

  const cloud = createCloud({ url, pace: options.pace, profile });
  const requests: LoggedRequest[] = [];
  const hooks = new Set<{ hook: Hook }>();
  if (options.pace === 'realistic') hooks.add({ hook: realisticLatency });
  if (profile.proxyErrorEvery) hooks.add({ hook: flakyProxy(profile.proxyErrorEvery) });

  async function answer(incoming: IncomingMessage): Promise<Reply> {
    const { url: target = '', method = 'GET' } = incoming;
    const located = cloud.locate(target);
    if (!located) return htmlPage(404, 'Not Found');
    const headers = Object.fromEntries(
      Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]),
    );
    const { service, path, query } = located;
    const entry = {
      service,
      method,
      path,
      query: query.toString(),
      status: 0,
      userAgent: headers['user-agent'] ?? '',
    };
    requests.push(entry);
    const request = { ...located, method, headers, ...(await readBody(incoming)) };
    const reply =
      target.length > longestTarget
        ? htmlPage(400, 'Request Line is too large')
        : await through(
            Array.from(hooks, ({ hook }) => hook),
            request,
            cloud,
          );
    entry.status = reply.status;
    return reply;
  }

  server.on('request', (incoming: IncomingMessage, response: ServerResponse) => {
    answer(incoming)
      .then((reply) => send(response, reply))
      .catch((error: unknown) => {
        if (error instanceof Dropped) response.destroy();
        else
          send(response, {
            status: 500,
            body: { error: { code: 500, message: `The simulator failed: ${String(error)}` } },
          });
      });
  });

  return {
    url,
    cloudsYaml: cloud.cloudsYaml,
    caCert: tls && (tls.ca ?? tls.cert),
    requests,
    expireTokens: cloud.expireTokens,
    inventory: cloud.inventory,
    intercept(hook) {
      const entry = { hook };
      hooks.add(entry);
      return () => void hooks.delete(entry);
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
