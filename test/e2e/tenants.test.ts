// What one namespace can reach, and what becomes of the words that its users write.
import { expect } from 'vitest';
import { events } from '../../src/kube/events.ts';
import { namespaces, secrets } from '../../src/kube/objects.ts';
import { createObject } from '../../src/kube/verbs.ts';
import { resourceKinds } from '../../src/resources/index.ts';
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

test('a cloud that quotes what it refuses shows no secret in a status, an Event or the log', async ({
  createWorld,
}) => {
  const world = await createWorld({ simulator: {} });
  world.simulator.intercept((request, proceed) => {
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

  for (const kind of ['User', 'ApplicationCredential', 'Server'])
    await world.says(kind, 'a', /'\*\*\*' from \*\*\*/);
  await world.says('Image', 'a', /cannot download http:\/\/127.0.0.1:1\/disk: /);
  await world.says('Router', 'a', /^Secret\/garbled: clouds.yaml:3: /);
  await eventually(async () =>
    expect((await world.events('a')).filter(({ type }) => type === 'Warning')).toHaveLength(4),
  );
  const objects = (await Promise.all([secrets, ...resourceKinds].map((kind) => world.list(kind)))).flat();
  const shown = [
    objects.map(({ metadata, status }) => [metadata, status]),
    await world.list(events),
    world.operator.logs,
  ];
  expect(JSON.stringify(shown)).not.toMatch(new RegExp(`hush!!|${btoa('hush!!')}|gAAAAA`));
});
