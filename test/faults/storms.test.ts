import { test } from 'vitest';
import { storm } from './rig/storms.ts';
import { playClean } from './rig/trial.ts';
import { expectAllPass, sample } from './sample.ts';
import { clusterScenario } from './scenarios/cluster.ts';
import { kindScenarios, stackScenario } from './scenarios/kinds.ts';

const seedsOf = [
  [stackScenario, 100],
  ...kindScenarios.map((each) => [each, 10]),
  [clusterScenario(), 20],
].map(([scenario, seeds]) => ({ name: scenario.name, scenario, seeds }));

test.for([seedsOf[0], ...sample(seedsOf.slice(1), 2)])(
  '$name ends the same after a storm',
  async ({ scenario, seeds }) => {
    const clean = await playClean(scenario);
    await expectAllPass(
      Array.from({ length: seeds }, (_, n) => storm(scenario, clean, n + 1)),
      1,
    );
  },
);
