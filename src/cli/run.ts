import { Option, type Command } from 'commander';
import { VERSION } from '../operator/version.ts';
import * as go from './go-flags.ts';
import type { RunFlags } from './run-flags.ts';

const IGNORED = {
  'Reconciles wait on no worker: see --cloud-concurrency.': [
    'openstackcluster-concurrency <n>',
    'openstackmachine-concurrency <n>',
    'openstackmachinetemplate-concurrency <n>',
  ],
  'The API server paces its clients itself.': ['kube-api-qps <n>', 'kube-api-burst <n>'],
  "Each cluster's spec names its provider.": ['lb-provider <name>'],
  'No feature is gated.': ['feature-gates <gates>'],
  'Objects are read in whichever version they were stored.': ['skip-crd-migration-phases <phases>'],
  "Profile with Node's own --inspect or --cpu-prof.": ['profiler-address <address>'],
  'The listeners speak HTTP/1.1.': ['enable-http2 [bool]'],
  'Logs are unbuffered JSON on standard error.': [
    'logging-format <format>',
    'log-flush-frequency <duration>',
    'log-json-info-buffer-size <size>',
    'log-json-split-stream [bool]',
    'log-text-info-buffer-size <size>',
    'log-text-split-stream [bool]',
    'vmodule <levels>',
    'zap-devel [bool]',
    'zap-encoder <format>',
    'zap-stacktrace-level <level>',
    'zap-time-encoding <format>',
  ],
};

export function runCommand(): Command {
  const command = new go.GoCommand('run')
    .description('Run the operator, on a kubeconfig or in a pod.')
    .version(VERSION, '--version');
  function flag(
    syntax: string,
    help: string,
    parse?: (text: string, earlier: never) => unknown,
    usual?: string,
  ) {
    const option = new Option(`--${syntax}`, help);
    if (parse) option.argParser(parse as (text: string) => unknown);
    if (usual !== undefined) option.default(option.parseArg?.(usual, undefined) ?? usual, usual);
    command.addOption(option);
  }

  command.optionsGroup('What to look after:');
  flag('kubeconfig <path>', "the cluster; by default KUBECONFIG, ~/.kube/config or the pod's own");
  flag('context <name>', "a context other than the kubeconfig's current one");
  flag('namespace <name>', 'only this namespace; may be repeated', go.list);
  flag('watch-filter <value>', 'only objects whose label cluster.x-k8s.io/watch-filter has this value');
  command.addOption(
    new Option(
      '--cluster-watch-filter <values>',
      "CAPO's --watch-filter: the same, but only for clusters, machines and their templates",
    )
      .argParser(go.list)
      .conflicts('watchFilter'),
  );
  flag('owner-id <id>', 'marks cloud resources as ours; by default the UID of the namespace kube-system');

  command.optionsGroup('OpenStack:');
  flag(
    'observe-period <duration>',
    'how often status is checked against the cloud; 0 is never',
    go.duration,
    '1m',
  );
  flag('default-resync-period <duration>', 'how often drift is repaired; 0 is never', go.duration, '0');
  flag(
    'sync-period <duration>',
    "how often a cluster's network and load balancer are repaired",
    go.duration,
    '10m',
  );
  flag('cloud-concurrency <n>', 'requests at once to each host of a cloud', go.count, '16');
  flag('cloud-qps <n>', 'requests a second to each cloud, sweeps last; 0 is no limit', go.rate, '0');
  flag('scope-cache-max-size <n>', 'credentials that keep their token while unused', go.count, '10');
  flag('allow-networks <cidrs>', 'dial these, even if loopback or link-local', go.list);
  flag('deny-networks <cidrs>', 'never dial these', go.list);
  flag('default-ca-certs <path>', 'the authorities to trust where a Secret has no cacert', go.fileText);
  flag('ca-certs <path>', 'the same', go.fileText);

  command.optionsGroup('Leadership:');
  flag('leader-elect [bool]', 'act only while holding a Lease', go.boolean);
  flag(
    'leader-election-namespace <name>',
    "where the Lease is; by default the pod's or the context's namespace",
  );
  flag(
    'leader-elect-lease-duration <duration>',
    'how long a silent leader is waited for',
    go.duration,
    '15s',
  );
  flag(
    'leader-elect-renew-deadline <duration>',
    'how long a leader acts without renewing',
    go.duration,
    '10s',
  );
  flag(
    'leader-elect-retry-period <duration>',
    'how often the Lease is renewed or tried for',
    go.duration,
    '2s',
  );

  command.optionsGroup('Webhooks:');
  flag(
    'webhook-url <url>',
    'outside the cluster: listen there, and have the API server call it',
    go.httpsOrigin,
  );
  flag('webhook-service <name>', "inside the cluster: the Service, in the pod's namespace, in front of us");
  flag('webhook-host <address>', 'the address to listen on; by default all');
  flag('webhook-port <port>', 'the port to listen on', go.count, '9443');
  flag(
    'webhook-cert-dir <path>',
    'serve tls.crt and tls.key from here, if they exist',
    undefined,
    '/tmp/k8s-webhook-server/serving-certs',
  );

  command.optionsGroup('Probes, metrics and logs:');
  flag('health-probe-bind-address <address>', 'serves /healthz and /readyz; 0 is off', go.address, ':8081');
  flag('health-addr <address>', 'the same', go.address);
  flag('metrics-bind-address <address>', 'serves /metrics; 0 is off', go.address, '0');
  flag('diagnostics-address <address>', 'the same', go.address);
  flag('metrics-secure [bool]', 'serve metrics over HTTPS, to those whom RBAC allows', go.boolean, 'true');
  flag('insecure-diagnostics [bool]', 'the same as --metrics-secure=false', go.boolean);
  flag('tls-min-version <version>', 'for webhooks and metrics', go.tlsVersion, 'VersionTLS12');
  flag('tls-cipher-suites <names>', 'for webhooks and metrics', go.cipherSuites);
  flag('zap-log-level <level>', 'debug, info, warn or error', go.zapLevel);
  flag('v <n>', 'from 4 up, the same as --zap-log-level=debug', go.count);

  command.optionsGroup('Accepted from ORC and CAPO, but of no effect:');
  for (const [why, flags] of Object.entries(IGNORED)) for (const syntax of flags) flag(syntax, why);

  return command.action(async (flags: RunFlags) => (await import('./run-operator.ts')).runOperator(flags));
}
