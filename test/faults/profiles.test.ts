// On each kind of cloud, a scenario either works or says what the cloud lacks. Either way, deletion leaves nothing.
import { describe, expect, test } from 'vitest';
import { profiles } from '../../src/simulator/index.ts';
import { complaints } from './rig/states.ts';
import { build, clear, play, trial } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';
import { expectAllPass, WHOLE } from './sample.ts';
import { clusterScenario } from './scenarios/cluster.ts';
import { demandingScenarios, kindScenarios, stackScenario } from './scenarios/kinds.ts';

const cluster = clusterScenario();
const SCENARIOS = [...kindScenarios, ...demandingScenarios, stackScenario, cluster];

const UNSECURED = ['Network without port security', 'Port without port security'];
const second = { filter: { name: 'public-2' } };

const each = (names, message) => Object.fromEntries(names.map((name) => [name, message]));

/** The scenarios that a cloud cannot serve, with what must be said. Every other must work. */
const LACKS = {
  'no-tags': each(['Network', 'Subnet', 'Port', 'Router', 'FloatingIP'], /Neutron has no tags/),
  'no-trunks': { Trunk: /Neutron has no trunks/ },
  'no-port-security': each(UNSECURED, /Unrecognized attribute\(s\) 'port_security_enabled'/),
  'strict-policy': {
    ...each(UNSECURED, /port_security_enabled\) is disallowed by policy/),
    'Port with address pairs': /allowed_address_pairs\) is disallowed by policy/,
  },
  'old-nova': {
    'ServerGroup with rules': /maxServerPerHost needs Nova API version 2.64, and this cloud's newest is 2.38/,
    'Server with a tagged disk': /block devices needs Nova API version 2.42/,
  },
  'ovn-octavia': {
    ...each(['Pool', 'Member'], /OVN provider does not support ROUND_ROBIN/),
    'Listener with allowed networks': /OVN provider does not support allowed_cidrs/,
  },
  'no-octavia': each(
    ['LoadBalancer', 'Listener', 'Listener with allowed networks', 'Pool', 'Member', 'A cluster'],
    /catalog has no Octavia/,
  ),
  'different-zones': {
    'A cluster': /availability zone is not available/,
    "A cluster with volumes in Nova's zone": /Cinder .* zone 'az2' is invalid/,
  },
  'several-external-networks': { 'A cluster': /3 external networks: name one in externalNetwork/ },
};

/** What a user would write for a cloud on which the usual cluster cannot work. */
const ADAPTED = {
  'no-octavia': [
    clusterScenario({
      name: 'A cluster with no load balancer',
      cluster: { apiServer: undefined },
      controlPlane: false,
    }),
  ],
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

function caseOf(profile, scenario) {
  const title = `${profile}: ${scenario.name}`;
  const lack = LACKS[profile]?.[scenario.name];
  async function work(world) {
    let seen = 0;
    const every = profiles[profile].proxyErrorEvery;
    const disturb = ({ to }) =>
      to === 'cloud' && ++seen % every === 0 ? (call) => call.answer(503) : undefined;
    if (!lack) return play(world, scenario, { disturb });
    const said = await build(world, scenario, (stage) => !stage.startsWith('delete'));
    // The cause must reach what the user wrote, and not only one of its children.
    expect(said.filter((line) => world.applied.has(line.split(':')[0])).join('\n')).toMatch(lack);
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

const QUOTAS = {
  network: ['quotas', 'quota'],
  compute: ['os-quota-sets', 'quota_set'],
  volume: ['os-quota-sets', 'quota_set'],
};

test.for(WHOLE ? [stackScenario, cluster] : [stackScenario])(
  '$name says which quota is too tight, and goes on once it is raised',
  (scenario) =>
    trial(`tight-quotas: ${scenario.name}`, { profile: 'tight-quotas' }, async (world) => {
      const said = await build(world, scenario);
      expect(said.filter((line) => world.applied.has(line.split(':')[0])).join('\n')).toMatch(
        /Quota exceeded for resources: \['\w+'\]/,
      );
      const { projectId } = await world.api.scope();
      for (const [service, [path, key]] of Object.entries(QUOTAS)) {
        const unlimited = each(Object.keys(profiles['tight-quotas'].quotas[service]), -1);
        await world.adminApi.request({
          service,
          method: 'PUT',
          path: [path, projectId],
          body: { [key]: unlimited },
        });
      }
      await world.wait(3 * MINUTE);
      expect(await complaints(world)).toEqual([]);
      await clear(world);
    }),
);
