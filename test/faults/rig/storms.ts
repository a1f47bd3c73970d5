// Seeded runs in which many things go wrong at once, to reads too.
import { withAnnotations } from '../../../src/kube/objects.ts';
import { editObject } from '../../../src/kube/verbs.ts';
import { networks } from '../../../src/openstack/services/networks.ts';
import { volumes } from '../../../src/openstack/services/volumes.ts';
import { resourceKinds } from '../../../src/resources/index.ts';
import { OWNERSHIP } from '../../../src/resources/ownership.ts';
import { FAULTS } from './faults.ts';
import { play, playClean, trial } from './trial.ts';
import { MINUTE } from './world.ts';

const STORM_MS = 3 * MINUTE;
const ODDS = { change: 0.08, read: 0.01, staleEvent: 0.05, brokenWatch: 0.03 };
const MEDDLINGS = 6;

const pick = (choices) => choices[Math.floor(Math.random() * choices.length)];

/** What others do meanwhile, none of which may change the outcome. Each may return how to undo it. */
const OUTSIDE_CHANGES = {
  'annotates it': (world, kind, object) =>
    editObject(world.client, kind, object, (current) =>
      withAnnotations(current, { note: String(Math.random()) }),
    ),
  // Each copy of the record restores the other, provided that it is current.
  async 'removes its status'(world, kind, { metadata, status }) {
    if (status?.ownership && !metadata.annotations?.[OWNERSHIP]) return;
    await world.patch(kind, metadata.name, { status: null }, 'status');
  },
  async 'removes its annotation'(world, kind, { metadata, status }) {
    const { revision } = JSON.parse(metadata.annotations?.[OWNERSHIP] ?? '{}');
    if (revision !== status?.ownership?.revision || status?.ownership?.attempt) return;
    await world.patch(kind, metadata.name, { metadata: { annotations: { [OWNERSHIP]: null } } });
  },
  async 'makes namesakes'({ api }, _, { metadata: { name } }) {
    const made = [await networks.create(api, { name }), await volumes.create(api, { name, size: 1 })];
    // If the operator has deleted either, this fails.
    return () => Promise.all([networks.remove(api, made[0]), volumes.remove(api, made[1])]);
  },
};

export function storm(scenario, clean, seed, options = {}) {
  let raging = false;

  function disturb(call, world) {
    if (!raging || Math.random() > (call.changing ? ODDS.change : ODDS.read)) return undefined;
    const name = pick(Object.keys(FAULTS));
    world.note(`! ${name}: ${call.label}`);
    return FAULTS[name];
  }

  async function meddle(world) {
    const kindOf = (object) => resourceKinds.find(({ kind }) => kind === object.kind);
    const object = pick((await world.objects()).filter(kindOf));
    if (!object) return undefined;
    const name = pick(Object.keys(OUTSIDE_CHANGES));
    world.note(`! somebody ${name}: ${object.kind}/${object.metadata.name}`);
    return OUTSIDE_CHANGES[name](world, kindOf(object), object);
  }

  async function during(world) {
    const calm = world.weather.watch;
    world.weather.watch = () => {
      if (Math.random() < ODDS.brokenWatch) return pick(['drop', 'expire']);
      return Math.random() < ODDS.staleEvent ? Math.random() * 20_000 : calm();
    };
    raging = true;
    const results = [];
    for (let n = 0; n < MEDDLINGS; n++) {
      await world.time.run(Math.random() ** 4 * 30_000);
      results.push(await meddle(world));
    }
    await world.time.run(STORM_MS);
    raging = false;
    world.weather.watch = calm;
    await world.settle();
    for (const undo of results) if (typeof undo === 'function') await undo();
  }

  const title = `${scenario.name}: storm ${seed}`;
  const run = () =>
    trial(title, { ...scenario.options, ...options, seed }, (world) =>
      play(world, scenario, { clean, disturb, during }),
    );
  return { title, run };
}

export async function stormsOf(scenario, count) {
  const clean = await playClean(scenario);
  return Array.from({ length: count }, (_, n) => storm(scenario, clean, n + 1));
}
