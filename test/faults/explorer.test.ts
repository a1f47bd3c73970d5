import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ports } from '../../src/openstack/services/ports.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import { casesOf, failuresOf, runShared, sharingRuns } from './rig/explorer.ts';
import { build, clear, play, trial } from './rig/trial.ts';
import { HUSH } from './rig/world.ts';
import { expectAllPass, sample } from './sample.ts';
import { kindScenarios, scenarioNamed, stackScenario } from './scenarios/kinds.ts';

test('every resource kind has a scenario', () => {
  const covered = new Set(kindScenarios.map(({ name }) => name.split(' ')[0]));
  expect(resourceKinds.map(({ kind }) => kind).filter((kind) => !covered.has(kind))).toEqual([]);
});

test.for(sample([...kindScenarios, stackScenario], 9))(
  '$name ends as it does with no fault',
  async (scenario) => {
    await expectAllPass(await casesOf(scenario), 2);
  },
);

const titled = async (name, pattern) =>
  (await casesOf(scenarioNamed(name))).filter(({ title }) => pattern.test(title));

test.for([
  ['Subnet', /effect before retry at POST/],
  ['RouterInterface', /(effect before retry|deletion between .*) at PUT .*add_router/],
  ['Router with routes, on a port', /effect before retry at PUT .*add_router/],
  ['Server', /effect (before|after) retry at POST/],
  ['Trunk', /effect before retry at PUT .*add_subports/],
  ['Trunk', /: 500 at PATCH trunks\/it \(#[5-7]\)/],
  ['Server that attaches and detaches', /late reply at DELETE .*(attachments|interface)/],
  ['LoadBalancer with cascade', /slow reply at DELETE/],
  ['Network', /deletion that crosses/],
  ['RouterInterface', /deletion that crosses/],
  ['Server that is resized', /(crash after|lost reply|late effect) at POST .*action/],
])('%s survives the faults that were hardest to get right', async ([name, pattern]) => {
  const cases = await titled(name, pattern);
  expect(cases).not.toEqual([]);
  await expectAllPass(cases, Infinity);
});

describe('cases that share a run', () => {
  test('are all the cases, each once', async () => {
    const cases = await casesOf(scenarioNamed('Role'));
    const groups = sharingRuns(cases);
    expect(groups.length).toBeLessThan(cases.length);
    expect(groups.flat().sort((a, b) => cases.indexOf(a) - cases.indexOf(b))).toEqual(cases);
  });

  test('each meet their fault, and one whose request does not come is run alone', async () => {
    const [[create, update, remove]] = sharingRuns(await titled('Role', /lost reply at \w+ \/identity/));
    expect(await runShared([create, update, remove])).toEqual({ runs: 1, failures: [] });
    expect(await runShared([create, { ...update, place: 'nowhere' }])).toEqual({ runs: 2, failures: [] });
  });
});

describe('the explorer can fail', () => {
  test('without the search for marks, it finds leaks', async () => {
    const cases = await titled('Port', /(lost reply|deletion and crash after) at POST/);
    const [shared] = sharingRuns(await titled('Port', /lost reply at \w+ \/network/));
    const search = vi.spyOn(ports.marking, 'search').mockResolvedValue([]);
    onTestFinished(() => search.mockRestore());
    expect(await failuresOf(cases)).toEqual([
      expect.stringMatching(
        /seed 1: after "create", not as in the clean run.*\+ cloud ports:it.*! lost reply/s,
      ),
      expect.stringMatching(/seed 1: still busy.*Subnet\/sub: .*ports have an IP allocation/s),
    ]);
    const { failures } = await runShared(shared);
    expect(failures[0]).toMatch(/^Port: lost reply at POST \S+ \(#\d+\), seed 1: .*\+ cloud ports:it/s);
  });

  test('it finds a secret in a status', async () => {
    const telling = trial('telling', {}, async (world) => {
      await world.manage('Network', 'it', { description: HUSH });
      await world.settle();
      await clear(world);
    });
    await expect(telling).rejects.toThrow('told a secret');
  });

  test('it finds an operator that never goes quiet', async () => {
    const restless = trial('restless', { operator: { defaultResyncMs: 60_000 } }, (world) =>
      play(world, scenarioNamed('Role')),
    );
    await expect(restless).rejects.toThrow('still busy');
  });
});

test('a seed repeats its run, and another does not', async () => {
  const traceOf = (seed) =>
    trial('repeat', { seed }, async (world) => {
      await build(world, scenarioNamed('Subnet'));
      return world.trace;
    });
  const first = await traceOf(1);
  expect(await traceOf(1)).toEqual(first);
  expect(await traceOf(2)).not.toEqual(first);
});
