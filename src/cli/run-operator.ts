// `moorage run`: from flags to a running operator, and from a signal to its end.
import { setFlagsFromString } from 'node:v8';
import { pino } from 'pino';
import { messageOf, type Log } from '../common/log.ts';
import { loadKubeConfig } from '../kube/config.ts';
import { proxyFromEnv } from '../openstack/connection/index.ts';
import { startOperator, type OperatorOptions } from '../operator/operator.ts';
import type { RunFlags } from './run-flags.ts';

export async function runOperator(flags: RunFlags): Promise<never> {
  // Left alone, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  const log = pino(
    {
      level: flags.zapLogLevel ?? ((flags.v ?? 0) >= 4 ? 'debug' : 'info'),
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    process.stderr,
  );
  try {
    const options = await optionsOf(flags, process.env, log);
    const tracing = await tracingOf(process.env, log);
    await serve({ ...options, instruments: tracing && [tracing] });
    await tracing?.stop();
    log.info({}, 'stopped');
    process.exit(0);
  } catch (error) {
    log.fatal({}, messageOf(error));
    process.exit(1);
  }
}

async function serve(options: OperatorOptions): Promise<void> {
  // As process 1 of a container we get no default action. Until we are up there is nothing to wind down.
  let onSignal: () => void = () => process.exit(0);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => onSignal());

  const operator = await startOperator(options);
  const lost = await Promise.race([operator.lost, new Promise<void>((resolve) => (onSignal = resolve))]);
  onSignal = () => process.exit(1);
  await operator.stop();
  if (lost) throw lost;
}

async function optionsOf(flags: RunFlags, env: NodeJS.ProcessEnv, log: Log): Promise<OperatorOptions> {
  const leaderElection = flags.leaderElect ? electionOf(flags) : undefined;
  const kube = await loadKubeConfig(env, {
    path: flags.kubeconfig,
    context: flags.context ?? env.KUBECONTEXT,
  });
  const tls = { minVersion: flags.tlsMinVersion, ciphers: flags.tlsCipherSuites?.join(':') };
  const metrics = flags.diagnosticsAddress ?? flags.metricsBindAddress;
  return {
    kube,
    log,
    leaderElection,
    ownerId: flags.ownerId || undefined,
    namespaces: flags.namespace,
    watchFilter: flags.watchFilter || undefined,
    clusterWatchFilter: flags.clusterWatchFilter,
    observePeriodMs: flags.observePeriod,
    defaultResyncMs: flags.defaultResyncPeriod,
    syncPeriodMs: flags.syncPeriod,
    concurrency: flags.cloudConcurrency,
    qps: flags.cloudQps,
    maxIdleClouds: flags.scopeCacheMaxSize,
    allowNetworks: flags.allowNetworks,
    denyNetworks: flags.denyNetworks,
    defaultCaCerts: flags.defaultCaCerts || flags.caCerts,
    proxy: proxyFromEnv(env),
    health: (flags.healthAddr ?? flags.healthProbeBindAddress) || undefined,
    metrics: metrics
      ? { address: metrics, secure: flags.metricsSecure && !flags.insecureDiagnostics, tls }
      : undefined,
    webhooks: {
      url: flags.webhookUrl,
      service: flags.webhookService ? { namespace: kube.namespace, name: flags.webhookService } : undefined,
      address: { host: flags.webhookHost, port: flags.webhookPort },
      certDir: flags.webhookCertDir,
      tls,
    },
  };
}

async function tracingOf(env: NodeJS.ProcessEnv, log: Log) {
  const asked = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const off = env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER === 'none';
  return asked && !off ? (await import('../operator/tracing.ts')).startTracing(env, log) : undefined;
}

function electionOf(flags: RunFlags): OperatorOptions['leaderElection'] {
  const { leaderElectLeaseDuration: durationMs, leaderElectRenewDeadline: renewDeadlineMs } = flags;
  const { leaderElectRetryPeriod: retryMs, leaderElectionNamespace: namespace } = flags;
  if (durationMs > renewDeadlineMs && renewDeadlineMs > retryMs && retryMs > 0) {
    return { durationMs, renewDeadlineMs, retryMs, namespace };
  }
  throw new Error(
    '--leader-elect-lease-duration must be longer than --leader-elect-renew-deadline, ' +
      'and that longer than --leader-elect-retry-period',
  );
}
