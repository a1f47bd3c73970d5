import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { handOver, matchesOf, titled } from '../../../src/cli/cloud/terraform/hand-over.ts';
import { readState } from '../../../src/cli/cloud/terraform/state.ts';
import { COUNTERPARTS } from '../../../src/cli/cloud/terraform/types.ts';
import { resourceKinds } from '../../../src/resources/index.ts';
import { objectNames } from '../../../src/resources/survey/names.ts';

const folder = mkdtempSync(join(tmpdir(), 'moorage-state-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text) {
  writeFileSync(join(folder, 'state'), text);
  return readState(join(folder, 'state'));
}

const managed = (type, name, instances, more = {}) => ({
  mode: 'managed',
  type: `openstack_${type}`,
  name,
  instances,
  ...more,
});
const one = (id, more = {}) => [{ attributes: { id, ...more } }];
const found = (name, id) => ({ kind: resourceKinds.find(({ kind }) => kind === name), resource: { id } });

test('every counterpart is a kind, and every part a field of it', () => {
  for (const { kind: name, field } of Object.values(COUNTERPARTS)) {
    const { definition } = resourceKinds.find(({ kind }) => kind === name) ?? {};
    expect(definition, name).toBeDefined();
    if (field) expect(Object.keys(definition.spec.shape), name).toContain(field);
  }
});

test("the manual's table is the one that import goes by", () => {
  const rows = [
    ...readFileSync('docs/terraform.md', 'utf8').matchAll(
      /^\| `(\w+)` +\| (\w+)(?: `(\w+)`)?.*\| (yes|no)/gm,
    ),
  ];
  const known = Object.entries(COUNTERPARTS).map(([type, { kind, field, isByHand }]) => [
    type,
    kind,
    field,
    isByHand ? 'no' : 'yes',
  ]);
  expect(rows.map((row) => row.slice(1))).toEqual(known);
});

test('Terraform may forget only what is adopted, and a block only if that is all of it', async () => {
  const resources = [
    managed('networking_secgroup_v2', 'web', one('g'), { module: 'module.app["a.b]"].module.net' }),
    managed('networking_secgroup_rule_v2', 'ours', one('r1', { security_group_id: 'g' })),
    managed('networking_secgroup_rule_v2', 'theirs', one('r2', { security_group_id: 'other' })),
    managed(
      'compute_instance_v2',
      'vm',
      ['s0', 's1'].map((id, n) => ({ index_key: n, attributes: { id, admin_pass: 'hunter2' } })),
    ),
    managed('networking_network_v2', 'gone', one('n')),
    managed('networking_network_v2', 'public', one('p'), { mode: 'data' }),
    managed('db_instance_v1', 'db', one('d')),
    { ...managed('', 'x', one('x')), type: 'random_password' },
  ];
  const instances = await read(`\uFEFF${JSON.stringify({ version: 4, resources })}`);
  expect(JSON.stringify(instances)).not.toContain('hunter2');
  const inCloud = [
    found('SecurityGroup', 'g'),
    found('SecurityGroup', 'other'),
    found('Server', 's0'),
    found('Server', 's1'),
    found('Network', 'p'),
  ];
  const matches = matchesOf(instances, inCloud, 'One');
  const names = objectNames(
    '',
    titled(matches).map(({ resource, title }) => ({ id: resource.id, name: title })),
  );
  expect(Object.fromEntries(names)).toEqual({ g: 'app-a-b-net-web', s0: 'vm-0', s1: 'vm-1' });

  const { blocks, remarks } = handOver(matches, ({ resource }) => ['g', 's0'].includes(resource.id));
  expect(blocks.map((block) => /from = (.*)\n {2}lifecycle \{\n {4}destroy = false/.exec(block)[1])).toEqual([
    'module.app.module.net.openstack_networking_secgroup_v2.web',
    'openstack_networking_secgroup_rule_v2.ours',
  ]);
  expect(remarks).toEqual(
    [
      /theirs stays .* part of a SecurityGroup/,
      /vm\[1\] stays/,
      /state rm.* for \S+vm\[0\]$/,
      /gone stays .* do not see it/,
      /db stays .* no kind/,
    ].map((text) => expect.stringMatching(text)),
  );
});

test('what is in another region, or has a deposed predecessor, is not matched', async () => {
  const resources = [
    managed('compute_keypair_v2', 'here', one('key', { region: 'One' })),
    managed('compute_keypair_v2', 'there', one('key', { region: 'Two' })),
    managed('networking_network_v2', 'lan', [...one('new'), { deposed: '1', attributes: { id: 'old' } }]),
  ];
  const instances = await read(JSON.stringify({ version: 4, resources }));
  const inCloud = [found('KeyPair', 'key'), found('Network', 'new'), found('Network', 'old')];
  expect(titled(matchesOf(instances, inCloud, 'One')).map(({ title }) => title.trim())).toEqual(['here']);
});

test.each([
  ['{"password": hunter2}', 'it is not a JSON object'],
  ['{"encrypted_data": "x"}', 'the state is encrypted'],
  ['{"format_version": "1.0"}', 'show -json'],
  ['{"version": 3, "backend": {}}', 'which backend'],
])('%s is named for what it is', async (text, problem) => {
  await expect(read(text)).rejects.toThrow(problem);
  await expect(read(text)).rejects.not.toThrow('hunter2');
});
