import { z } from 'zod';
import { ipOrCidr, ipVersion, normalCidr } from '../core/addresses.ts';
import { fail, owns } from '../core/http.ts';
import { flag, integer, omit, text, uuid } from '../core/input.ts';
import { collection, described } from './collection.ts';
import {
  requireQuota,
  revise,
  standard,
  type Rule,
  type SecurityGroup,
  type Standard,
  type Store,
} from './store.ts';

const protocolNumbers: Record<string, number> = {
  hopopt: 0,
  ip: 0,
  icmp: 1,
  igmp: 2,
  ipip: 4,
  tcp: 6,
  egp: 8,
  udp: 17,
  dccp: 33,
  'ipv6-encap': 41,
  'ipv6-route': 43,
  'ipv6-frag': 44,
  rsvp: 46,
  gre: 47,
  esp: 50,
  ah: 51,
  'ipv6-icmp': 58,
  icmpv6: 58,
  'ipv6-nonxt': 59,
  'ipv6-opts': 60,
  ospf: 89,
  vrrp: 112,
  pgm: 113,
  sctp: 132,
  udplite: 136,
};
const numberOf = (protocol: string | null) =>
  protocol === null ? null : (protocolNumbers[protocol] ?? Number(protocol));
const among = (protocol: string | null, ...names: string[]) =>
  names.map(numberOf).includes(numberOf(protocol));

const ruleSchema = z.object({
  security_group_id: uuid,
  direction: z.enum(['ingress', 'egress']),
  ethertype: z
    .string()
    .regex(/^ipv[46]$/i)
    .transform((type) => `IPv${type.slice(-1)}`)
    .default('IPv4'),
  description: text.default(''),
  protocol: z
    .union([z.string(), z.int()])
    .transform((protocol) => String(protocol).toLowerCase())
    .nullable()
    .default(null),
  port_range_min: integer(0, 65535).nullable().default(null),
  port_range_max: integer(0, 65535).nullable().default(null),
  remote_ip_prefix: ipOrCidr.nullable().default(null),
  remote_group_id: uuid.nullable().default(null),
  remote_address_group_id: z.null().default(null),
});
type RuleInput = z.infer<typeof ruleSchema>;

const refuse = (type: string, message: string) => fail(400, message, `SecurityGroup${type}`);

function checkPorts({ protocol, port_range_min: min, port_range_max: max }: RuleInput) {
  if (min === null && max === null) return;
  if (protocol === null)
    refuse('ProtocolRequiredWithPorts', 'Must also specify protocol if port range is given.');
  if (among(protocol, 'tcp', 'udp', 'udplite', 'sctp', 'dccp')) {
    if (min === 0 || max === 0) refuse('InvalidPortValue', 'Invalid value for port 0');
    if (min === null || max === null || min > max)
      refuse('InvalidPortRange', 'For TCP/UDP protocols, port_range_min must be <= port_range_max');
  } else if (among(protocol, 'icmp', 'ipv6-icmp')) {
    if (Math.max(min ?? 0, max ?? 0) > 255)
      refuse('InvalidIcmpValue', 'Invalid value for ICMP type or code. It must be 0 to 255.');
    if (min === null)
      refuse(
        'MissingIcmpType',
        `ICMP code (port-range-max) ${max} is provided but ICMP type (port-range-min) is missing.`,
      );
  } else {
    refuse(
      'InvalidProtocolForPort',
      `Port cannot be specified for protocol ${protocol}. Ports are only supported for dccp, sctp, tcp, udp, udplite.`,
    );
  }
}

/** Checks a rule, and rewrites it as Neutron stores it. */
function normalized(given: RuleInput) {
  const input = { ...given, protocol: given.protocol === 'any' ? null : given.protocol };
  const { protocol, ethertype, remote_ip_prefix: prefix } = input;
  if (
    protocol !== null &&
    !(protocol in protocolNumbers) &&
    !(/^\d+$/.test(protocol) && Number(protocol) <= 255)
  ) {
    const names = Object.keys(protocolNumbers).sort().join("', '");
    refuse(
      'RuleInvalidProtocol',
      `Security group rule protocol ${protocol} not supported. Only protocol values (None, 'any', '${names}') and integer representations [0 to 255] are supported.`,
    );
  }
  checkPorts(input);
  if (
    ethertype === 'IPv4' &&
    among(protocol, 'ipv6-encap', 'ipv6-frag', 'ipv6-icmp', 'ipv6-nonxt', 'ipv6-opts', 'ipv6-route')
  ) {
    refuse('EthertypeConflictWithProtocol', `Invalid ethertype IPv4 for protocol ${protocol}.`);
  }
  if (prefix && `IPv${ipVersion(prefix)}` !== ethertype)
    refuse('RuleParameterConflict', `Conflicting value ethertype ${ethertype} for CIDR ${prefix}`);
  if (prefix && input.remote_group_id) {
    refuse(
      'MultipleRemoteEntites',
      'Only one of remote_ip_prefix or remote_group_id or remote_address_group_id may be provided.',
    );
  }
  const icmp6 =
    protocol === '1' ? '58' : protocol === 'icmp' || protocol === 'icmpv6' ? 'ipv6-icmp' : protocol;
  return {
    ...input,
    ...(input.port_range_min === 1 &&
      input.port_range_max === 65535 && { port_range_min: null, port_range_max: null }),
    protocol: ethertype === 'IPv6' ? icmp6 : protocol,
    remote_ip_prefix: prefix && (prefix.includes('/') ? prefix : normalCidr(prefix)),
    normalized_cidr: prefix && normalCidr(prefix),
  };
}

/** Equal for rules that admit the same traffic. */
const meaning = (rule: Rule) =>
  [
    rule.direction,
    rule.ethertype,
    numberOf(rule.protocol),
    rule.port_range_min,
    rule.port_range_max,
    rule.remote_group_id,
    rule.remote_ip_prefix?.replace(/^(0\.0\.0\.0|::)\/0$/, ''),
  ].join();

export function createGroup(store: Store, base: Standard, input: Partial<SecurityGroup>) {
  const group = { ...base, name: '', stateful: true, shared: false, ...input };
  const isDefault = group.name === 'default';
  for (const direction of isDefault ? ['egress', 'ingress'] : ['egress']) {
    for (const ethertype of ['IPv4', 'IPv6']) {
      const remote_group_id = direction === 'ingress' ? group.id : null;
      const rule = normalized(
        ruleSchema.parse({ security_group_id: group.id, direction, ethertype, remote_group_id }),
      );
      store.rules.save({
        ...standard(store, group.project_id),
        ...rule,
        description: null,
        revision_number: 0,
      });
    }
  }
  return store.securityGroups.save(group);
}

/** A project's `default` group, which appears when it is first needed. */
export const defaultGroup = (store: Store, projectId: string) =>
  store.securityGroups.by('defaultOf', projectId)[0] ??
  createGroup(store, standard(store, projectId), { name: 'default', description: 'Default security group' });

export function deleteGroup(store: Store, group: SecurityGroup) {
  const naming = store.rules.by('remote_group_id', group.id);
  for (const id of new Set(naming.map((rule) => rule.security_group_id)))
    revise(store, store.securityGroups, store.securityGroups.get(id));
  store.rules.delete(...store.rules.by('security_group_id', group.id), ...naming);
  store.securityGroups.delete(group);
}

const ruleView = (store: Store, rule: Rule) => ({
  ...rule,
  belongs_to_default_sg: store.securityGroups.get(rule.security_group_id).name === 'default',
});

const groupSchema = z
  .object({
    ...described,
    name: text.transform((name) =>
      name.toLowerCase() === 'default'
        ? fail(409, 'Default security group already exists.', 'SecurityGroupDefaultAlreadyExists')
        : name,
    ),
    stateful: flag,
  })
  .partial();

export function securityGroups(store: Store) {
  const refuseIfUsed = ({ id }: SecurityGroup) => {
    if (store.ports.count('security_groups', id) > 0)
      fail(409, `Security Group ${id} in use.`, 'SecurityGroupInUse');
  };
  return collection({
    singular: 'security_group',
    table: store.securityGroups,
    creation: groupSchema,
    changes: groupSchema,
    readOnly: ['shared', 'security_group_rules'],
    beforeList: ({ projectId }) => projectId && defaultGroup(store, projectId),
    create(input, base) {
      defaultGroup(store, base.project_id);
      requireQuota(store, store.rules, 'security_group_rule', base.project_id, 2);
      return createGroup(store, base, input);
    },
    update(group, input) {
      if (group.name === 'default' && 'name' in input)
        fail(409, 'Updating default security group not allowed.', 'SecurityGroupCannotUpdateDefault');
      if (input.stateful === !group.stateful) refuseIfUsed(group);
      return input;
    },
    remove(group, caller) {
      refuseIfUsed(group);
      if (group.name === 'default' && !caller.admin) {
        fail(
          409,
          'Insufficient rights for removing default security group.',
          'SecurityGroupCannotRemoveDefault',
        );
      }
      deleteGroup(store, group);
    },
    view: (group) => ({
      ...group,
      security_group_rules: store.rules
        .by('security_group_id', group.id)
        .map((rule) => ruleView(store, rule)),
    }),
  });
}

export const rules = (store: Store) =>
  collection({
    singular: 'security_group_rule',
    table: store.rules,
    creation: ruleSchema,
    changes: z.object({}),
    readOnly: ['normalized_cidr', 'belongs_to_default_sg'],
    untagged: true,
    shared: (rule, caller) => owns(caller, store.securityGroups.get(rule.security_group_id).project_id),
    checkBulk(bulk) {
      if (new Set(bulk.map((rule) => rule.security_group_id)).size > 1) {
        refuse('NotSingleGroupRules', 'Only allowed to update rules for one security profile at a time');
      }
    },
    create(input, base, caller) {
      const visible = (id: string) => store.securityGroups.get(id, (group) => owns(caller, group.project_id));
      const rule = { ...base, ...normalized(input), revision_number: 0 };
      const group = visible(rule.security_group_id);
      if (rule.remote_group_id) visible(rule.remote_group_id);
      const twin = store.rules
        .by('security_group_id', group.id)
        .find((other) => meaning(other) === meaning(rule));
      if (twin)
        fail(409, `Security group rule already exists. Rule id is ${twin.id}.`, 'SecurityGroupRuleExists');
      revise(store, store.securityGroups, group);
      return store.rules.save(rule);
    },
    update: () => ({}),
    remove: (rule) =>
      void revise(store, store.securityGroups, store.securityGroups.get(rule.security_group_id)),
    view: (rule) => omit(ruleView(store, rule), ['tags']),
  });
