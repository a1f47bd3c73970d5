// One run of a scenario, and what is demanded of every run.
import { pathOf } from '../../../src/kube/verbs.ts';
import { complaints } from '../../support/complaints.ts';
import { differences, leftovers, stateOf } from './states.ts';
import { seeded } from './time.ts';
import { inWorld } from './world.ts';

const TRACE_LINES = Number(process.env.FAULTS_TRACE ?? 30);

/** Cluster API lets a Machine go once its infrastructure has, and the Cluster after that. */
const LATER_WAVES = ['Machine', 'Cluster', 'Secret'];

export async function deleteApplied(world, isDue = (kind) => !LATER_WAVES.includes(kind)) {
  for (const { kind, name } of world.applied.values()) if (isDue(kind.kind)) await world.delete(kind, name);
}

/** As `deleteApplied`, in two halves. A real API server cannot be stopped between them. */
export async function beginDeletingApplied(world) {
  if (world.apiServer) return () => deleteApplied(world);
  const due = [...world.applied.values()].filter(({ kind }) => !LATER_WAVES.includes(kind.kind));
  const halves = due.map(({ kind, name }) =>
    world.client.beginDeletion(pathOf(kind, { namespace: world.namespace, name })),
  );
  return () => halves.forEach((finish) => finish());
}

export function demandNone(what, lines) {
  const shown = lines.slice(0, 8).map((line) => line.slice(0, 400));
  if (lines.length > 0) throw new Error([`${what} (${lines.length}):`, ...shown].join('\n  '));
}

/** Deletes everything, and demands that nothing is left and that no secret was ever told. `afterwards` removes what the test made by hand. */
export async function clear(world, afterwards?) {
  world.note('== clear');
  await deleteApplied(world);
  await world.settle();
  for (const wave of LATER_WAVES) {
    await deleteApplied(world, (kind) => kind === wave);
    await world.settle();
  }
  await afterwards?.(world);
  demandNone('leaked', leftovers(world));
  demandNone(
    'stuck',
    (await world.objects()).map(
      ({ kind, metadata }) => `${kind}/${metadata.name} ${metadata.finalizers?.join()}`,
    ),
  );
  demandNone('told a secret', world.slips());
}

const firstFault = (world) => world.trace.findIndex(([, text]) => text.startsWith('!'));

/** Runs `work` in a seeded world. A failure gains the title, the seed and the trace from the first fault on. */
export function trial(title, { seed = 1, ...options }, work) {
  const attempt = (world) =>
    work(world).catch(async (error) => {
      const from = firstFault(world) < 0 ? -TRACE_LINES : Math.max(firstFault(world) - 3, 0);
      const trace = world.trace.slice(from).slice(0, TRACE_LINES);
      error.message = [
        `${title}, seed ${seed}: ${error.message}`,
        ...(await complaints(world)).slice(0, 6).map((line) => `  now ${line}`),
        ...trace.map(
          ([ms, text]) => `${(ms / 1000).toFixed(3).padStart(9)}  ${text.split('\n')[0].slice(0, 200)}`,
        ),
      ].join('\n');
      throw error;
    });
  // A real API server needs a new namespace for each run.
  const namespace = options.apiServer && `f${Math.random().toString(36).slice(2, 12)}`;
  return seeded(seed, () => inWorld({ ...options, namespace }, attempt));
}

/**
 * Plays the stages, and clears up. After each stage the state must be that of the `clean` run, or without one, settled.
 * `disturb(call, world)` may return a fault for a request, and `during(world, stage)` acts as each stage begins. Either
 * notes a fault with `!`, and may set `world.abandoned` to go straight on to deletion.
 */
export async function play(world, scenario, { clean, disturb, during } = {}) {
  const [points, states] = [[], []];
  await scenario.given?.(world);
  await world.settle();
  for (const [stage, act] of Object.entries(scenario.stages)) {
    world.note(`== ${stage}`);
    await act(world);
    world.weather.call = (call) => {
      if (call.changing) call.point = points.push({ stage, label: call.label, to: call.to }) - 1;
      call.stage = stage;
      return disturb?.(call, world);
    };
    await during?.(world, stage);
    await world.settle();
    world.weather.call = () => undefined;
    if (world.abandoned) break;
    // Before its first fault, a run is the clean one over again.
    const state = clean && firstFault(world) < 0 ? undefined : await stateOf(world);
    if (!clean) demandNone(`after "${stage}", not settled`, await complaints(world));
    else if (state)
      demandNone(
        `after "${stage}", not as in the clean run`,
        differences(clean.states[states.length], state).filter((fact) => !scenario.mayDiffer?.test(fact)),
      );
    states.push(state);
  }
  await clear(world, scenario.afterwards);
  return { points, states };
}

export function playClean(scenario, options = {}) {
  return trial(`${scenario.name}: no fault`, { ...scenario.options, ...options }, (world) =>
    play(world, scenario),
  );
}

/** Plays the stages that create, and stops at the first that leaves a complaint. Returns the complaints. */
export async function build(world, scenario, isDue = (stage) => stage.startsWith('create')) {
  const stages = Object.entries(scenario.stages).filter(([stage]) => isDue(stage));
  for (const act of [scenario.given, ...stages.map(([, each]) => each)]) {
    await act?.(world);
    await world.time.run(2 * 60_000);
    const said = await complaints(world);
    if (said.length > 0) return said;
  }
  return [];
}
