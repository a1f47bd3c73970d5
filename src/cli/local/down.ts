import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isChild } from '../../clusterapi/family/labels.ts';
import { pause, systemClock } from '../../common/clock.ts';
import { messageOf } from '../../common/log.ts';
import type { Node } from '../graph/graph.ts';
import { deleteObject } from '../../kube/verbs.ts';
import { servedKinds } from '../../operator/kinds.ts';
import { relatedKinds } from '../shared/kinds.ts';
import { runUntilInterrupted } from '../shared/lifetime.ts';
import { renewSecrets, signedInCloud } from './cloud.ts';
import type { DownFlags } from './commands.ts';
import { untilGone, type Departure } from './departure.ts';
import { Display } from './display.ts';
import { controlPlaneIn, startPlatform, type Platform } from './platform.ts';
import { KeptState } from './state.ts';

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
    const ownerId = state.readOwnerId();
    if (ownerId !== undefined) {
      const { directory } = state;
      if (!existsSync(join(controlPlaneIn(directory), 'etcd'))) {
        throw new Error(
          `${directory} has lost its objects. Run the same moorage up again, which finds their resources.`,
        );
      }
      display.progress(`Signing in to ${state.cloud}`);
      const cloud = await todaysCredentials(state).catch((error: unknown) =>
        display.say(`Using the credentials that were kept, because ${messageOf(error)}`, 'yellow'),
      );
      const platform = await startPlatform(
        { directory, durable: true, onProgress: display.progress },
        lifetime,
      );
      if (cloud) await renewSecrets(platform.client, cloud);
      await platform.startOperator(ownerId);
      await deleteAll(platform, flags, display, lifetime.signal);
      await platform.stop();
    }
    state.remove();
    display.say(
      `Everything that moorage up made in the cloud ${state.cloud} is deleted, unless its object said onDelete: detach.`,
    );
    return 0;
  });
}

function chosenState(cloud: string | undefined): KeptState | undefined {
  const states = KeptState.all(process.env);
  if (cloud === undefined && states.length <= 1) return states[0];
  const named = states.find((state) => state.cloud === cloud);
  if (named || states.length === 0) return named;
  const known = states.map((state) => state.cloud).join(', ');
  throw new Error(`Give --os-cloud one of the clouds that moorage up has built in: ${known}.`);
}

async function todaysCredentials(state: KeptState) {
  const cloud = await signedInCloud(state.cloud, process.env);
  const mismatch = state.mismatchWith(cloud.place);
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
