import { expect, test } from 'vitest';
import { casesOf } from './rig/explorer.ts';
import { expectAllPass } from './sample.ts';
import { clusterScenario } from './scenarios/cluster.ts';

test('a cluster and its machine end as they do with no fault', async () => {
  await expectAllPass(await casesOf(clusterScenario()), 1);
});

test('a claim or an IPAddress that is made after its maker has gone is not stuck', async () => {
  const isLate = ({ title }) => /deletion and late effect at POST ipaddress/.test(title);
  const cases = (await casesOf(clusterScenario())).filter(isLate);
  expect(cases).toHaveLength(2);
  await expectAllPass(cases, 2);
});
