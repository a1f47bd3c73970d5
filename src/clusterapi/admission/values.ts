// Values that a child, or OpenStack, would refuse later. An empty one is an absent one, as it is to CAPO.
import { isIP } from 'node:net';
import { isCidr } from '../../common/ip.ts';
import type { SubnetParam } from '../api/kinds.ts';
import { each, refuseIf } from './refusals.ts';

type Check<T = string> = (value: T | undefined, at: string) => string[];

function mustBe(what: string, test: (value: string) => unknown): Check {
  return (value, at) => refuseIf(value && !test(value), at, `${JSON.stringify(value)} is not ${what}`);
}

const isAddress = (text: string) => isIP(text) && !text.includes('%');

export const address = mustBe('an IP address', isAddress);
export const cidr = mustBe('a range of addresses, such as 10.0.0.0/24', isCidr);
export const addressOrCidr = mustBe(
  'an IP address or a range, such as 10.0.0.0/24',
  (text) => isAddress(text) || isCidr(text),
);
/** Neutron takes any of the usual separators. */
export const macAddress = mustBe(
  'a MAC address',
  (text) =>
    /^([\da-f]{1,2}([:-][\da-f]{1,2}){5}|[\da-f]{12})$/i.test(text) ||
    /^[\da-f]{12}$/i.test(text.replace(/[.:-]/g, '')),
);
export const nameOfResource = mustBe('a name: it has a comma', (text) => !text.includes(','));

export function atMost(most: number, unit: 'characters' | 'items'): Check<Iterable<unknown>> {
  return (value = [], at) => refuseIf([...value].length > most, at, `must have at most ${most} ${unit}`);
}

export const shortText = atMost(255, 'characters');

export function between(least: number, most: number): Check<number> {
  return (value = least, at) =>
    refuseIf(value < least || value > most, at, `must be from ${least} to ${most}, not ${value}`);
}

export function tags(list: readonly string[] | undefined, at: string, service: 'Neutron' | 'Nova'): string[] {
  const [most, longest] = service === 'Nova' ? [50, 60] : [64, 255];
  return [
    ...atMost(most, 'items')(list, at),
    ...each(list, at, (tag, item) => [
      ...refuseIf(!tag, item, 'must not be empty'),
      ...atMost(longest, 'characters')(tag, item),
      ...refuseIf(
        service === 'Nova' && /[,/]/.test(tag),
        item,
        `Nova takes no comma or slash in the tag ${JSON.stringify(tag)}`,
      ),
    ]),
  ];
}

export const subnetParam: Check<SubnetParam> = ({ filter = {} } = {}, at) => [
  ...addressOrCidr(filter.cidr, `${at}.filter.cidr`),
  ...address(filter.gatewayIP, `${at}.filter.gatewayIP`),
  ...refuseIf(![0, 4, 6].includes(filter.ipVersion ?? 0), `${at}.filter.ipVersion`, 'must be 4 or 6'),
];
