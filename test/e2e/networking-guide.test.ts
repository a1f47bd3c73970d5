// The manifests of two pages of the manual, applied at once as a user would.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { secrets, secretText } from '../../src/kube/objects.ts';
import { actionsIn, applyAll, commandsFor, settleAll } from '../support/commands.ts';
import { test } from '../support/world.ts';

function objectsOf(world, page) {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/^```yaml\n(.*?)^```/gms)];
  const objects = blocks.flatMap(([, text]) => parseAllDocuments(text)).map((document) => document.toJS());
  for (const { spec } of objects.filter((each) => each.spec.cloudCredentialsRef))
    spec.cloudCredentialsRef =
      spec.cloudCredentialsRef.cloudName === 'openstack' ? world.member : world.admin;
  return objects;
}

const shown = async (world, kind, name) => (await world.settled(kind, name)).status.resource;

test('the networking page is foretold, comes up, takes edits and goes', async ({ world }) => {
  const objects = objectsOf(world, 'docs/networking.md');
  const commands = commandsFor(world);
  const foretold = Object.values(actionsIn(await commands.plan(objects)));
  expect(foretold).toEqual(objects.map(() => 'create'));
  await applyAll(world, objects);
  await settleAll(world, objects);
  expect(actionsIn(await commands.plan(objects))).toEqual({});
  expect(await shown(world, 'Subnet', 'shop')).toMatchObject({ cidr: '10.40.0.0/24' });
  expect((await shown(world, 'Router', 'shop')).routes).toHaveLength(1);

  const edits = [
    ['SubnetPool', 'shop', { prefixes: ['10.40.0.0/15'], description: 'grown' }],
    ['QosPolicy', 'bronze', { tags: ['a'], bandwidthLimitRules: [{ direction: 'egress', maxKbps: 5 }] }],
    ['PortForwarding', 'web-1-ssh', { externalPort: 2202, description: 'moved' }],
    ['Router', 'shop', { routes: [{ destination: '172.16.0.0/12', nextHop: '10.40.0.201' }] }],
  ];
  for (const [kind, name, resource] of edits) {
    await world.patch(kind, name, { spec: { resource } });
    expect(await shown(world, kind, name)).toMatchObject(resource);
  }
  await world.patch('FloatingIP', 'shop', { spec: { resource: { qosPolicyRef: 'bronze' } } });
  await world.patch('Network', 'shop', { spec: { resource: { qosPolicyRef: null } } });
  expect((await shown(world, 'FloatingIP', 'shop')).qosPolicyID).toBeDefined();
  expect((await shown(world, 'Network', 'shop')).qosPolicyID).toBeUndefined();

  const kinds = ['SubnetPool', 'QosPolicy', 'RBACPolicy', 'PortForwarding'];
  const { json } = await commands.import({ kind: kinds, output: 'json' });
  const ids = json.items.map(({ spec }) => spec.import.id);
  for (const { kind, status } of await world.objects())
    if (kinds.includes(kind)) expect(ids).toContain(status.id);
  expect(await commands.orphans()).toMatchObject({ code: 0, out: '' });
});

test('the identity page comes up, and its Secret has the keys', async ({ world }) => {
  const objects = objectsOf(world, 'docs/identity.md');
  const foretold = Object.values(actionsIn(await commandsFor(world).plan(objects)));
  expect(foretold).toEqual(objects.map(() => 'create'));
  await applyAll(world, objects);
  await settleAll(world, objects);
  const { accessKey } = await shown(world, 'EC2Credential', 'backups');
  expect(secretText(await world.get(secrets, 'backups-s3'), 'AWS_ACCESS_KEY_ID')).toBe(accessKey);
  await world.patch('Limit', 'demo-servers', { spec: { resource: { resourceLimit: 50 } } });
  expect(await shown(world, 'Limit', 'demo-servers')).toMatchObject({ resourceLimit: 50, regionID: 'north' });
});

test('admission says what is wrong with a policy, a rule or an interface', async ({ world }) => {
  const mistakes = [
    ['RBACPolicy', { targetProjectRef: 'a' }, 'exactly one of networkRef'],
    ['RBACPolicy', { networkRef: 'a', targetProjectRef: '*' }, 'set shared on the resource'],
    ['QosPolicy', { dscpMark: 9 }, 'supported values'],
    [
      'SecurityGroupRule',
      { securityGroupRef: 'a', ethertype: 'IPv4', protocol: 'tcp', portRange: { min: 2, max: 1 } },
      'greater',
    ],
  ];
  for (const [kind, resource, said] of mistakes)
    await expect(world.manage(kind, 'it', resource)).rejects.toThrow(said);
  await expect(
    world.apply('RouterInterface', 'it', { spec: { type: 'Port', routerRef: 'a' } }),
  ).rejects.toThrow('portRef is required');
});
