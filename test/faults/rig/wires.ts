// The lines from the operator to its two servers. Every request on them is a call, which the world may disturb.
import { STATUS_CODES } from 'node:http';
import { Readable } from 'node:stream';
import { pause } from '../../../src/common/clock.ts';
import { KubeError } from '../../../src/kube/client.ts';
import { LIMITS } from '../../../src/openstack/connection/exchange.ts';

/** Nothing is dialled. The simulator takes only loopback URLs for its images. */
export const IMAGE_SITE = 'http://127.0.0.1:1';
export const DISK = Buffer.from('moorage\n'.repeat(64));

const KUBE_DEADLINE_MS = 30_000;
const HTML = '<html><body><h1>The proxy is sorry</h1></body></html>';

function response({ status, headers, body }) {
  const bytes = Buffer.from(typeof body === 'string' ? body : (JSON.stringify(body) ?? ''));
  // An array is as good as a stream to `for await`, and far cheaper.
  return { statusCode: status, headers: { ...headers }, body: [bytes] };
}

/** A carrier that takes each request to the simulated cloud of its origin, through `relay(call)`. */
export function cloudCarrier(clouds, relay) {
  async function send(url, { method, headers, body }) {
    if (url.origin === IMAGE_SITE) return { statusCode: 200, headers: {}, body: Readable.from([DISK]) };
    const cloud = clouds.get(url.origin);
    const content = typeof body === 'string' ? { body: JSON.parse(body) } : { data: body };
    const request = { ...cloud.locate(url.pathname + url.search), method, headers, ...content };
    const perform = () => cloud.handle(request);
    const reply = await relay({
      to: 'cloud',
      origin: url.origin,
      method,
      path: url.pathname,
      query: url.searchParams,
      token: headers['x-auth-token'],
      body: content.body,
      changing: method !== 'GET' && method !== 'HEAD' && !url.pathname.endsWith('/auth/tokens'),
      deadlineMs: LIMITS.replyMs,
      perform,
      answer: (status) => ({ status, body: HTML, headers: status === 429 ? { 'retry-after': '7' } : {} }),
      cut: () => Promise.reject(Object.assign(new Error('read ECONNRESET'), { code: 'ECONNRESET' })),
      expireToken() {
        cloud.expireTokens();
        return perform();
      },
    });
    return response(reply);
  }
  return () => ({ send, close() {} });
}

/**
 * A `KubeClient` whose requests go through `relay(call)`. Before a watch delivers an event it asks
 * `weather.watch()`, which gives a delay in milliseconds, or `drop` or `expire`.
 */
export function kubeClient(server, relay, clock, weather) {
  const silence = (why) => new KubeError(0, `Kubernetes did not answer: ${why}`);
  const answer = (status) => ({ status, error: new KubeError(status, STATUS_CODES[status]) });

  async function send(request, perform) {
    const replied = relay({
      to: 'kube',
      method: request.method,
      path: request.path,
      changing: request.method !== 'GET' && !request.path.endsWith('/events'),
      deadlineMs: KUBE_DEADLINE_MS,
      perform: () =>
        perform().then(
          (body) => ({ status: 200, body }),
          (error) => ({ status: error.status, error }),
        ),
      answer,
      cut: () => Promise.reject(silence('read ECONNRESET')),
      expireToken: () => answer(401),
    });
    const { body, error } = await new Promise((resolve, reject) => {
      const cancel = clock.after(KUBE_DEADLINE_MS, () => reject(silence('no reply in time')));
      void replied.then(resolve, reject).finally(cancel);
    });
    if (error) throw error;
    return body;
  }

  return {
    request: (request) => send(request, () => server.request(request)),
    async *stream(request, silenceMs) {
      await send(request, async () => {});
      for await (const event of server.stream(request, silenceMs)) {
        const fate = weather.watch();
        if (fate === 'drop') throw silence('the watch broke');
        if (fate === 'expire') throw new KubeError(410, 'too old resource version');
        await pause(clock, fate);
        yield event;
      }
    },
    async close() {},
  };
}
