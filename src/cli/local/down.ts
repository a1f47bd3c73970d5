import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isChild } from '../../clusterapi/family/labels.ts';
import { pause, systemClock } from '../../common/clock.ts';
import { messageOf } from '../../common/log.ts';
import { orElse, processConsole, readOnlyConnector } from '../cloud/access.ts';
import { accountOf, userAccount, type Account } from '../cloud/accounts.ts';
import { linesOf, markedIn } from '../cloud/orphans.ts';
import type { Node } from '../graph/graph.ts';
import { deleteObject } from '../../kube/verbs.ts';
import { servedKinds } from '../../operator/kinds.ts';
import { relatedKinds } from '../shared/kinds.ts';
import { runUntilInterrupted } from '../shared/lifetime.ts';
import { renewSecrets, signedInCloud, USUAL } from './cloud.ts';
import { untilGone, type Departure } from './departure.ts';
import { counted, Display } from './display.ts';
import type { DownFlags } from './flags.ts';
import { controlPlaneIn, startPlatform, type Platform } from './platform.ts';
import { recall } from './recall.ts';
import { KeptState, type Built } from './state.ts';

const HANDOVER_MS = 30_000;

export function down(flags: DownFlags): Promise<never> {
  return runUntilInterrupted({ staysUp: false }, async (lifetime) => {
    const display = new Display(lifetime.signal, 'deleted');
    const state = chosenState(flags.osCloud);
    if (!state) {
      display.say(
        `There is nothing to delete: moorage up has kept nothing of ${flags.osCloud ?? 'any cloud'}.`,
      );
      return 0;
    }
    await takeOver(state, display);
    const { directory } = state;
    state.read(); // Refuses the state of a newer release before anything is started on it.
    if (!existsSync(join(controlPlaneIn(directory), 'etcd'))) {
      if (state.hasFile) {
        throw new Error(
          `${directory} has lost its objects. Run the same moorage up again, which finds their resources.`,
        );
      }
      return nothingKept(state, display);
    }

    const platform = await startPlatform(
      { directory, durable: true, onProgress: display.progress },
      lifetime,
    );
    const built = await recall(state, platform.client, display);
    if (!built) {
      if (state.hasFile) throw new Error(`${directory} has lost its owner ID. Restore its state.json.`);
      await platform.stop();
      return nothingKept(state, display);
    }
    display.progress(`Signing in to ${state.cloud}`);
    const cloud = await todaysCredentials(state, built).catch((error: unknown) =>
      display.say(`Using the credentials that were kept, because ${messageOf(error)}`, 'yellow'),
    );
    if (cloud) await renewSecrets(platform.client, cloud);
    await platform.startOperator(built.ownerId);
    await deleteAll(platform, flags, display, lifetime.signal);
    await confirmGone(
      state,
      built,
      cloud ? userAccount(state.cloud, processConsole()) : keptAccount(platform, state),
    );
    await platform.stop();
    state.remove();
    display.say(
      `Everything that moorage up made in the cloud ${state.cloud} is deleted, unless its object said onDelete: detach.`,
    );
    return 0;
  });
}

function nothingKept(state: KeptState, display: Display): number {
  state.remove();
  display.say(`Nothing was deleted: moorage up has kept no objects for the cloud ${state.cloud}.`);
  return 0;
}

function keptAccount(platform: Platform, { cloud }: KeptState): Account {
  const { name: secretName, namespace } = USUAL.secret;
  return accountOf(platform, namespace, { secretName, cloudName: cloud });
}

/** Objects can be lost without their resources, as when etcd is restored or a finalizer is taken off by hand. */
async function confirmGone(
  { cloud, directory }: KeptState,
  { ownerId }: Built,
  account: Account,
): Promise<void> {
  const io = processConsole();
  const problems: string[] = [];
  const complain = (problem: string) => void problems.push(problem);
  const connect = readOnlyConnector({ osCloud: cloud }, io);
  const left = (await orElse(markedIn(account, connect, ownerId, complain), complain)) ?? [];
  if (left.length > 0) {
    io.out.print(left.flatMap((each) => linesOf(each, io.out)));
    throw new Error(
      `The cloud still has ${counted(left.length, 'resource')} that moorage up made, with no object. ` +
        'Run the commands above, or moorage up with the manifests, and then moorage down again.',
    );
  }
  if (problems.length > 0) {
    throw new Error(
      `Every object is deleted, but the cloud could not be searched for what they left: ${problems[0]}\n` +
        `Run moorage down again, or give that up by removing ${directory}.`,
    );
  }
}

function chosenState(cloud: string | undefined): KeptState | undefined {
  const states = KeptState.all(process.env);
  if (cloud === undefined && states.length <= 1) return states[0];
  const named = states.find((state) => state.cloud === cloud);
  if (named || states.length === 0) return named;
  const known = states.map((state) => state.cloud).join(', ');
  throw new Error(`Give --os-cloud one of the clouds that moorage up has built in: ${known}.`);
}

async function todaysCredentials(state: KeptState, built: Built) {
  const cloud = await signedInCloud(state.cloud, process.env);
  const mismatch = state.mismatch(built, cloud.place);
  if (mismatch) throw new Error(mismatch);
  return cloud;
}

async function takeOver(state: KeptState, display: Display): Promise<void> {
  const deadline = systemClock.elapsed() + HANDOVER_MS;
  let holder = state.take();
  if (holder !== undefined) display.progress(`Asking process ${holder} to stop`);
  for (; holder !== undefined; holder = state.take()) {
    if (systemClock.elapsed() > deadline)
      throw new Error(`Process ${holder} is still using ${state.directory}.`);
    state.askHolderToStop();
    await pause(systemClock, 200);
  }
}

const isOurs = ({ object }: Node) =>
  servedKinds.some(({ group, kind }) => object?.kind === kind && object.apiVersion.startsWith(`${group}/`));

/** An identity holds nothing in the cloud, and the others need it to the end. */
const mustGo = (node: Node) => isOurs(node) && node.namespace !== undefined;

/**
 * Guards keep the order among our objects, and parents delete their children and claims. A Machine or a Cluster goes once
 * its infrastructure has gone, which is the order that Cluster API keeps.
 */
function isDue(node: Node): boolean {
  if (!node.object || node.deleting) return false;
  if (isOurs(node)) return mustGo(node) && !(isChild(node.object) && node.owner);
  const isLent = node.owner !== undefined && node.kind.startsWith('IPAddress');
  return !isLent && !node.owns.some(isOurs);
}

async function deleteAll(platform: Platform, flags: DownFlags, display: Display, signal: AbortSignal) {
  const kinds = await relatedKinds(platform.client);
  const remove = async ({ object }: Node) => {
    const kind = kinds.find((each) => each.kind === object?.kind && object.apiVersion.startsWith(each.group));
    if (kind && object) await deleteObject(platform.client, kind, object);
  };
  const departure: Departure = {
    isLeaving: mustGo,
    timeoutMs: flags.timeout,
    hasten: (graph) => Promise.all([...graph.values()].filter(isDue).map(remove)),
    sequel: '\nThe state is kept: moorage down carries on from here, and moorage up gives you kubectl.',
  };
  await untilGone(platform, departure, display, signal);
}
