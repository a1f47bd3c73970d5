// What befalls a whole installation: outages, a hanging cloud, lost credentials, and hands that remove things.
import { describe, expect, test } from 'vitest';
import { unlessMissing } from '../../src/openstack/errors.ts';
import { removeWithCascade } from '../../src/openstack/services/load-balancers.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import { complaints } from '../support/complaints.ts';
import { leftovers } from './rig/states.ts';
import { build, clear, deleteApplied, play, playClean, trial } from './rig/trial.ts';
import { HUSH, MINUTE } from './rig/world.ts';
import { expectAllPass, sample, WHOLE } from './sample.ts';
import { clusterScenario } from './scenarios/cluster.ts';
import { stackScenario } from './scenarios/kinds.ts';

const SCENARIOS = [stackScenario, ...(WHOLE ? [clusterScenario()] : [])];
const hang = (call) => call.later(call.deadlineMs + 1000).then(call.cut);

const OUTAGES = {
  'the API server refuses connections': { to: 'kube', fault: (call) => call.cut() },
  'the API server hangs': { to: 'kube', fault: hang },
  'the cloud answers 503': { to: 'cloud', fault: (call) => call.answer(503) },
  'the cloud hangs': { to: 'cloud', fault: hang },
};

/** The outage begins `afterMs` into each stage. */
function outage(scenario, clean, [name, { to, fault }], afterMs) {
  let refused;
  const disturb = (call) => (refused !== undefined && call.to === to ? (refused++, fault) : undefined);
  async function during(world) {
    await world.wait(afterMs);
    world.note(`! ${name}`);
    const calm = world.weather.watch;
    if (to === 'kube') world.weather.watch = () => 'expire';
    refused = 0;
    await world.wait(10 * MINUTE);
    expect(refused / 600, 'requests a second during the outage').toBeLessThan(5);
    refused = undefined;
    world.weather.watch = calm;
    await world.wait(3 * MINUTE);
    if (!world.trace.findLast(([, text]) => text.startsWith('=='))[1].includes('delete')) {
      expect(await complaints(world), 'three minutes after the outage').toEqual([]);
    }
  }
  const title = `${scenario.name}: ${name} after ${afterMs} ms`;
  return { title, run: () => trial(title, {}, (world) => play(world, scenario, { clean, disturb, during })) };
}

const WAY_OUT = /remove the finalizer/;

const SPOILT_SECRETS = {
  'has a wrong password': (world) =>
    world.secret('cloud', { 'clouds.yaml': world.cloudsYaml.replaceAll(HUSH, `${HUSH}wrong`) }),
  'is for another project': (world) =>
    world.secret('cloud', {
      'clouds.yaml': world.cloudsYaml.replaceAll(
        /"demo"(,"password"[^}]*"project_name":)"demo"/g,
        '"admin"$1"admin"',
      ),
    }),
  'is not YAML': (world) => world.secret('cloud', { 'clouds.yaml': `{${world.cloudsYaml}` }),
  async 'is removed by force'(world) {
    await world.delete('Secret', 'cloud');
    await world.patch('Secret', 'cloud', { metadata: { finalizers: null } });
  },
};

/** Removes an object's resource as its owner could, if the cloud lets it go. */
async function removeByHand(world, { kind, status }) {
  const { collection } = resourceKinds.find((each) => each.kind === kind).definition;
  const resource = await collection.get(world.api, status.ownership.id);
  const removal =
    kind === 'LoadBalancer'
      ? removeWithCascade(world.api, resource.id)
      : collection.remove(world.api, resource);
  await unlessMissing(removal).catch((error) => expect(error.fault).toBe('conflict'));
}

const isResource = ({ kind }) => resourceKinds.some((each) => each.kind === kind);

describe.for(SCENARIOS)('$name', (scenario) => {
  const built = (what, work) =>
    trial(`${scenario.name}: ${what}`, {}, async (world) => {
      expect(await build(world, scenario)).toEqual([]);
      return work(world);
    });

  test('ends the same after outages of ten minutes', async () => {
    const clean = await playClean(scenario);
    const cases = Object.entries(OUTAGES).flatMap((each) =>
      [0, 300, 1000, 3000, 8000].map((ms) => outage(scenario, clean, each, ms)),
    );
    await expectAllPass(cases, 1);
  });

  test('is deleted even if its Secret is deleted first', () =>
    built('Secret deleted', async (world) => {
      await world.delete('Secret', 'cloud');
      await world.settle();
      await clear(world);
    }));

  test.for(sample(Object.entries(SPOILT_SECRETS), 1))(
    'names the way out if its Secret %s, and goes on once it is restored',
    ([name, spoil]) =>
      built(`Secret ${name}`, async (world) => {
        const had = leftovers(world);
        await spoil(world);
        await world.wait(1000);
        await deleteApplied(world);
        await world.wait(5 * MINUTE);
        const said = await complaints(world);
        expect(said.filter((line) => world.applied.has(line.split(':')[0])).join('\n')).toMatch(WAY_OUT);
        expect(leftovers(world)).toEqual(had);
        await world.secret('cloud', { 'clouds.yaml': world.cloudsYaml });
        await clear(world);
      }),
  );

  test('is deleted whichever resource was removed by hand', async () => {
    const objects = await built('survey', async (world) => (await world.objects()).filter(isResource));
    const cases = objects.flatMap((object) =>
      ['unseen', 'seen after a restart'].map((when) => {
        const what = `${object.kind}/${object.metadata.name} removed by hand, ${when}`;
        const work = async (world) => {
          await removeByHand(world, object);
          if (when !== 'unseen') world.crash();
          await world.wait(MINUTE);
          await clear(world);
        };
        return { title: `${scenario.name}: ${what}`, run: () => built(what, work) };
      }),
    );
    await expectAllPass(cases, 1);
  });

  test('is deleted, or names the way out, whichever object was removed by force', async () => {
    const objects = await built('survey', async (world) => (await world.objects()).filter(isResource));
    const cases = objects.map(({ kind, metadata: { name } }) => {
      const what = `${kind}/${name} removed by force`;
      const work = async (world) => {
        world.kill();
        await world.patch(kind, name, { metadata: { finalizers: null } });
        await world.delete(kind, name);
        await deleteApplied(world);
        world.start();
        await world.wait(3 * MINUTE);
        await world.delete('Machine', 'm');
        await world.wait(3 * MINUTE);
        const said = await complaints(world);
        if (said.length > 0) expect(said.join('\n')).toMatch(WAY_OUT);
      };
      return { title: `${scenario.name}: ${what}`, run: () => built(what, work) };
    });
    await expectAllPass(cases, 1);
  });
});

test('a hanging cloud does not slow a healthy one', async () => {
  const timeToBuild = (hanging) =>
    trial(`beside ${hanging} hanging objects`, {}, async (world) => {
      const { member } = await world.addCloud('sick');
      // It hangs only once it has given a token, so that the requests themselves pile up.
      world.weather.call = ({ origin, path }) =>
        origin?.includes('sick') && !path.includes('/identity/') ? hang : undefined;
      for (let n = 0; n < hanging; n++)
        await world.manage('Network', `sick-${n}`, {}, { cloudCredentialsRef: member });
      await world.wait(5000);
      const began = world.time.elapsed();
      await stackScenario.stages.create(world);
      await world.wait(50_000);
      expect((await complaints(world)).filter((line) => !line.includes('sick'))).toEqual([]);
      return world.trace.findLast(([, text]) => /PATCH servers.*status/.test(text))[0] - began;
    });
  // More than a lane admits. The margin is the jitter of the polls.
  expect(await timeToBuild(300)).toBeLessThan((await timeToBuild(0)) + 3000);
});
