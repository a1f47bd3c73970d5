// Plays a scenario once with no fault, and then again for each fault at each changing request.
import { groupBy } from '../../../src/common/collections.ts';
import { CLOUD_ONLY, FAULTS } from './faults.ts';
import { withoutChance } from './states.ts';
import { beginDeletingApplied, deleteApplied, play, playClean, trial } from './trial.ts';

const deleting = (fault) => async (call, world) => {
  world.abandoned = true;
  await deleteApplied(world);
  return fault(call);
};

/** Long enough for a create to be sent, and for some to be answered. */
const CROSSING_MS = 300;

/** Each asks for the deletion of everything, in the middle of its creation. */
const INTERRUPTIONS = {
  deletion: deleting((call) => call.perform()),
  'deletion and crash after': deleting(FAULTS['crash after']),
  'deletion and late effect': deleting(FAULTS['late effect']),
  /** The API server decides on each deletion before this request, and carries it out once the next few are done. */
  async 'deletion that crosses'(call, world) {
    world.abandoned = true;
    const finish = await beginDeletingApplied(world);
    void call.later(CROSSING_MS).then(finish);
    return call.perform();
  },
  'deletion between retry and late effect'(call, world) {
    world.abandoned = true;
    void call.later(call.deadlineMs * 1.2).then(() => deleteApplied(world));
    return FAULTS['late effect'](call);
  },
};

/** Names requests in a way that other runs can follow: by stage, label, and how many such have gone before. */
function placer() {
  const counts = new Map();
  return ({ stage, label }) => {
    const key = `${stage}: ${withoutChance(label)}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return `${key} ${counts.get(key)}`;
  };
}

/**
 * Every fault at every changing request, as `{ title, run }`. `runWith(others)` adds the faults of other stages to
 * the same run, and returns the cases whose request never came.
 */
export async function casesOf(scenario, options = {}) {
  const clean = await playClean(scenario, options);

  async function runTogether(cases) {
    const waiting = new Map(cases.map((each) => [each.place, each]));
    const placeOf = placer();
    function disturb(call, world) {
      const due = call.changing && waiting.size > 0 && waiting.get(placeOf(call));
      if (!due) return undefined;
      waiting.delete(due.place);
      world.note(`! ${due.name}: ${call.label}`);
      return () => due.fault(call, world);
    }
    await trial(titleOf(cases), { ...scenario.options, ...options }, async (world) => {
      const { points } = await play(world, scenario, { clean, disturb });
      const [{ point }] = cases;
      // Only in memory does a seed fix the order of requests.
      if (!options.apiServer && points[point]?.label !== clean.points[point].label)
        throw new Error('the run did not repeat the clean one');
    });
    return [...waiting.values()];
  }

  const placeOf = placer();
  return clean.points.flatMap((request, point) => {
    const { stage, label, to } = request;
    const place = placeOf(request);
    return Object.entries({ ...FAULTS, ...(stage.startsWith('create') && INTERRUPTIONS) })
      .filter(([name]) => to === 'cloud' || !CLOUD_ONLY.includes(name))
      .map(([name, fault]) => {
        const title = `${scenario.name}: ${name} at ${withoutChance(label)} (#${point})`;
        const runWith = (others) => runTogether([one, ...others]);
        const one = { title, name, fault, stage, point, place, runWith, run: () => runWith([]) };
        return one;
      });
  });
}

const titleOf = (cases) => cases.map(({ title }) => title).join(' + ');

/**
 * A scenario's cases, in groups that can share a run: the same fault, once in each stage. Each stage ends in the state
 * of the clean run, so the next can have a fault of its own. Were faults mixed, a crash could hide what another left.
 */
export function sharingRuns(cases) {
  return [...groupBy(cases, ({ name }) => name)].flatMap(([name, alike]) => {
    if (name in INTERRUPTIONS) return alike.map((one) => [one]);
    const stages = [...groupBy(alike, ({ stage }) => stage).values()];
    const length = Math.max(...stages.map((each) => each.length));
    return Array.from({ length }, (_, n) => stages.flatMap((each) => each[n] ?? []));
  });
}

/** Runs such a group. A case whose request did not come is run alone, and so is each of a group that fails. */
export async function runShared([first, ...others]) {
  const failures = [];
  const alone = await (others.length === 0 ? first.run().then(() => []) : first.runWith(others)).catch(
    (error) => {
      failures.push(error.message);
      return others.length === 0 ? [] : [first, ...others];
    },
  );
  const own = await failuresOf(alone);
  return { runs: 1 + alone.length, failures: own.length > 0 ? own : failures };
}

/** Runs the cases in turn, and returns the failures' messages. */
export async function failuresOf(cases) {
  const failures = [];
  for (const { run } of cases) await run().catch((error) => failures.push(error.message));
  return failures;
}
