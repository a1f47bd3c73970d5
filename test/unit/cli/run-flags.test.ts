import { expect, test } from 'vitest';
import { runCommand } from '../../../src/cli/run.ts';
import { leaseName } from '../../../src/operator/operator.ts';

function parse(line) {
  const command = runCommand()
    .exitOverride()
    .configureOutput({ writeErr() {} })
    .action(() => {});
  return command.parse(line.split(/\s+/), { from: 'user' }).opts();
}

test.each([
  [
    '--leader-elect',
    { leaderElect: true, metricsSecure: true, metricsBindAddress: false, observePeriod: 60_000 },
  ],
  ['--leader-elect --metrics-secure=false', { leaderElect: true, metricsSecure: false }],
  ['-leader-elect=F', { leaderElect: false }],
  ['--leader_elect=true', { leaderElect: true }],
  ['--v=2', { v: 2 }],
  ['-v=2', { v: 2 }],
  ['-v 2', { v: 2 }],
  ['-v2', { v: 2 }],
  ['-namespace a --namespace=b,c', { namespace: ['a', 'b', 'c'] }],
  ['--namespace=', { namespace: [] }],
  ['--cluster-watch-filter=a,b', { clusterWatchFilter: ['a', 'b'] }],
  ['--watch-filter=a_b', { watchFilter: 'a_b' }],
  ['--cloud-qps=20', { cloudQps: 20 }],
  ['--sync-period=1h30m', { syncPeriod: 5_400_000 }],
  ['--health-addr=:9440', { healthAddr: { port: 9440 } }],
  ['--diagnostics-address [::1]:8080', { diagnosticsAddress: { host: '::1', port: 8080 } }],
  ['--zap-log-level=3 --zap-devel', { zapLogLevel: 'debug' }],
  [
    '--feature-gates=PriorityQueue=true,AutoScaleFromZero=false --insecure-diagnostics=true',
    { insecureDiagnostics: true },
  ],
  ['--tls-min-version=VersionTLS13', { tlsMinVersion: 'TLSv1.3' }],
  [
    '--tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256,TLS_RSA_WITH_AES_256_CBC_SHA,TLS_AES_128_GCM_SHA256',
    {
      tlsCipherSuites: [
        'ECDHE-RSA-AES128-GCM-SHA256',
        'ECDHE-ECDSA-CHACHA20-POLY1305',
        'AES256-SHA',
        'TLS_AES_128_GCM_SHA256',
      ],
    },
  ],
])('%s', (line, flags) => expect(parse(line)).toMatchObject(flags));

test.each([
  ['--observe-period=60', 'a duration such as'],
  ['--leader-elect=yes', 'true or false'],
  ['--health-addr=8081', 'HOST:PORT'],
  ['--health-addr=:70000', 'HOST:PORT'],
  ['--webhook-url=http://127.0.0.1:9443', 'https://HOST:PORT'],
  ['--webhook-url=https://127.0.0.1:9443/hooks', 'https://HOST:PORT'],
  ['--cloud-concurrency=many', 'a whole number'],
  ['--ca-certs=/no/such/file', 'a file that can be read'],
  ['--tls-cipher-suites=TLS_ROT13', 'not TLS_ROT13'],
  ['--leader-elects', 'unknown option'],
])('%s is refused', (line, message) => expect(() => parse(line)).toThrow(message));

test('installations share a Lease only if they watch the same objects', () => {
  const scopes = [{}, { namespaces: ['a'] }, { namespaces: ['a', 'b'] }, { watchFilter: 'a' }];
  expect(new Set(scopes.map(leaseName)).size).toBe(scopes.length);
  expect(leaseName({ namespaces: ['b', 'a', 'b'] })).toBe(leaseName({ namespaces: ['a', 'b'] }));
});
