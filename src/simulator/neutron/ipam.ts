import { z } from 'zod';
import { eui64, ipAddress, overlaps, rangeOf, toAddress, toNumber } from '../core/addresses.ts';
import { fail } from '../core/http.ts';
import { uuid } from '../core/input.ts';
import { invalidInput, owners, type FixedIp, type Port, type Store, type Subnet } from './store.ts';

export const fixedIpRequests = z.array(z.strictObject({ subnet_id: uuid, ip_address: ipAddress }).partial());

type Requester = Pick<Port, 'id' | 'network_id' | 'mac_address' | 'device_owner' | 'fixed_ips'>;

/** Whether hosts work out their own addresses, so that every port has one. */
export const isAutomatic = (subnet: Subnet) =>
  [subnet.ipv6_address_mode, subnet.ipv6_ra_mode].some(
    (mode) => mode === 'slaac' || mode === 'dhcpv6-stateless',
  );

export const holderOf = (store: Store, subnetId: string, ip: string) =>
  store.ports.by('address', `${subnetId}/${ip}`)[0];

/** Carries on from the last address handed out, so that filling a subnet takes linear time. */
function nextFree(store: Store, subnet: Subnet, taken: FixedIp[]): FixedIp | undefined {
  const cursor = store.cursors.get(subnet) ?? -1n;
  const pools = subnet.allocation_pools.map(({ start, end }) => ({
    start: toNumber(start),
    end: toNumber(end),
  }));
  const ahead = pools.map(({ start, end }) => ({ start: start > cursor ? start : cursor + 1n, end }));
  for (const { start, end } of [...ahead, ...pools]) {
    for (let value = start; value <= end; value++) {
      const ip_address = toAddress(value, subnet.ip_version);
      if (holderOf(store, subnet.id, ip_address) || taken.some((ip) => ip.ip_address === ip_address))
        continue;
      store.cursors.set(subnet, value);
      return { subnet_id: subnet.id, ip_address };
    }
  }
  return undefined;
}

function firstFree(store: Store, port: Requester, subnets: Subnet[], taken: FixedIp[]) {
  for (const subnet of subnets) {
    const found = nextFree(store, subnet, taken);
    if (found) return found;
  }
  return fail(
    409,
    `No more IP addresses available on network ${port.network_id}.`,
    'IpAddressGenerationFailure',
  );
}

function isHostOf(subnet: Subnet, ip: string) {
  const { first, last, version } = rangeOf(subnet.cidr);
  const reserved = version === 4 && last - first > 1n ? [first, last] : [];
  return overlaps(subnet.cidr, ip) && !reserved.includes(toNumber(ip));
}

function subnetFor(store: Store, port: Requester, { subnet_id, ip_address }: Partial<FixedIp>) {
  if (!subnet_id) {
    const ip = ip_address ?? invalidInput('IP allocation requires subnet_id or ip_address');
    return (
      store.subnets.by('network_id', port.network_id).find((subnet) => isHostOf(subnet, ip)) ??
      fail(
        400,
        `IP address ${ip} is not a valid IP for any of the subnets on the specified network.`,
        'InvalidIpForNetwork',
      )
    );
  }
  const subnet = store.subnets.get(subnet_id);
  if (subnet.network_id !== port.network_id) {
    invalidInput(
      `Failed to create port on network ${port.network_id}, because fixed_ips included invalid subnet ${subnet_id}`,
    );
  }
  if (ip_address && !isHostOf(subnet, ip_address)) {
    fail(400, `IP address ${ip_address} is not a valid IP for the specified subnet.`, 'InvalidIpForSubnet');
  }
  return subnet;
}

/** The addresses for a port: those asked for, or else one of each IP version. They are held once the port is saved. */
export function allocate(store: Store, port: Requester, requests?: Partial<FixedIp>[]): FixedIp[] {
  const subnets = store.subnets.by('network_id', port.network_id);
  const automatic = (subnet: Subnet) => ({
    subnet_id: subnet.id,
    ip_address: eui64(subnet.cidr, port.mac_address),
  });
  const result: FixedIp[] = [];

  if (!requests) {
    for (const version of [4, 6]) {
      const pooled = subnets.filter((subnet) => subnet.ip_version === version && !isAutomatic(subnet));
      if (pooled.length > 0) result.push(firstFree(store, port, pooled, result));
    }
    return [...result, ...subnets.filter(isAutomatic).map(automatic)];
  }

  // Exact addresses first, so that a free choice cannot take one of them.
  for (const request of requests.toSorted((a, b) => Number(!a.ip_address) - Number(!b.ip_address))) {
    const subnet = subnetFor(store, port, request);
    const { ip_address } = request;
    if (!ip_address) {
      const kept = port.fixed_ips.find(
        (ip) => ip.subnet_id === subnet.id && !result.some((other) => other.ip_address === ip.ip_address),
      );
      result.push(
        kept ?? (isAutomatic(subnet) ? automatic(subnet) : firstFree(store, port, [subnet], result)),
      );
      continue;
    }
    if (
      isAutomatic(subnet) &&
      port.device_owner !== owners.interface &&
      ip_address !== automatic(subnet).ip_address
    ) {
      invalidInput(
        `IPv6 address ${ip_address} cannot be directly assigned to a port on subnet ${subnet.id} as the subnet is configured for automatic addresses`,
      );
    }
    const holder = holderOf(store, subnet.id, ip_address);
    if ((holder && holder.id !== port.id) || result.some((ip) => ip.ip_address === ip_address)) {
      fail(
        409,
        `IP address ${ip_address} already allocated in subnet ${subnet.id}`,
        'IpAddressAlreadyAllocated',
      );
    }
    result.push({ subnet_id: subnet.id, ip_address });
  }
  // Whatever was asked for, a host is on every automatic subnet, but for one that this request takes it off.
  const handled = [...result, ...port.fixed_ips].map((ip) => ip.subnet_id);
  const implied = subnets.filter((subnet) => isAutomatic(subnet) && !handled.includes(subnet.id));
  return port.device_owner === owners.interface ? result : [...result, ...implied.map(automatic)];
}
