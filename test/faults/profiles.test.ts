// On each kind of cloud, a scenario either works or says what the cloud lacks. Either way, deletion leaves nothing.
import { describe, expect, test } from 'vitest';
import { profiles } from '../../src/simulator/index.ts';
import { complaints } from './rig/states.ts';
import { build, clear, play, trial } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';
import { expectAllPass } from './sample.ts';
import { clusterScenario } from './scenarios/cluster.ts';
import { demandingScenarios, kindScenarios, stackScenario } from './scenarios/kinds.ts';

const cluster = clusterScenario();
const SCENARIOS = [...kindScenarios, ...demandingScenarios, stackScenario, cluster];

const each = (names, message) => Object.fromEntries(names.map((name) => [name, message]));

/** The scenarios that a cloud cannot serve, with what must be said. Every other must work. */
const LACKS = {};

/** What a user would write for a cloud on which the usual cluster cannot work. */
const ADAPTED = {};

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
  return { title, run: () => trial(title, { profile }, work) };
}

describe.for(Object.keys(profiles).filter((name) => name !== 'tight-quotas'))('%s', (profile) => {
  test('each scenario works, or says what is lacking', async () => {
    const all = [...SCENARIOS, ...(ADAPTED[profile] ?? [])].map((scenario) => caseOf(profile, scenario));
    await expectAllPass(all, 1);
  });
});

const QUOTAS = {
  network: ['quotas', 'quota'],
  compute: ['os-quota-sets', 'quota_set'],
  volume: ['os-quota-sets', 'quota_set'],
};

test.for([stackScenario, cluster])(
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
