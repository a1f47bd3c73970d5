import { sortBy } from '../../common/collections.ts';
import { toQuery, type RestCollection } from '../collection.ts';
import { afterDescription } from '../marks.ts';
import { canonicalCidr } from '../../common/ip.ts';
import { unchangedById } from './neutron-lists.ts';
import { MAX_DESCRIPTION, neutron, type NeutronResource } from './neutron.ts';

/** What a rule lets through. */
export interface Traffic {
  direction: string;
  ethertype: string;
  protocol?: string | null;
  /** For ICMP, the type and the code. */
  port_range_min?: number | null;
  port_range_max?: number | null;
  remote_ip_prefix?: string | null;
  remote_group_id?: string | null;
  remote_address_group_id?: string | null;
}

export interface SecurityGroupRule extends NeutronResource, Traffic {
  security_group_id: string;
  belongs_to_default_sg?: boolean;
}

export interface SecurityGroup extends NeutronResource {
  stateful?: boolean;
  security_group_rules: SecurityGroupRule[];
}

const groups = neutron<SecurityGroup>({
  noun: 'security group',
  path: 'security-groups',
  one: 'security_group',
  many: 'security_groups',
  extension: 'security-group',
  outline: [],
  // Neutron lists rules in no fixed order, and a new order is no news.
  tidy: (group) => ({ ...group, security_group_rules: sortBy(group.security_group_rules, trafficKey) }),
});

export const securityGroups: RestCollection<SecurityGroup> = {
  ...groups,
  unchanged: (api, known) => unchangedById(api, groups, known),
};

const rules = neutron<SecurityGroupRule>({
  noun: 'security group rule',
  path: 'security-group-rules',
  one: 'security_group_rule',
  many: 'security_group_rules',
  extension: 'security-group',
  // What it lets through serves as the name that it lacks.
  tidy: (rule) => ({ ...rule, traffic: trafficKey(rule) }),
});

export const securityGroupRules: RestCollection<SecurityGroupRule> = {
  ...rules,
  find: (api, wanted) => rules.list(api, toQuery(wanted, ['security_group_id', 'project_id'])),
  // A rule takes no tags and no update.
  marking: {
    atCreation: [afterDescription(MAX_DESCRIPTION)],
    afterwards: () => [],
    search: (api, _, project_id) => rules.list(api, { project_id }),
  },
};

/** The names that Neutron knows, with IANA's numbers. */
export const PROTOCOLS: Readonly<Record<string, number>> = {
  ah: 51,
  dccp: 33,
  egp: 8,
  esp: 50,
  gre: 47,
  hopopt: 0,
  icmp: 1,
  icmpv6: 58,
  igmp: 2,
  ip: 0,
  ipip: 4,
  'ipv6-encap': 41,
  'ipv6-frag': 44,
  'ipv6-icmp': 58,
  'ipv6-nonxt': 59,
  'ipv6-opts': 60,
  'ipv6-route': 43,
  ospf: 89,
  pgm: 113,
  rsvp: 46,
  sctp: 132,
  tcp: 6,
  udp: 17,
  udplite: 136,
  vrrp: 112,
};

const ICMP = 1;
const ICMPV6 = 58;

/** Undefined stands for any protocol. */
export function protocolNumber({ protocol, ethertype }: Pick<Traffic, 'protocol' | 'ethertype'>) {
  if (!protocol || protocol === 'any') return undefined;
  const number = PROTOCOLS[protocol] ?? Number(protocol);
  return number === ICMP && ethertype === 'IPv6' ? ICMPV6 : number;
}

export function isIcmp(traffic: Pick<Traffic, 'protocol' | 'ethertype'>): boolean {
  const number = protocolNumber(traffic);
  return number === ICMP || number === ICMPV6;
}

/** Equal for rules that let the same traffic through, however they are spelled. */
export function trafficKey(traffic: Traffic): string {
  const { direction, ethertype, port_range_min: min, port_range_max: max } = traffic;
  const allPorts = min === 1 && max === 65535;
  const prefix = canonicalCidr(traffic.remote_ip_prefix ?? '');
  return [
    direction,
    ethertype,
    protocolNumber(traffic),
    ...(allPorts ? [null, null] : [min, max]),
    prefix.endsWith('/0') ? '' : prefix,
    traffic.remote_group_id,
    traffic.remote_address_group_id,
  ].join();
}

/** False only where no packet could match both rules. */
export function mayOverlap(a: Traffic, b: Traffic): boolean {
  const protocols = [protocolNumber(a), protocolNumber(b)];
  const sameProtocol = protocols[0] === protocols[1] || protocols.some((number) => !number);
  return a.direction === b.direction && a.ethertype === b.ethertype && sameProtocol;
}
