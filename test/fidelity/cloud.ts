import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { expect, test as base } from 'vitest';
import { startSimulator } from '../../src/simulator/index.ts';
import { eventually } from '../support/eventually.ts';
import { byPassword, connect, connectTo } from './client.ts';

const realCloud = process.env.OS_CLOUD;

/** Checks that each set of attributes is refused with the status and words that go with it. */
export async function expectRefusals(attempt, cases) {
  for (const [attributes, expected] of cases) expect(await attempt(attributes)).toMatch(expected);
}

export const unique = () => `fidelity-${randomUUID().slice(0, 8)}`;

/** Each test has a project and a user of its own, and what it makes with `make` is deleted after it. */
export const test = base.extend({
  admin: async ({ task: _task }, use) => {
    // Slow enough that the request after a create finds it still pending.
    const simulator = realCloud ? undefined : await startSimulator({ pace: 'demo' });
    const clouds = simulator?.cloudsYaml ?? (await readFile(process.env.OS_CLIENT_CONFIG_FILE, 'utf8'));
    await use(await connectTo(clouds, process.env.OS_ADMIN_CLOUD ?? `${realCloud ?? 'openstack'}-admin`));
    await simulator?.close();
  },

  member: async ({ admin }, use) => {
    const [name, password] = [unique(), randomUUID()];
    const project = await admin.ok('POST', 'identity/projects', { project: { name } });
    const user = await admin.ok('POST', 'identity/users', { user: { name, password } });
    const [role] = await admin.get('identity/roles?name=member');
    await admin.ok('PUT', `identity/projects/${project.id}/users/${user.id}/roles/${role.id}`);
    const client = await connect(admin.authUrl, {
      identity: byPassword(name, password),
      scope: { project: { id: project.id } },
    });
    await use({ ...client, name, password });
    for (const { id } of await admin.get(`network/security-groups?project_id=${project.id}`))
      await admin.ok('DELETE', `network/security-groups/${id}`);
    await admin.ok('DELETE', `identity/users/${user.id}`);
    await admin.ok('DELETE', `identity/projects/${project.id}`);
  },

  defer: async ({ member: _member }, use) => {
    const steps = [];
    await use((step) => steps.unshift(step));
    for (const step of steps) await step();
  },

  make: async ({ member, defer }, use) => {
    await use(async (target, body, client = member) => {
      const made = await client.ok('POST', target, body);
      for (const { id } of [made].flat()) {
        const path = `${target.split(' ')[0]}/${id}`;
        defer(() =>
          eventually(async () =>
            expect(
              await client.refusal(
                'DELETE',
                `${path}${path.startsWith('loadbalancer') ? '?cascade=true' : ''}`,
              ),
            ).toMatch(/^404/),
          ),
        );
      }
      return made;
    });
  },

  subnet: async ({ make }, use) => {
    const network = await make('network/networks', { network: { name: 'inside' } });
    await use(
      await make('network/subnets', {
        subnet: { network_id: network.id, ip_version: 4, cidr: '10.0.0.0/24' },
      }),
    );
  },

  port: async ({ make, subnet }, use) => {
    await use((attributes = {}) =>
      make('network/ports', { port: { network_id: subnet.network_id, ...attributes } }),
    );
  },
});

/** Waits until a resource has these attributes, and returns it. */
export const reaches = (client, target, attributes) =>
  eventually(async () => {
    const resource = await client.get(target);
    expect(resource).toMatchObject(attributes);
    return resource;
  });

export const vanishes = (client, target) =>
  eventually(async () => expect(await client.refusal('GET', target)).toMatch(/^404/));
