// On each kind of cloud, a scenario either works or says what the cloud lacks. Either way, deletion leaves nothing.
import { describe, expect, test } from 'vitest';
import { profiles } from '../../src/simulator/index.ts';
import { complaints } from '../support/complaints.ts';
import { habit } from './rig/habit.ts';
import { build, clear, play, trial } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';
import { expectAllPass, WHOLE } from './sample.ts';
import { clusterScenario } from './scenarios/cluster.ts';
import { demandingScenarios, kindScenarios, scenarioNamed, stackScenario } from './scenarios/kinds.ts';

const cluster = clusterScenario();
const SCENARIOS = [...kindScenarios, ...demandingScenarios, stackScenario, cluster];

const UNSECURED = ['Network without port security', 'Port without port security'];
const OVER_HTTP = ['L7Policy', 'Certificate that is renewed under a listener'];
const BALANCED = [
  'LoadBalancer',
  'LoadBalancer with cascade',
  'Listener',
  'Listener with allowed networks',
  'Pool',
  'Member',
  'Member that follows a port',
  'FloatingIP on a load balancer',
  ...OVER_HTTP,
  'A cluster',
];
const second = { filter: { name: 'public-2' } };

const each = (names, message) => Object.fromEntries(names.map((name) => [name, message]));

/** The scenarios that a cloud cannot serve, with what must be said. Every other must work. */
const LACKS = {
  'no-tags': each(['Network', 'Subnet', 'Port', 'Router', 'FloatingIP'], /Neutron has no tags/),
  'no-trunks': { Trunk: /Neutron has no trunks/ },
  'no-port-security': {
    ...each(UNSECURED, /Unrecognized attribute\(s\) 'port_security_enabled'/),
    ...each(BALANCED, /Port security must be enabled on the VIP network/),
  },
  'strict-policy': {
    ...each(UNSECURED, /port_security_enabled\) is disallowed by policy/),
    'Port with address pairs': /allowed_address_pairs:ip_address\)+ is disallowed by policy/,
  },
  'old-nova': {
    'ServerGroup with rules': /maxServerPerHost needs Nova API version 2.64, and this cloud's newest is 2.38/,
    'Server with a tagged disk': /block devices needs Nova API version 2.42/,
  },
  'ovn-octavia': {
    ...each(['Pool', 'Member', 'Member that follows a port'], /OVN provider does not support ROUND_ROBIN/),
    ...each(OVER_HTTP, /OVN provider does not support \w*HTTPS? protocol/),
    'Listener with allowed networks': /OVN provider does not support allowed_cidrs/,
  },
  'no-octavia': each(BALANCED, /catalog has no Octavia/),
  'different-zones': {
    'A cluster': /availability zone is not available/,
    "A cluster with volumes in Nova's zone": /Cinder .* zone 'az2' is invalid/,
  },
  'several-external-networks': { 'A cluster': /3 external networks: name one in externalNetwork/ },
};

const unbalanced = clusterScenario({
  name: 'A cluster with no load balancer',
  cluster: { apiServer: undefined },
  controlPlane: false,
});

/** What a user would write for a cloud on which the usual cluster cannot work. */
const ADAPTED = {
  'no-octavia': [unbalanced],
  'no-port-security': [unbalanced],
  'different-zones': [
    clusterScenario({ name: 'A cluster in a zone that exists', failureDomain: 'az2' }),
    clusterScenario({
      name: "A cluster with volumes in Nova's zone",
      failureDomain: 'az2',
      machine: { rootVolume: { sizeGiB: 1, availabilityZone: { from: 'Machine' } } },
    }),
  ],
  'several-external-networks': [
    clusterScenario({
      name: 'A cluster that names its network',
      cluster: { externalNetwork: second },
      pool: { floatingIPNetwork: second },
    }),
  ],
};

/** A cause must reach what the user wrote, and not only one of its children. */
const saidOfApplied = (world, said) =>
  said.filter((line) => world.applied.has(line.split(':')[0])).join('\n');

function caseOf(profile, scenario) {
  const title = `${profile}: ${scenario.name}`;
  const lack = LACKS[profile]?.[scenario.name];
  async function work(world) {
    const every = profiles[profile].proxyErrorEvery;
    // By chance, since a fixed period can meet the same request in every retry.
    const disturb = ({ to }) =>
      to === 'cloud' && every && Math.random() < 1 / every ? (call) => call.answer(503) : undefined;
    if (!lack) return play(world, scenario, { disturb });
    const said = await build(world, scenario, (stage) => !stage.startsWith('delete'));
    expect(saidOfApplied(world, said)).toMatch(lack);
    expect(world.trace.length, 'writes and log lines: what is stuck must not spin').toBeLessThan(3000);
    return clear(world);
  }
  return { title, lack, run: () => trial(title, { profile }, work) };
}

describe.for(Object.keys(profiles).filter((name) => name !== 'tight-quotas'))('%s', (profile) => {
  test('each scenario works, or says what is lacking', async () => {
    const all = [...SCENARIOS, ...(ADAPTED[profile] ?? [])].map((scenario) => caseOf(profile, scenario));
    const telling = all.filter(({ lack }) => lack);
    await expectAllPass(WHOLE || telling.length === 0 ? all : telling, 1);
  });
});

habit('tags that a create cannot carry follow it', { profile: 'old-nova' }, async (world) => {
  await build(world, scenarioNamed('Server'));
  expect((await world.get('Server', 'it')).status.resource.tags).toEqual(['a']);
});

test("a port's tags are not dropped in silence", () => caseOf('no-tags', scenarioNamed('Port')).run());

/** For each service: its name in a request, and the path and key of its quotas. */
const QUOTAS = {
  network: ['network', ['quotas'], 'quota'],
  compute: ['compute', ['os-quota-sets'], 'quota_set'],
  volume: ['volume', ['os-quota-sets'], 'quota_set'],
  loadBalancer: ['loadbalancer', ['quotas'], 'quota'],
};

function quotaCase(scenario, quotas, words) {
  const title = `${JSON.stringify(quotas)}: ${scenario.name}`;
  async function work(world) {
    expect(saidOfApplied(world, await build(world, scenario))).toMatch(words);
    const { projectId } = await world.api.scope();
    for (const [name, limits] of Object.entries(quotas)) {
      const [service, path, key] = QUOTAS[name];
      const body = { [key]: each(Object.keys(limits), -1) };
      await world.adminApi.request({ service, method: 'PUT', path: [...path, projectId], body });
    }
    await world.wait(3 * MINUTE);
    expect(await complaints(world)).toEqual([]);
    await clear(world);
  }
  return { title, run: () => trial(title, { profile: { quotas } }, work) };
}

test('a scenario says which quota is too tight, and goes on once it is raised', () => {
  const neutron = /Quota exceeded for resources: \['\w+'\]/;
  const { quotas } = profiles['tight-quotas'];
  // A bastion's trouble has a condition of its own, and does not make the cluster unready.
  const noBastion = clusterScenario({ name: 'A cluster with no bastion', cluster: { bastion: undefined } });
  return expectAllPass(
    [
      ...[stackScenario, cluster].map((scenario) => quotaCase(scenario, quotas, neutron)),
      ...Object.keys(quotas.network).map((key) =>
        quotaCase(cluster, { network: { [key]: 0 } }, key === 'port' ? 'quota of ports is used up' : neutron),
      ),
      ...['instances', 'cores', 'ram'].map((key) =>
        quotaCase(noBastion, { compute: { [key]: 0 } }, `Quota exceeded for ${key}`),
      ),
      quotaCase(scenarioNamed('KeyPair'), { compute: { key_pairs: 0 } }, 'too many key pairs'),
      quotaCase(scenarioNamed('ServerGroup'), { compute: { server_groups: 0 } }, 'too many server groups'),
      quotaCase(cluster, { volume: { volumes: 0 } }, 'Maximum number of volumes'),
      quotaCase(cluster, { volume: { gigabytes: 0 } }, 'exceeds allowed gigabytes quota'),
      ...['load_balancer', 'listener', 'pool', 'health_monitor'].map((key) =>
        quotaCase(cluster, { loadBalancer: { [key]: 0 } }, 'Quota has been met'),
      ),
    ],
    1,
  );
});

const importBy = (world, kind, filter) =>
  world.manage(kind, 'found', undefined, { managementPolicy: 'unmanaged', import: { filter } });

test('a server group is found on the last of small pages, which have no links', () =>
  trial('small-pages: an import', { profile: 'small-pages' }, async (world) => {
    for (const name of 'abcde') {
      await world.manage('ServerGroup', name, { policy: 'affinity' });
      await world.settle();
    }
    await importBy(world, 'ServerGroup', { name: 'e' });
    await world.wait(MINUTE);
    expect(await complaints(world)).toEqual([]);
    await clear(world);
  }));

test('a Neutron without tags drops a filter on them, and nothing is imported by it', () =>
  trial('no-tags: an import', { profile: 'no-tags' }, async (world) => {
    await importBy(world, 'Network', { tags: ['a'] });
    await world.wait(MINUTE);
    expect(await complaints(world)).toEqual([expect.stringMatching(/^Network\/found: .*Waiting/)]);
    await clear(world);
  }));
