import { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { Clock } from '../../common/clock.ts';
import { messageOf, type Log } from '../../common/log.ts';
import type { Service } from '../api.ts';
import { SERVICES } from '../descriptors/index.ts';
import { CloudError } from '../errors.ts';
import { Deadline, unlessAborted } from './deadline.ts';
import { transportError, type Reply } from './faults.ts';
import type { Gate, Turn } from './gate.ts';
import type { Carrier } from './transport.ts';
import { parseJson } from './untrusted.ts';

export const LIMITS = {
  replyMs: 60_000,
  /** Between two chunks of an upload or a download. */
  progressMs: 120_000,
  /** After an upload's last byte, Glance still has to store it. */
  storeMs: 600_000,
  replyBytes: 32 * 2 ** 20,
  retryAfterMs: 300_000,
};

const LONGEST_TEXT = 2000;

/** One request that was sent, for metrics and traces. */
export interface RequestRecord {
  service: Service;
  method: string;
  /** A label of low cardinality, such as `ports`. */
  resource: string;
  /** Whether it went to a collection rather than to one resource. */
  isList?: boolean;
  /** 0 if no reply came. */
  status: number;
  ms: number;
  /** Wall-clock milliseconds. */
  startedAt: number;
  /** The server's time, if it answered. */
  date?: number;
  requestId?: string;
}

/** What one set of credentials sends its requests with. */
export interface Line {
  transport: Carrier;
  gate: Gate;
  /** Waits until the cloud's budget has room, if it has a budget. */
  spend(turn: Turn): Promise<void> | undefined;
  closed: AbortSignal;
  clock: Clock;
  log: Log;
  userAgent: string;
  onRequest?: (record: RequestRecord) => void;
}

export interface Call {
  service: Service;
  resource: string;
  isList?: boolean;
  /** Who is asked, if not the service itself. */
  peer?: string;
  /** See `Endpoint.base`. */
  endpoint: string;
  method: string;
  url: URL;
  headers?: Record<string, string>;
  body?: unknown;
  form?: Record<string, string>;
  upload?: Readable;
  contentType?: string;
  isSweep?: boolean;
}

/** Discovery, whose answers all credentials share, and the signing in that it may need first. */
const SHARED = ['versions', 'extensions', 'tokens'];

/** Sends one request when its turn comes, and reads the reply whatever its status. */
export function exchange(line: Line, call: Call): Promise<Reply> {
  const { gate, closed } = line;
  const { endpoint, resource, upload, isSweep = false } = call;
  const turn = { endpoint, upload: upload !== undefined, shared: SHARED.includes(resource), isSweep };
  const pass = () => gate.pass(turn, () => send(line, call));
  // The budget comes first, or sweeps that wait for it would fill the places at the gate.
  return unlessAborted(closed, line.spend(turn)?.then(pass) ?? pass());
}

async function send(line: Line, call: Call): Promise<Reply> {
  const { clock } = line;
  const { service, method, resource, isList, url } = call;
  const [startedAt, began] = [clock.now(), clock.elapsed()];
  const deadline = new Deadline(clock, line.closed);
  let reply: Reply | undefined;
  try {
    deadline.allow(LIMITS.replyMs, 'reply');
    const sent = line.transport.send(url, {
      method,
      signal: deadline.signal,
      ...contentOf(line, call, deadline),
    });
    reply = await read(await unlessAborted(deadline.signal, sent), clock);
    return reply;
  } catch (error) {
    throw transportError(`${call.peer ?? SERVICES[service].name} at ${url.origin}`, error);
  } finally {
    deadline.end();
    const { status = 0, requestId } = reply ?? {};
    const ms = clock.elapsed() - began;
    const record = { service, method, resource, isList, status, ms, startedAt, requestId };
    line.log.debug({ ...record, path: url.pathname }, 'OpenStack request');
    line.onRequest?.({ ...record, date: reply?.date });
  }
}

function contentOf({ userAgent }: Line, call: Call, deadline: Deadline) {
  // Unless it is asked for JSON, Glance words its errors in HTML.
  const headers = { accept: 'application/json', 'user-agent': userAgent, ...call.headers };
  const typed = (usual: string) => ({ ...headers, 'content-type': call.contentType ?? usual });
  if (call.upload) {
    const body = Readable.from(withProgress(call.upload, deadline), { objectMode: false });
    return { headers: typed('application/octet-stream'), body };
  }
  if (call.form)
    return {
      headers: typed('application/x-www-form-urlencoded'),
      body: String(new URLSearchParams(call.form)),
    };
  if (call.body === undefined) return { headers };
  return { headers: typed('application/json'), body: JSON.stringify(call.body) };
}

async function* withProgress(upload: AsyncIterable<Buffer>, deadline: Deadline): AsyncGenerator<Buffer> {
  deadline.allow(LIMITS.progressMs, 'progress');
  try {
    for await (const chunk of upload) {
      deadline.allow(LIMITS.progressMs, 'progress');
      yield chunk;
    }
  } catch (error) {
    // The fault lies with the source, and the service should not be blamed for it.
    throw error instanceof CloudError ? error : new CloudError('unreachable', messageOf(error));
  }
  deadline.allow(LIMITS.storeMs, 'reply');
}

async function read({ statusCode, headers, body }: Dispatcher.ResponseData, clock: Clock): Promise<Reply> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LIMITS.replyBytes) throw new Error('the reply is larger than the limit of 32 MiB');
    chunks.push(chunk);
  }
  const header = (name: string) => [headers[name]].flat()[0];
  const id = header('x-openstack-request-id') ?? header('x-compute-request-id');
  // The server's own time, so that its other dates can be read whatever our clock says.
  const date = Date.parse(header('date') ?? '') || clock.now();
  const text = Buffer.concat(chunks).toString();
  const json = parseJson(text);
  return {
    status: statusCode,
    json,
    text: statusCode >= 400 && json === undefined ? text.slice(0, LONGEST_TEXT) : undefined,
    headers: Object.fromEntries(Object.keys(headers).map((name) => [name, header(name) ?? ''])),
    date,
    requestId: id?.match(/^[\w-]{1,80}$/)?.[0],
    retryAfterMs: retryAfter(header('retry-after'), date),
    subjectToken: header('x-subject-token'),
  };
}

/** Retry-After is in seconds, or a date. */
function retryAfter(header: string | undefined, now: number): number | undefined {
  const ms = Number.isNaN(Number(header)) ? Date.parse(header ?? '') - now : Number(header) * 1000;
  return ms > 0 ? Math.min(ms, LIMITS.retryAfterMs) : undefined;
}
