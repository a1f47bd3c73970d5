import { describe, expect } from 'vitest';
import { byPassword, connect, ids, send } from './client.ts';
import { test, unique } from './cloud.ts';

describe.concurrent('Keystone', () => {
  test('every service publishes its versions, and refuses a bad token alike', async ({ member }) => {
    const root = (service) => send('GET', member.endpoint(service).replace(/\/v[\d.]+$/, '') + '/');
    const roots = await Promise.all(
      ['identity', 'network', 'compute', 'volume', 'image', 'loadbalancer', 'share'].map(root),
    );
    expect(roots.map(({ status }) => status)).toEqual([300, 200, 200, 300, 300, 200, 300]);
    expect(roots[2].body.versions[1]).toMatchObject({ id: 'v2.1', min_version: '2.1', version: '2.100' });
    for (const target of ['network/ports', 'compute/servers', 'volume/volumes', 'image/images']) {
      const { status, body, headers } = await member.call('GET', target, undefined, {
        'x-auth-token': 'stale',
      });
      expect([status, headers.has('www-authenticate')]).toEqual([401, true]);
      if (target !== 'image/images') expect(body.error.title).toBe('Unauthorized');
      expect((await member.call('GET', target)).headers.get('x-openstack-request-id')).toMatch(
        /^req-[\da-f-]{36}$/,
      );
    }
  });

  test('tokens are scoped only where the user has a role', async ({ member, admin }) => {
    const issue = (identity, scope?) =>
      send('POST', `${member.authUrl}/auth/tokens`, { auth: { identity, scope } });
    const own = byPassword(member.name, member.password, { name: 'Default' });
    expect(member.token.roles.map(({ name }) => name)).toEqual(expect.arrayContaining(['member', 'reader']));
    expect((await issue(byPassword(member.name, 'wrong'))).status).toBe(401);
    expect((await issue(own)).body.token).not.toHaveProperty('catalog');
    expect((await issue(own, { project: { name: member.name } })).status).toBe(400);
    for (const scope of [
      { project: { id: admin.projectId } },
      { domain: { id: 'default' } },
      { system: { all: true } },
    ]) {
      expect((await issue(own, scope)).status).toBe(401);
    }
    const rescoped = await issue(
      { methods: ['token'], token: { id: member.tokenId } },
      { project: { id: member.projectId } },
    );
    expect(rescoped.body.token.expires_at).toBe(member.token.expires_at);
    expect((await issue({ methods: ['token'], token: { id: 'stale' } })).status).toBe(404);
  });

  test('a member sees its own project and no more', async ({ member, admin }) => {
    expect(await member.get(`identity/projects/${member.projectId}`)).toMatchObject({
      description: '',
      parent_id: 'default',
    });
    expect(await member.refusal('GET', `identity/projects/${admin.projectId}`)).toMatch(/^403/);
    expect(await member.refusal('GET', 'identity/projects')).toMatch(/^403.*identity:list_projects/);
  });

  test('an application credential signs in until it is deleted', async ({ member, admin }) => {
    const path = `identity/users/${member.token.user.id}/application_credentials`;
    const body = { application_credential: { name: 'one' } };
    const { id, secret } = await member.ok('POST', path, body);
    expect(await member.refusal('POST', path, body)).toMatch(/^409/);
    expect(await admin.refusal('POST', path, body)).toMatch(/^403/);
    expect(await member.get(`${path}/${id}`)).not.toHaveProperty('secret');

    const identity = { methods: ['application_credential'], application_credential: { id, secret } };
    const client = await connect(member.authUrl, { identity });
    expect(client.projectId).toBe(member.projectId);
    expect(await client.refusal('POST', path, { application_credential: { name: 'two' } })).toMatch(/^403/);
    await member.ok('DELETE', `${path}/${id}`);
    expect((await send('POST', `${member.authUrl}/auth/tokens`, { auth: { identity } })).status).toBe(404);
  });

  test('a domain holds unique names, and takes its contents with it once disabled', async ({ admin }) => {
    const name = unique();
    const { id: domain_id } = await admin.ok('POST', 'identity/domains', { domain: { name } });
    const made = {};
    for (const kind of ['project', 'user', 'group', 'role']) {
      made[kind] = await admin.ok('POST', `identity/${kind}s`, {
        [kind]: { name, domain_id, description: 'text' },
      });
      expect(
        await admin.refusal('POST', `identity/${kind}s`, { [kind]: { name: name.toUpperCase(), domain_id } }),
      ).toMatch(/^409/);
      expect(ids(await admin.get(`identity/${kind}s?domain_id=${domain_id}`))).toEqual([made[kind].id]);
    }
    expect(ids(await admin.get(`identity/users?domain_id=${domain_id}&id=ignored`))).toEqual([made.user.id]);
    for (const kind of ['groups', 'roles'])
      expect(await admin.refusal('GET', `identity/${kind}?id=x`)).toMatch(/^400/);
    expect(await admin.get(`identity/roles?name=${name}`)).toEqual([]);
    await admin.ok('PATCH', `identity/projects/${made.project.id}`, { project: { tags: [name] } });
    expect(ids(await admin.get(`identity/projects?tags=${name}`))).toEqual([made.project.id]);

    const grant = `identity/projects/${made.project.id}/groups/${made.group.id}/roles/${made.role.id}`;
    expect(await admin.refusal('HEAD', grant)).toMatch(/^404/);
    await admin.ok('PUT', grant);
    expect(await admin.get(`identity/role_assignments?group.id=${made.group.id}`)).toMatchObject([
      { role: { id: made.role.id }, scope: { project: { id: made.project.id } } },
    ]);

    expect(await admin.refusal('DELETE', `identity/domains/${domain_id}`)).toMatch(/^403.*disable it first/);
    await admin.ok('PATCH', `identity/domains/${domain_id}`, { domain: { enabled: false } });
    await admin.ok('DELETE', `identity/domains/${domain_id}`);
    expect(await admin.refusal('GET', `identity/users/${made.user.id}`)).toMatch(/^404.*Could not find user/);
  });

  test('a service takes its endpoints with it', async ({ admin, make }) => {
    const service = await make('identity/services', { service: { type: unique() } }, admin);
    const endpoint = { service_id: service.id, interface: 'public', url: 'http://127.0.0.1:1' };
    const { id } = await make('identity/endpoints', { endpoint }, admin);
    expect(
      await admin.refusal('POST', 'identity/endpoints', { endpoint: { ...endpoint, interface: 'x' } }),
    ).toMatch(/^400/);
    await admin.ok('DELETE', `identity/services/${service.id}`);
    expect(await admin.refusal('GET', `identity/endpoints/${id}`)).toMatch(/^404/);
  });
});
