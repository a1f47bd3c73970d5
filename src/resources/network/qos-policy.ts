import { z } from 'zod';
import { floatingIps } from '../../openstack/services/floating-ips.ts';
import { networks } from '../../openstack/services/networks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { qosPolicies, slotOf, type QosPolicy } from '../../openstack/services/qos-policies.ts';
import { description, name, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { neutronAttributes, neutronFilter, neutronStatus, neutronWanted, projectRef } from './fields.ts';
import { QOS_RULE_TYPES, qosRuleChanges, qosRuleFields } from './qos-rules.ts';

const ofType = (type: string) => (found: QosPolicy) => found.rules.filter((rule) => rule.type === type);

export const qosPolicy = defineResource({
  kind: 'QosPolicy',
  plural: 'qospolicies',
  group: 'openstack.moorage.dev',
  description: 'A Neutron QoS policy, with its rules. On most clouds only an admin may make one.',
  collection: qosPolicies,

  spec: z.object({
    name,
    description,
    tags,
    ...qosRuleFields,
    shared: z.boolean().optional().describe('Whether every project can use it.'),
    isDefault: z.boolean().optional().describe("Whether its project's new networks get it."),
    projectRef,
  }),
  attributes: {
    name: 'name',
    ...neutronAttributes,
    shared: { from: 'shared', unset: false },
    is_default: { from: 'isDefault', unset: false },
  },

  importing: {
    filter: z.object({
      shared: z.boolean().optional().describe('Matches a shared policy, or one that is not.'),
      isDefault: z.boolean().optional().describe("Matches a project's default policy, or one that is not."),
      ...neutronFilter,
    }),
    wanted: (filter) => ({ ...neutronWanted(filter), shared: filter.shared, is_default: filter.isDefault }),
  },

  status: (seen) => ({
    ...neutronStatus,
    shared: seen.flag('shared', "Whether it is shared with the credentials' project."),
    isDefault: seen.flag('is_default', "Whether its project's new networks get it."),
    bandwidthLimitRules: seen.list(ofType('bandwidth_limit'), 'The most that a port may carry.', (rule) => ({
      direction: rule.text('direction', 'egress or ingress.'),
      maxKbps: rule.count('max_kbps', 'The greatest rate, in kilobits a second.'),
      maxBurstKbps: rule.count((had) => had.max_burst_kbps || undefined, 'The greatest burst, in kilobits.'),
    })),
    minimumBandwidthRules: seen.list(
      ofType('minimum_bandwidth'),
      'The least that a port is guaranteed.',
      (rule) => ({
        direction: rule.text('direction', 'egress or ingress.'),
        minKbps: rule.count('min_kbps', 'The guaranteed rate, in kilobits a second.'),
      }),
    ),
    dscpMark: seen.count(
      (found) => ofType('dscp_marking')(found)[0]?.dscp_mark,
      'The DSCP mark for outgoing packets.',
    ),
  }),

  state: {
    unblockedBy: [ports, networks, floatingIps, qosPolicies],
  },
  changes: {
    parts: [{ from: ['bandwidthLimitRules', 'minimumBandwidthRules', 'dscpMark'], changes: qosRuleChanges }],
  },

  commands: {
    existing: {
      omits: ({ rules }) =>
        rules.filter(({ type }) => !QOS_RULE_TYPES.includes(type)).map((rule) => `${slotOf(rule)} rule`),
    },
    predict: () => ({ rules: [] }),
    features: [{ what: 'QoS policies', extension: 'qos' }],
  },
});
