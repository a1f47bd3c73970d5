import { test } from 'vitest';
import { casesOf } from './rig/explorer.ts';
import { expectAllPass } from './sample.ts';
import { clusterScenario } from './scenarios/cluster.ts';

test('a cluster and its machine end as they do with no fault', async () => {
  await expectAllPass(await casesOf(clusterScenario()), 1);
});
