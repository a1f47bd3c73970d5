import { createHash } from 'node:crypto';
import { describe, expect } from 'vitest';
import { test, unique } from './cloud.ts';

describe.concurrent('Keystone', () => {
  test('a limit holds its registered limit, ignores 0, and is listed only in its project', async ({
    admin,
    member,
    make,
  }) => {
    const service = await make('identity/services', { service: { type: unique() } }, admin);
    const cores = { service_id: service.id, resource_name: 'cores' };
    const asked = { limits: [{ ...cores, project_id: member.projectId, resource_limit: 4 }] };
    expect(await admin.refusal('POST', 'identity/limits', asked)).toMatch(/^403/);
    const [usual] = await make(
      'identity/registered_limits',
      { registered_limits: [{ ...cores, default_limit: 2 }] },
      admin,
    );
    const [limit] = await make('identity/limits', asked, admin);
    expect(limit).toMatchObject({ region_id: null, domain_id: null, description: null });
    expect(await admin.refusal('POST', 'identity/limits', asked)).toMatch(/^409.*Duplicate/);
    expect(
      await admin.ok('PATCH', `identity/limits/${limit.id}`, { limit: { resource_limit: 0 } }),
    ).toMatchObject({
      resource_limit: 4,
    });
    expect(await admin.refusal('DELETE', `identity/registered_limits/${usual.id}`)).toMatch(
      /^403.*project limits associated/,
    );
    const listed = (client) => client.get(`identity/limits?service_id=${service.id}`);
    expect([await listed(admin), await listed(member)]).toMatchObject([[], [{ id: limit.id }]]);
  });

  test('a region takes those within it along, unless one has an endpoint', async ({ admin, make }) => {
    const outer = await make('identity/regions', { region: { id: unique() } }, admin);
    const inner = await make(
      'identity/regions',
      { region: { id: unique(), parent_region_id: outer.id } },
      admin,
    );
    const service = await make('identity/services', { service: { type: unique() } }, admin);
    const endpoint = await admin.ok('POST', 'identity/endpoints', {
      endpoint: {
        service_id: service.id,
        region_id: inner.id,
        interface: 'admin',
        url: 'https://a.invalid',
        enabled: false,
      },
    });
    expect(await admin.refusal('DELETE', `identity/regions/${outer.id}`)).toMatch(
      /^403.*have associated endpoints/,
    );
    await admin.ok('DELETE', `identity/endpoints/${endpoint.id}`);
    await admin.ok('DELETE', `identity/regions/${outer.id}`);
    expect(await admin.get(`identity/regions?parent_region_id=${outer.id}`)).toEqual([]);
  });

  test("a member's EC2 credential keeps its whole blob, under the hash of its access key", async ({
    member,
  }) => {
    const [access, user_id] = [unique(), member.token.user.id];
    const blob = JSON.stringify({ access, secret: unique(), description: 'kept' });
    const credential = { type: 'ec2', user_id, project_id: member.projectId, blob };
    const { id } = await member.ok('POST', 'identity/credentials', { credential });
    expect(id).toBe(createHash('sha256').update(access).digest('hex'));
    expect(await member.get(`identity/credentials?type=ec2&user_id=${user_id}`)).toMatchObject([credential]);
    await member.ok('DELETE', `identity/credentials/${id}`);
    expect(await member.refusal('GET', `identity/credentials/${id}`)).toMatch(/^403/);
  });
});
