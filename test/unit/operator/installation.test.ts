// The life of one cluster, in order: from a few CRDs, through install.yaml, to an outage.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { get } from 'node:https';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { selfSignedCertificate } from '../../../src/common/certificates.ts';
import { customResourceDefinitions } from '../../../src/engine/crd.ts';
import { loadKubeConfig } from '../../../src/kube/config.ts';
import { leases } from '../../../src/kube/lease.ts';
import { secrets, withAnnotations } from '../../../src/kube/objects.ts';
import { applyObject, getObject } from '../../../src/kube/verbs.ts';
import { isAllowed } from '../../../src/operator/access.ts';
import { allCrds, installApis, untilWebhooksAnswer } from '../../../src/operator/apis.ts';
import * as install from '../../../src/operator/install/manifests.ts';
import { monitoringFiles } from '../../../src/operator/install/monitoring.ts';
import { CRD_RELEASE, servedKinds } from '../../../src/operator/kinds.ts';
import { PEER_LEASES } from '../../../src/operator/objections.ts';
import { fromSecret } from '../../../src/operator/webhooks/certificates.ts';
import { DEFAULT_SERVICE, webhookConfigurations } from '../../../src/operator/webhooks/registration.ts';
import { startBareCluster } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';
import { buildProgram } from '../../support/replica.ts';
import { applyAll, tokenOf, untilBound, withToken } from '../../support/service-account.ts';
import { World } from '../../support/world.ts';

const SLOW = { timeout: 180_000 };
const crds = allCrds();
const crdOf = (kind) => crds.find(({ spec }) => spec.names.kind === kind);
let cluster, client, program, world;

beforeAll(async () => {
  [cluster, program] = await Promise.all([startBareCluster(), buildProgram()]);
  ({ client } = cluster);
  await installApis(client, [crdOf('Network')]);
  world = await World.create({ kubeconfig: cluster.kubeconfig, simulator: {} });
  await world.operator.stop();
}, SLOW.timeout);

afterAll(async () => {
  await program?.close();
  await Promise.all([world?.client.close(), world?.simulator.close()]);
  await cluster?.stop();
});

async function configOf(account) {
  const admin = await loadKubeConfig({ KUBECONFIG: cluster.kubeconfig });
  return { ...withToken(admin, await tokenOf(client, account)), namespace: account.namespace };
}

async function runAsShipped(flags, env?) {
  return program.run(await configOf(install.DEFAULT_SETTINGS), flags, env);
}

async function provision(name) {
  await world.manage('Network', name);
  await world.settled('Network', name);
}

async function secureGet(options) {
  const [response] = await once(get({ host: '127.0.0.1', agent: false, ...options }), 'response');
  return { status: response.statusCode, body: await text(response) };
}

async function trusted() {
  const crd = await getObject(client, customResourceDefinitions, crdOf('OpenStackCluster').metadata);
  const { webhooks } = await getObject(client, webhookConfigurations, { name: 'moorage' });
  const bundles = [crd.spec.conversion.webhook, ...webhooks].map(({ clientConfig }) => clientConfig.caBundle);
  expect(bundles).toEqual([expect.any(String), bundles[0], bundles[0], bundles[0]]);
  return atob(bundles[0]);
}

test('the kinds that the operator checks are those that have CRDs', () => {
  expect(servedKinds.map(({ kind }) => kind).sort()).toEqual(crds.map(({ spec }) => spec.names.kind).sort());
});

test('one CRD, a Role, a namespace and an owner ID are enough', SLOW, async () => {
  const settings = { ...install.DEFAULT_SETTINGS, namespace: world.namespace };
  const { account, namespaceAccess } = install.permissions(settings);
  await applyAll(client, [...account, ...namespaceAccess]);
  await untilBound(client, settings);
  const flags = [`--namespace=${world.namespace}`, '--leader-elect'];

  const anonymous = await program.run(await configOf(settings), flags);
  expect(await anonymous.exited).toBe(1);
  await anonymous.logged('Give --owner-id');

  const replica = await program.run(await configOf(settings), [...flags, '--owner-id=tenant']);
  await provision('alone');
  await world.remove('Network', 'alone');
  await replica.logged('not checking the release of the CRDs');
  await replica.logged('not checking for ORC and CAPO in all namespaces');
  expect(
    replica.lines.filter((line) => /"level":"(warn|error)"/.test(line) && !/no webhooks/.test(line)),
  ).toEqual([]);
  expect(await replica.kill('SIGTERM')).toBe(0);
});

test("it refuses to act beside a peer, or on others' CRDs, and goes on when it may", SLOW, async () => {
  const applyCrd = (crd) => applyObject(client, customResourceDefinitions, crd);
  const lease = (peer, holderIdentity, at = new Date()) => {
    const renewTime = at.toISOString().replace('Z', '000Z');
    return world.apply(leases, PEER_LEASES[peer], {
      spec: { holderIdentity, renewTime, leaseDurationSeconds: 600 },
    });
  };
  const ours = crdOf('Network');
  await lease('ORC', 'orc');
  await lease('CAPO', 'killed long ago', new Date('2020-01-01'));
  await world.manage('Network', 'held-up');

  const replica = await runAsShipped([]);
  await replica.logged(`refusing to act: ORC holds its leader Lease ${world.namespace}/${PEER_LEASES.ORC}`);
  await replica.untilReadiness('stop ORC');
  expect(await replica.readiness()).not.toContain('CAPO');
  await applyCrd({
    ...ours,
    spec: { ...ours.spec, names: { ...ours.spec.names, categories: ['openstack'] } },
  });
  await replica.untilReadiness(`not Moorage's own, and would drop its fields: ${ours.metadata.name}`);
  await lease('ORC', '');
  await applyCrd(withAnnotations(ours, { [CRD_RELEASE]: '0.0.9' }));
  await replica.untilReadiness('older than Moorage');
  expect((await world.get('Network', 'held-up')).status).toBeUndefined();

  await applyCrd(withAnnotations(ours, { [CRD_RELEASE]: '10.0.0' }));
  await world.settled('Network', 'held-up');
  await lease('CAPO', 'capo');
  await replica.logged('stopping the controllers');
  await lease('CAPO', '');
  await provision('afterwards');
  expect(await replica.kill('SIGINT')).toBe(0);
});

test("install.yaml's replicas share a certificate that the API server is told to trust", SLOW, async () => {
  // Given a Service, the API server would dial its cluster IP. Without one it dials nothing.
  await applyAll(
    client,
    install.wholeInstallation().filter(({ kind }) => !['Service', 'CustomResourceDefinition'].includes(kind)),
  );
  await installApis(client);
  // The first release left the Secret without an owner, as an administrator does.
  const earlier = await fromSecret(client, DEFAULT_SERVICE)(Date.now());
  const flags = [...install.ARGS.webhooks, '--webhook-port=0', '--leader-elect'];
  const replicas = await Promise.all([runAsShipped(flags), runAsShipped(flags)]);
  for (const replica of replicas) {
    await replica.logged('started');
    const servername = `${DEFAULT_SERVICE.name}.${DEFAULT_SERVICE.namespace}.svc`;
    const reply = await secureGet({ port: await replica.port('webhooks'), servername, ca: await trusted() });
    expect(reply.status).toBe(404);
  }
  expect(await Promise.all(replicas.map((replica) => replica.kill('SIGTERM')))).toEqual([0, 0]);
  expect(await trusted()).toBe(earlier.cert);
  expect((await getObject(client, secrets, DEFAULT_SERVICE)).metadata.ownerReferences).toMatchObject([
    { kind: 'ServiceAccount', name: 'moorage' },
  ]);
});

test('the certificate is renewed so that whatever a replica serves is trusted', async () => {
  const [source, rival] = [0, 1].map(() =>
    fromSecret(client, { namespace: world.namespace, name: 'webhook' }),
  );
  let former;
  const served = new Set();
  for (let day = 0; day < 800; day += 50) {
    const now = Date.now() + day * 86_400_000;
    const [serving, other] = await Promise.all([source(now), rival(now)]);
    expect(other).toEqual(serving);
    expect(Date.parse(new X509Certificate(serving.cert).validTo)).toBeGreaterThan(now);
    expect((former ?? serving).caBundle).toContain(serving.cert);
    expect(serving.caBundle).toContain((former ?? serving).cert);
    served.add((former = serving).cert);
  }
  expect(served.size).toBe(3);
});

test(
  'outside the cluster it serves webhooks, guarded metrics and traces, and outlives an outage',
  SLOW,
  async () => {
    const spans = [];
    const collector = createServer((request, response) => {
      void json(request).then(({ resourceSpans }) => {
        spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
        response.end('{}');
      });
    }).unref();
    await once(collector.listen(0, '127.0.0.1'), 'listening');
    const certificate = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
    const certDir = join(cluster.directory, 'certificates');
    await mkdir(certDir);
    await writeFile(join(certDir, 'tls.crt'), certificate.cert);
    await writeFile(join(certDir, 'tls.key'), certificate.key);
    const replica = await runAsShipped(
      [
        '--webhook-url=https://127.0.0.1:0',
        `--webhook-cert-dir=${certDir}`,
        '--diagnostics-address=127.0.0.1:0',
      ],
      {
        OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
        OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      },
    );
    await replica.logged('started');
    await untilWebhooksAnswer(client);
    expect(await trusted()).toBe(certificate.cert);
    // An upgrade applies the CRDs again, which points them back at the Service.
    await installApis(client, [crdOf('OpenStackMachineTemplate')]);
    await untilWebhooksAnswer(client);
    await provision('measured');

    const port = await replica.port('metrics');
    const scrape = (authorization = '') =>
      secureGet({ port, path: '/metrics', ca: certificate.cert, headers: { authorization } });
    const bearerOf = async (config) => (await (await config).credentials()).authorization;
    expect((await scrape()).status).toBe(401);
    expect((await scrape('Bearer nonsense')).status).toBe(401);
    expect((await scrape(await bearerOf(configOf(install.DEFAULT_SETTINGS)))).status).toBe(403);
    const { body } = await scrape(await bearerOf(loadKubeConfig({ KUBECONFIG: cluster.kubeconfig })));
    expect(body.split('\n')).toEqual(
      expect.arrayContaining([
        'moorage_leader 1',
        'moorage_objects{kind="Network",state="available"} 3',
        'moorage_openstack_requests_total{service="network",method="POST",code="201"} 1',
        'capo_openstack_api_requests_total{request="network_create"} 1',
        'capo_openstack_api_request_errors_total{request="network_create"} 0',
        'capo_openstack_api_request_duration_seconds_count{request="network_create"} 1',
      ]),
    );
    const queried = Object.values(monitoringFiles())
      .join()
      .match(/\b(moorage|process)_\w+/g);
    expect(body.match(/^\w+/gm)).toEqual(expect.arrayContaining(queried));

    await cluster.plane.stopApiServer();
    await replica.logged('cannot watch');
    await cluster.plane.startApiServer();
    await eventually(() => world.manage('Network', 'after-outage'));
    await world.settled('Network', 'after-outage');

    expect(await replica.kill('SIGTERM')).toBe(0);
    collector.close();
    const create = spans.find(({ name }) => name === 'POST network networks');
    expect(spans.find(({ spanId }) => spanId === create.parentSpanId).name).toBe('reconcile network');
  },
);

test("Kubernetes' view, edit and admin roles gain our kinds", SLOW, async () => {
  const { namespace } = world;
  const roles = ['view', 'edit', 'admin'];
  const apiGroup = 'rbac.authorization.k8s.io';
  const bindings = roles.map((name) => ({
    apiVersion: `${apiGroup}/v1`,
    kind: 'RoleBinding',
    metadata: { namespace, name },
    roleRef: { apiGroup, kind: 'ClusterRole', name },
    subjects: [{ apiGroup, kind: 'User', name }],
  }));
  await applyAll(client, bindings);
  await cluster.plane.startControllerManager();
  async function whoMay(verb, kind, subresource?) {
    const { group, plural: resource } = servedKinds.find((each) => each.kind === kind);
    const resourceAttributes = { namespace, group, resource, subresource, verb };
    const allowed = await Promise.all(
      roles.map((username) => isAllowed(client, { username }, { resourceAttributes })),
    );
    return roles.filter((_, n) => allowed[n]);
  }
  await eventually(async () => {
    for (const kind of ['Network', 'LoadBalancer', 'OpenStackCluster']) {
      expect(await whoMay('list', kind)).toEqual(roles);
      expect(await whoMay('create', kind)).toEqual(['edit', 'admin']);
    }
  });
  expect(await whoMay('patch', 'Network', 'status')).toEqual([]);
  expect(await whoMay('get', 'OpenStackClusterIdentity')).toEqual([]);
});
