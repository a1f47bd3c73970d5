import { z } from 'zod';
import { unique } from '../../common/collections.ts';
import { immutable, text } from '../../engine/schema.ts';
import {
  securityGroupRules,
  securityGroups,
  trafficKey,
  type SecurityGroup,
  type SecurityGroupRule,
  type Traffic,
} from '../../openstack/services/security-groups.ts';
import { mismatch } from '../attributes.ts';
import { filterDescription } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { neutronStatus } from './fields.ts';
import { checked, inWords, ruleFields, ruleOf, ruleSpecOf, trafficStatus } from './security-group-rules.ts';

/** Neutron respells these, so each field is compared by the traffic that it means. */
const RESPELLED: Record<string, (keyof Traffic)[]> = {
  protocol: ['protocol'],
  portRange: ['port_range_min', 'port_range_max'],
  remoteIPPrefix: ['remote_ip_prefix'],
};

/** One of the four that a project's `default` group is born with. */
function isNeutronsOwn(rule: SecurityGroupRule): boolean {
  const isOpen = rule.direction === 'egress' || rule.remote_group_id === rule.security_group_id;
  return isOpen && !rule.protocol && !rule.remote_ip_prefix;
}

export const securityGroupRule = defineResource({
  kind: 'SecurityGroupRule',
  group: 'openstack.moorage.dev',
  description:
    "One rule in a security group that another object or team owns. The group's own repair leaves it. Neutron cannot change a rule.",
  columns: [
    { name: 'Group', jsonPath: '.spec.resource.securityGroupRef', description: 'The group that it is in.' },
  ],
  collection: securityGroupRules,

  spec: immutable(
    checked(
      z.object({
        securityGroupRef: ref('SecurityGroup').describe('The group that it is in.'),
        ...ruleFields,
        description: text(1, 213)
          .optional()
          .describe('A description, for people. Its length leaves room for the mark.'),
        remoteGroupRef: ref('SecurityGroup').optional().describe('The other end is a port in this group.'),
      }),
    ),
  ),
  attributes: {
    security_group_id: 'securityGroupRef',
    description: { from: 'description', unset: '' },
    direction: { from: 'direction', value: (spec) => spec.direction ?? 'ingress' },
    ethertype: 'ethertype',
    remote_group_id: { from: 'remoteGroupRef', unset: null },
  },

  importing: {
    filter: z.object({
      securityGroupRef: ref('SecurityGroup').describe('Matches a rule of this group.'),
      description: filterDescription,
      direction: ruleFields.direction.describe('Matches this direction.'),
      ethertype: ruleFields.ethertype.optional().describe('Matches this IP version.'),
      protocol: text(1, 32).optional().describe('Matches this protocol, as Neutron spells it.'),
    }),
    wanted: ({ securityGroupRef, ...filter }) => ({ ...filter, security_group_id: securityGroupRef.id }),
  },

  status: (seen) => ({
    securityGroupID: seen.text('security_group_id', 'The group that it is in.'),
    ...trafficStatus,
    groupIDs: seen.set(
      (found) => unique([found.security_group_id, found.remote_group_id ?? []].flat()),
      'The groups that Neutron would delete it with: its own, and that of the other end.',
    ),
    projectID: neutronStatus.projectID,
    createdAt: neutronStatus.createdAt,
  }),

  state: {
    // A group lists its rules.
    touches(found, { cloud, object }) {
      const former = object.status?.resource?.securityGroupID;
      if (found) {
        const until = (group?: SecurityGroup) =>
          group?.security_group_rules.some(({ id }) => id === found.id) ?? true;
        cloud.expect(securityGroups, found.security_group_id, { label: found.id, until }, { renew: false });
      } else if (typeof former === 'string') cloud.poke(securityGroups, former);
    },
    unblockedBy: [securityGroups, securityGroupRules],
  },
  creation: {
    request: async (spec, env) => ({
      ...ruleOf(spec),
      project_id: (await env.read(securityGroups, spec.securityGroupRef.id))?.project_id,
    }),
    namesake: (spec) => ({ security_group_id: spec.securityGroupRef.id, traffic: trafficKey(ruleOf(spec)) }),
    compare(spec, found) {
      const asked = ruleOf({ ...spec, remoteGroupRef: undefined });
      return Object.entries(RESPELLED).flatMap(([field, attributes]) => {
        const meant = { ...found, ...Object.fromEntries(attributes.map((name) => [name, asked[name]])) };
        return trafficKey(meant) === trafficKey(found)
          ? []
          : mismatch(field, {
              field: attributes.join(', '),
              desired: inWords(meant),
              actual: inWords(found),
            });
      });
    },
  },
  deletion: {
    goesWith: { SecurityGroup: 'groupIDs' },
  },

  commands: {
    existing: {
      spec: ruleSpecOf,
      // Every other group is written with its rules in it.
      isBuiltIn: (found) => !found.belongs_to_default_sg || isNeutronsOwn(found),
    },
    quota: () => ({ network: { security_group_rule: 1 } }),
  },
});
