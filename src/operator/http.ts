// What the operator's three listeners have in common.
import { once } from 'node:events';
import type { IncomingMessage, RequestListener, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { SecureContextOptions } from 'node:tls';
import { pause, type Clock } from '../common/clock.ts';
import { messageOf, type Log } from '../common/log.ts';

/** No host means every interface, and port 0 any free one. */
export interface Address {
  host?: string;
  port: number;
}

export type TlsPolicy = Pick<SecureContextOptions, 'minVersion' | 'ciphers'>;

export interface Answer {
  status?: number;
  type?: string;
  body: string;
}

export type Routes = Record<string, (request: IncomingMessage) => Answer | Promise<Answer>>;

export function route(routes: Routes, log: Log): RequestListener {
  async function answer(request: IncomingMessage): Promise<Answer> {
    const [path = ''] = (request.url ?? '').split('?');
    try {
      return (await routes[path]?.(request)) ?? { status: 404, body: 'not found\n' };
    } catch (error) {
      log.warn({ path, error: messageOf(error) }, 'cannot answer a request');
      return { status: 500, body: "failed: see the operator's log\n" };
    }
  }
  return (request, response) => {
    void answer(request).then(({ status = 200, type = 'text/plain; charset=utf-8', body }) =>
      response.writeHead(status, { 'content-type': type }).end(body),
    );
  };
}

/** Serves until the signal aborts. Returns the port. */
export async function listen(server: Server, address: Address, signal: AbortSignal): Promise<number> {
  await once(server.listen({ ...address, signal }), 'listening');
  signal.addEventListener('abort', () => server.closeAllConnections());
  return (server.address() as AddressInfo).port;
}

const QUIET_MS = 1000;
/** With the pod's `preStop`, this stays within the 30 s after which the kubelet kills it. */
const DRAIN_LIMIT_MS = 10_000;

/**
 * Returns the way to prepare for closing a server whose callers do not retry. The API server keeps its connections
 * to a webhook after the pod has left its Service, and a review that meets a closing one fails a user's request.
 * So every answer now ends its connection, and the drain is over when no caller has been heard from for a moment.
 */
export function drainer(server: Server, clock: Clock): () => Promise<void> {
  const unanswered = new Set<ServerResponse>();
  let lastAnswerAt = -Infinity;
  let draining = false;

  server.prependListener('request', (_, response) => {
    if (draining) response.shouldKeepAlive = false;
    unanswered.add(response);
    response.once('close', () => {
      unanswered.delete(response);
      lastAnswerAt = clock.elapsed();
    });
  });

  return async () => {
    draining = true;
    for (const response of unanswered) response.shouldKeepAlive = false;
    const deadline = clock.elapsed() + DRAIN_LIMIT_MS;
    const isBusy = () => unanswered.size > 0 || clock.elapsed() - lastAnswerAt < QUIET_MS;
    while (isBusy() && clock.elapsed() < deadline) await pause(clock, QUIET_MS / 10);
  };
}
