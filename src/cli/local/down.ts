import { pause, systemClock } from '../../common/clock.ts';
import { messageOf } from '../../common/log.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { orElse, processConsole, readOnlyConnector } from '../cloud/access.ts';
import { accountOf, userAccount, type Account } from '../cloud/accounts.ts';
import { linesOf, markedIn } from '../cloud/orphans.ts';
import { removalOf } from '../cloud/plan/steps.ts';
import { planLines } from '../cloud/plan/text.ts';
import type { Node } from '../graph/graph.ts';
import { resourceKindOf } from '../graph/health.ts';
import { withCluster } from '../shared/cluster.ts';
import { runUntilInterrupted } from '../shared/lifetime.ts';
import { renewSecrets, signedInCloud, USUAL } from './cloud.ts';
import { deleteWhenDue, isOurs, untilGone, type Departure } from './departure.ts';
import { counted, Display } from './display.ts';
import type { DownFlags } from './flags.ts';
import { LOSES_DATA } from './intent.ts';
import { startPlatform, type Platform } from './platform.ts';
import { recall } from './recall.ts';
import { KeptState, type Built } from './state.ts';
import { holdsData, storedIn } from './strays.ts';

const HANDOVER_MS = 30_000;

export function down(flags: DownFlags): Promise<never> {
  return runUntilInterrupted({ staysUp: false }, async (lifetime) => {
    const display = new Display(lifetime.signal, 'deleted');
    const state = KeptState.chosen(flags, process.env);
    if (!state) {
      display.say(
        `There is nothing to delete: moorage up has kept nothing of ${flags.osCloud ?? 'any cloud'}.`,
      );
      return 0;
    }
    const mustAsk = display.canAsk && !flags.yes;
    // An `up` that is running is stopped only for a yes.
    const isRunning = state.take() !== undefined;
    const askThere = () =>
      withCluster({ kubeconfig: state.kubeconfig }, ({ client }) => isAgreed(client, state, display));
    if (mustAsk && isRunning && !(await askThere())) return declined(display);
    if (isRunning) await takeOver(state, display);
    const { directory } = state;
    state.read(); // Refuses the state of a newer release before anything is started on it.
    if (!state.hasObjects) {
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
    if (mustAsk && !isRunning && !(await isAgreed(platform.client, state, display))) return declined(display);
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
      `Everything that moorage up made in ${state.label} is deleted, unless its object said onDelete: detach.`,
    );
    return 0;
  });
}

function declined(display: Display): number {
  display.say('Nothing was deleted.');
  return 1;
}

function nothingKept(state: KeptState, display: Display): number {
  state.remove();
  display.say(`Nothing was deleted: moorage up has kept no objects for ${state.label}.`);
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

/** An identity holds nothing in the cloud, and the others need it to the end. */
const mustGo = (node: Node) => isOurs(node) && node.namespace !== undefined;

async function deleteAll(platform: Platform, flags: DownFlags, display: Display, signal: AbortSignal) {
  const departure: Departure = {
    isLeaving: mustGo,
    timeoutMs: flags.timeout,
    hasten: await deleteWhenDue(platform, (node) => mustGo(node) || !isOurs(node)),
    sequel: '\nThe state is kept: moorage down carries on from here, and moorage up gives you kubectl.',
  };
  await untilGone(platform, departure, display, signal);
}

/** Lists what would go, and asks. */
async function isAgreed(client: KubeClient, state: KeptState, display: Display): Promise<boolean> {
  const objects = (await storedIn(client)).map(({ object }) => object);
  const steps = objects
    .filter(
      (object) => resourceKindOf(object) && (object as ResourceObject).spec.managementPolicy !== 'unmanaged',
    )
    .map((object) => ({ ...removalOf(object), messages: holdsData(object) ? [LOSES_DATA] : [] }));
  if (steps.length === 0) return true;
  display.show((terminal) => planLines({ steps }, terminal));
  return display.ask(`Delete all this from ${state.label}?`);
}
