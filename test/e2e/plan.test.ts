import fc from 'fast-check';
import { expect } from 'vitest';
import { clusters, ipAddressClaims, machines } from '../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { sameJson } from '../../src/common/json.ts';
import { apiVersionOf } from '../../src/kube/objects.ts';
import { LAST_APPLIED, createObject } from '../../src/kube/verbs.ts';
import { withoutMark } from '../../src/openstack/marks.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { show } from '../../src/resources/diff.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import {
  applyCluster,
  applyMachine,
  clusterProvisioned,
  identityOf,
  machineProvisioned,
  removeMachine,
  v1beta1,
} from '../support/capi.ts';
import { untilCondition } from '../support/clusters.ts';
import { actionsIn, applyAll, commandsFor, manifest, settleAll } from '../support/commands.ts';
import { eventually } from '../support/eventually.ts';
import { applyClaim, applyPool, boundAddress, poolRef } from '../support/pools.ts';
import { serverOn } from '../support/stacks.ts';
import { foreign } from '../support/topology.ts';
import { test } from '../support/world.ts';

const object = (kind, name, spec, more = {}) => ({
  apiVersion: apiVersionOf(kind),
  kind: kind.kind,
  metadata: { name, ...more },
  spec,
});

const some = (fields) => fc.record(fields, { requiredKeys: [] });
const labels = {
  name: fc.constantFrom('one', 'två'),
  description: fc.constantFrom('a', 'b "c"'),
  tags: fc.subarray(['x', 'y']),
};
const rules = [22, 80, 443].map((min) => ({ ethertype: 'IPv4', protocol: 'tcp', portRange: { min } }));
const specs = fc.record({
  network: some({ ...labels, mtu: fc.constantFrom(1300, 1400), adminStateUp: fc.boolean() }),
  subnet: some({
    ...labels,
    enableDHCP: fc.boolean(),
    dnsNameservers: fc.shuffledSubarray(['192.0.2.1', '192.0.2.2']),
  }),
  group: some({ ...labels, rules: fc.subarray(rules) }),
  port: some({
    ...labels,
    securityGroupRefs: fc.subarray(['g']),
    allowedAddressPairs: fc.subarray([{ ip: '10.1.0.9' }]),
  }),
  server: some({ name: labels.name, tags: labels.tags, metadata: fc.subarray([{ key: 'k', value: 'v' }]) }),
  attached: fc.boolean(),
  flavorRef: fc.constantFrom('name:m1.tiny', 'name:m1.tiny', 'name:m1.small'),
  byHand: fc.option(fc.constantFrom({ name: 'meddled' }, { admin_state_up: false }), { freq: 2 }),
});

/** The fields that a plan may name, and the attributes in which the cloud then shows them. */
const WATCHED = {
  name: 'name',
  description: 'description',
  tags: 'tags',
  mtu: 'mtu',
  admin_state_up: 'admin_state_up',
  enable_dhcp: 'enable_dhcp',
  dns_nameservers: 'dns_nameservers',
  security_groups: 'security_groups',
  allowed_address_pairs: 'allowed_address_pairs',
  metadata: 'metadata',
  flavor: 'flavor',
  rules: 'security_group_rules',
  volumes: 'os-extended-volumes:volumes_attached',
};

test('for random changes to specs, the plan is what the operator then does', async ({ world }) => {
  const commands = commandsFor(world);
  const met = new Set();
  let known = new Map();
  for (const [round, spec] of fc.sample(specs, { seed: 7, numRuns: 8 }).entries()) {
    const objects = [
      manifest(world, 'Network', 'n', spec.network),
      manifest(world, 'Subnet', 's', { networkRef: 'n', ipVersion: 4, cidr: '10.1.0.0/24', ...spec.subnet }),
      manifest(world, 'SecurityGroup', 'g', spec.group),
      manifest(world, 'Port', 'p', { networkRef: 'n', addresses: [{ subnetRef: 's' }], ...spec.port }),
      manifest(world, 'Volume', 'v', { size: 1 }),
      manifest(
        world,
        'Server',
        'vm',
        serverOn(['p'], {
          ...spec.server,
          flavorRef: spec.flavorRef,
          volumes: spec.attached ? [{ volumeRef: 'v' }] : [],
        }),
      ),
    ];
    objects.at(-1).spec.managedOptions = { allowDisruption: ['Resize'] };
    if (spec.byHand && known.has('Network')) {
      known.set('Network', withoutMark(await networks.update(world.api, known.get('Network'), spec.byHand)));
      // The sweep is off.
      await world.operator.restart();
      await world.until('Network', 'n', ({ status }) =>
        expect(status.resource.revisionNumber).toBe(known.get('Network').revision_number),
      );
    }
    const { json, code } = await commands.plan(objects);
    await applyAll(world, objects);
    const [now, drifts] = [new Map(), new Map()];
    for (const { kind, status } of await settleAll(world, objects)) {
      drifts.set(kind, status.drift ?? []);
      const { collection } = resourceKinds.find((each) => each.kind === kind).definition;
      now.set(kind, withoutMark(await collection.get(world.api, status.id)));
    }

    expect(json.steps).toHaveLength(objects.length);
    for (const { kind, action, changes, drift } of json.steps) {
      const [before, after] = [known.get(kind), now.get(kind)];
      const where = `${kind} in round ${round}`;
      expect(action === 'create', where).toBe(before?.id !== after.id);
      const fieldsIn = (differences) => differences.map(({ field }) => field);
      expect(fieldsIn(drift), `drift of ${where}`).toEqual(fieldsIn(drifts.get(kind)));
      for (const field of [...fieldsIn(changes), ...(drift.length > 0 ? ['drift'] : [])]) met.add(field);
      if (!before) continue;
      const valueOf = (resource, field) =>
        field === 'tags' ? resource.tags?.toSorted() : resource[WATCHED[field]];
      // Cinder and Nova fill in a volume's metadata when it is attached.
      const changed = Object.keys(WATCHED).filter(
        (field) => kind !== 'Volume' && !sameJson(valueOf(before, field), valueOf(after, field)),
      );
      expect(new Set(changes.map(({ field }) => field)), where).toEqual(new Set(changed));
      for (const { field, to } of changes.filter((each) => !/rules|volumes|pairs|flavor/.test(each.field))) {
        expect(to, `${field} of ${where}`).toBe(show(valueOf(after, field)));
      }
    }
    expect(code).toBe(2);
    known = now;
  }
  expect([...met]).toEqual(expect.arrayContaining(['flavor', 'drift']));
});

test('a plan tells of refusals, waits, quota, drift, adoption and secrets', async ({ createWorld }) => {
  const world = await createWorld({ simulator: { profile: { quotas: { compute: { cores: 1 } } } } });
  const commands = commandsFor(world);
  const network = manifest(world, 'Network', 'n', { description: 'mine' });
  const subnet = (cidr) => manifest(world, 'Subnet', 's', { networkRef: 'n', ipVersion: 4, cidr });
  const user = manifest(world, 'User', 'u', { passwordRef: 'pw' });
  user.spec.cloudCredentialsRef = world.admin;
  const password = (text) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'pw' },
    stringData: { password: text },
  });
  await world.secret('pw', { password: 'first-secret' });
  // As `kubectl apply` without --server-side leaves it.
  const annotations = { [LAST_APPLIED]: JSON.stringify(network) };
  const kind = resourceKinds.find((each) => each.kind === 'Network');
  await createObject(world.client, kind, {
    ...network,
    metadata: { name: 'n', namespace: world.namespace, annotations },
  });
  await applyAll(world, [subnet('10.1.0.0/24'), user]);
  const [{ status }] = await settleAll(world, [network, subnet(), user]);

  await networks.update(world.api, { id: status.id }, { name: 'theirs\u001b[2J' });
  const drifted = await commands.plan([network], { osCloud: 'openstack' });
  expect(drifted).toMatchObject({
    code: 0,
    out: expect.stringContaining('name is "theirs\\u001b[2J", not "n"'),
  });
  const dropped = await commands.plan([manifest(world, 'Network', 'n', {})]);
  expect(dropped.json.steps[0].changes.map(({ field }) => field)).toEqual(['description']);

  const rotated = await commands.plan([user, password('second-secret')]);
  expect(actionsIn(rotated)).toEqual({ 'Secret/pw': 'store', 'User/u': 'update' });
  expect(rotated.out).not.toMatch(/second-secret|first-secret/);

  await foreign(world, networks, { name: 'old' });
  const adopting = (id) => ({ annotations: { 'moorage.dev/adopt': id } });
  const mixed = await commands.plan([
    subnet('10.2.0.0/24'),
    manifest(world, 'Network', 'old', {}, adopting('name')),
    manifest(world, 'Network', 'thief', {}, adopting(status.id)),
    manifest(world, 'Port', 'lost', { networkRef: 'nowhere' }),
    manifest(world, 'Port', 'p', { networkRef: 'old' }),
    manifest(world, 'Router', 'r', {}),
    manifest(world, 'Subnet', 'routed', {
      networkRef: 'old',
      ipVersion: 4,
      cidr: '10.3.0.0/24',
      routerRef: 'r',
    }),
    manifest(world, 'Server', 'vm', serverOn(['p'], { flavorRef: 'name:m1.medium' })),
  ]);
  expect(actionsIn(mixed)).toEqual({
    'Subnet/s': 'refuse',
    'Network/old': 'adopt',
    'Network/thief': 'refuse',
    'Port/lost': 'wait',
    'Port/p': 'create',
    'Router/r': 'create',
    'Subnet/routed': 'create',
    'RouterInterface/routed-subnet': 'create',
    'Server/vm': 'create',
  });
  expect(mixed.out).toMatch(/\.yaml:\d+: Subnet\/s: .*cidr is immutable/);
  expect(mixed.out).toContain('is already managed by Network/n');
  expect(mixed).toMatchObject({
    code: 1,
    json: { quotas: [{ name: 'cores', needed: 2, limit: 1, fits: false }] },
  });
  expect(await world.get('Port', 'p')).toBeUndefined();

  const elsewhere = { namespace: `${world.namespace}-new` };
  const fresh = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: elsewhere.namespace } },
    manifest(world, 'Network', 'n', {}, elsewhere),
  ];
  expect(actionsIn(await commands.plan(fresh))['Network/n']).toBe('wait');
  expect(actionsIn(await commands.plan(fresh, { output: 'json', osCloud: 'openstack' }))['Network/n']).toBe(
    'create',
  );
});

test('a plan for a cluster and a machine names the children that they then get, and lose', async ({
  createWorld,
}) => {
  const world = await createWorld({ simulator: {} });
  const commands = commandsFor(world);
  const refTo = ({ group, kind }, name) => ({ infrastructureRef: { apiGroup: group, kind, name } });
  const kind = v1beta1(openStackClusters);
  const spec = (enabled) => ({
    identityRef: identityOf(world),
    managedSubnets: [{ cidr: '10.6.0.0/24' }],
    managedSecurityGroups: {},
    apiServerLoadBalancer: { enabled: true },
    bastion: { enabled, spec: { flavor: 'm1.tiny', image: { filter: { name: 'cirros' } } } },
  });
  const machine = {
    flavor: { filter: { name: 'm1.tiny' } },
    image: { filter: { name: 'cirros' } },
    rootVolume: { sizeGiB: 1 },
  };
  const planned = await commands.plan([
    object(clusters, 'c', refTo(kind, 'c')),
    object(kind, 'c', spec(true)),
    object(
      machines,
      'm',
      { clusterName: 'c', bootstrap: {}, ...refTo(openStackMachines, 'm') },
      { labels: { 'cluster.x-k8s.io/control-plane': '' } },
    ),
    object(openStackMachines, 'm', machine),
  ]);
  const having = (result, wanted) =>
    Object.entries(actionsIn(result)).flatMap(([label, action]) => (action === wanted ? [label] : []));
  const children = async () => (await world.objects()).map((each) => `${each.kind}/${each.metadata.name}`);
  // A member is named after its address, which the cloud has yet to choose.
  const comparable = (names) => names.map((name) => name.replace(/^(Member\/m-member-\d+).*/, '$1')).sort();

  await applyCluster(world, 'c', spec(true), { kind });
  await clusterProvisioned(world, 'c');
  await applyMachine(world, 'c', 'm', machine, { controlPlane: true });
  await machineProvisioned(world, 'm');
  await untilCondition(world, 'c', 'BastionReady', { status: 'True' });
  const before = await children();
  expect(planned.json.steps.filter(({ messages }) => messages.length > 0)).toEqual([]);
  expect(comparable(having(planned, 'create'))).toEqual(comparable(before));

  const { ownerReferences, labels: kept } = (await world.get(kind, 'c')).metadata;
  const owned = { ownerReferences, labels: kept };
  expect(actionsIn(await commands.plan([object(kind, 'c', spec(true), owned)]))).toEqual({});
  const fewer = await commands.plan([object(kind, 'c', spec(false), owned)]);
  expect(having(fewer, 'delete')).toContain('OpenStackServer/c-bastion');
  const spared = before.filter((name) => !having(fewer, 'delete').includes(name));
  await applyCluster(world, 'c', spec(false), { kind });
  await eventually(async () => expect(await children()).toEqual(spared), { interval: 500 });
  await removeMachine(world, 'm');
});

test('a plan for a claim has the address that its pool would allocate', async ({ world }) => {
  await applyPool(world, 'pool', { reclaimPolicy: 'Delete' });
  const planned = await commandsFor(world).plan([object(ipAddressClaims, 'a', { poolRef: poolRef('pool') })]);
  await applyClaim(world, 'a', 'pool');
  await boundAddress(world, 'a');
  const made = (await world.list('FloatingIP')).map(({ metadata }) => metadata.name);
  expect(made).toHaveLength(1);
  expect(planned.json.steps.filter(({ action }) => action === 'create').map(({ name }) => name)).toEqual(
    made,
  );
});
