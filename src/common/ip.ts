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

export function isBefore(address: string, other: string): boolean {
  const bytes = (text: string) => Buffer.from(ipaddr.parse(text).toByteArray());
  return bytes(address).compare(bytes(other)) < 0;
}

/** Of an address or a range. */
export function ipVersionOf(text: string): 4 | 6 {
  return text.includes(':') ? 6 : 4;
}
