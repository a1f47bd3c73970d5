import type { SecureVersion } from 'node:tls';
import type { Address } from '../operator/http.ts';

/** Durations are in milliseconds, and the two CA flags hold the file's text. */
export interface RunFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string[];
  watchFilter?: string;
  clusterWatchFilter?: string[];
  ownerId?: string;
  observePeriod: number;
  defaultResyncPeriod: number;
  syncPeriod: number;
  cloudConcurrency: number;
  cloudQps: number;
  scopeCacheMaxSize: number;
  allowNetworks?: string[];
  denyNetworks?: string[];
  defaultCaCerts?: string;
  caCerts?: string;
  leaderElect?: boolean;
  leaderElectionNamespace?: string;
  leaderElectLeaseDuration: number;
  leaderElectRenewDeadline: number;
  leaderElectRetryPeriod: number;
  webhookUrl?: string;
  webhookService?: string;
  webhookHost?: string;
  webhookPort: number;
  webhookCertDir: string;
  healthProbeBindAddress: Address | false;
  healthAddr?: Address | false;
  metricsBindAddress: Address | false;
  diagnosticsAddress?: Address | false;
  metricsSecure: boolean;
  insecureDiagnostics?: boolean;
  tlsMinVersion: SecureVersion;
  tlsCipherSuites?: string[];
  zapLogLevel?: string;
  v?: number;
}
