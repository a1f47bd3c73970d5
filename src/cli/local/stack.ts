// The cluster that a command reads: the user's, or else what `moorage up` keeps, whether or not that is running.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../common/log.ts';
import { kubeconfigFiles } from '../../kube/config.ts';
import { servedGroups } from '../../kube/discovery.ts';
import { cloudInEnvironment } from '../../openstack/connection/user-cloud.ts';
import { notedOwnerId } from '../../operator/owner.ts';
import { ORC_GROUP } from '../../resources/kind.ts';
import { warn, type Console } from '../cloud/access.ts';
import { withCluster, type Cluster } from '../shared/cluster.ts';
import type { ClusterFlags, StackFlags } from '../shared/flags.ts';
import { liveOn } from '../shared/live.ts';
import { KeptState } from './state.ts';
import { temporaryDirectory } from './temporary.ts';

export interface Stack {
  state: KeptState;
  /** Set where no operator runs on it, so that the command may add what `up` would. */
  isAtRest: boolean;
}

type Flags = ClusterFlags & StackFlags;
type Use<T> = (cluster: Cluster, stack: Stack | undefined) => Promise<T>;

const HOW_TO_START =
  'Set KUBECONFIG to a cluster that has Moorage, or build something without one: moorage up -f FILES --os-cloud NAME';

/** With `forPlan`, a stack that `up` has yet to make counts as an empty one, and its webhooks answer. */
export async function withClusterOrStack<T>(
  flags: Flags,
  io: Console,
  use: Use<T>,
  { forPlan = false } = {},
): Promise<T> {
  const state = await stateFor(flags, io, forPlan);
  if (!state) return withCluster(flags, (cluster) => use(cluster, undefined));
  const lend = (kubeconfig: string, isAtRest: boolean) =>
    withCluster({ ...flags, kubeconfig, context: undefined }, (cluster) => use(cluster, { state, isAtRest }));
  if (state.hasObjects && state.take() !== undefined) return lend(state.kubeconfig, false);
  if (!state.hasObjects && !forPlan)
    throw new Error(`moorage up has kept nothing of ${state.label}. ${HOW_TO_START}`);
  if (!forPlan)
    warn(
      io,
      `this is ${state.label} as it was when moorage up last ran. For what is so now: moorage up ${state.flags}`,
    );

  const { startPlatform } = await import('./platform.ts');
  const live = liveOn(io.err);
  const onProgress = (text: string) => live.show(io.err.wrap(io.err.paint(`${text}…`, 'dim')));
  const directory = state.hasObjects ? state.directory : temporaryDirectory();
  const stops: (() => unknown)[] = [];
  try {
    const lifetime = { defer: (stop: () => unknown) => void stops.push(stop), end() {} };
    const platform = await startPlatform({ directory, durable: state.hasObjects, onProgress }, lifetime);
    if (forPlan)
      await platform.serveWebhooks(
        state.read()?.ownerId ?? (await notedOwnerId(platform.client)) ?? randomUUID(),
      );
    live.show([]);
    return await lend(platform.kubeconfig, true);
  } finally {
    live.show([]);
    for (const stop of stops) await stop();
  }
}

/** Undefined means the cluster that kubectl would choose. */
async function stateFor(flags: Flags, io: Console, forPlan: boolean): Promise<KeptState | undefined> {
  const { osCloud, name, kubeconfig, context } = flags;
  const files = kubeconfigFiles(process.env, kubeconfig);
  const exported = KeptState.all(io.env).find((state) => files.includes(state.kubeconfig));
  if (name === undefined && exported && (osCloud ?? exported.cloud) === exported.cloud) return exported;
  if (name === undefined && (kubeconfig ?? context) !== undefined) return undefined;
  if (name === undefined && !exported && (await hasMoorage(flags, files))) return undefined;
  const cloud = osCloud ?? cloudInEnvironment(io.env);
  if (forPlan && cloud === undefined && name === undefined)
    throw new Error('No cluster has Moorage here. To plan for moorage up, give --os-cloud NAME.');
  const state = cloud === undefined ? KeptState.chosen(flags, io.env) : new KeptState(cloud, io.env, name);
  if (!state)
    throw new Error(`There is no cluster that has Moorage, and moorage up has kept nothing. ${HOW_TO_START}`);
  return state;
}

/** A cluster that does not answer may be the one that was meant, so that is an error. */
async function hasMoorage(flags: Flags, files: string[]): Promise<boolean> {
  if (files.length === 0) return process.env.KUBERNETES_SERVICE_HOST !== undefined && !process.env.KUBECONFIG;
  try {
    return await withCluster(flags, async ({ client }) =>
      (await servedGroups(client)).some(({ name }) => name === ORC_GROUP),
    );
  } catch (cause) {
    throw new Error(
      `${messageOf(cause)}\nFor what moorage up keeps, in place of that cluster, give --name default.`,
      { cause },
    );
  }
}
