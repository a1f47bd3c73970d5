import type { Clouds } from '../openstack/clouds.ts';
import type { Carrier, TlsSettings } from '../openstack/connection/transport.ts';

export interface ProviderOptions {
  clouds: Clouds;
  /** How often a cluster's parts are repaired. 0 means never. */
  syncPeriodMs: number;
  /** Connects to a workload cluster's API, under the same rules for addresses as a cloud has. */
  dialWorkload?: (tls: TlsSettings) => Carrier;
  /** PEM: what the operator trusts for credentials that bring no `cacert`. */
  defaultCaCerts?: string;
}
