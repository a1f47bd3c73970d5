import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { createObject } from '../../src/kube/verbs.ts';
import { markFor } from '../../src/openstack/marks.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { commandsFor } from '../support/commands.ts';
import { foreign } from '../support/topology.ts';
import { test } from '../support/world.ts';

/** The world's kubeconfig, as a user who may do anything in its namespace and nothing outside. */
async function tenantKubeconfig({ client, namespace, kubeconfig }) {
  const rbac = { group: 'rbac.authorization.k8s.io', version: 'v1', namespaced: true };
  await createObject(
    client,
    { ...rbac, kind: 'RoleBinding', plural: 'rolebindings' },
    {
      apiVersion: `${rbac.group}/v1`,
      kind: 'RoleBinding',
      metadata: { name: 'tenant', namespace },
      roleRef: { apiGroup: rbac.group, kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name: 'tenant', namespace }],
    },
  );
  const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
  await client.request({ method: 'POST', path: accounts, body: { metadata: { name: 'tenant' } } });
  const { status } = await client.request({
    method: 'POST',
    path: `${accounts}/tenant/token`,
    body: { spec: {} },
  });
  const config = parse(readFileSync(kubeconfig, 'utf8'));
  config.users[0].user = { token: status.token };
  return JSON.stringify(config);
}

test('orphans are what has our mark and no object in any namespace', async ({ createWorld }) => {
  const [world, neighbour] = await Promise.all([
    createWorld({ simulator: {} }),
    createWorld({ simulator: {} }),
  ]);
  const commands = commandsFor(world);
  const ours = (object) => ({ description: markFor(world.namespace, object) });
  await world.manage('Network', 'kept');
  await neighbour.manage('Network', 'theirs');
  await world.settled('Network', 'kept');
  // Another installation, with our owner ID, that watches another namespace.
  await foreign(world, networks, ours(`Network/${neighbour.namespace}/theirs`));
  await foreign(world, networks, { description: markFor('another owner', 'Network/a/b') });
  expect(await commands.orphans()).toMatchObject({
    code: 0,
    out: '',
    err: expect.stringContaining('No orphans: 2 marked'),
  });

  const network = await foreign(world, networks, {
    name: "it's\n$(gone)\u001b[2J",
    ...ours('Network/a/gone'),
  });
  const subnet = await foreign(world, subnets, {
    network_id: network.id,
    ip_version: 4,
    cidr: '10.0.0.0/24',
    ...ours('Subnet/a/gone'),
  });
  expect((await commands.orphans()).out.split('\n')).toEqual([
    "# Subnet ''",
    `openstack --os-cloud=openstack subnet delete ${subnet.id}`,
    String.raw`# Network 'it'\''s\u000a$(gone)\u001b[2J'`,
    `openstack --os-cloud=openstack network delete ${network.id}`,
    '',
  ]);

  const asTenant = await commands.orphans({ kubeconfig: commands.save(await tenantKubeconfig(world)) });
  expect(asTenant).toMatchObject({
    code: 1,
    out: '',
    err: expect.stringContaining('may not list networks in every namespace'),
  });
});

test('the doctor names what a cloud lacks, and what is wrong with it', async ({ createWorld }) => {
  const world = await createWorld({
    simulator: { profile: ['no-trunks', 'no-octavia', 'old-nova', 'tight-quotas'] },
  });
  const commands = commandsFor(world);
  await world.manage('Network', 'n');
  await world.settled('Network', 'n');

  const { code, out } = await commands.doctor();
  expect(out).toMatch(/✓ CRDs .*\n✓ webhooks/);
  expect(out).toContain(`The cloud openstack in Secret/${world.namespace}/member`);
  expect(out).toMatch(/✓ Nova +API 2\.38 /);
  expect(out).toMatch(/! quota +Neutron: network 1 of 1/);
  expect(out).toMatch(/no Trunk: .*trunk extension/);
  expect(out).toMatch(/no LoadBalancer, Listener, Pool, Member, L7Policy: .* no Octavia/);
  expect(out).toContain('ServerGroup: no rules, because Nova is older than 2.64');
  // The doctor looks at every namespace, and the tests of leadership leave Leases that nobody holds.
  const errors = out.match(/✗ .*/g) ?? [];
  expect(errors.filter((line) => !line.includes('nobody holds the Lease'))).toEqual([]);
  expect(code).toBe(Math.min(errors.length, 1));

  await world.secret('wrong', {
    'clouds.yaml': world.cloud.member.cloudsYaml.replace(/password"?: \S+/, 'password: hunter2'),
  });
  await world.manage(
    'Network',
    'locked-out',
    {},
    { cloudCredentialsRef: { ...world.member, secretName: 'wrong' } },
  );
  const second = await commands.doctor();
  expect(second).toMatchObject({ code: 1, out: expect.stringMatching(/✗ credentials +cannot sign in/) });
  expect(second.out).not.toContain('hunter2');
});
