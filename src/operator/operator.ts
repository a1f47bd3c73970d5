// The operator as a whole, in the order in which it comes up: probes, webhooks, metrics, checks, leadership, work.
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { systemClock } from '../common/clock.ts';
import { unique } from '../common/collections.ts';
import { digest } from '../common/json.ts';
import type { Log } from '../common/log.ts';
import type { Engine } from '../engine/engine.ts';
import { createKubeClient } from '../kube/client.ts';
import type { KubeConfig } from '../kube/config.ts';
import { Election, type LeaseTimes } from '../kube/lease.ts';
import { addressPolicy } from '../openstack/connection/addresses.ts';
import { createConnector, type ConnectorOptions } from '../openstack/connection/index.ts';
import { Transport, type TlsSettings } from '../openstack/connection/transport.ts';
import { startControllers, type Controllers } from './controllers.ts';
import { followCrds } from './crds.ts';
import { Duty } from './duty.ts';
import { listen, route, type Address } from './http.ts';
import { combined, type Instrument } from './instruments.ts';
import type { MetricsOptions } from './metrics-server.ts';
import { objector } from './objections.ts';
import { clusterId } from './owner.ts';
import { repeat, type Surroundings } from './surroundings.ts';
import { VERSION } from './version.ts';
import { serveWebhooks, type WebhookOptions, type Webhooks } from './webhooks/index.ts';

/** Whatever is left out is off, or has the default of `moorage run`. */
export interface OperatorOptions extends Pick<
  ConnectorOptions,
  'defaultCaCerts' | 'proxy' | 'concurrency' | 'qps'
> {
  kube: KubeConfig;
  log: Log;
  /** By default the UID of the namespace kube-system. */
  ownerId?: string;
  /** None means all. */
  namespaces?: readonly string[];
  watchFilter?: string;
  clusterWatchFilter?: readonly string[];
  observePeriodMs?: number;
  defaultResyncMs?: number;
  syncPeriodMs?: number;
  maxIdleClouds?: number;
  allowNetworks?: readonly string[];
  denyNetworks?: readonly string[];
  leaderElection?: LeaseTimes & { namespace?: string };
  /** Serves the webhooks, and runs no controller. */
  standsBy?: boolean;
  health?: Address;
  metrics?: MetricsOptions;
  webhooks?: WebhookOptions;
  instruments?: Instrument[];
}

export interface Operator {
  readonly ownerId: string;
  /** Resolves, with the reason, if the operator has lost its Lease. By then it sends nothing more. */
  readonly lost: Promise<Error>;
  /** Undefined while it does not act. */
  engine(): Engine | undefined;
  stop(): Promise<void>;
}

const OBJECTIONS_MS = 2000;
const USER_AGENT = `moorage/${VERSION}`;

/** Resolves once it serves. Whether it acts as well is for the Lease and the objections to say. */
export async function startOperator(options: OperatorOptions): Promise<Operator> {
  const { kube, log, namespaces = [], leaderElection } = options;
  const lifetime = new AbortController();
  const { signal } = lifetime;
  setMaxListeners(0, signal);
  const around: Surroundings = {
    client: createKubeClient(kube, USER_AGENT),
    clock: systemClock,
    log,
    signal,
  };
  const instruments = [...(options.instruments ?? [])];
  let election: Election | undefined;
  let webhooks: Webhooks | undefined;
  let ownerId: string | undefined;
  let ready = false;

  function fence(): void {
    if (election && !election.leading) throw new Error('this replica no longer leads');
  }
  const work = workOf(options, fence, instruments);
  const duty = new Duty(() => work(ownerId ?? ''), log);

  async function stop(): Promise<void> {
    ready = false;
    await duty.end();
    await election?.resign();
    await webhooks?.drain();
    lifetime.abort();
    await around.client.close();
  }

  try {
    if (options.health) await serveProbes(around, options.health, () => (ready ? duty.summary : undefined));
    const crds = await followCrds(around);
    webhooks = await serveWebhooks(around, options.webhooks ?? {}, crds);
    if (!webhooks) log.warn({}, 'serving no webhooks: unless another installation does, give --webhook-url');
    if (options.metrics) {
      const [{ createMetrics }, { serveMetrics }] = [
        await import('./metrics.ts'),
        await import('./metrics-server.ts'),
      ];
      const metrics = createMetrics(duty, around.clock);
      instruments.push(metrics);
      const port = await serveMetrics(around, options.metrics, metrics.registry, webhooks?.certificate());
      log.info({ port }, 'serving metrics');
    }
    ownerId = options.ownerId ?? (await clusterId(around.client));

    const findObjections = objector(around, crds, [kube.namespace, ...namespaces]);
    const check = async () => void (duty.objections = await findObjections());
    await check();
    void repeat(around, { periodMs: OBJECTIONS_MS, failure: 'cannot check for other operators' }, check);
    log.info({ version: VERSION, ownerId, namespaces }, 'started');
    ready = true;

    const lost = new Promise<Error>((resolve) => {
      if (!leaderElection) return void (duty.leading = !options.standsBy);
      election = new Election({
        ...around,
        ...leaderElection,
        namespace: leaderElection.namespace ?? kube.namespace,
        name: leaseName(options),
        identity: `${hostname()}_${randomUUID()}`,
        onElected: () => (duty.leading = ready),
        onLost(reason) {
          duty.leading = false;
          resolve(reason);
        },
      });
    });
    return { ownerId, lost, engine: () => duty.engine, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/**
 * Installations that watch different objects lead side by side. `clusterWatchFilter` has no part in the name, since
 * two that differ only in it would both take every resource object.
 */
export function leaseName({
  namespaces = [],
  watchFilter,
}: Pick<OperatorOptions, 'namespaces' | 'watchFilter'>) {
  if (namespaces.length === 0 && watchFilter === undefined) return 'moorage';
  return `moorage-${digest([unique(namespaces).sort(), watchFilter ?? ''], 10)}`;
}

/** Checks the options at once, and returns the way to start the controllers. */
function workOf(options: OperatorOptions, fence: () => void, instruments: readonly Instrument[]) {
  const { allowNetworks: allow = [], denyNetworks: deny = [], namespaces = [] } = options;
  const { observePeriodMs = 60_000, defaultResyncMs = 0, syncPeriodMs = 600_000 } = options;
  const policy = addressPolicy({ allow, deny });
  const dialWorkload = (tls: TlsSettings) =>
    new Transport({ ...tls, policy, proxy: options.proxy ?? {}, clock: systemClock, fence });
  const shared = { ...options, ...combined(instruments), clock: systemClock, dialWorkload };
  const connect = createConnector({ ...shared, policy, userAgent: USER_AGENT, fence });
  const periods = { observePeriodMs, defaultResyncMs, syncPeriodMs };

  return (ownerId: string): Controllers => {
    const client = createKubeClient(options.kube, USER_AGENT, fence);
    const controllers = startControllers({ ...shared, ...periods, client, connect, ownerId, namespaces });
    return {
      ...controllers,
      async stop() {
        await Promise.all([controllers.stop(), client.close()]);
      },
    };
  };
}

/** A replica that does not act is ready all the same, since the API server needs its webhooks. */
async function serveProbes(
  { log, signal }: Surroundings,
  address: Address,
  detail: () => string[] | undefined,
) {
  const readiness = (lines = detail()) =>
    lines ? { body: ['ok', ...lines, ''].join('\n') } : { status: 503, body: 'starting or stopping\n' };
  const routes = { '/healthz': () => ({ body: 'ok\n' }), '/readyz': () => readiness() };
  log.info({ port: await listen(createServer(route(routes, log)), address, signal) }, 'serving probes');
}
