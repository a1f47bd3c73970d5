import { randomUUID } from 'node:crypto';
import { delimiter, dirname } from 'node:path';
import { systemClock } from '../../common/clock.ts';
import type { KubeClient } from '../../kube/client.ts';
import { cloudInEnvironment } from '../../openstack/connection/user-cloud.ts';
import { orElse } from '../cloud/access.ts';
import { causesOf } from '../graph/causes.ts';
import { isSettled, type Node } from '../graph/graph.ts';
import { followGraph } from '../graph/objects.ts';
import { relatedKinds } from '../shared/kinds.ts';
import { runUntilInterrupted, type Lifetime } from '../shared/lifetime.ts';
import { readManifests } from '../shared/manifests.ts';
import { shellWord } from '../shared/terminal.ts';
import { applyFiles, prepare, type Workplace } from './apply-files.ts';
import { signedInCloud, type LocalCloud } from './cloud.ts';
import { counted, Display } from './display.ts';
import type { UpFlags } from './flags.ts';
import { startPlatform, type Platform } from './platform.ts';
import { recall } from './recall.ts';
import { saves, versionOf } from './saves.ts';
import { KeptState, type Built } from './state.ts';
import { temporaryDirectory } from './temporary.ts';
import { excusing, failure, hopelessnessJudge } from './verdict.ts';

/** Where the objects are built, and what is remembered of it. */
interface Site {
  cloud: LocalCloud;
  directory: string;
  isKept: boolean;
  /** Throws if the objects were built with credentials for another place. */
  keepOwnerId: (client: KubeClient) => Promise<string>;
}

export function up(given: UpFlags): Promise<never> {
  return runUntilInterrupted({ staysUp: !given.exitWhenReady }, async (lifetime) => {
    const display = new Display(lifetime.signal);
    const flags = { ...given, osCloud: given.osCloud ?? (await cloudByConsent(given, display)) };
    requireSense(flags);
    const version = await versionOf(flags);
    const written = await readManifests(flags);
    const { cloud, directory, isKept, keepOwnerId } =
      flags.osCloud === undefined
        ? await simulated(display)
        : await real(flags.osCloud, flags, display, lifetime);

    const platform = await startPlatform(
      { directory, durable: isKept, onProgress: display.progress },
      lifetime,
    );
    const ownerId = await keepOwnerId(platform.client);
    const place = { platform, cloud, ownerId, display, signal: lifetime.signal };
    // Where it stays up, a mistake in the files is mended in the files.
    const orTell = <T>(work: Promise<T>) =>
      flags.exitWhenReady || !flags.filename || flags.filename.includes('-')
        ? work
        : orElse(work, (problem) => tell(problem, display));
    const manifests = await orTell(prepare(place, written));
    await platform.startOperator(ownerId);
    display.say('For kubectl, in another terminal:');
    display.command(exportLine(platform));
    if (manifests && (await orTell(applyFiles(place, manifests, flags))) === false) {
      display.say('Nothing was applied.');
      return 1;
    }
    if (!flags.exitWhenReady) applyWhenSaved(place, flags, version).catch(lifetime.end);
    return follow(platform, flags, display, lifetime);
  });
}

/** A forgotten variable must not turn a trial on the simulator into servers that cost money. */
async function cloudByConsent(
  { yes, name, prune, replace }: UpFlags,
  display: Display,
): Promise<string | undefined> {
  const cloud = cloudInEnvironment(process.env);
  if (cloud === undefined || (yes ?? name ?? prune ?? replace)) return cloud;
  if (display.canAsk)
    return (await display.ask(`The environment names the cloud ${cloud}. Use it, and not the simulator?`))
      ? cloud
      : undefined;
  display.say(`The environment names the cloud ${cloud}. To use it, give --yes.`, 'yellow');
  return undefined;
}

function requireSense({ osCloud, name, prune, replace, filename }: UpFlags): void {
  if ((prune ?? replace) && !filename)
    throw new Error(`--${prune ? 'prune' : 'replace'} needs the files: give -f.`);
  if ((name ?? prune ?? replace) && osCloud === undefined)
    throw new Error('Nothing is kept on the simulator, so --name, --prune and --replace need --os-cloud.');
}

function tell(problem: string, display: Display): void {
  for (const line of problem.split('\n')) display.say(line, 'red');
  display.say('The files were not applied. They are tried again when one is saved.');
}

/** A save never prunes or replaces: a file that is half written lacks much. */
async function applyWhenSaved(place: Workplace, flags: UpFlags, version: string): Promise<void> {
  const { display, signal } = place;
  const apply = async () => {
    const manifests = await prepare(place, await readManifests(flags));
    const isApplied = await applyFiles(place, manifests, { ...flags, prune: false, replace: [] });
    display.say(isApplied ? 'Applied the files as they were saved.' : 'Nothing was applied.');
  };
  for await (const _ of saves(flags, version, signal))
    await orElse(apply(), (problem) => tell(problem, display));
}

async function simulated(display: Display): Promise<Site> {
  display.say('The cloud is a simulator, and nothing is kept. For a real one, give --os-cloud NAME.');
  const { startSimulator } = await import('../../simulator/index.ts');
  const { cloudsYaml } = await startSimulator({ pace: 'demo' });
  return {
    cloud: { cloudsYaml, cloudName: 'openstack' },
    directory: temporaryDirectory(),
    isKept: false,
    keepOwnerId: async () => randomUUID(),
  };
}

async function real(name: string, flags: UpFlags, display: Display, lifetime: Lifetime): Promise<Site> {
  display.progress(`Signing in to ${name}`);
  const cloud = await signedInCloud(name, process.env);
  const state = new KeptState(name, process.env, flags.name);
  const holder = state.take();
  if (holder !== undefined) {
    throw new Error(
      `Process ${holder} is already running moorage up or down on ${state.label}. Stop it first.`,
    );
  }
  function checkPlace(built: Built | undefined) {
    const mismatch = state.mismatch(built, cloud.place);
    if (mismatch)
      throw new Error(`${mismatch}. Give the new one a name of its own, or first run moorage down.`);
  }
  checkPlace(state.read());
  display.say(`The cloud is ${name}. What is made there stays until: moorage down ${state.flags}`);
  const listening = setInterval(() => {
    if (!state.isAskedToStop) return;
    clearInterval(listening);
    display.say('Stopping, because moorage down asked.');
    lifetime.end(flags.exitWhenReady ? 1 : 0);
  }, 200);
  return {
    cloud,
    directory: state.directory,
    isKept: true,
    async keepOwnerId(client) {
      const built = await recall(state, client, display);
      checkPlace(built);
      const ownerId = built?.ownerId ?? randomUUID();
      state.write(ownerId, cloud.place);
      return ownerId;
    },
  };
}

function exportLine({ kubeconfig, kubectl }: Platform): string {
  const folder = kubectl && dirname(kubectl);
  const isOnPath = !folder || process.env.PATH?.split(delimiter).includes(folder);
  return `export KUBECONFIG=${shellWord(kubeconfig)}${isOnPath ? '' : ` PATH="$PATH":${shellWord(folder)}`}`;
}

/** Shows the objects until the command is to end. Returns its exit code. */
async function follow(platform: Platform, flags: UpFlags, display: Display, { signal }: Lifetime) {
  const source = { client: platform.client, kinds: await relatedKinds(platform.client), scope: undefined };
  const judge = hopelessnessJudge(flags.exitWhenReady ? flags.timeout : Infinity);
  const isStale = ({ object }: Node) => platform.isStale(object);
  let wasCurrent = false;
  let concluded = '';

  for await (const graph of followGraph(source, signal)) {
    const nodes = [...graph.values()].filter(({ object, state }) => object && state !== 'inert');
    const settled = nodes.filter(isSettled).length;
    // One frame after the operator has looked at each object, what it found has arrived.
    const isReady = wasCurrent && settled === nodes.length;
    wasCurrent = !nodes.some(isStale);
    if (flags.exitWhenReady) wasCurrent &&= settled === nodes.length && (await platform.isAtRest());
    const hopeless = judge(excusing(causesOf(graph, nodes), isStale), systemClock.elapsed());

    const summary = `${settled} of ${counted(nodes.length, 'object')} available.`;
    const footer = flags.exitWhenReady ? summary : `${summary} Ctrl-C stops.`;
    display.update(graph, footer, hopeless);
    const conclusion = isReady ? summary : hopeless.map(({ chain }) => chain.at(-1)?.key).join();
    if (conclusion && flags.exitWhenReady) {
      display.conclude(graph, summary, hopeless);
      return isReady ? 0 : failure(hopeless);
    }
    if (conclusion && conclusion !== concluded && !display.interactive)
      display.conclude(graph, footer, hopeless);
    concluded = conclusion;
  }
  return 0;
}
