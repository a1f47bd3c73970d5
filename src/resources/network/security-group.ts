import { z } from 'zod';
import { unique } from '../../common/collections.ts';
import { immutable } from '../../engine/schema.ts';
import { ports } from '../../openstack/services/ports.ts';
import { securityGroups } from '../../openstack/services/security-groups.ts';
import { description, name, seen, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { portsInTheWay } from './blockers.ts';
import {
  neutronDesired,
  neutronFilter,
  neutronObserved,
  neutronResets,
  neutronStatus,
  neutronWanted,
  projectRef,
} from './fields.ts';
import { DEFAULT_RULES, ruleChanges, ruleSchema, ruleSpecOf } from './security-group-rules.ts';

export const securityGroup = defineResource({
  kind: 'SecurityGroup',
  description: 'A Neutron security group, with its rules.',
  collection: securityGroups,

  spec: z.object({
    name,
    description,
    tags,
    rules: z
      .array(ruleSchema)
      .max(1024)
      .optional()
      .describe("All that is allowed. Neutron's default rules, which let everything out, are removed."),
    stateful: immutable(z.boolean())
      .optional()
      .describe('Whether replies to allowed traffic are allowed too. They are by default.'),
    projectRef,
  }),
  create: (spec) => ({ stateful: spec.stateful, project_id: spec.projectRef?.id }),
  desired: neutronDesired,
  resets: neutronResets,
  holds: (_, env) => Promise.resolve(env.keepsForeign ? [DEFAULT_RULES] : []),
  parts: [ruleChanges],

  filter: z.object(neutronFilter),
  wanted: neutronWanted,

  status: z.object({
    ...neutronStatus,
    stateful: seen.flag('Whether replies to allowed traffic are allowed too.'),
    rules: seen.list('What is allowed.', {
      id: seen.text("The rule's ID."),
      description: seen.text("The rule's description."),
      direction: seen.text('ingress or egress.'),
      ethertype: seen.text('IPv4 or IPv6.'),
      protocol: seen.text('The protocol, unless any is allowed.'),
      portRange: seen.object('The ports, unless all are allowed.', {
        min: seen.count('The first port, or the ICMP type.'),
        max: seen.count('The last port, or the ICMP code.'),
      }),
      remoteIPPrefix: seen.text('The range that the other end is in.'),
      remoteGroupID: seen.text('The group that the other end is in.'),
    }),
  }),
  observed: (found) => ({
    ...neutronObserved(found),
    stateful: found.stateful ?? true,
    rules: found.security_group_rules.map(({ port_range_min: min, port_range_max: max, ...rule }) => ({
      id: rule.id,
      description: rule.description,
      direction: rule.direction,
      ethertype: rule.ethertype,
      protocol: rule.protocol,
      portRange: min || max ? { min: min ?? 0, max: max ?? 0 } : undefined,
      remoteIPPrefix: rule.remote_ip_prefix,
      remoteGroupID: rule.remote_group_id,
    })),
  }),
  // Neutron drops a rule when the group that it names goes.
  async touches(found, env) {
    const remotes = unique(found?.security_group_rules.flatMap((rule) => rule.remote_group_id ?? []) ?? []);
    const groups = await Promise.all(remotes.map((id) => env.read(securityGroups, id)));
    if (found && groups.includes(undefined)) env.cloud.poke(securityGroups, found.id);
  },
  blockers: ({ id }, { api }) =>
    portsInTheWay(api, { security_groups: id }, (port) => port.security_groups?.includes(id) ?? false),
  unblockedBy: [ports],

  existing: {
    spec: (found) => ({
      stateful: found.stateful === false ? false : undefined,
      rules: found.security_group_rules.map(ruleSpecOf),
    }),
    isBuiltIn: (found) => found.name === 'default',
  },
  newborn: () => ({ security_group_rules: [] }),
  quota: ({ rules = [] }) => ({ network: { security_group: 1, security_group_rule: rules.length } }),
  growth: ({ rules = [] }, found) => ({
    network: { security_group_rule: rules.length - found.security_group_rules.length },
  }),
  features: [{ what: 'stateful', extension: 'stateful-security-group' }],
});
