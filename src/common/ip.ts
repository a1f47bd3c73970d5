import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** An address as OpenStack writes it back. Anything else is left for the cloud to refuse. */
export function canonicalIp(text: string): string {
  return isIP(text) === 6 ? ipaddr.IPv6.parse(text).toRFC5952String() : text;
}

/** Without host bits. A lone address is a range of one. */
export function canonicalCidr(text: string): string {
  const [address = '', length] = text.split('/');
  const version = isIP(address);
  const bits = Number(length ?? (version === 4 ? 32 : 128));
  const range = `${address}/${bits}`;
  if (!version || length === '' || !ipaddr.isValidCIDR(range)) return text;
  return `${(version === 4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(range).toString()}/${bits}`;
}

export function isWithin(address: string, cidr: string): boolean {
  return canonicalCidr(`${address}/${cidr.split('/')[1]}`) === canonicalCidr(cidr);
}

/** An address, a slash, and a prefix length that suits the address. */
export function isCidr(text: string): boolean {
  return isIP(text.split('/')[0] ?? '') !== 0 && ipaddr.isValidCIDR(text);
}

/** An address's place among those of its IP version. */
export function ipNumber(address: string): bigint {
  return BigInt(`0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString('hex')}`);
}

export function isBefore(address: string, other: string): boolean {
  return ipNumber(address) < ipNumber(other);
}

/** Whether an IPv6 address ends in the EUI-64 form of a MAC address, as those of SLAAC do. */
export function isMadeFromMac(address: string, mac = ''): boolean {
  const digits = mac.replaceAll(':', '');
  if (isIP(address) !== 6 || !/^[\da-f]{12}$/i.test(digits)) return false;
  const identifier = BigInt(`0x${digits.slice(0, 6)}fffe${digits.slice(6)}`) ^ (2n << 56n);
  return BigInt.asUintN(64, ipNumber(address)) === identifier;
}

/** Of an address or a range. */
export function ipVersionOf(text: string): 4 | 6 {
  return text.includes(':') ? 6 : 4;
}

/** The fewest ranges that cover the same addresses. */
export function mergedCidrs(cidrs: readonly string[]): string[] {
  const lengthOf = (cidr: string) => Number(cidr.split('/')[1]);
  const parentOf = (cidr: string) => canonicalCidr(`${cidr.split('/')[0]}/${lengthOf(cidr) - 1}`);
  const all = [...new Set(cidrs.map(canonicalCidr))];
  const outer = all.filter(
    (cidr) =>
      !all.some((other) => lengthOf(other) < lengthOf(cidr) && isWithin(cidr.split('/')[0] ?? '', other)),
  );
  const half = outer.find((cidr) =>
    outer.some((other) => other !== cidr && parentOf(other) === parentOf(cidr)),
  );
  return half ? mergedCidrs([...outer, parentOf(half)]) : outer;
}
