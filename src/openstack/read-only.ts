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
