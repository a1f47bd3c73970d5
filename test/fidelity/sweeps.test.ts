// What a sweep relies on when it does not read a resource whole, or not with its own credentials.
import { describe, expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { connect, ids } from './client.ts';
import { test, unique } from './cloud.ts';

/** Returns the way to check that a change moves a resource's revision. */
function revising(member, path) {
  const revision = async () => (await member.get(`${path}?fields=revision_number`)).revision_number;
  return async (...request) => {
    const before = await revision();
    const reply = await member.ok(...request);
    expect(await revision(), JSON.stringify(request)).toBeGreaterThan(before);
    return reply;
  };
}

describe.concurrent('Sweeps', () => {
  test('each change of a port moves its revision', async ({ member, make, subnet }) => {
    const group = await make('network/security-groups', { security_group: { name: unique() } });
    const plain = { name: 'port', network_id: subnet.network_id };
    const path = `network/ports/${(await make('network/ports', { port: plain })).id}`;
    const revises = revising(member, path);
    const changes = [
      { name: 'other' },
      { description: 'text' },
      { admin_state_up: false },
      { device_owner: 'test', device_id: 'device' },
      { security_groups: [group.id] },
      { allowed_address_pairs: [{ ip_address: '192.0.2.1' }] },
      { allowed_address_pairs: [] },
      { security_groups: [] },
      { port_security_enabled: false },
      { 'binding:vnic_type': 'direct' },
      { fixed_ips: [] },
      { fixed_ips: [{ subnet_id: subnet.id }] },
    ];
    for (const port of changes) await revises('PUT', path, { port });
    await revises('PUT', `${path}/tags`, { tags: ['a', 'b'] });
    await revises('DELETE', `${path}/tags/a`);
    await revises('DELETE', `${path}/tags`);
  });

  test('each change of a group moves its revision', async ({ member, make }) => {
    const { id } = await make('network/security-groups', { security_group: { name: unique() } });
    const remote = await member.ok('POST', 'network/security-groups', { security_group: { name: unique() } });
    const path = `network/security-groups/${id}`;
    const revises = revising(member, path);
    for (const security_group of [{ name: 'other' }, { description: 'text' }, { stateful: false }])
      await revises('PUT', path, { security_group });
    await revises('PUT', `${path}/tags`, { tags: ['a'] });
    const rule = { security_group_id: id, direction: 'ingress' };
    const made = await revises('POST', 'network/security-group-rules', { security_group_rule: rule });
    await revises('DELETE', `network/security-group-rules/${made.id}`);
    await revises('POST', 'network/security-group-rules', {
      security_group_rules: [{ ...rule, remote_group_id: remote.id }],
    });
    // The rule goes with the group that it names.
    await revises('DELETE', `network/security-groups/${remote.id}`);
  });

  test('a server is found by a tag from its boot on, and a change of its tags is no change to Nova', async ({
    member,
    make,
  }) => {
    const [image] = await member.get('image/images?name=cirros');
    const server = { name: 'web', flavorRef: '1', imageRef: image.id, networks: 'none', tags: ['mark'] };
    const { id } = await make('compute/servers 2.79', { server });
    const found = (tags) => member.get(`compute/servers/detail?tags-any=${tags} 2.79`);
    await eventually(async () => {
      const listed = await found('other,mark');
      if (listed.length === 0) return expect.soft(ids(listed)).toEqual([id]);
      return expect(listed[0]).toMatchObject({ id, status: 'ACTIVE' });
    });
    expect(await found('other')).toEqual([]);

    const [{ updated }] = await found('mark');
    const date = async () => Date.parse((await member.call('GET', 'compute/flavors/1')).headers.get('date'));
    await eventually(async () => expect(await date()).toBeGreaterThan(Date.parse(updated) + 1000));
    await member.ok('PUT', `compute/servers/${id}/tags 2.79`, { tags: ['mark', 'more'] });
    expect(await found('more')).toMatchObject([{ id, updated }]);
  });

  test('a token shows its access rules, and can be checked until its credential is deleted', async ({
    member,
  }) => {
    const path = `identity/users/${member.token.user.id}/application_credentials`;
    async function signIn(application_credential) {
      const { id, secret } = await member.ok('POST', path, { application_credential });
      const identity = { methods: ['application_credential'], application_credential: { id, secret } };
      return { id, client: await connect(member.authUrl, { identity }) };
    }
    const access_rules = [{ service: 'network', method: 'GET', path: '/v2.0/ports' }];
    const ruled = await signIn({ name: 'ruled', access_rules });
    expect(ruled.client.token.application_credential.access_rules).toMatchObject(access_rules);

    const { id, client } = await signIn({ name: 'plain' });
    expect(client.token.application_credential).not.toHaveProperty('access_rules');
    const check = async () =>
      (await client.call('HEAD', 'identity/auth/tokens', undefined, { 'x-subject-token': client.tokenId }))
        .status;
    expect(await check()).toBe(200);
    await member.ok('DELETE', `${path}/${id}`);
    expect([401, 404]).toContain(await check());
  });
});
