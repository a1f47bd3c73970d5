import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';

export const ipVersion = (ip: string) => (ip.includes(':') ? 6 : 4);

export const toNumber = (ip: string) =>
  ipaddr
    .parse(ip)
    .toByteArray()
    .reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);

export function toAddress(value: bigint, version: number) {
  const hex = value.toString(16).padStart(version === 4 ? 8 : 32, '0');
  return ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]).toString();
}

export function isCidr(text: string) {
  const [, ip = '', prefix] = /^(.+)\/(\d{1,3})$/.exec(text) ?? [];
  return isIP(ip) !== 0 && Number(prefix) <= (ipVersion(ip) === 4 ? 32 : 128);
}

/** The range of a CIDR, or of a single address. */
export function rangeOf(cidr: string) {
  const version = ipVersion(cidr);
  const bits = version === 4 ? 32 : 128;
  const [ip = '', prefix = bits] = cidr.split('/');
  const size = 1n << BigInt(bits - Number(prefix));
  const first = (toNumber(ip) / size) * size;
  return { version, prefix: Number(prefix), first, last: first + size - 1n };
}

export function normalCidr(cidr: string) {
  const { first, version, prefix } = rangeOf(cidr);
  return `${toAddress(first, version)}/${prefix}`;
}

export function overlaps(one: string, other: string) {
  const [a, b] = [rangeOf(one), rangeOf(other)];
  return a.version === b.version && a.first <= b.last && b.first <= a.last;
}

/** The address that SLAAC derives from a MAC address. */
export function eui64(cidr: string, mac: string) {
  const hex = mac.replaceAll(':', '');
  return toAddress(
    rangeOf(cidr).first | (BigInt(`0x${hex.slice(0, 6)}fffe${hex.slice(6)}`) ^ (1n << 57n)),
    6,
  );
}

const complaint = (what: string) => ({
  error: (issue: { input: unknown }) => `'${String(issue.input)}' is not a valid ${what}`,
});

export const ipAddress = z
  .string()
  .refine((text) => isIP(text) !== 0, complaint('IP address'))
  .transform((ip) => ipaddr.parse(ip).toString());
export const cidr = z.string().refine(isCidr, complaint('IP subnet'));
export const ipOrCidr = z.string().refine((text) => isIP(text) !== 0 || isCidr(text), complaint('IP subnet'));
export const macAddress = z
  .string()
  .regex(/^[\da-f]{2}([:-][\da-f]{2}){5}$/i, complaint('MAC address'))
  .transform((mac) => mac.toLowerCase().replaceAll('-', ':'));
