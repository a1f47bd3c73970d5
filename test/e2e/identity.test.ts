// Keystone's kinds and ShareNetwork: unique names, marks in descriptions, relations and secrets.
import { expect } from 'vitest';
import { secrets } from '../../src/kube/objects.ts';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { markOf } from '../../src/openstack/marks.ts';
import { applicationCredentials } from '../../src/openstack/services/application-credentials.ts';
import { domains, groups, projects, roles, users } from '../../src/openstack/services/keystone.ts';
import { shareNetworks } from '../../src/openstack/services/manila.ts';
import { roleAssignments } from '../../src/openstack/services/role-assignments.ts';
import { loopbackConnector } from '../support/cloud.ts';
import { eventually } from '../support/eventually.ts';
import { test } from '../support/world.ts';

const DETACH = { managedOptions: { onDelete: 'detach' } };
const UNNAMED = ['RoleAssignment', 'Endpoint'];

/** As an admin, and under a name that no other test has. */
function manage(world, kind, name, resource = {}, more = {}) {
  const named = UNNAMED.includes(kind) ? resource : { name: `${world.namespace}-${name}`, ...resource };
  return world.manage(kind, name, named, { cloudCredentialsRef: world.admin, ...more });
}

async function settle(world, kind, name, resource, more) {
  await manage(world, kind, name, resource, more);
  return (await world.settled(kind, name)).status;
}

/** Leaves an object as ORC would have: with its status, and none of our records. */
async function asLeftByOrc(world, kind, name) {
  await world.patch(kind, name, { metadata: { annotations: null } });
  await world.patch(kind, name, { status: { ownership: null, appliedDigest: null } }, 'status');
}

async function signIn(world, auth, auth_type = 'password') {
  const { authUrl, cacert } = parseCredentials(world.cloud.member);
  const cloudsYaml = JSON.stringify({ clouds: { own: { auth_type, auth: { auth_url: authUrl, ...auth } } } });
  const api = loopbackConnector('moorage-test')(parseCredentials({ cloudsYaml, cloudName: 'own', cacert }));
  return (await api.scope().finally(() => api.close())).userId;
}

async function expectUntold(world, kind, name, secret) {
  const told = JSON.stringify([await world.get(kind, name), await world.events(name), world.operator.logs]);
  expect(told).not.toContain(secret);
  expect(told).not.toContain(btoa(secret));
}

test('a create whose reply is lost is found again, and never repeated', async ({ world }) => {
  const { userId } = await world.adminApi.scope();
  await world.secret('value', { value: 'some secret' });
  world.operator.onCall = async (request, proceed) => {
    const reply = await proceed();
    if (['POST', 'PUT'].includes(request.method)) throw new Error('the reply was lost');
    return reply;
  };
  const stack = {
    Domain: {},
    Project: { domainRef: 'a', tags: Array.from({ length: 80 }, (_, n) => `tag${n}`) },
    User: { domainRef: 'a', defaultProjectRef: 'a' },
    Group: { domainRef: 'a' },
    Role: { domainRef: 'a', description: 'x'.repeat(255) },
    RoleAssignment: { roleRef: 'a', groupRef: 'a', domainRef: 'a' },
    Service: { type: world.namespace, enabled: false },
    Endpoint: { serviceRef: 'a', interface: 'public', url: 'http://127.0.0.1/a', enabled: false },
    ApplicationCredential: { userRef: `id:${userId}`, secretRef: 'value' },
    ShareNetwork: {},
  };
  const settled = Object.entries(stack).map(([kind, resource]) => settle(world, kind, 'a', resource));
  const [domain, project] = await Promise.all(settled);
  expect(project.resource.tags).toHaveLength(80);
  expect(project.resource).not.toHaveProperty('description');
  expect(world.operator.changes.filter(({ method }) => method !== 'PATCH')).toHaveLength(settled.length);

  // A domain would take everything in it along, so it goes only once its spec disables it.
  await Promise.all(Object.keys(stack).map((kind) => world.delete(kind, 'a')));
  await world.says('Domain', 'a', /^an enabled domain cannot be deleted: set spec.resource.enabled to false/);
  await manage(world, 'Domain', 'a', { enabled: false });
  await world.gone('Domain', 'a');
  expect(await domains.get(world.adminApi, domain.id)).toBeUndefined();
});

test('a description may fill its limit, and detaching leaves only what the user wrote', async ({ world }) => {
  const cases = { Role: roles, ShareNetwork: shareNetworks, Project: projects, User: users };
  const check = async ([kind, collection]) => {
    const description = 'é'.repeat(255);
    const { id, resource } = await settle(world, kind, 'a', { description }, DETACH);
    world.afterwards(() => collection.remove(world.adminApi, { id }));
    expect(resource.description).toBe(description);

    const { ownership } = await settle(world, kind, 'a', { description: 'short' }, DETACH);
    expect(markOf(await collection.get(world.adminApi, id))).toBe(ownership.mark);
    await world.remove(kind, 'a');
    const left = await collection.get(world.adminApi, id);
    expect([left.description, markOf(left)]).toEqual(['short', undefined]);
  };
  await Promise.all(Object.entries(cases).map(check));
});

test("a stranger's namesake is a conflict, until it is adopted", async ({ world }) => {
  const stranger = await groups.create(world.adminApi, {
    name: `${world.namespace}-a`,
    description: 'theirs',
  });
  await world.import('Domain', 'default', { id: 'default' }, { cloudCredentialsRef: world.admin });
  const conflict = new RegExp(`^group ${stranger.id} already has the name .* moorage.dev/adopt`);
  await manage(world, 'Group', 'a', { domainRef: 'default' });
  await world.says('Group', 'a', conflict);
  await world.remove('Group', 'a');
  expect(await groups.get(world.adminApi, stranger.id)).toEqual(stranger);

  await manage(world, 'Group', 'a');
  await world.says('Group', 'a', conflict);
  const adopting = { metadata: { annotations: { 'moorage.dev/adopt': 'name' } } };
  expect((await settle(world, 'Group', 'a', {}, adopting)).id).toBe(stranger.id);
});

test('a password is set when it changes, at no other time, and is never told', async ({ world }) => {
  const [first, second, third] = [1, 2, 3].map((n) => `${world.namespace} pass ${n}`);
  const sent = () => world.operator.changes.flatMap(({ body }) => body?.user?.password ?? []);
  const caughtUp = async (name) => {
    const { resourceVersion } = (await world.get(secrets, name)).metadata;
    return world.until('User', 'a', ({ status }) =>
      expect(status.ownership.secrets).toEqual({ [name]: resourceVersion }),
    );
  };
  await world.secret('one', { password: first });
  const { id } = await settle(world, 'User', 'a', { passwordRef: 'one' });
  const { projectId } = await world.adminApi.scope();
  await settle(world, 'RoleAssignment', 'a', {
    userRef: 'a',
    roleRef: 'name:reader',
    projectRef: `id:${projectId}`,
  });
  const signsInWith = (password) => signIn(world, { user_id: id, password, project_id: projectId });
  expect(await signsInWith(first)).toBe(id);

  // A new label, a restart, a take-over and a change of spec are no reason.
  await world.patch(secrets, 'one', { metadata: { labels: { team: 'a' } } });
  await caughtUp('one');
  await world.operator.restart();
  await settle(world, 'User', 'a', { passwordRef: 'one', description: 'changed' });
  await world.operator.stop();
  await asLeftByOrc(world, 'User', 'a');
  await world.operator.start();
  await caughtUp('one');
  expect(sent()).toEqual([first]);

  await world.operator.stop();
  await world.secret('one', { password: second });
  await world.operator.start();
  await caughtUp('one');
  expect(await signsInWith(second)).toBe(id);

  await world.secret('two', { password: third });
  await settle(world, 'User', 'a', { passwordRef: 'two' });
  // The Secret is not needed once it has been sent.
  await world.remove(secrets, 'two');
  const { resource } = await settle(world, 'User', 'a', { passwordRef: 'two', enabled: false });
  expect(resource).toMatchObject({ appliedPasswordRef: 'two', enabled: false });
  expect(sent()).toEqual([first, second, third]);
  for (const password of sent()) await expectUntold(world, 'User', 'a', password);
});

test("an application credential works, and is known by its plain ID under another's credentials", async ({
  world,
}) => {
  const { userId } = await world.api.scope();
  const secret = `${world.namespace} secret`;
  const asMember = { cloudCredentialsRef: world.member };
  await world.secret('value', { value: secret });
  await manage(world, 'Service', 'a', { type: world.namespace, enabled: false });
  const rule = { method: 'GET', path: '/v1/**' };
  const spec = {
    userRef: `id:${userId}`,
    secretRef: 'value',
    expiresAt: '2099-01-01T02:00:00+02:00',
    accessRules: [{ ...rule, serviceRef: 'a' }],
  };
  const { id, resource } = await settle(world, 'ApplicationCredential', 'a', spec, asMember);
  expect(resource).toMatchObject({
    expiresAt: '2099-01-01T00:00:00Z',
    accessRules: [{ ...rule, service: world.namespace }],
  });
  const auth = { application_credential_id: id, application_credential_secret: secret };
  expect(await signIn(world, auth, 'v3applicationcredential')).toBe(userId);
  await expectUntold(world, 'ApplicationCredential', 'a', secret);

  await world.import('ApplicationCredential', 'seen', { id }, { cloudCredentialsRef: world.admin });
  expect((await world.settled('ApplicationCredential', 'seen')).status).toMatchObject({ id, resource });

  await world.operator.stop();
  await asLeftByOrc(world, 'ApplicationCredential', 'a');
  await world.operator.start();
  const key = `${userId}/${id}`;
  await world.until('ApplicationCredential', 'a', ({ status }) =>
    expect(status).toMatchObject({ id, ownership: { id: key } }),
  );
  await world.remove('ApplicationCredential', 'a');
  expect(await applicationCredentials.get(world.api, key)).toBeUndefined();
  const rules = await users.call(world.api, 'GET', [userId, 'access_rules']);
  expect(JSON.stringify(rules)).not.toContain(world.namespace);
});

test('a role assignment that ORC left is known by its ends, and goes with its last object', async ({
  world,
}) => {
  await manage(world, 'Group', 'a');
  await manage(world, 'Project', 'a');
  const ends = { groupRef: 'a', projectRef: 'a', roleRef: 'name:reader' };
  const status = await settle(world, 'RoleAssignment', 'a', ends);
  expect(status).not.toHaveProperty('id');
  const granted = () => roleAssignments.find(world.adminApi, { group: status.resource.groupID });
  await settle(world, 'RoleAssignment', 'twin', ends);
  await world.remove('RoleAssignment', 'twin');
  expect(await granted()).toHaveLength(1);

  // An import stays with what it found, though its filter now matches two.
  await world.import(
    'RoleAssignment',
    'seen',
    { filter: { groupRef: 'a' } },
    { cloudCredentialsRef: world.admin },
  );
  await world.settled('RoleAssignment', 'seen');
  await settle(world, 'RoleAssignment', 'b', { ...ends, roleRef: 'name:member' });
  await world.operator.stop();
  for (const name of ['a', 'b', 'seen']) await asLeftByOrc(world, 'RoleAssignment', name);
  await world.delete('RoleAssignment', 'b');
  world.operator.calls.length = 0;
  await world.operator.start();
  await world.gone('RoleAssignment', 'b');
  await eventually(async () => {
    const recorded = (await world.list('RoleAssignment')).map((object) => object.status.ownership?.id);
    expect(recorded).toEqual([status.ownership.id, status.ownership.id]);
  });
  expect(await granted()).toMatchObject([{ role: status.resource.roleID }]);
  expect(world.operator.changes.map(({ method }) => method)).toEqual(['DELETE']);
});
