import type { RestCollection } from '../collection.ts';
import type { Source } from '../source.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export interface Network extends NeutronResource {
  status: string;
  admin_state_up: boolean;
  shared: boolean;
  subnets: string[];
  mtu?: number;
  dns_domain?: string;
  port_security_enabled?: boolean;
  availability_zone_hints?: string[];
  'router:external'?: boolean;
  'provider:network_type'?: string;
  'provider:physical_network'?: string | null;
  'provider:segmentation_id'?: number | null;
}

export const networks: RestCollection<Network> = {
  ...neutron<Network>({ noun: 'network', path: 'networks', one: 'network', many: 'networks' }),
  unrest: (network) => (network?.status === 'BUILD' ? 'changing' : undefined),
  isUsed: (network) => network.subnets.length > 0,
};

/** There is one list, whatever the key. Unlike a search, it is not asked for again and again while it is empty. */
export const externalNetworks: Source<Network[]> = {
  get: (api) => networks.list(api, { 'router:external': true }),
};
