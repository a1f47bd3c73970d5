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

export function canonicalPool({ start, end }: Subnet['allocation_pools'][number]) {
  return { start: canonicalIp(start), end: canonicalIp(end) };
}

export function canonicalRoute({ destination, nexthop }: Subnet['host_routes'][number]) {
  return { destination: canonicalCidr(destination), nexthop: canonicalIp(nexthop) };
}

/** Neutron keeps some of these as they were spelled, and respells others. */
function canonicalAddressing(subnet: Subnet): Subnet {
  return {
    ...subnet,
    gateway_ip: subnet.gateway_ip && canonicalIp(subnet.gateway_ip),
    allocation_pools: subnet.allocation_pools.map(canonicalPool),
    dns_nameservers: subnet.dns_nameservers.map(canonicalIp),
    host_routes: subnet.host_routes.map(canonicalRoute),
  };
}

export const subnets: RestCollection<Subnet> = neutron<Subnet>({
  noun: 'subnet',
  path: 'subnets',
  one: 'subnet',
  many: 'subnets',
  tidy: canonicalAddressing,
});
