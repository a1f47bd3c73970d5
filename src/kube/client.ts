import { setMaxListeners } from 'node:events';
import { createInterface } from 'node:readline';
import type { Dispatcher } from 'undici';
import { pause, systemClock } from '../common/clock.ts';
import { sameJson } from '../common/json.ts';
import { Limiter, Limiters } from '../common/limiter.ts';
import { messageOf } from '../common/log.ts';
import { Pool } from '../common/undici.ts';
import type { KubeConfig } from './config.ts';

export interface KubeRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string;
  signal?: AbortSignal;
  /** Within a namespace, the lanes and kinds that wait take turns. */
  lane?: string;
}

export interface KubeClient {
  request<Reply>(request: KubeRequest): Promise<Reply>;
  /** The lines of a reply that goes on. It fails if none comes for `silenceMs`. */
  stream<Line>(request: KubeRequest, silenceMs: number): AsyncIterable<Line>;
  close(): Promise<void>;
}

/** The status is 0 where no reply came. */
export class KubeError extends Error {
  override readonly name = 'KubeError';
  readonly status: number;

  constructor(status: number, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}

/** The result, or undefined where the object does not exist. */
export async function unlessGone<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

const CONCURRENCY = 16;
/** A burst in one namespace leaves room for the others, here and in the API server's own queue. */
const PER_NAMESPACE = 8;
const DEADLINE_MS = 30_000;
/** Shorter than the minute for which load balancers keep a silent connection. */
const KEEP_ALIVE_MS = 30_000;
const CREDENTIALS_MS = 60_000;
/** Of a request that gets a 429, which shows that it had no effect. */
const MOST_TRIES = 10;
const LONGEST_PAUSE_MS = 60_000;

/** `fence` is called at the last moment before each request leaves, and stops it by throwing. */
export function createKubeClient(config: KubeConfig, userAgent = 'moorage', fence?: () => void): KubeClient {
  const server = new URL(config.server);
  const turns = new Limiter(CONCURRENCY);
  const shares = new Limiters(PER_NAMESPACE);
  let access: Promise<Access> | undefined;
  let accessExpires = 0;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  interface Access extends Awaited<ReturnType<KubeConfig['credentials']>> {
    pool: Dispatcher;
  }

  async function renewAccess(former: Access | undefined): Promise<Access> {
    const fresh = await config.credentials();
    if (former && sameJson(former.tls, fresh.tls)) return { ...fresh, pool: former.pool };
    void former?.pool.close();
    // As in kubectl, whatever is in the CA bundle is an anchor: an intermediate too, or the server's own certificate.
    const connect = { ...fresh.tls, allowPartialTrustChain: Boolean(fresh.tls.ca) };
    // The pool is unbounded, so that watches never take the place of requests. `turns` bounds those.
    return { ...fresh, pool: new Pool(server.origin, { connect, keepAliveTimeout: KEEP_ALIVE_MS }) };
  }

  async function send(request: KubeRequest, silenceMs: number, tries = 1): Promise<Dispatcher.ResponseData> {
    if (closing.signal.aborted) throw new KubeError(0, 'the connection to Kubernetes is closed');
    if (!access || performance.now() > accessExpires) {
      accessExpires = performance.now() + CREDENTIALS_MS;
      access = Promise.resolve(access).then(renewAccess, () => renewAccess(undefined));
    }
    let reply;
    try {
      const { pool, authorization } = await access;
      fence?.();
      reply = await pool.request({
        method: request.method,
        path: server.pathname.replace(/\/$/, '') + request.path + queryString(request.query),
        headers: {
          authorization,
          accept: request.accept ?? 'application/json',
          'content-type': request.contentType ?? 'application/json',
          'user-agent': userAgent,
        },
        body: request.body === undefined ? undefined : toJson(request),
        signal: request.signal,
        // Or undici would close the connection after each DELETE, for having a body.
        reset: false,
        headersTimeout: DEADLINE_MS,
        bodyTimeout: silenceMs,
      });
    } catch (cause) {
      accessExpires = 0;
      throw new KubeError(0, `Kubernetes at ${server.origin} did not answer: ${messageOf(cause)}`, { cause });
    }
    if (reply.statusCode < 300) return reply;
    if (reply.statusCode === 401) accessExpires = 0;
    const status = (await reply.body.json().catch(() => ({}))) as { message?: string };
    if (reply.statusCode === 429 && tries < MOST_TRIES && !request.signal?.aborted) {
      const ms = Math.min((Number(reply.headers['retry-after']) || 1) * 1000, LONGEST_PAUSE_MS);
      await pause(systemClock, ms, closing.signal, request.signal);
      return send(request, silenceMs, tries + 1);
    }
    throw new KubeError(reply.statusCode, status.message ?? `Kubernetes answered ${reply.statusCode}`);
  }

  return {
    request<Reply>(request: KubeRequest) {
      const { share, plural } = placeOf(request);
      const exchange = async () => (await (await send(request, DEADLINE_MS)).body.json()) as Reply;
      return shares.run(share, `${plural} ${request.lane}`, () => turns.run(share, exchange));
    },

    async *stream<Line>(request: KubeRequest, silenceMs: number) {
      const { body } = await send(request, silenceMs);
      const lines = createInterface({ input: body });
      try {
        for await (const line of lines) yield JSON.parse(line) as Line;
      } finally {
        // Left open, it would repeat the body's abort as an error that nobody hears.
        lines.close();
        body.on('error', () => {}).destroy();
      }
    },

    async close() {
      closing.abort();
      await (await access?.catch(() => undefined))?.pool.destroy();
    },
  };
}

const IN_NAMESPACE = /\/namespaces\/([^/]+)\/([^/]+)/;

/** Empty for a request about the whole cluster. */
export const namespaceIn = ({ path }: KubeRequest): string => IN_NAMESPACE.exec(path)?.[1] ?? '';

/** Namespaces take turns. All Events count as one. */
function placeOf({ path }: KubeRequest): { share: string; plural: string } {
  const [, namespace = '', plural = ''] = IN_NAMESPACE.exec(path) ?? [];
  return { share: plural === 'events' ? '/events' : namespace, plural };
}

/** An apply is parsed as YAML, which refuses some raw characters and takes others for line breaks. */
function toJson({ body, contentType }: KubeRequest): string {
  if (!contentType?.endsWith('yaml')) return JSON.stringify(body);
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(body).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escape);
}

function queryString(query: KubeRequest['query'] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const text = new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)]));
  return given.length > 0 ? `?${text.toString()}` : '';
}
