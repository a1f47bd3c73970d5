import type { RestCollection } from '../collection.ts';
import type { Source } from '../source.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export interface Segment {
  'provider:network_type'?: string;
  'provider:physical_network'?: string | null;
  'provider:segmentation_id'?: number | null;
}

/** It shows a lone segment as its own attributes, and several as `segments`. Only an admin sees either. */
export interface Network extends NeutronResource, Segment {
  status: string;
  admin_state_up: boolean;
  shared: boolean;
  subnets: string[];
  mtu?: number;
  dns_domain?: string;
  port_security_enabled?: boolean;
  availability_zone_hints?: string[];
  'router:external'?: boolean;
  qos_policy_id?: string | null;
  segments?: Segment[];
}

export function segmentsOf(network: Network): Segment[] | undefined {
  if (!network['provider:network_type']) return network.segments;
  return [
    {
      'provider:network_type': network['provider:network_type'],
      'provider:physical_network': network['provider:physical_network'],
      'provider:segmentation_id': network['provider:segmentation_id'],
    },
  ];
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
