// Plays a scenario once with no fault, and then again for each fault at each changing request.
import { CLOUD_ONLY, FAULTS } from './faults.ts';
import { ID } from './states.ts';
import { deleteApplied, play, playClean, trial } from './trial.ts';

const deleting = (fault) => async (call, world) => {
  world.abandoned = true;
  await deleteApplied(world);
  return fault(call);
};

/** Each asks for the deletion of everything, in the middle of its creation. */
const INTERRUPTIONS = {
  deletion: deleting((call) => call.perform()),
  'deletion and crash after': deleting(FAULTS['crash after']),
  'deletion and late effect': deleting(FAULTS['late effect']),
  'deletion between retry and late effect'(call, world) {
    world.abandoned = true;
    void call.later(call.deadlineMs * 1.2).then(() => deleteApplied(world));
    return FAULTS['late effect'](call);
  },
};

/** Every fault at every changing request, as `{ title, run }`. */
export async function casesOf(scenario, options = {}) {
  const clean = await playClean(scenario, options);

  function caseOf({ label }, point, [name, fault]) {
    const title = `${scenario.name}: ${name} at ${label.replaceAll(ID, '*')} (#${point})`;
    const disturb = (call, world) => {
      if (call.point !== point) return undefined;
      world.note(`! ${name}: ${call.label}`);
      return () => fault(call, world);
    };
    const run = () =>
      trial(title, { ...scenario.options, ...options }, async (world) => {
        const { points } = await play(world, scenario, { clean, disturb });
        // Only in memory does a seed fix the order of requests.
        if (!options.apiServer && points[point]?.label !== label)
          throw new Error('the run did not repeat the clean one');
      });
    return { title, run };
  }

  return clean.points.flatMap((request, point) =>
    Object.entries({ ...FAULTS, ...(request.stage.startsWith('create') && INTERRUPTIONS) })
      .filter(([name]) => request.to === 'cloud' || !CLOUD_ONLY.includes(name))
      .map((fault) => caseOf(request, point, fault)),
  );
}
