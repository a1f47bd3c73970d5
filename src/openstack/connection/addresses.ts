import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Network = [Address, number];

export interface AddressPolicy {
  /** Whether an IP address may be dialled. Anything that is not one may not. */
  permits(address: string): boolean;
}

/** This machine and its link: unspecified, loopback, link-local (the metadata service), multicast, broadcast. */
const REFUSED_BY_DEFAULT = [
  '0.0.0.0/8',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '224.0.0.0/4',
  '255.255.255.255/32',
  '::/96',
  'fe80::/10',
  'ff00::/8',
];

/** IPv6 prefixes whose last 32 bits are the IPv4 address that is reached: mapped, and NAT64. */
const CARRIERS = ['::ffff:0:0', '64:ff9b::'].map((prefix) => ipaddr.IPv6.parse(prefix));

/** The narrowest listed network that holds an address decides, and `deny` wins a tie. Then come the defaults. */
export function addressPolicy({
  allow,
  deny,
}: {
  allow: readonly string[];
  deny: readonly string[];
}): AddressPolicy {
  const rules = [
    ...deny.map((cidr) => ({ network: requireNetwork(cidr), permits: false })),
    ...allow.map((cidr) => ({ network: requireNetwork(cidr), permits: true })),
  ].sort((a, b) => b.network[1] - a.network[1]);
  rules.push(...REFUSED_BY_DEFAULT.map((cidr) => ({ network: requireNetwork(cidr), permits: false })));
  return {
    permits: (address) =>
      isIP(address) !== 0 && (rules.find(({ network }) => contains(network, address))?.permits ?? true),
  };
}

function requireNetwork(cidr: string): Network {
  const network = parseNetwork(cidr.trim());
  if (!network) throw new Error(`${JSON.stringify(cidr)} is not a network such as 10.0.0.0/8 or fd00::/8`);
  return network;
}

/** A CIDR, or one address. */
export function parseNetwork(cidr: string): Network | undefined {
  const [, text = '', length] = /^([^/%]+)(?:%[^/]+)?(?:\/(\d{1,3}))?$/.exec(cidr) ?? [];
  // ipaddr.js alone would also take 127.1 and 0x7f000001.
  if (!isIP(text)) return undefined;
  const address = ipaddr.parse(text);
  const width = address.toByteArray().length * 8;
  const bits = Number(length ?? width);
  if (bits > width) return undefined;
  const carried = width === 128 && bits >= 96 && CARRIERS.some((carrier) => address.match(carrier, 96));
  return carried ? [ipaddr.fromByteArray(address.toByteArray().slice(12)), bits - 96] : [address, bits];
}

export function contains([first, bits]: Network, text: string): boolean {
  const address = parseNetwork(text)?.[0];
  return address?.kind() === first.kind() && address.match(first, bits);
}

/** A URL's host as sockets and `isIP` take it: without an IPv6 literal's brackets or a name's final dot. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, '');
}
