// What the operator's three listeners have in common.
import { once } from 'node:events';
import type { IncomingMessage, RequestListener, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { SecureContextOptions } from 'node:tls';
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
