// A QoS policy's rules. There is one of each type and direction, and it is changed in place.
import { z } from 'zod';
import { int32, listBy } from '../../engine/schema.ts';
import { unlessMissing } from '../../openstack/errors.ts';
import {
  putQosRule,
  removeQosRule,
  slotOf,
  type QosPolicy,
  type QosRule,
} from '../../openstack/services/qos-policies.ts';
import type { Change } from '../definition.ts';
import { satisfies } from '../diff.ts';
import type { Env } from '../env.ts';

const direction = z.enum(['egress', 'ingress']).default('egress').describe('Out of the server, or into it.');
const inEachDirection = <Shape extends z.ZodRawShape>(shape: Shape) =>
  listBy(['direction'], z.object({ direction, ...shape }))
    .max(2)
    .optional();

const DSCP_MARKS = [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 44, 46, 48, 56];

export const qosRuleFields = {
  bandwidthLimitRules: inEachDirection({
    maxKbps: int32().min(0).describe('The greatest rate, in kilobits a second.'),
    maxBurstKbps: int32()
      .min(0)
      .optional()
      .describe('The greatest burst, in kilobits. By default the switch chooses.'),
  }).describe('The most that a port may carry.'),
  minimumBandwidthRules: inEachDirection({
    minKbps: int32().min(0).describe('The guaranteed rate, in kilobits a second.'),
  }).describe('The least that a port is guaranteed.'),
  dscpMark: z
    .literal(DSCP_MARKS)
    .meta({ type: 'integer', format: 'int32' })
    .optional()
    .describe('The DSCP mark for outgoing packets.'),
};

type Spec = z.output<z.ZodObject<typeof qosRuleFields>>;

/** Rules of any other type are left alone. */
export const QOS_RULE_TYPES = ['bandwidth_limit', 'minimum_bandwidth', 'dscp_marking'];

function rulesOf({ bandwidthLimitRules = [], minimumBandwidthRules = [], dscpMark }: Spec): QosRule[] {
  return [
    ...bandwidthLimitRules.map((rule) => ({
      type: 'bandwidth_limit',
      direction: rule.direction,
      max_kbps: rule.maxKbps,
      max_burst_kbps: rule.maxBurstKbps ?? 0,
    })),
    ...minimumBandwidthRules.map((rule) => ({
      type: 'minimum_bandwidth',
      direction: rule.direction,
      min_kbps: rule.minKbps,
    })),
    ...(dscpMark === undefined ? [] : [{ type: 'dscp_marking', dscp_mark: dscpMark }]),
  ];
}

function inWords(rule: QosRule | undefined): string | undefined {
  if (!rule) return undefined;
  const burst = rule.max_burst_kbps ? ` with bursts of ${rule.max_burst_kbps}` : '';
  return `${slotOf(rule)} ${rule.max_kbps ?? rule.min_kbps ?? rule.dscp_mark}${burst}`;
}

export function qosRuleChanges(spec: Spec, { id, rules }: QosPolicy, env: Env): Change[] {
  const wanted = rulesOf(spec);
  const slots = wanted.map(slotOf);
  const present = (rule: QosRule) => rules.find((had) => slotOf(had) === slotOf(rule));
  const isOurs = (had: QosRule) =>
    env.keepsForeign ? env.held('rule').includes(slotOf(had)) : QOS_RULE_TYPES.includes(had.type);
  const surplus = rules.filter((had) => !slots.includes(slotOf(had)) && isOurs(had));
  const wrong = wanted.filter((rule) => !satisfies(present(rule), rule));
  // Neutron refuses a guarantee above the limit, even between two calls. So one that falls goes first.
  const falls = (rule: QosRule) => (rule.min_kbps ?? Infinity) < (present(rule)?.min_kbps ?? 0);
  const holds = env.keepsForeign ? slots : [];
  return [
    {
      differences: [
        ...wrong.map((rule) => ({ field: 'rules', desired: inWords(rule), actual: inWords(present(rule)) })),
        ...surplus.map((had) => ({ field: 'rules', desired: undefined, actual: inWords(had) })),
      ],
      async apply() {
        await env.recordHolds({ rule: [...env.held('rule'), ...holds] });
        for (const had of surplus) await unlessMissing(removeQosRule(env.api, id, had));
        for (const rule of [...wrong.filter(falls), ...wrong.filter((each) => !falls(each))])
          await putQosRule(env.api, id, rule, present(rule)?.id);
        await env.recordHolds({ rule: holds });
      },
    },
  ];
}
