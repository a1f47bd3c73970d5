import { test } from 'vitest';
import { stormsOf } from './rig/storms.ts';
import { expectAllPass, sample } from './sample.ts';
import { explored } from './scenarios/index.ts';
import { stackScenario } from './scenarios/kinds.ts';

const stack = explored.find(({ scenario }) => scenario === stackScenario);
const others = explored.filter((each) => each !== stack);

test.for([stack, ...sample(others, 2)])(
  '$scenario.name ends the same after a storm',
  async ({ scenario, storms }) => {
    await expectAllPass(await stormsOf(scenario, storms), 1);
  },
);
