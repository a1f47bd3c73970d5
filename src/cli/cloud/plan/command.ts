// `moorage plan`, for a cluster or for what `moorage up` keeps.
import { readOnly } from '../../../kube/read-only.ts';
import { standInCrds } from '../../local/cluster-api.ts';
import { installCrds, makeNamespaces } from '../../local/install.ts';
import { intentOf } from '../../local/intent.ts';
import { withClusterOrStack, type Stack } from '../../local/stack.ts';
import type { Cluster } from '../../shared/cluster.ts';
import { liveOn } from '../../shared/live.ts';
import { readManifests, type Manifest } from '../../shared/manifests.ts';
import { harmlessJson } from '../../shared/terminal.ts';
import { processConsole, type Console } from '../access.ts';
import type { PlanFlags } from '../flags.ts';
import { planOf } from './index.ts';
import { changesNothing } from './steps.ts';
import { planLines } from './text.ts';

export async function plan(flags: PlanFlags, io = processConsole()): Promise<number> {
  const written = await readManifests(flags);
  const live = liveOn(io.err);
  const onProgress = (text: string) => live.show(io.err.wrap(io.err.paint(`${text}…`, 'dim')));
  const planIn = async (real: Cluster, stack: Stack | undefined) => {
    const cluster = { ...real, client: readOnly(real.client) };
    const given = stack ? await asUpWould(real, stack, written, flags, io) : { manifests: written, flags };
    if (!stack && (flags.prune ?? flags.replace))
      throw new Error(
        '--prune and --replace are for what moorage up keeps. To plan for that, give --name default.',
      );
    const result = await planOf({ ...given, cluster, onProgress }, io).finally(() => live.show([]));
    io.out.print(flags.output === 'json' ? [harmlessJson(result)] : planLines(result, io.out));
    const { steps, quotas, findings } = result;
    const isRefused =
      steps.some(({ action }) => action === 'refuse') || findings.some(({ isError }) => isError);
    if (isRefused || quotas.some(({ fits }) => !fits)) return 1;
    return steps.every(changesNothing) ? 0 : 2;
  };
  return withClusterOrStack(flags, io, planIn, { forPlan: true });
}

/** `up` brings the credentials, the namespaces and Cluster API's kinds itself. */
async function asUpWould(
  { client }: Cluster,
  { state, isAtRest }: Stack,
  written: Manifest[],
  flags: PlanFlags,
  io: Console,
) {
  if (isAtRest) {
    await installCrds(client, written);
    await installCrds(client, await standInCrds(client, written));
    await makeNamespaces(client, written);
  }
  const own = { ...flags, osCloud: state.cloud };
  const intent = await intentOf(client, written, own, io);
  const remade = new Set(intent.remade.map(({ manifest }) => manifest));
  return { manifests: written.filter((manifest) => !remade.has(manifest)), flags: own, intent };
}
