// The largest rows are filled through the tests' API server in memory, which takes a tenth of the real one's processor time.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { systemClock } from '../src/common/clock.ts';
import { createApiServer } from '../test/faults/rig/api-server.ts';

/** It has no discovery and no CRDs, and the operator can do without both. */
const FIXED = {
  '/apis': [200, { groups: [] }],
  '/apis/apiextensions.k8s.io/v1/customresourcedefinitions': [403, {}],
};

/** A site that the operator reaches over HTTP, and the benchmark directly. */
export async function siteInMemory({ directory, providerVersion }) {
  const client = createApiServer(systemClock);

  async function serve(incoming, outgoing) {
    const { method, headers } = incoming;
    const { pathname: path, searchParams } = new URL(incoming.url, 'http://memory');
    const query = Object.fromEntries(searchParams);
    const request = { method, path, query, accept: headers.accept, contentType: headers['content-type'] };
    if (query.watch) return watch(request, outgoing);
    const body = JSON.parse((await text(incoming)) || 'null');
    const [status, reply] =
      FIXED[path] ??
      (await client.request({ ...request, body }).then(
        (object) => [200, object],
        ({ status = 500, message }) => [status, { message }],
      ));
    outgoing.writeHead(status).end(JSON.stringify(reply));
  }

  async function watch(request, outgoing) {
    const signal = AbortSignal.timeout(request.query.timeoutSeconds * 1000);
    signal.onabort = () => outgoing.end();
    outgoing.flushHeaders();
    for await (const event of client.stream({ ...request, signal })) {
      if (signal.aborted) return;
      if (!outgoing.write(`${JSON.stringify(event)}\n`)) await once(outgoing, 'drain');
    }
  }

  const server = createServer({ keepAliveTimeout: 120_000 }, (...pair) => void serve(...pair));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const kubeconfig = join(directory, 'memory.kubeconfig');
  const config = {
    clusters: [{ name: 'memory', cluster: { server: `http://127.0.0.1:${server.address().port}` } }],
    users: [{ name: 'memory', user: {} }],
    contexts: [{ name: 'memory', context: { cluster: 'memory', user: 'memory' } }],
    'current-context': 'memory',
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  return { client, kubeconfig, providerVersion, stop: () => server.close().closeAllConnections() };
}
