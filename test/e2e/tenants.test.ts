// What one namespace can reach, and what becomes of the words that its users write.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { systemClock } from '../../src/common/clock.ts';
import { silentLog } from '../../src/common/log.ts';
import { events } from '../../src/kube/events.ts';
import { namespaces, secrets } from '../../src/kube/objects.ts';
import { createObject } from '../../src/kube/verbs.ts';
import { combined } from '../../src/operator/instruments.ts';
import { createMetrics } from '../../src/operator/metrics.ts';
import { startTracing } from '../../src/operator/tracing.ts';
import { eventually } from '../support/eventually.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { test, World } from '../support/world.ts';

test("an object reaches no other namespace's Secret or objects, and borrows no identity", async ({
  createWorld,
}) => {
  const world = await createWorld({ simulator: {} });
  const { client, member } = world;
  const next = Object.assign(new World(), { client, member });
  await createObject(client, namespaces, {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: next.namespace },
  });
  world.afterwards(() => next.clear());
  await world.operator.restart({ namespaces: [world.namespace, next.namespace] });
  await world.manage('Network', 'net');
  await world.settled('Network', 'net');
  const changes = world.operator.changes.length;

  for (const [name, secretName] of Object.entries({
    plain: 'member',
    path: `../${world.namespace}/member`,
    key: `${world.namespace}/member`,
  })) {
    await next.manage('Network', name, {}, { cloudCredentialsRef: { ...member, secretName } });
    await next.says('Network', name, `Waiting for Secret/${secretName} to be created`);
  }
  await next.secret('own', { 'clouds.yaml': world.cloud.member.cloudsYaml });
  await next.manage(
    'Port',
    'a',
    { networkRef: 'net' },
    { cloudCredentialsRef: { ...member, secretName: 'own' } },
  );
  await next.says('Port', 'a', 'Waiting for Network/net to be created');

  // Admission checks whoever writes the router. It sees no identity in the interface.
  const cloudCredentialsRef = { cloudName: member.cloudName, clusterIdentityName: 'shared' };
  await next.manage('Router', 'a', {}, { cloudCredentialsRef });
  await next.says('Router', 'a', 'clusterIdentityName serves only the parts of a cluster or a machine');
  await next.apply('RouterInterface', 'a', {
    spec: { type: 'Subnet', routerRef: 'a', subnetRef: 'name:any' },
  });
  await next.says(
    'RouterInterface',
    'a',
    'cloudCredentialsRef is required where routerRef names an object that uses a cluster identity',
  );
  expect(world.operator.changes).toHaveLength(changes);
});

test('awkward names and descriptions survive in every service, and find their resource', async ({
  world,
}) => {
  // No é: Nova leaves Latin-1 letters in a server's host name, which Neutron's DNS then refuses.
  const name = `${world.namespace} ő/日本 "a" 'b' 5%2F&x=+?#:(*\\`;
  const description = `één, "twee" 'drie'/100% <b>&amp; \\n ☃`;
  const described = { name, description };
  const cases = {
    SecurityGroup: described,
    Volume: { ...described, size: 1 },
    Server: serverOn(['p'], { name }),
    Image: { name, content: { diskFormat: 'raw', download: { url: 'http://127.0.0.1:1/none' } } },
    LoadBalancer: { ...described, vipSubnetRef: 'net' },
    ShareNetwork: described,
    Project: described,
  };
  await networkWithPorts(world, 'p');
  const roundTrip = async ([kind, resource]) => {
    const who = { cloudCredentialsRef: kind === 'Project' ? world.admin : world.member };
    await world.manage(kind, 'made', resource, who);
    const { status } = await world.until(kind, 'made', (made) =>
      expect(made.status.appliedDigest).toBeTruthy(),
    );
    expect([status.resource.name, status.resource.description, status.drift], kind).toEqual([
      name,
      resource.description,
      undefined,
    ]);
    await world.import(kind, 'found', { filter: { name } }, who);
    await world.until(kind, 'found', (found) => expect(found.status.id).toBe(status.id));
  };
  await Promise.all(Object.entries(cases).map(roundTrip));

  const dotted = `${world.namespace}.example.com`;
  const publicKey = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl';
  await world.manage('KeyPair', dotted, { publicKey });
  expect((await world.settled('KeyPair', dotted)).status.id).toBe(dotted);
});

/** The operator's own metrics and traces, with a collector for the spans. */
async function measured() {
  const batches = [];
  const collector = createServer((request, response) => {
    void text(request).then((batch) => batches.push(batch) && response.end('{}'));
  }).listen(0, '127.0.0.1');
  await once(collector, 'listening');
  onTestFinished(() => void collector.close());
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', `http://127.0.0.1:${collector.address().port}`);
  const tracing = startTracing({ OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' }, silentLog);
  vi.unstubAllEnvs();
  const gauges = { leading: true, objections: [], engine: undefined };
  const metrics = createMetrics(gauges, systemClock);
  return {
    instruments: combined([metrics, tracing]),
    read: async (engine) => {
      gauges.engine = engine;
      await tracing.stop();
      return { metrics: await metrics.registry.metrics(), traces: batches.join() };
    },
  };
}

test('a cloud that quotes what it refuses shows no secret in a status, an Event, the log, a metric or a trace', async ({
  createWorld,
}) => {
  const { instruments, read } = await measured();
  const world = await createWorld({ simulator: {}, operator: instruments });
  world.simulator.intercept((request, proceed) => {
    const { password, application_credential, token } = request.body?.auth?.identity ?? {};
    const tried = password?.user.password ?? application_credential?.secret ?? token?.id;
    if (tried?.startsWith('hush!!'))
      return { status: 401, body: { error: { code: 401, title: 'Unauthorized', message: `Not ${tried}` } } };
    const secret =
      request.body?.user?.password ??
      request.body?.server?.user_data ??
      request.body?.application_credential?.secret;
    if (!secret) return proceed();
    const message = `Invalid input for field: '${secret}' from ${request.headers['x-auth-token']}`;
    return { status: 400, body: { error: { code: 400, title: 'Bad Request', message } } };
  });
  await world.secret('private', { password: 'hush!! password', value: 'hush!! value' });
  await world.secret('garbled', { 'clouds.yaml': 'clouds:\n  a:\n    auth: {password: "hush!!' });
  await networkWithPorts(world, 'p');
  const userRef = `id:${(await world.adminApi.scope()).userId}`;
  const admin = { cloudCredentialsRef: world.admin };
  const url = 'http://user:hush!!@127.0.0.1:1/disk?signature=hush!!';
  await world.manage('User', 'a', { passwordRef: 'private' }, admin);
  await world.manage('ApplicationCredential', 'a', { userRef, secretRef: 'private' }, admin);
  await world.manage('Server', 'a', serverOn(['p'], { userData: { secretRef: 'private' } }));
  await world.manage('Image', 'a', { content: { diskFormat: 'raw', download: { url } } });
  await world.manage('Router', 'a', {}, { cloudCredentialsRef: { secretName: 'garbled', cloudName: 'a' } });
  const auth_url = `${world.simulator.url}/identity/v3`;
  const user = { username: 'demo', user_domain_id: 'default', project_id: 'any' };
  const clouds = {
    password: { auth: { auth_url, ...user, password: 'hush!! wrong' } },
    key: {
      auth_type: 'v3applicationcredential',
      auth: { auth_url, application_credential_id: 'any', application_credential_secret: 'hush!! key' },
    },
    token: { auth_type: 'v3token', auth: { auth_url, project_id: 'any', token: 'hush!!token' } },
  };
  await world.secret('wrong', { 'clouds.yaml': JSON.stringify({ clouds }) });
  for (const cloudName of Object.keys(clouds))
    await world.manage('Network', cloudName, {}, { cloudCredentialsRef: { secretName: 'wrong', cloudName } });

  for (const name of Object.keys(clouds)) await world.says('Network', name, /Not \*\*\*/);
  for (const kind of ['User', 'ApplicationCredential', 'Server'])
    await world.says(kind, 'a', /'\*\*\*' from \*\*\*/);
  await world.says('Image', 'a', /cannot download http:\/\/127.0.0.1:1\/disk: /);
  await world.says('Router', 'a', /^Secret\/garbled: clouds.yaml:3: /);
  await eventually(async () =>
    expect((await world.events('a')).filter(({ type }) => type === 'Warning')).toHaveLength(4),
  );
  const objects = [...(await world.list(secrets)), ...(await world.objects())];
  const { metrics, traces } = await read(world.operator.engine);
  // The failures are there to be seen, so a secret would be too.
  for (const labels of ['"identity",method="POST",code="401"', '"compute",method="POST",code="400"'])
    expect(metrics).toContain(`moorage_openstack_requests_total{service=${labels}}`);
  for (const said of ['POST identity tokens', 'Not ***', "'***' from ***"]) expect(traces).toContain(said);
  const shown = [
    metrics,
    traces,
    objects.map(({ metadata, status }) => [metadata, status]),
    await world.list(events),
    world.operator.logs,
  ];
  expect(JSON.stringify(shown)).not.toMatch(new RegExp(`hush|${btoa('hush!!')}|gAAAAA`, 'i'));
});
