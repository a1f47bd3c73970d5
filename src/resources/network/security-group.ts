import { z } from 'zod';
import { unique } from '../../common/collections.ts';
import { editOnly } from '../../engine/schema.ts';
import { markOf, withoutMark } from '../../openstack/marks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { securityGroups } from '../../openstack/services/security-groups.ts';
import { description, name, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { portsInTheWay } from './blockers.ts';
import { neutronAttributes, neutronFilter, neutronStatus, neutronWanted, projectRef } from './fields.ts';
import { DEFAULT_RULES, ruleChanges, ruleSchema, ruleSpecOf, trafficStatus } from './security-group-rules.ts';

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
      .describe(
        "All that is allowed, beside what SecurityGroupRule objects add. Neutron's default rules, which let everything out, are removed.",
      ),
    stateful: editOnly(z.boolean())
      .optional()
      .describe(
        'Whether replies to allowed traffic are allowed too. They are by default. Neutron refuses a change while a port has the group.',
      ),
    projectRef,
  }),
  attributes: { name: 'name', ...neutronAttributes, stateful: { from: 'stateful', unset: true } },

  importing: {
    filter: z.object(neutronFilter),
    wanted: neutronWanted,
  },

  status: (seen) => ({
    ...neutronStatus,
    stateful: seen.flag(
      (found) => found.stateful ?? true,
      'Whether replies to allowed traffic are allowed too.',
    ),
    rules: seen.list(
      (found) => found.security_group_rules.map(withoutMark),
      'What is allowed.',
      (rule) => ({ id: rule.text('id', "The rule's ID."), ...trafficStatus }),
    ),
  }),

  state: {
    // Neutron drops a rule when the group that it names goes.
    async touches(found, env) {
      const remotes = unique(found?.security_group_rules.flatMap((rule) => rule.remote_group_id ?? []) ?? []);
      const groups = await Promise.all(remotes.map((id) => env.read(securityGroups, id)));
      if (found && groups.includes(undefined)) env.cloud.poke(securityGroups, found.id);
    },
    unblockedBy: [ports],
  },
  creation: {
    holds: (_, env) => Promise.resolve(env.keepsForeign ? [DEFAULT_RULES] : []),
  },
  changes: {
    parts: [{ from: ['rules'], changes: ruleChanges }],
  },
  deletion: {
    blockers: ({ id }, { api }) =>
      portsInTheWay(api, { security_groups: id }, (port) => port.security_groups?.includes(id) ?? false),
  },

  commands: {
    existing: {
      spec: (found) => ({
        stateful: found.stateful === false ? false : undefined,
        rules: found.security_group_rules.filter((rule) => !markOf(rule)).map(ruleSpecOf),
      }),
      isBuiltIn: (found) => found.name === 'default',
    },
    predict: () => ({ security_group_rules: [] }),
    quota: ({ rules = [] }) => ({ network: { security_group: 1, security_group_rule: rules.length } }),
    growth: ({ rules = [] }, found) => ({
      network: { security_group_rule: rules.length - found.security_group_rules.length },
    }),
    features: [{ what: 'stateful', extension: 'stateful-security-group' }],
  },
});
