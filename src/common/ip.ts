import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** An address as OpenStack writes it back. Anything else is left for the cloud to refuse. */
export function canonicalIp(text: string): string {
  return isIP(text) === 6 ? ipaddr.IPv6.parse(text).toRFC5952String() : text;
}
