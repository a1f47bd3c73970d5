import { z } from 'zod';
import {
  cidr,
  eui64,
  ipAddress,
  ipVersion,
  isCidr,
  normalCidr,
  overlaps,
  rangeOf,
  toAddress,
  toNumber,
} from '../core/addresses.ts';
import { fail, owns, type Caller } from '../core/http.ts';
import { flag, integer, text, uuid } from '../core/input.ts';
import { collection, described } from './collection.ts';
import { holderOf, isAutomatic } from './ipam.ts';
import { requireMtu, visibleNetwork } from './networks.ts';
import {
  badRequest,
  disallowed,
  invalidInput,
  owners,
  revise,
  type Range,
  mayUse,
  type Store,
  type Subnet,
} from './store.ts';
import { rangeFromPool } from './subnet-pools.ts';

const ipv6Mode = z.enum(['slaac', 'dhcpv6-stateful', 'dhcpv6-stateless']);

const changes = z
  .object({
    ...described,
    gateway_ip: ipAddress.nullable(),
    allocation_pools: z.array(z.strictObject({ start: ipAddress, end: ipAddress })),
    dns_nameservers: z
      .array(ipAddress)
      .nullable()
      .transform((servers) => servers ?? []),
    host_routes: z
      .array(z.strictObject({ destination: cidr, nexthop: ipAddress }))
      .nullable()
      .transform((routes) => routes ?? []),
    enable_dhcp: flag,
    service_types: z.array(text),
    dns_publish_fixed_ip: flag,
  })
  .partial();

const creation = changes.extend({
  network_id: uuid,
  ip_version: integer(4, 6).pipe(z.literal([4, 6])),
  cidr: z.string().optional(),
  subnetpool_id: z.string().nullish(),
  prefixlen: integer(0).optional(),
  ipv6_address_mode: ipv6Mode.optional(),
  ipv6_ra_mode: ipv6Mode.optional(),
});

/** Accepted and forgotten, as on a cloud with no DNS service. */
const unpublished = { dns_publish_fixed_ip: false };

function usableRange(block: string) {
  const { first, last, version } = rangeOf(block);
  return last - first < 2n ? { first, last } : { first: first + 1n, last: version === 4 ? last - 1n : last };
}

/** Every usable address but the gateway. */
function defaultPools(block: string, gateway: string | null): Range[] {
  const { first, last } = usableRange(block);
  const gap = gateway ? toNumber(gateway) : -1n;
  const pieces: [bigint, bigint][] =
    gap < first || gap > last
      ? [[first, last]]
      : [
          [first, gap - 1n],
          [gap + 1n, last],
        ];
  const address = (value: bigint) => toAddress(value, ipVersion(block));
  return pieces
    .filter(([start, end]) => start <= end)
    .map(([start, end]) => ({ start: address(start), end: address(end) }));
}

function checkPools({ cidr: block, gateway_ip, allocation_pools }: Subnet) {
  const { first, last } = usableRange(block);
  const pools = allocation_pools.map(({ start, end }) => ({
    name: `${start}-${end}`,
    start: toNumber(start),
    end: toNumber(end),
  }));
  for (const pool of pools) {
    if (pool.start > pool.end)
      fail(400, `The allocation pool ${pool.name} is not valid.`, 'InvalidAllocationPool');
    if (pool.start < first || pool.end > last) {
      fail(
        400,
        `The allocation pool ${pool.name} spans beyond the subnet cidr ${block}.`,
        'OutOfBoundsAllocationPool',
      );
    }
    const rival = pools.find((other) => other !== pool && other.start <= pool.end && pool.start <= other.end);
    if (rival)
      fail(
        409,
        `Found overlapping allocation pools: ${pool.name} ${rival.name} for subnet ${block}.`,
        'OverlappingAllocationPools',
      );
    if (gateway_ip && pool.start <= toNumber(gateway_ip) && toNumber(gateway_ip) <= pool.end) {
      fail(
        409,
        `Gateway ip ${gateway_ip} conflicts with allocation pool ${pool.name}.`,
        'GatewayConflictWithAllocationPools',
      );
    }
  }
}

function check(subnet: Subnet, { dns_nameservers = [], host_routes = [] }: z.infer<typeof changes>) {
  const { ip_version, ipv6_address_mode, ipv6_ra_mode, enable_dhcp } = subnet;
  const addresses = {
    cidr: [subnet.cidr],
    gateway_ip: subnet.gateway_ip ? [subnet.gateway_ip] : [],
    dns_nameserver: dns_nameservers,
    nexthop: host_routes.map((route) => route.nexthop),
    destination: host_routes.map((route) => route.destination),
  };
  for (const [name, values] of Object.entries(addresses)) {
    const stray = values.find((value) => ipVersion(value) !== ip_version);
    if (stray) invalidInput(`${name} '${stray}' does not match the ip_version '${ip_version}'`);
  }
  if (dns_nameservers.length > 5)
    fail(
      400,
      `Unable to complete operation for ${subnet.id}. The number of DNS nameservers exceeds the limit 5.`,
      'DNSNameServersExhausted',
    );
  if (host_routes.length > 20)
    fail(
      400,
      `Unable to complete operation for ${subnet.id}. The number of host routes exceeds the limit 20.`,
      'HostRoutesExhausted',
    );
  if (enable_dhcp && rangeOf(subnet.cidr).prefix > (ip_version === 4 ? 30 : 126)) {
    invalidInput('Subnet has a prefix length that is incompatible with DHCP service enabled');
  }
  if (enable_dhcp && overlaps(subnet.cidr, '127.0.0.0/8'))
    invalidInput('Loopback IP subnet is not supported if enable_dhcp is True');
  if (ipv6_address_mode ?? ipv6_ra_mode) {
    if (ip_version === 4)
      invalidInput(
        `${ipv6_ra_mode ? 'ipv6_ra_mode' : 'ipv6_address_mode'} is not valid when ip_version is 4`,
      );
    if (!enable_dhcp)
      invalidInput('ipv6_ra_mode or ipv6_address_mode cannot be set when enable_dhcp is set to False');
    if (ipv6_address_mode && ipv6_ra_mode && ipv6_address_mode !== ipv6_ra_mode) {
      invalidInput(
        `ipv6_ra_mode set to '${ipv6_ra_mode}' with ipv6_address_mode set to '${ipv6_address_mode}' is not valid. If both attributes are set, they must be the same value`,
      );
    }
    if (isAutomatic(subnet) && rangeOf(subnet.cidr).prefix !== 64) {
      invalidInput(
        `Invalid CIDR ${subnet.cidr} for IPv6 address mode. OpenStack uses the EUI-64 address format, which requires the prefix to be /64`,
      );
    }
  }
  checkPools(subnet);
}

function rangeFor(store: Store, caller: Caller, input: z.infer<typeof creation>): string {
  const { cidr: given, prefixlen, subnetpool_id, allocation_pools } = input;
  if (given && prefixlen) badRequest('subnets', 'cidr and prefixlen must not be supplied together');
  if (given && !isCidr(given)) invalidInput(`${given} is not in a CIDR format`);
  const block = given && normalCidr(given);
  if (!subnetpool_id)
    return block ?? badRequest('subnets', 'a subnetpool must be specified in the absence of a cidr');
  if (!block && allocation_pools)
    badRequest('subnets', 'allocation_pools allowed only for specific subnet requests.');
  return rangeFromPool(store, caller, subnetpool_id, { ...input, cidr: block });
}

function isShared(store: Store, subnet: Subnet, caller: Caller) {
  const network = store.networks.get(subnet.network_id);
  return network['router:external'] || mayUse(store, caller)(network);
}

export const visibleSubnet = (store: Store, caller: Caller, id: string) =>
  store.subnets.get(id, (subnet) => owns(caller, subnet.project_id) || isShared(store, subnet, caller));

export const subnets = (store: Store) =>
  collection({
    singular: 'subnet',
    table: store.subnets,
    creation,
    changes,
    readOnly: ['router:external'],
    adminOnly: ['service_types'],
    filters: {
      shared: (subnet, [wanted = '']) =>
        store.networks.get(subnet.network_id).shared === /^true$/i.test(wanted),
    },
    shared: (subnet, caller) => isShared(store, subnet, caller),

    create(input, base, caller) {
      const network = visibleNetwork(store, caller, input.network_id);
      if (!owns(caller, network.project_id)) disallowed('create_subnet');
      const block = rangeFor(store, caller, input);
      const version = ipVersion(block);
      const isFirstUsable = version === 4 || !input.cidr;
      const { gateway_ip = toAddress((isFirstUsable ? usableRange : rangeOf)(block).first, version) } = input;
      const { prefixlen: _used, subnetpool_id = null, ...given } = input;
      const subnet = {
        ...base,
        name: '',
        enable_dhcp: true,
        ipv6_address_mode: null,
        ipv6_ra_mode: null,
        dns_nameservers: [],
        host_routes: [],
        service_types: [],
        ...given,
        ...unpublished,
        subnetpool_id,
        cidr: block,
        gateway_ip,
        allocation_pools: input.allocation_pools?.length
          ? input.allocation_pools
          : defaultPools(block, gateway_ip),
        revision_number: 0,
      };
      check(subnet, input);
      requireMtu(network.id, network.mtu, version);
      const siblings = store.subnets.by('network_id', network.id);
      if (siblings.some((other) => other.ip_version === version && other.subnetpool_id !== subnetpool_id)) {
        fail(
          400,
          'Subnets hosted on the same network must be allocated from the same subnet pool.',
          'NetworkSubnetPoolAffinityError',
        );
      }
      if (siblings.some((other) => overlaps(other.cidr, block))) {
        invalidInput(
          `Requested subnet with cidr: ${block} for network: ${network.id} overlaps with another subnet`,
        );
      }
      revise(store, store.networks, network);
      for (const port of isAutomatic(subnet) ? store.ports.by('network_id', network.id) : []) {
        const address = { subnet_id: subnet.id, ip_address: eui64(block, port.mac_address) };
        if (!port.device_owner.startsWith('network:'))
          revise(store, store.ports, port, { fixed_ips: [...port.fixed_ips, address] });
      }
      return store.subnets.save(subnet);
    },

    update(subnet, input) {
      check({ ...subnet, ...input }, input);
      const { gateway_ip } = subnet;
      const holder =
        gateway_ip &&
        input.gateway_ip !== undefined &&
        input.gateway_ip !== gateway_ip &&
        holderOf(store, subnet.id, gateway_ip);
      if (holder && holder.device_owner === owners.interface) {
        fail(
          409,
          `Current gateway ip ${gateway_ip} already in use by port ${holder.id}. Unable to update.`,
          'GatewayIpInUse',
        );
      }
      return { ...input, ...unpublished };
    },

    remove(subnet) {
      const ports = store.ports.by('subnet', subnet.id);
      if (ports.some((port) => !isAutomatic(subnet) || port.device_owner === owners.interface)) {
        fail(
          409,
          `Unable to complete operation on subnet ${subnet.id}: One or more ports have an IP allocation from this subnet.`,
          'SubnetInUse',
        );
      }
      for (const port of ports)
        revise(store, store.ports, port, {
          fixed_ips: port.fixed_ips.filter((ip) => ip.subnet_id !== subnet.id),
        });
      revise(store, store.networks, store.networks.get(subnet.network_id));
    },

    view: (subnet) => ({
      ...subnet,
      'router:external': store.networks.get(subnet.network_id)['router:external'],
    }),
  });
