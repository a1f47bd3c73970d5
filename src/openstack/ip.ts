// One spelling for each address and range. Text that is neither is left as it is, for Neutron to refuse by name.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

export function canonicalIp(text: string): string {
  // `isIP` is the stricter: ipaddr.js would take `10.1` and octal numbers too.
  return isIP(text) === 6 && ipaddr.isValid(text) ? ipaddr.parse(text).toString() : text;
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
