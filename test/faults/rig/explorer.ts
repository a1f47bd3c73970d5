// Plays a scenario once with no fault, and then again for each fault at each changing request.
import { complaints, differences, leftovers, stateOf } from './states.ts';
import { CLOUD_ONLY, FAULTS } from './faults.ts';
import { seeded } from './time.ts';
import { inWorld } from './world.ts';

const TRACE_LINES = Number(process.env.FAULTS_TRACE ?? 30);

/** Cluster API lets a Machine go once its infrastructure has, and the Cluster last. */
const LATER_WAVES = ['Machine', 'Cluster', 'Secret'];

export async function deleteApplied(world, isDue = (kind) => !LATER_WAVES.includes(kind)) {
  for (const { kind, name } of world.applied.values()) if (isDue(kind.kind)) await world.delete(kind, name);
}

function demandNone(what, lines) {
  const shown = lines.slice(0, 12).map((line) => line.slice(0, 400));
  if (lines.length > 0) throw new Error([`${what} (${lines.length}):`, ...shown].join('\n  '));
}

/** Deletes everything, and demands that nothing is left and that no secret was ever told. */
export async function clear(world) {
  await deleteApplied(world);
  await world.settle();
  for (const wave of LATER_WAVES) {
    await deleteApplied(world, (kind) => kind === wave);
    await world.settle();
  }
  demandNone('leaked', leftovers(world));
  demandNone(
    'stuck',
    (await world.objects()).map(
      ({ kind, metadata }) => `${kind}/${metadata.name} ${metadata.finalizers?.join()}`,
    ),
  );
  demandNone('told a secret', [world.slip() ?? []].flat());
}

/** Runs `work` in a seeded world. A failure gains the label, the seed and the trace around the first fault. */
export function trial(label, { seed = 1, ...options }, work) {
  const attempt = (world) =>
    work(world).catch(async (error) => {
      const lines = world.trace.map(
        ([ms, text]) => `${(ms / 1000).toFixed(3).padStart(9)}  ${text.split('\n')[0].slice(0, 200)}`,
      );
      const fault = world.trace.findIndex(([, text]) => text.startsWith('!'));
      const trace =
        fault < 0 ? lines.slice(-TRACE_LINES) : lines.slice(Math.max(fault - 3, 0)).slice(0, TRACE_LINES);
      const said = (await complaints(world)).slice(0, 6).map((line) => `  ${line}`);
      error.message = [`${label}, seed ${seed}: ${error.message}`, ...said, ...trace].join('\n');
      throw error;
    });
  // A real API server needs a new namespace for each run, so its name is no matter for the seed.
  const namespace = options.apiServer && `f${Math.random().toString(36).slice(2, 12)}`;
  return seeded(seed, () => inWorld({ ...options, namespace }, attempt));
}

/**
 * Plays the stages, and demands the states of the `clean` run after each, if that is given. `disturb(world, call)` may
 * return a fault for a request. It sets `world.abandoned` to go straight on to deletion.
 */
export async function play(world, scenario, { clean, disturb = () => undefined, afterAct } = {}) {
  const [points, states] = [[], []];
  await scenario.given?.(world);
  await world.settle();
  for (const [stage, act] of Object.entries(scenario.stages)) {
    world.note(`== ${stage}`);
    await act(world);
    world.weather.call = (call) =>
      disturb(world, {
        ...call,
        point: call.changing ? points.push({ stage, label: call.label, to: call.to }) - 1 : undefined,
      });
    await afterAct?.(stage);
    await world.settle();
    world.weather.call = () => undefined;
    if (world.abandoned) break;
    // Before the fault, this run is the clean one over again.
    if (clean && !world.trace.some(([, text]) => text.startsWith('!'))) {
      states.push(undefined);
      continue;
    }
    const state = await stateOf(world);
    if (clean)
      demandNone(
        `after "${stage}", not as in the clean run`,
        differences(clean.states[states.length], state),
      );
    else demandNone(`after "${stage}", not settled`, await complaints(world));
    states.push(state);
  }
  await clear(world);
  return { points, states };
}

export function playClean(scenario, options = {}) {
  return trial(`${scenario.name}, with no fault`, { ...scenario.options, ...options }, (world) =>
    play(world, scenario),
  );
}

/** With these, the deletion of everything is asked for as the request arrives. */
const INTERRUPTIONS = Object.entries({ 'no fault': (call) => call.perform(), ...FAULTS })
  .filter(([name]) => ['no fault', 'crash after', 'late effect'].includes(name))
  .map(([name, fault]) => ({ name: `deletion and ${name}`, fault, deletes: true }));

const DISTURBANCES = [...Object.entries(FAULTS).map(([name, fault]) => ({ name, fault })), ...INTERRUPTIONS];

/** Every fault at every point, as `{ name, run }`. Deletion is asked for at the points of the stages that create. */
export async function casesOf(scenario, options = {}) {
  const clean = await playClean(scenario, options);
  return clean.points.flatMap(({ stage, label, to }, point) =>
    DISTURBANCES.filter(({ name, deletes }) =>
      deletes ? stage.startsWith('create') : to === 'cloud' || !CLOUD_ONLY.includes(name),
    ).map(({ name, fault, deletes }) => {
      const title = `${scenario.name}: ${name} at ${to} #${point}`;
      const disturb = (world, call) => {
        if (call.point !== point) return undefined;
        world.note(`! ${name}: ${call.label}`);
        world.abandoned = deletes;
        return deletes ? () => deleteApplied(world).then(() => fault(call)) : fault;
      };
      const run = () =>
        trial(`${title} (${label})`, { ...scenario.options, ...options }, async (world) => {
          const { points } = await play(world, scenario, { clean, disturb });
          // Only in memory does a seed fix the order of requests.
          if (!options.apiServer && points[point]?.label !== label)
            throw new Error('the run did not repeat the clean one');
        });
      return { title, to, run };
    }),
  );
}

/** Runs the cases in turn, and returns the failures' messages. */
export async function failuresOf(cases) {
  const failures = [];
  for (const { run } of cases) await run().catch((error) => failures.push(error.message));
  return failures;
}
