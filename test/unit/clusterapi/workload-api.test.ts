// The client of a workload cluster's API, against a server of the test's own that asks for a client certificate.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { openWorkloadApi } from '../../../src/clusterapi/workload-api.ts';
import { selfSignedCertificate } from '../../../src/common/certificates.ts';
import { secrets } from '../../../src/kube/objects.ts';
import { addressPolicy } from '../../../src/openstack/connection/addresses.ts';
import { Transport } from '../../../src/openstack/connection/transport.ts';
import { VirtualTime } from '../../faults/rig/time.ts';
import { kubeconfigOf } from '../../support/workload-api.ts';

const certificate = (name) => selfSignedCertificate({ names: [name], days: 1 });
const [serving, admin] = [await certificate('127.0.0.1'), await certificate('admin')];

/** `reply(url)` gives a status and a body, or nothing to stay silent. */
async function serve(reply, { allow = ['127.0.0.1/32'], cluster = {}, user = {} } = {}) {
  const seen = [];
  const server = createServer(
    { ...serving, requestCert: true, rejectUnauthorized: false },
    (request, out) => {
      seen.push(request.socket.getPeerCertificate().subjectaltname);
      const [status, body] = reply(new URL(request.url, 'https://server')) ?? [];
      if (status) out.writeHead(status).end(JSON.stringify(body));
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const kubeconfig = kubeconfigOf(
    {
      server: `https://127.0.0.1:${server.address().port}`,
      'certificate-authority-data': btoa(serving.cert),
      ...cluster,
    },
    { 'client-certificate-data': btoa(admin.cert), 'client-key-data': btoa(admin.key), ...user },
  );
  const secret = { metadata: { name: 'c-kubeconfig' }, data: { value: btoa(kubeconfig) } };
  const clock = new VirtualTime();
  const ctx = {
    clock,
    signal: new AbortController().signal,
    secret: async (name) => (name === 'c-kubeconfig' ? secret : undefined),
  };
  const policy = addressPolicy({ allow, deny: [] });
  const dialWorkload = (tls) => new Transport({ policy, proxy: {}, clock, ...tls });
  return { seen, server, clock, open: (name = 'c') => openWorkloadApi(ctx, { dialWorkload }, name) };
}

const causeOf = (work) => work.catch((error) => error.outcome.causes[0]);

test('it lists through every page, with the certificate of the kubeconfig', async () => {
  const { open, seen } = await serve(({ searchParams }) => {
    const name = searchParams.get('continue') ?? 'a';
    const metadata = { continue: name === 'a' ? 'b&c' : '' };
    return [200, { kind: 'SecretList', metadata, items: [{ metadata: { name } }] }];
  });
  const found = await (await open()).list(secrets);
  expect(found.map(({ metadata }) => metadata.name)).toEqual(['a', 'b&c']);
  expect(seen).toEqual(['DNS:admin', 'DNS:admin']);
  expect(await open('other')).toBeUndefined();
});

test("only Kubernetes' own 404 means absent, and no reply is quoted", async () => {
  const { open } = await serve(({ pathname }) =>
    pathname.endsWith('/gone') ? [404, { reason: 'NotFound' }] : [404, { message: 'private' }],
  );
  const api = await open();
  expect(await api.get(secrets, 'gone', 'default')).toBeUndefined();
  expect(await causeOf(api.get(secrets, 'proxied', 'default'))).toEqual({
    code: 'WorkloadAPIFailed',
    said: 'it answered 404, with no Secret',
  });
  expect(await causeOf(api.list(secrets))).toMatchObject({ code: 'WorkloadAPIFailed' });
});

test('a silent server costs five seconds, once', async () => {
  const { open, server, clock, seen } = await serve(() => undefined);
  const api = await open();
  const first = causeOf(api.list(secrets));
  await once(server, 'request');
  await clock.run(5000);
  const cause = { code: 'WorkloadAPIFailed', said: 'no reply in 5 s' };
  expect([await first, await causeOf(api.list(secrets))]).toEqual([cause, cause]);
  expect(seen).toHaveLength(1);
});

test.each([
  ['does not dial', 'KubeconfigUnusable', { allow: [] }],
  ['certificate-authority', 'KubeconfigUnusable', { cluster: { 'certificate-authority': 'ca.pem' } }],
  ['proxy-url', 'KubeconfigUnusable', { cluster: { 'proxy-url': 'http://proxy.invalid' } }],
  ['tokenFile', 'KubeconfigUnusable', { user: { tokenFile: 'token' } }],
  ['exec', 'KubeconfigUnusable', { user: { exec: { command: 'plugin' } } }],
  ['no https server', 'KubeconfigUnusable', { cluster: { server: 'http://cluster.invalid' } }],
  ['self-signed', 'WorkloadAPIFailed', { cluster: { 'certificate-authority-data': btoa(admin.cert) } }],
])('nothing is sent where it says "%s"', async (words, code, options) => {
  const { open, seen } = await serve(() => [200, { kind: 'SecretList' }], options);
  const cause = await causeOf(open().then((api) => api.list(secrets)));
  expect(cause.code).toBe(code);
  expect(cause.problem ?? cause.said).toContain(words);
  expect(seen).toEqual([]);
});
