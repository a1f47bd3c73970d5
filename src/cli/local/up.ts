import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { systemClock } from '../../common/clock.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { causesOf } from '../graph/causes.ts';
import { isSettled, type Node } from '../graph/graph.ts';
import { followGraph } from '../graph/objects.ts';
import { labelOf } from '../shared/apply.ts';
import { relatedKinds } from '../shared/kinds.ts';
import { runUntilInterrupted, type Lifetime } from '../shared/lifetime.ts';
import { readManifests } from '../shared/manifests.ts';
import { shellWord } from '../shared/terminal.ts';
import { renewSecrets, signedInCloud, withCredentials, type LocalCloud } from './cloud.ts';
import { linkInfrastructure, standInCrds } from './cluster-api.ts';
import { untilGone, type Departure } from './departure.ts';
import { counted, Display } from './display.ts';
import type { UpFlags } from './flags.ts';
import { installCrds, installObjects } from './install.ts';
import { startPlatform, type Platform } from './platform.ts';
import { recall } from './recall.ts';
import { KeptState, type Built } from './state.ts';
import { excusing, failure, hopelessnessJudge } from './verdict.ts';

/** Where the objects are built, and what is remembered of it. */
interface Site {
  cloud: LocalCloud;
  directory: string;
  isKept: boolean;
  /** Throws if the objects were built with credentials for another place. */
  keepOwnerId: (client: KubeClient) => Promise<string>;
}

export function up(flags: UpFlags): Promise<never> {
  return runUntilInterrupted({ staysUp: !flags.exitWhenReady }, async (lifetime) => {
    const display = new Display(lifetime.signal);
    const written = await readManifests(flags);
    const { cloud, directory, isKept, keepOwnerId } =
      flags.osCloud === undefined
        ? await simulated(display)
        : await real(flags.osCloud, flags, display, lifetime);

    const platform = await startPlatform(
      { directory, durable: isKept, onProgress: display.progress },
      lifetime,
    );
    const { client } = platform;
    const ownerId = await keepOwnerId(client);
    const { manifests, replaced } = withCredentials(written, cloud, await renewSecrets(client, cloud));
    for (const { object, where } of replaced) {
      display.say(`${where()}: ${labelOf(object)} is replaced by the credentials for this cloud.`, 'yellow');
    }
    await installCrds(client, manifests);
    const standIns = await standInCrds(client, manifests);
    await installCrds(client, standIns);
    if (standIns.length > 0) {
      display.say(
        "Cluster API's own managers do not run here: a Cluster gets its infrastructure, but nothing makes Machines for it.",
      );
    }
    await platform.startOperator(ownerId);
    display.progress('Applying the manifests');
    let going = await installObjects(client, manifests);

    display.say('For kubectl, in another terminal:');
    display.command(exportLine(platform));
    for (; going.length > 0; going = await installObjects(client, manifests)) {
      display.say(
        'Some of the objects are being deleted. The manifests are applied when those have gone.',
        'yellow',
      );
      await untilGone(platform, departureOf(going, flags), display, lifetime.signal);
    }
    await linkInfrastructure(client);
    return follow(platform, flags, display, lifetime);
  });
}

async function simulated(display: Display): Promise<Site> {
  display.say('The cloud is a simulator, and nothing is kept. For a real one, give --os-cloud NAME.');
  const { startSimulator } = await import('../../simulator/index.ts');
  const { cloudsYaml } = await startSimulator({ pace: 'demo' });
  const directory = mkdtempSync(join(tmpdir(), 'moorage-'));
  process.on('exit', () => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  return {
    cloud: { cloudsYaml, cloudName: 'openstack' },
    directory,
    isKept: false,
    keepOwnerId: async () => randomUUID(),
  };
}

async function real(name: string, flags: UpFlags, display: Display, lifetime: Lifetime): Promise<Site> {
  display.progress(`Signing in to ${name}`);
  const cloud = await signedInCloud(name, process.env);
  const state = new KeptState(name, process.env);
  const holder = state.take();
  if (holder !== undefined) {
    throw new Error(
      `Process ${holder} is already running moorage up or down on the cloud ${name}. Stop it first.`,
    );
  }
  function checkPlace(built: Built | undefined) {
    const mismatch = state.mismatch(built, cloud.place);
    if (mismatch)
      throw new Error(`${mismatch}. Give the new one a name of its own, or first run moorage down.`);
  }
  checkPlace(state.read());
  display.say(
    `The cloud is ${name}. What is made there stays until: moorage down --os-cloud ${shellWord(name)}`,
  );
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

function departureOf(going: readonly KubeObject[], flags: UpFlags): Departure {
  const uids = new Set(going.map(({ metadata }) => metadata.uid));
  return {
    isLeaving: ({ object }) => uids.has(object?.metadata.uid),
    timeoutMs: flags.exitWhenReady ? flags.timeout : undefined,
    sequel: '\nThe manifests were not applied.',
  };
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
