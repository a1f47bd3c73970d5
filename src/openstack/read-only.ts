import { ensure } from '../common/collections.ts';
import { canonicalJson } from '../common/json.ts';
import type { Request } from './api.ts';
import type { Connection } from './connection/index.ts';

/** A request that would have changed something, and was not sent. */
export class Withheld extends Error {
  override readonly name = 'Withheld';
}

/** The same connection, but only reads get through. */
export function readOnly(connection: Connection): Connection {
  const withhold = (what: string) =>
    Promise.reject(new Withheld(`this command only reads, and will not ${what}`));
  return {
    ...connection,
    request: (request) =>
      request.method === 'GET' || request.method === 'HEAD'
        ? connection.request(request)
        : withhold(`${request.method} ${request.path.join('/')}`),
    download: () => withhold('download'),
  };
}

/** For a command that takes one picture of the cloud: a read that has been answered is not sent again. */
export function askingOnce(connection: Connection): Connection {
  const answers = new Map<string, Promise<unknown>>();
  const once = async <T>(question: unknown, ask: () => Promise<T>) =>
    structuredClone(await (ensure(answers, canonicalJson(question), ask) as Promise<T>));
  return {
    ...connection,
    request: <Reply>(request: Request) => once(request, () => connection.request<Reply>(request)),
    list: (request, key) => once([request, key], () => connection.list(request, key)),
  };
}
