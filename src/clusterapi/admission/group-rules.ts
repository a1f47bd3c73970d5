import { isIP } from 'node:net';
import { isIcmp, PROTOCOLS } from '../../openstack/services/security-groups.ts';
import type { SecurityGroupRuleSpec } from '../api/kinds.ts';
import { refuseIf } from './refusals.ts';
import * as check from './values.ts';

const WITH_PORTS = ['tcp', 'udp', 'dccp', 'sctp', 'udplite'].map((name) => PROTOCOLS[name]);

export function ruleFaults(rule: SecurityGroupRuleSpec, at: string): string[] {
  const { remoteManagedGroups, remoteGroupID, remoteIPPrefix, etherType } = rule;
  const version = isIP(remoteIPPrefix?.split('/')[0] ?? '');
  return [
    ...refuseIf(
      [remoteManagedGroups?.length, remoteGroupID, remoteIPPrefix].filter(Boolean).length > 1,
      at,
      'only one of remoteManagedGroups, remoteGroupID, or remoteIPPrefix can be set',
    ),
    ...check.shortText(rule.description, `${at}.description`),
    ...check.addressOrCidr(remoteIPPrefix, `${at}.remoteIPPrefix`),
    ...refuseIf(
      version && etherType && etherType !== `IPv${version}`,
      `${at}.etherType`,
      `${etherType} does not suit ${remoteIPPrefix}`,
    ),
    ...trafficFaults(rule, at),
  ];
}

function trafficFaults(rule: SecurityGroupRuleSpec, at: string): string[] {
  const { portRangeMin: min, portRangeMax: max } = rule;
  const protocol = rule.protocol?.toLowerCase() || 'any';
  const number = Object.hasOwn(PROTOCOLS, protocol) ? PROTOCOLS[protocol] : Number(protocol);
  const isKnown =
    Object.hasOwn(PROTOCOLS, protocol) || (/^(0|[1-9]\d*)$/.test(protocol) && Number(protocol) < 256);
  if (!isKnown && protocol !== 'any')
    return [
      `${at}.protocol: ${JSON.stringify(rule.protocol)} is not a protocol, such as tcp, or a number up to 255`,
    ];

  const hasTypes = isIcmp({ protocol, ethertype: 'IPv4' });
  const inRange = check.between(0, hasTypes ? 255 : 65535);
  return [
    ...inRange(min, `${at}.portRangeMin`),
    ...inRange(max, `${at}.portRangeMax`),
    ...refuseIf(
      (min || max) && !hasTypes && !WITH_PORTS.includes(number),
      `${at}.protocol`,
      'ports need a protocol that has them, such as tcp or udp',
    ),
    ...refuseIf(
      !hasTypes && min && max && max < min,
      `${at}.portRangeMax`,
      `${max} is less than portRangeMin, ${min}`,
    ),
    ...refuseIf(hasTypes && max && min === undefined, `${at}.portRangeMin`, 'an ICMP code needs a type'),
  ];
}
