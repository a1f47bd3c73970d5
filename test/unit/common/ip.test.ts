import { expect, test } from 'vitest';
import { canonicalCidr, canonicalIp, isWithin } from '../../../src/common/ip.ts';

test.each([
  ['2001:DB8:0:0::01', '2001:db8::1'],
  ['10.0.0.1', '10.0.0.1'],
  ['010.0.0.1', '010.0.0.1'],
  ['10.1', '10.1'],
  ['router', 'router'],
])('the address %s is spelled %s', (given, canonical) => expect(canonicalIp(given)).toBe(canonical));

test.each([
  ['10.1.2.3/8', '10.0.0.0/8'],
  ['10.1.2.3', '10.1.2.3/32'],
  ['2001:DB8::5/064', '2001:db8::/64'],
  ['::1', '::1/128'],
  ['10.0.0.0/33', '10.0.0.0/33'],
  ['10.0.0.0/', '10.0.0.0/'],
  ['', ''],
])('the range %s is spelled %s', (given, canonical) => expect(canonicalCidr(given)).toBe(canonical));

test('an address is within its own range only', () => {
  const ranges = ['10.0.0.0/23', '10.0.0.0/24', '::/0', ''];
  expect(ranges.filter((range) => isWithin('10.0.1.9', range))).toEqual(['10.0.0.0/23']);
});
