// A control plane with Moorage's CRDs, and the operator on it.
import { join } from 'node:path';
import { destination, pino, stdTimeFunctions } from 'pino';
import { silentLog } from '../../common/log.ts';
import { createKubeClient, type KubeClient } from '../../kube/client.ts';
import { loadKubeConfig } from '../../kube/config.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { findBinaries } from '../../local/binaries.ts';
import { startControlPlane } from '../../local/control-plane.ts';
import { proxyFromEnv } from '../../openstack/connection/index.ts';
import { installApis, untilWebhooksAnswer } from '../../operator/apis.ts';
import type { Instrument } from '../../operator/instruments.ts';
import { startOperator, type Operator, type OperatorOptions } from '../../operator/operator.ts';
import { noteOwnerId } from '../../operator/owner.ts';
import { resourceKindOf } from '../graph/health.ts';
import type { Lifetime } from '../shared/lifetime.ts';
import { isAtRest } from './at-rest.ts';
import { LOOPBACK } from './cloud.ts';
import { controlPlaneIn } from './state.ts';

export interface Platform {
  client: KubeClient;
  kubeconfig: string;
  kubectl: string | undefined;
  /** Call it once every CRD is there: the garbage collector is slow to notice a new one. */
  startOperator(ownerId: string): Promise<void>;
  /** For a plan: an operator that only answers the API server. */
  serveWebhooks(ownerId: string): Promise<void>;
  /** Whether the operator has yet to look at a resource, whose status may then be from an earlier day. */
  isStale(object: KubeObject | undefined): boolean;
  /** Whether the operator has acted on all that was applied, Secrets too. */
  isAtRest(): Promise<boolean>;
  stop(): Promise<void>;
}

export async function startPlatform(
  {
    directory,
    durable,
    onProgress,
  }: { directory: string; durable: boolean; onProgress: (text: string) => void },
  lifetime: Pick<Lifetime, 'defer' | 'end'>,
): Promise<Platform> {
  const { env } = process;
  const binaries = await findBinaries({ env, onProgress });
  const where = { binaries, directory: controlPlaneIn(directory) };
  const plane = await startControlPlane({ ...where, durable, onProgress, controllerManager: false });
  void plane.exited.then(lifetime.end);
  const parts: { stop(): Promise<void> }[] = [plane];
  async function stop() {
    for (let part; (part = parts.pop());) await part.stop();
  }
  lifetime.defer(stop);

  const kube = await loadKubeConfig({ KUBECONFIG: plane.kubeconfig });
  const client = createKubeClient(kube);
  onProgress('Installing the CRDs');
  await installApis(client);

  const lookedAt = new Set<string | undefined>();
  const witness: Instrument = {
    around: ({ writesStatus }, { metadata }, run) =>
      run().finally(() => writesStatus && lookedAt.add(metadata.uid)),
    onRequest() {},
  };
  let operator: Operator | undefined;
  async function serve(options: Omit<OperatorOptions, 'kube'> & { ownerId: string }) {
    const reach = {
      allowNetworks: LOOPBACK,
      proxy: proxyFromEnv(env),
      webhooks: { url: 'https://127.0.0.1:0' },
    };
    await noteOwnerId(client, options.ownerId);
    operator = await startOperator({ ...reach, ...options, kube });
    parts.push(operator);
    await untilWebhooksAnswer(client);
  }
  return {
    client,
    kubeconfig: plane.kubeconfig,
    kubectl: binaries.kubectl,
    isStale: (object) => !!object && !!resourceKindOf(object) && !lookedAt.has(object.metadata.uid),
    async isAtRest() {
      const engine = operator?.engine();
      return !engine || isAtRest(engine, client);
    },
    stop,
    async startOperator(ownerId) {
      onProgress('Starting the operator');
      const file = destination({ dest: join(directory, 'operator.log'), append: false, sync: true });
      const log = pino({ base: undefined, timestamp: stdTimeFunctions.isoTime }, file);
      await serve({ log, ownerId, instruments: [witness] });
      // Nothing waits for the garbage collector: parents delete their own children.
      plane.startControllerManager().catch(lifetime.end);
    },
    serveWebhooks: (ownerId) => serve({ log: silentLog, ownerId, standsBy: true }),
  };
}
