// What a cluster's subnets may be, and how they may change.
import { canonicalCidr, ipNumber, ipVersionOf, isBefore, isCidr, isWithin } from '../../common/ip.ts';
import type { ManagedSubnet, OpenStackClusterSpec } from '../api/kinds.ts';
import { isAutomatic } from '../cluster/spec.ts';
import { each, refuseEmpty, refuseIf } from './refusals.ts';
import * as check from './values.ts';

type Pool = NonNullable<ManagedSubnet['allocationPools']>[number];

const rangeOf = ({ cidr = '' }: ManagedSubnet) => (isCidr(cidr) ? canonicalCidr(cidr) : undefined);
const firstOf = (range: string) => range.split('/')[0] ?? '';
const lengthOf = (range: string) => Number(range.split('/')[1]);

export function managedSubnetFaults(spec: OpenStackClusterSpec, at: string): string[] {
  const { managedSubnets: subnets = [], managedNetwork: { mtu } = {}, apiServer = {} } = spec;
  const ranges = subnets.map(rangeOf);
  const hasIPv6 = subnets.some((one) => one.ipv6AddressMode ?? ipVersionOf(one.cidr ?? '') === 6);
  const { fixedIP = '', managedLoadBalancer: balancer } = apiServer;
  const isOnOwnNetwork = balancer?.enabled && !balancer.network && !balancer.subnets?.length;
  const versions = new Set(ranges.map((range) => range && ipVersionOf(range)));
  const hasOnly = (version: 4 | 6) => versions.size === 1 && versions.has(version);
  return [
    ...each(subnets, `${at}.managedSubnets`, subnetFaults),
    ...ranges.flatMap((range, n) => {
      const rival = ranges.slice(0, n).find((other) => range && other && overlap(range, other));
      return refuseIf(rival, `${at}.managedSubnets[${n}].cidr`, `overlaps ${rival}`);
    }),
    ...refuseIf(mtu && mtu < 1280 && hasIPv6, `${at}.managedNetwork.mtu`, 'must be 1280 or more for IPv6'),
    ...refuseIf(
      isOnOwnNetwork &&
        subnets
          .filter(isAutomatic)
          .map(rangeOf)
          .some((range) => range && isWithin(fixedIP, range)),
      `${at}.apiServer.fixedIP`,
      'cannot be chosen on a subnet whose addresses come from MAC addresses: use dhcpv6-stateful there',
    ),
    ...refuseIf(
      isOnOwnNetwork && hasOnly(6) && apiServer.enableFloatingIP !== false,
      `${at}.apiServer.enableFloatingIP`,
      'must be false without an IPv4 subnet, since floating IPs are IPv4',
    ),
    ...refuseIf(
      isOnOwnNetwork && balancer.dualStack && (hasOnly(4) || hasOnly(6)),
      `${at}.apiServer.managedLoadBalancer.dualStack`,
      'needs a subnet of each IP version',
    ),
  ];
}

function overlap(range: string, other: string): boolean {
  return isWithin(firstOf(range), other) || isWithin(firstOf(other), range);
}

function subnetFaults(subnet: ManagedSubnet, at: string): string[] {
  const { cidr, subnetPool, prefixLength, ipv6AddressMode: mode, dnsNameservers = [] } = subnet;
  const range = rangeOf(subnet);
  const isIPv4 = range && ipVersionOf(range) === 4;
  const length = range ? lengthOf(range) : (prefixLength ?? 64);
  return [
    ...refuseIf(!cidr && !subnetPool, `${at}.cidr`, 'must not be empty, unless subnetPool is set'),
    ...check.cidr(cidr, `${at}.cidr`),
    ...refuseIf(prefixLength && cidr, `${at}.prefixLength`, 'cannot be set beside cidr'),
    ...refuseIf(mode && isIPv4, `${at}.ipv6AddressMode`, `is for IPv6, and ${cidr} is IPv4`),
    ...refuseIf(
      isAutomatic(subnet) && !isIPv4 && length !== 64,
      `${at}.ipv6AddressMode`,
      `${mode} needs a /64`,
    ),
    ...refuseIf(
      isAutomatic(subnet) && subnet.failureDomains?.length,
      `${at}.failureDomains`,
      `Neutron puts every port on a subnet with ${mode}: use dhcpv6-stateful`,
    ),
    ...check.atMost(16, 'items')(dnsNameservers, `${at}.dnsNameservers`),
    ...each(dnsNameservers, `${at}.dnsNameservers`, (server, item) => [
      ...refuseEmpty(server, item),
      ...check.address(server, item),
    ]),
    ...refuseIf(
      new Set(dnsNameservers).size < dnsNameservers.length,
      `${at}.dnsNameservers`,
      'names a server twice',
    ),
    ...poolFaults(subnet, `${at}.allocationPools`),
  ];
}

/** Pools cannot shrink, so one that Neutron would refuse must never be stored. */
function poolFaults(subnet: ManagedSubnet, at: string): string[] {
  const { allocationPools: pools = [], cidr, subnetPool } = subnet;
  const range = rangeOf(subnet);
  if (subnetPool && !cidr) return refuseIf(pools.length, at, 'cannot be set without cidr');
  const member = (address: string, field: string) => {
    const faults = [...refuseEmpty(address, field), ...check.address(address, field)];
    if (faults.length > 0 || !range) return faults;
    if (!isWithin(address, range)) return [`${field}: ${address} is not in ${cidr}`];
    const purpose = purposeOf(address, range);
    return refuseIf(purpose, field, `${address} is ${purpose}`);
  };
  const faults = each(pools, at, ({ start, end }, pool) => {
    const ends = [...member(start, `${pool}.start`), ...member(end, `${pool}.end`)];
    return ends.length > 0
      ? ends
      : refuseIf(isBefore(end, start), `${pool}.end`, `${end} comes before ${start}`);
  });
  if (faults.length > 0) return faults;
  const overlaps = (pool: Pool, n: number) =>
    pools.slice(0, n).some(({ start, end }) => !isBefore(end, pool.start) && !isBefore(pool.end, start));
  return [
    ...check.atMost(32, 'items')(pools, at),
    ...pools.flatMap((pool, n) => refuseIf(overlaps(pool, n), `${at}[${n}]`, 'overlaps an earlier pool')),
  ];
}

/** What an address is kept for, if no pool may have it. */
function purposeOf(address: string, range: string): string | undefined {
  const place = ipNumber(address) - ipNumber(firstOf(range));
  if (place === 0n) return "the subnet's own address";
  if (ipVersionOf(range) === 6) return undefined;
  if (place === 1n) return "the subnet's gateway";
  return place === 2n ** BigInt(32 - lengthOf(range)) - 1n ? "the subnet's broadcast address" : undefined;
}

/** Whether a subnet's pools still have every address that they had. Pools with a fault are judged by that alone. */
export function poolsHaveGrown(before: ManagedSubnet, after: ManagedSubnet): boolean {
  const [was = [], is = []] = [before.allocationPools, after.allocationPools];
  if (was.length === 0 || is.length === 0) return false;
  if ([before, after].some((subnet) => poolFaults(subnet, '').length > 0)) return true;
  const spans = is.map(({ start, end }) => [ipNumber(start), ipNumber(end)] as const);
  const covers = (from: bigint, to: bigint): boolean =>
    spans.some(([start, end]) => start <= from && from <= end && (to <= end || covers(end + 1n, to)));
  return was.every(({ start, end }) => covers(ipNumber(start), ipNumber(end)));
}
