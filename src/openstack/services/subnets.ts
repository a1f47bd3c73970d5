import type { RestCollection } from '../collection.ts';
import { canonicalCidr, canonicalIp } from '../../common/ip.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export interface Subnet extends NeutronResource {
  network_id: string;
  ip_version: number;
  cidr: string;
  gateway_ip: string | null;
  enable_dhcp: boolean;
  allocation_pools: { start: string; end: string }[];
  dns_nameservers: string[];
  host_routes: { destination: string; nexthop: string }[];
  ipv6_address_mode?: string | null;
  ipv6_ra_mode?: string | null;
  subnetpool_id?: string | null;
  dns_publish_fixed_ip?: boolean;
}

type Addressing = Partial<
  Pick<Subnet, 'gateway_ip' | 'allocation_pools' | 'dns_nameservers' | 'host_routes'>
>;

/** Neutron keeps some of these as they were spelled, and respells others. */
export function canonicalAddressing<T extends Addressing>(subnet: T): T {
  return {
    ...subnet,
    gateway_ip: subnet.gateway_ip && canonicalIp(subnet.gateway_ip),
    allocation_pools: subnet.allocation_pools?.map(({ start, end }) => ({
      start: canonicalIp(start),
      end: canonicalIp(end),
    })),
    dns_nameservers: subnet.dns_nameservers?.map(canonicalIp),
    host_routes: subnet.host_routes?.map(({ destination, nexthop }) => ({
      destination: canonicalCidr(destination),
      nexthop: canonicalIp(nexthop),
    })),
  };
}

export const subnets: RestCollection<Subnet> = neutron<Subnet>({
  noun: 'subnet',
  path: 'subnets',
  one: 'subnet',
  many: 'subnets',
  tidy: canonicalAddressing,
});
