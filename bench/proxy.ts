// Stands in front of each of a cloud's origins, and notes every request that passes.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Agent, request } from 'undici';
import { groupBy } from '../src/common/collections.ts';

const HOP_BY_HOP = [
  'host',
  'connection',
  'keep-alive',
  'transfer-encoding',
  'content-length',
  'accept-encoding',
];
const endToEnd = (headers) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.includes(name)));

/**
 * Catalogs and links in the replies are rewritten, so that a client never learns the way round. `isLost` is
 * asked about each exchange once the cloud has answered, and can keep the reply from the client.
 */
export async function startProxy(origins, isLost) {
  const agent = new Agent();
  const fronts = new Map();
  const requests = [];
  const disguise = (text) =>
    [...fronts].reduce((sofar, [origin, front]) => sofar.replaceAll(origin, front), text);

  async function relay(origin, incoming, outgoing) {
    const { method, url: path } = incoming;
    const noted = { method, path, at: performance.now(), bytes: 0 };
    requests.push(noted);
    const body = Buffer.concat(await incoming.toArray());
    const reply = await request(origin + path, {
      dispatcher: agent,
      method,
      body,
      headers: endToEnd(incoming.headers),
    });
    const text = disguise(await reply.body.text());
    Object.assign(noted, { bytes: text.length, answeredAt: performance.now() });
    if (await isLost?.({ origin, incoming, body, status: reply.statusCode, text })) return outgoing.destroy();
    outgoing
      .writeHead(reply.statusCode, JSON.parse(disguise(JSON.stringify(endToEnd(reply.headers)))))
      .end(text);
  }

  const servers = [];
  for (const origin of origins) {
    const server = createServer({ keepAliveTimeout: 120_000 }, (incoming, outgoing) => {
      relay(origin, incoming, outgoing).catch(() => outgoing.destroy());
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    fronts.set(origin, `http://127.0.0.1:${server.address().port}`);
    servers.push(server);
  }
  return {
    requests,
    disguise,
    async close() {
      for (const server of servers) server.close().closeAllConnections();
      await agent.destroy();
    },
  };
}

function routeOf({ method, path }) {
  const { pathname, searchParams } = new URL(path, 'http://cloud');
  const filters = [...new Set(searchParams.keys())].filter((key) => !['fields', 'project_id'].includes(key));
  return `${method} ${pathname.replace(/[0-9a-f-]{32,}/g, '*')}${filters.length > 0 ? '?' : ''}${filters.join('&')}`;
}

/** A line for each request: the seconds from `began` at which it was sent and answered, and its route. */
export function timeline(requests, began) {
  const second = (ms) => ((ms - began) / 1000).toFixed(2).padStart(7);
  return requests.map((each) => `${second(each.at)}${second(each.answeredAt)}  ${routeOf(each)}`);
}

/** Lines such as `12 GET /v2.0/ports?id`, the commonest first. */
export function byRoute(requests) {
  return [...groupBy(requests, routeOf)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([route, { length }]) => `${String(length).padStart(6)} ${route}`);
}
