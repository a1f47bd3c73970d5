// `moorage why` and `tree` on what the operator really writes, and manifests before a real API server.
import { afterAll, beforeAll, expect } from 'vitest';
import { causesOf } from '../../src/cli/graph/causes.ts';
import { explanationLines } from '../../src/cli/graph/explanation.ts';
import { readGraph } from '../../src/cli/graph/objects.ts';
import { applyManifests, placeManifests } from '../../src/cli/shared/apply.ts';
import { relatedKinds } from '../../src/cli/shared/kinds.ts';
import { parseManifests } from '../../src/cli/shared/manifests.ts';
import { terminalOf } from '../../src/cli/shared/terminal.ts';
import { openStackFloatingIPPools } from '../../src/clusterapi/api/kinds.ts';
import { readClouds } from '../../src/openstack/connection/clouds-file.ts';
import { applyMachine, identityOf, provisionCluster } from '../support/capi.ts';
import { startCommand } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { buildProgram } from '../support/replica.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { test } from '../support/world.ts';

let program;
beforeAll(async () => void (program = await buildProgram()));
afterAll(() => program.close());

const moorage = (world, ...args) => startCommand(program, args, { KUBECONFIG: world.kubeconfig });

/** Waits until the one cause of an object's trouble has this chain, and a text that matches each pattern. */
async function explained(world, chain, ...patterns) {
  const source = { client: world.client, kinds: await relatedKinds(world.client), scope: world.namespace };
  await eventually(
    async () => {
      const { graph } = await readGraph(source);
      const text = explanationLines(
        causesOf(graph, [graph.get(`${world.namespace}/${chain[0]}`)]),
        terminalOf({}),
      );
      const labels = text.flatMap((line) => /^[ └─]*\S (\w+\/\S+)/.exec(line)?.[1] ?? []);
      expect(labels, text.join('\n')).toEqual(chain);
      for (const pattern of patterns) expect(text.join('\n')).toMatch(pattern);
    },
    { interval: 500 },
  );
}

const REQUEST = /^Request: req-[\da-f-]{36}$/m;

test("a missing reference, a wrong password, a held port and a stranger's port", async ({ world }) => {
  const { namespace } = world;
  await networkWithPorts(world, 'shared');
  await world.manage('Server', 'first', serverOn(['shared']));
  await world.manage('Port', 'astray', { networkRef: 'nett' });
  await world.manage('Server', 'lost', serverOn(['astray']));
  await world.secret('wrong', {
    'clouds.yaml': world.cloud.member.cloudsYaml.replace(/(password|secret): .*/g, '$1: wrong'),
  });
  await world.manage(
    'Network',
    'shut-out',
    {},
    { cloudCredentialsRef: { ...world.member, secretName: 'wrong' } },
  );
  await world.manage('Port', 'behind', { networkRef: 'shut-out' });
  await world.manage('Network', 'invaded', { name: namespace });

  await explained(
    world,
    ['Server/lost', 'Port/astray', 'Network/nett'],
    /does not exist/,
    /mean Network\/net\?/,
  );
  await explained(
    world,
    ['Port/behind', 'Network/shut-out'],
    /Keystone answered 401/,
    REQUEST,
    /Next: .*Secret\/wrong/,
  );
  await world.settled('Server', 'first');
  await world.manage('Server', 'second', serverOn(['shared']));
  await explained(
    world,
    ['Server/second', 'Server/first'],
    /Port\/shared to be released/,
    /Take it out of Server\/first/,
  );

  const body = { port: { network_id: (await world.settled('Network', 'invaded')).status.id } };
  const { port } = await world.api.request({ service: 'network', method: 'POST', path: ['ports'], body });
  await world.delete('Network', 'invaded');
  await explained(
    world,
    ['Network/invaded'],
    /Neutron answered 409/,
    REQUEST,
    `openstack port delete ${port.id}`,
  ).finally(() => world.api.request({ service: 'network', method: 'DELETE', path: ['ports', port.id] }));

  const why = await moorage(world, 'why', 'SERVERS', 'lost', `-n=${namespace}`, '-ojson').ended;
  expect(JSON.parse(why.stdout).causes).toMatchObject([
    { outlook: 'stuck', chain: [{ name: 'lost' }, { name: 'astray' }, { name: 'nett', state: 'missing' }] },
  ]);
  const completion = await moorage(world, '__complete', 'why', '-n', namespace, 'server/l').ended;
  expect(completion.stdout).toBe('server/lost\n:4\n');
  const nested = await moorage(world, '__complete', 'migrate', 'apply', '--im').ended;
  expect(nested.stdout).toBe('--image\n:4\n');

  const watch = moorage(world, 'tree', 'server/lost', '-n', namespace, '--watch');
  await watch.says('? Network/nett');
  await world.delete('Server', 'lost');
  await watch.says('There is no Server/lost').finally(() => watch.signal('SIGINT'));
  expect(await watch.ended).toMatchObject({ code: 0, stderr: '' });
});

test('a full quota, and no valid host from a Machine down', async ({ createWorld }) => {
  const world = await createWorld({
    simulator: { profile: { hostCores: 0, quotas: { volume: { gigabytes: 1 } } } },
  });
  await world.manage('Volume', 'large', { size: 2 });
  await provisionCluster(world, 'demo');
  await applyMachine(world, 'demo', 'node');

  await explained(world, ['Volume/large'], /Cinder answered 413/, REQUEST, /Next: .*quota raised/);
  const chain = [
    'Machine/node',
    'OpenStackMachine/node',
    'OpenStackServer/node',
    expect.stringMatching(/^Server\//),
  ];
  await explained(
    world,
    chain,
    /Cause: .*No valid host was found/,
    /Delete OpenStackMachine\/node, which destroys.*smaller flavor/,
  );

  const { stdout } = await moorage(world, 'tree', 'osm/node', '-n', world.namespace).ended;
  expect(stdout).toMatch(
    /^✗ OpenStackMachine\/node +Failed[^]*└─ ✗ Server\/[^]* ✓ Port\/\S+ +Available +\S+ +10\.6\.0\.\d+$/m,
  );
});

test("credentials for a region that is not there, and an object in a deletion's way", async ({ world }) => {
  const [entry] = readClouds(world.cloud.member.cloudsYaml, 'clouds.yaml').values();
  const clouds = { [world.member.cloudName]: { ...entry, region_name: 'Atlantis' } };
  await world.secret('astray', {
    'clouds.yaml': JSON.stringify({ clouds }),
    cacert: world.cloud.member.cacert,
  });
  await world.manage(
    'Network',
    'far',
    {},
    { cloudCredentialsRef: { ...world.member, secretName: 'astray' } },
  );
  await explained(world, ['Network/far'], /no region "Atlantis"/, /Next: .*Secret\/astray/);

  await world.manage('Network', 'near', {});
  const { status } = await world.settled('Network', 'near');
  await world.manage('Port', 'loose', { networkRef: `id:${status.id}` });
  await world.settled('Port', 'loose');
  await world.delete('Network', 'near');
  await explained(world, ['Network/near'], /Next: +Port\/loose is in the way/);
});

test('an empty pool', async ({ world }) => {
  const { kind, group: apiGroup } = openStackFloatingIPPools;
  const spec = { identityRef: identityOf(world), reclaimPolicy: 'Delete', maxIPs: 0 };
  await world.apply(openStackFloatingIPPools, 'few', { spec });
  await provisionCluster(world, 'demo');
  await applyMachine(world, 'demo', 'node', { floatingIPPoolRef: { apiGroup, kind, name: 'few' } });
  const chain = ['OpenStackMachine/node', 'IPAddressClaim/node-floating-ip-address', `${kind}/few`];
  await explained(
    world,
    chain,
    /Cause: +No address is free/,
    /Raise spec.maxIPs of OpenStackFloatingIPPool\/few/,
  );
});

test('what the API server refuses is told with its file and line', async ({ world }) => {
  const head = (kind, name) =>
    `---\napiVersion: openstack.k-orc.cloud/v1alpha1\nkind: ${kind}\nmetadata: { name: ${name} }\n`;
  const network = (name, field) =>
    `${head('Network', name)}spec:\n  cloudCredentialsRef: { secretName: a, cloudName: a }\n  resource:\n    name: x\n    ${field}\n`;
  async function refusals(text) {
    const apply = async () => {
      const placed = await placeManifests(world.client, parseManifests(text, 'f.yaml'), world.namespace);
      await applyManifests(world.client, placed, { dryRun: true });
    };
    return apply().then(
      () => [],
      ({ message }) => message.split('\n'),
    );
  }

  expect(await refusals(network('a', 'mtu: 1500') + network('a', 'mtu: 1500'))).toEqual([]);
  expect(
    await refusals(
      network('a', 'mut: 1') + network('b', 'mtu: 1') + network('c', 'mtu: big') + network('D', 'mtu: 1500'),
    ),
  ).toEqual([
    'f.yaml:9: Network/a: spec.resource.mut: field not declared in schema',
    expect.stringMatching(/^f.yaml:18: Network\/b: spec.resource.mtu: Invalid value: 1/),
    expect.stringMatching(/^f.yaml:27: Network\/c: spec.resource.mtu: expected numeric/),
    expect.stringMatching(/^f.yaml:31: Network\/D: metadata.name: Invalid value/),
  ]);
  expect(
    await refusals(head('network', 'a') + network('b', 'mtu: 1500') + network('b', 'mtu: 1400')),
  ).toEqual([
    'f.yaml:3: openstack.k-orc.cloud/v1alpha1 has no kind network; did you mean Network?',
    'f.yaml:15: Network/b is already defined at f.yaml:6',
  ]);
});
