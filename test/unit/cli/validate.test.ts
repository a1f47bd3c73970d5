import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { afterAll, expect, test } from 'vitest';
import { writeSchemas } from '../../../src/cli/files/schemas.ts';
import { validate } from '../../../src/cli/files/validate.ts';
import { parseManifests } from '../../../src/cli/shared/manifests.ts';
import { terminalOf } from '../../../src/cli/shared/terminal.ts';

const folder = mkdtempSync(join(tmpdir(), 'moorage-validate-'));
afterAll(() => rmSync(folder, { recursive: true }));

const EXAMPLE = ['network', 'access', 'server']
  .map((name) => readFileSync(`examples/web-server/${name}.yaml`, 'utf8'))
  .join('---\n');

async function run(flags) {
  let out = '';
  const code = await validate(
    { output: 'json', ...flags },
    { out: terminalOf({ write: (text) => Boolean((out += text)) }, {}) },
  );
  return { code, findings: JSON.parse(out).findings };
}

/** Each finding, with the text of the line that it names. */
async function findingsFor(text, flags = {}) {
  const file = join(folder, 'stack.yaml');
  writeFileSync(file, text);
  const { code, findings } = await run({ filename: [file], ...flags });
  expect(code).toBe(Number(findings.some(({ isError }) => isError)));
  return findings.map(({ isError, where, object, field, problem }) => {
    const line = text.split('\n')[where.split(':').at(-1) - 1].trim();
    return `${isError ? 'error' : 'warning'} at "${line}" ${object} ${field}: ${problem}`;
  });
}

const again = (kind, from, to) =>
  `${EXAMPLE}---\n${EXAMPLE.split('---\n')
    .find((part) => part.includes(`kind: ${kind}\n`))
    .replace('name: web', 'name: other')
    .replace(from, to)}`;

test.each(readdirSync('examples').filter((name) => name !== 'from-terraform'))(
  'the example %s is clean',
  async (name) => {
    expect(await run({ filename: [join('examples', name)] })).toEqual({ code: 0, findings: [] });
  },
);

test.each([
  [
    'flavorRef:',
    'flavourRef:',
    /^error at "flavourRef: name:m1.small" Server.web spec.resource.flavourRef: .* did you mean flavorRef\?/,
  ],
  ['size: 1', 'size: big', /^error at "size: big # GiB" Volume.web-data spec.resource.size: must be integer/],
  ['direction: egress', 'direction: Egress', /rules\[2\].direction: must be one of .* did you mean egress\?/],
  ['min: 80,', 'min: 81,', /^error .* SecurityGroup.web spec.resource.rules\[0\]/],
  ['    imageRef: name:cirros\n', '', /^error at "resource:" Server.web spec.resource: .*imageRef/],
  ['kind: Router\n', 'kind: Ruoter\n', /^error at "kind: Ruoter" .* did you mean Router\?/],
  ['v1alpha1\nkind: Volume', 'v1\nkind: Volume', /apiVersion: must be openstack.k-orc.cloud.v1alpha1$/],
  ['name: web-data', 'name: Web_Data', /^error .* metadata.name: must be/],
  [
    '- portRef: web',
    '- portRef: wbe',
    /^error at "- portRef: wbe" Server.web spec.resource.ports\[0\].portRef: the files have no Port.wbe; did you mean web\?/,
  ],
  ['name:m1.small', 'm1.small', /flavorRef: the files have no Flavor.m1.small; .* name:m1.small$/],
  [
    '- subnetRef: web',
    '- { subnetRef: web, ip: 10.0.2.5 }',
    /^error .* Port.web spec.resource.addresses\[0\].ip: 10.0.2.5 is outside 10.0.1.0.24/,
  ],
  [
    '    addresses:\n      - subnetRef: web\n',
    '',
    /^warning .* Port.web spec.resource.addresses: a Server uses it/,
  ],
  [
    '      - { direction: egress, ethertype: IPv4 }\n',
    '',
    /^warning at "rules:" SecurityGroup.web .* egress/,
  ],
])('%j written as %j is found', async (right, wrong, finding) => {
  expect(await findingsFor(EXAMPLE.replace(right, wrong))).toContainEqual(expect.stringMatching(finding));
});

test('subnets may overlap only if no network and no router has both', async () => {
  expect(await findingsFor(again('Subnet', '10.0.1.0/24', '10.0.0.0/16'))).toEqual([
    expect.stringMatching(/Subnet.other .* overlaps 10.0.1.0.24 of Subnet.web, and both are on Network.web/),
  ]);
  expect(await findingsFor(again('Subnet', '10.0.1.0', '10.0.2.0'))).toEqual([]);
  expect(await findingsFor(again('Subnet', 'networkRef: web', 'networkRef: name:apart'))).toEqual([]);
  expect(
    await findingsFor(again('Subnet', 'networkRef: web', 'networkRef: name:apart\n    routerRef: web')),
  ).toEqual([expect.stringContaining('behind Router/web')]);
});

test('two servers cannot have one port, and --partial excuses only what is absent', async () => {
  const text = again('Server', 'web-data', 'elsewhere');
  expect(await findingsFor(text)).toHaveLength(2);
  expect(await findingsFor(text, { partial: true })).toEqual([
    expect.stringMatching(/Server.other .* Port.web is on Server.web already/),
  ]);
});

test("a cluster's fault is named in the version that was written", async () => {
  const cluster = (version, field) =>
    `apiVersion: infrastructure.cluster.x-k8s.io/${version}\nkind: OpenStackCluster\nmetadata: { name: c }\nspec:\n  identityRef: { name: a, cloudName: b }\n  ${field}\n`;
  expect(await findingsFor(cluster('v1beta1', 'networkMTU: 12'))).toEqual([
    expect.stringMatching(/^error at "networkMTU: 12" OpenStackCluster.c spec.networkMTU: /),
  ]);
  expect(await findingsFor(cluster('v1beta2', 'managedNetwork: { mtu: 12 }'))).toEqual([
    expect.stringContaining('spec.managedNetwork.mtu: '),
  ]);
});

test('the schemas that are written accept the example, and refuse a typo', async () => {
  const root = join(folder, 'schemas');
  await writeSchemas(root, { out: terminalOf({ write: () => true }, {}) });
  const read = (file) => JSON.parse(readFileSync(join(root, file), 'utf8'));
  expect(read('all.json').allOf.map((choice) => read(choice.then.$ref).type)).toContain('object');
  const accepts = new Ajv({ strict: false, logger: false }).compile(
    read('openstack.k-orc.cloud/server_v1alpha1.json'),
  );
  const serverIn = (text) =>
    parseManifests(text, 'example').find(({ object }) => object.kind === 'Server').object;
  expect([accepts(serverIn(EXAMPLE)), accepts(serverIn(EXAMPLE.replace('volumes:', 'volume:')))]).toEqual([
    true,
    false,
  ]);
});
