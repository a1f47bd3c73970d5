// A group's rules. Neutron cannot change a rule, so they are only added and removed.
import { z } from 'zod';
import { digest } from '../../common/json.ts';
import { int32, rule } from '../../engine/schema.ts';
import type { Api } from '../../openstack/api.ts';
import { isFault, unlessMissing } from '../../openstack/errors.ts';
import { markOf } from '../../openstack/marks.ts';
import {
  isIcmp,
  mayOverlap,
  PROTOCOLS,
  securityGroupRules,
  trafficKey,
  type SecurityGroup,
  type SecurityGroupRule,
  type Traffic,
} from '../../openstack/services/security-groups.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import { cidr, description } from '../fields.ts';
import type { Hold } from '../holds.ts';
import { ref, type Resolved } from '../refs.ts';
import { seenIn } from '../seen.ts';

const port = int32().min(0).max(65535).optional();
const protocols = ['any', ...Object.keys(PROTOCOLS), ...Array.from({ length: 256 }, (_, n) => String(n))];

export const ruleFields = {
  description,
  direction: z.enum(['ingress', 'egress']).optional().describe('In or out. The default is ingress.'),
  ethertype: z.enum(['IPv4', 'IPv6']).describe('The IP version, which must suit `remoteIPPrefix`.'),
  protocol: z
    .enum(protocols)
    .optional()
    .describe('A name such as `tcp`, a number from 0 to 255 in quotes, or `any`, which is the default.'),
  portRange: z
    .object({
      min: port.describe('The first port, or the ICMP type.'),
      max: port.describe('The last port, or the ICMP code.'),
    })
    .optional()
    .describe('The ports, by default all. One end alone is that one port. An end that is 0 sets no limit.'),
  remoteIPPrefix: cidr.optional().describe('The other end is in this range. By default it is anywhere.'),
  remoteGroupRef: ref('SecurityGroup', { guard: false, needs: 'id', late: true })
    .optional()
    .describe('The other end is a port in this group, which may be this group itself.'),
};

const whenOneOf = (names: string, end: string) =>
  `!has(self.protocol) || !(self.protocol in [${names}]) || !has(self.portRange) || !has(self.portRange.${end})`;

const CHECKS = [
  [
    `${whenOneOf("'tcp', 'udp', 'dccp', 'sctp', 'udplite'", 'max')} || !has(self.portRange.min) || self.portRange.min <= self.portRange.max`,
    'portRangeMax should be equal or greater than portRange.min',
  ],
  ...['min', 'max'].map(
    (end) =>
      [
        `${whenOneOf("'icmp', 'icmpv6', 'ipv6-icmp'", end)} || self.portRange.${end} <= 255`,
        `When protocol is ICMP or ICMPv6 portRange.${end} should be between 0 and 255`,
      ] as const,
  ),
  [
    '!has(self.remoteIPPrefix) || !has(self.remoteGroupRef)',
    'at most one of remoteIPPrefix and remoteGroupRef may be set',
  ],
] as const;

export function checked<S extends z.ZodType>(schema: S): S {
  return CHECKS.reduce((ruled, [cel, message]) => rule(ruled, cel, message), schema);
}

export const ruleSchema = checked(z.object(ruleFields).meta({ minProperties: 1 }));

const seen = seenIn<SecurityGroupRule>();

export const trafficStatus = {
  description: seen.text('description', "The rule's description."),
  direction: seen.text('direction', 'ingress or egress.'),
  ethertype: seen.text('ethertype', 'IPv4 or IPv6.'),
  protocol: seen.text('protocol', 'The protocol, unless any is allowed.'),
  portRange: seen.object(
    ({ port_range_min: min, port_range_max: max }) =>
      min || max ? { min: min ?? 0, max: max ?? 0 } : undefined,
    'The ports, unless all are allowed.',
    (range) => ({
      min: range.count('min', 'The first port, or the ICMP type.'),
      max: range.count('max', 'The last port, or the ICMP code.'),
    }),
  ),
  remoteIPPrefix: seen.text('remote_ip_prefix', 'The range that the other end is in.'),
  remoteGroupID: seen.text('remote_group_id', 'The group that the other end is in.'),
};

type RuleSpec = Resolved<z.output<typeof ruleSchema>>;
type Rule = Traffic & Pick<SecurityGroupRule, 'description'>;

function portsOf({ portRange: { min, max } = {}, ...spec }: RuleSpec): Partial<Traffic> {
  if (!min && !max) return {};
  if (isIcmp(spec)) return { port_range_min: min, port_range_max: max || undefined };
  return { port_range_min: (min ?? max) || 1, port_range_max: max === 0 ? 65535 : (max ?? min) };
}

export function ruleOf(spec: RuleSpec): Rule {
  return {
    description: spec.description,
    direction: spec.direction ?? 'ingress',
    ethertype: spec.ethertype,
    // Only recent releases know the word.
    protocol: spec.protocol === 'any' ? undefined : spec.protocol,
    ...portsOf(spec),
    remote_ip_prefix: spec.remoteIPPrefix,
    remote_group_id: spec.remoteGroupRef?.id,
  };
}

/** The other way: a rule as a spec would say it. */
export function ruleSpecOf(had: Rule) {
  return {
    description: had.description,
    direction: had.direction,
    ethertype: had.ethertype,
    protocol: had.protocol,
    portRange: { min: had.port_range_min, max: had.port_range_max },
    remoteIPPrefix: had.remote_ip_prefix,
    remoteGroupRef: had.remote_group_id,
  };
}

/** Until the rules are first applied, those that Neutron gave a new group count as ours, and so are removed. */
export const DEFAULT_RULES: Hold = {
  kind: 'default-rules',
  id: '',
  label: 'the default rules',
  shared: true,
};

const holdOf = (traffic: Traffic) => digest(trafficKey(traffic), 12);

/** Those that a SecurityGroupRule made, here or in another installation, or has adopted. */
async function withObjects(rules: SecurityGroupRule[], env: Env): Promise<SecurityGroupRule[]> {
  const claims = await Promise.all(
    rules.map(async (had) => markOf(had) ?? (await env.managerOf('SecurityGroupRule', had.id))),
  );
  return rules.filter((_, n) => claims[n]);
}

export async function ruleChanges(
  { rules = [] }: { rules?: RuleSpec[] },
  group: SecurityGroup,
  env: Env,
): Promise<Change[]> {
  // Neutron refuses two rules for the same traffic. The first of them stands for both.
  const wanted = new Map(
    rules
      .toReversed()
      .map(ruleOf)
      .map((each) => [trafficKey(each), each]),
  );
  const present = new Map(group.security_group_rules.map((each) => [trafficKey(each), each]));
  const isOurs = (had: Traffic) =>
    !env.keepsForeign || env.held('default-rules').length > 0 || env.held('rule').includes(holdOf(had));
  const isRight = (had: SecurityGroupRule) => {
    const asked = wanted.get(trafficKey(had));
    return asked !== undefined && (asked.description ?? had.description) === had.description;
  };
  const unasked = group.security_group_rules.filter(
    (had) => !isRight(had) && (wanted.has(trafficKey(had)) || isOurs(had)),
  );
  const spared = await withObjects(unasked, env);
  const surplus = unasked.filter((had) => !spared.includes(had));
  const right = new Set([...group.security_group_rules.filter(isRight), ...spared].map(trafficKey));
  const missing = [...wanted].flatMap(([key, each]) => (right.has(key) ? [] : [each])).toReversed();
  const holds = env.keepsForeign ? [...wanted.values()].map(holdOf) : [];
  return [
    {
      differences: [
        ...missing.map((each) => ({ field: 'rules', desired: inWords(each), actual: undefined })),
        ...surplus.map((each) => ({ field: 'rules', desired: undefined, actual: inWords(each) })),
      ],
      async apply() {
        await env.recordHolds({ rule: [...env.held('rule'), ...holds] });
        await exchange(env.api, group, surplus, missing, (each) => present.has(trafficKey(each)));
        await env.recordHolds({ rule: holds, 'default-rules': [] });
      },
    },
  ];
}

/** The new rules come first, so that a mistake in one removes nothing, and what is allowed before and after keeps flowing. */
async function exchange(
  api: Api,
  { id, project_id }: SecurityGroup,
  surplus: SecurityGroupRule[],
  missing: Rule[],
  hasTwin: (rule: Rule) => boolean,
): Promise<void> {
  const left = new Set(surplus);
  async function remove(test: (had: SecurityGroupRule) => boolean) {
    // In turn, since each call locks the group.
    for (const had of surplus.filter(test)) {
      if (left.delete(had)) await unlessMissing(securityGroupRules.remove(api, had));
    }
  }
  async function add(rules: Rule[]) {
    const security_group_rules = rules.map((each) => ({ ...each, security_group_id: id, project_id }));
    if (rules.length > 0) await securityGroupRules.call(api, 'POST', [], { security_group_rules });
  }

  const fresh = missing.filter((each) => !hasTwin(each));
  const reworded = missing.filter(hasTwin);
  const isReworded = (had: Traffic) => reworded.some((each) => trafficKey(each) === trafficKey(had));
  const addAfter = (goes: (had: SecurityGroupRule) => boolean) => async (error: unknown) => {
    if (!isFault(error, 'quota') || ![...left].some(goes)) throw error;
    await remove(goes);
    await add(fresh);
  };
  // With no room for both, the old must go first: those that nothing replaces, and then the rest if that can make room.
  await add(fresh)
    .catch(addAfter((had) => !missing.some((each) => mayOverlap(each, had))))
    .catch((error: unknown) => {
      const replaced = [...left].filter((had) => !isReworded(had));
      return addAfter((had) => replaced.length >= fresh.length && replaced.includes(had))(error);
    });
  // Only a new description cannot be had without a gap, because Neutron takes it for a duplicate.
  await remove(isReworded);
  await add(reworded);
  await remove(() => true);
}

export function inWords(each: Rule): string {
  const { port_range_min: min, port_range_max: max } = each;
  return [
    each.direction,
    each.ethertype,
    each.protocol ?? 'any',
    [min, max === min ? null : max].filter((end) => end != null).join('-'),
    each.direction === 'ingress' ? 'from' : 'to',
    each.remote_ip_prefix ?? each.remote_group_id ?? each.remote_address_group_id ?? 'anywhere',
    each.description && `(${each.description})`,
  ]
    .filter(Boolean)
    .join(' ');
}
