import type { Clouds } from '../openstack/clouds.ts';

export interface ProviderOptions {
  clouds: Clouds;
  /** How often a cluster's parts are repaired. 0 means never. */
  syncPeriodMs: number;
}
