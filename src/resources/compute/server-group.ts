import { z } from 'zod';
import { immutable, int32, rule } from '../../engine/schema.ts';
import { serverGroups } from '../../openstack/services/server-groups.ts';
import { filterName, name } from '../fields.ts';
import { defineResource } from '../kind.ts';

const spec = z.object({
  name,
  policy: z
    .enum(['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity'])
    .describe('Whether its servers share a host or avoid each other. A soft policy is only a preference.'),
  rules: z
    .object({
      maxServerPerHost: int32().optional().describe('How many of its servers may share one host.'),
    })
    .optional()
    .describe('Refines the anti-affinity policy.'),
});

export const serverGroup = defineResource({
  kind: 'ServerGroup',
  description: 'A Nova server group, which keeps servers together or apart.',
  columns: [{ name: 'Policy', jsonPath: '.status.resource.policy', description: 'The placement policy.' }],
  collection: serverGroups,

  spec: rule(
    immutable(spec),
    "has(self.rules) && has(self.rules.maxServerPerHost) && self.rules.maxServerPerHost > 0 ? self.policy == 'anti-affinity' : true",
    'maxServerPerHost can only be used with the anti-affinity policy',
  ),
  attributes: {
    name: 'name',
    policy: 'policy',
    rules: {
      from: 'rules',
      value: ({ rules }) =>
        rules?.maxServerPerHost ? { max_server_per_host: rules.maxServerPerHost } : undefined,
      unset: {},
    },
  },

  importing: {
    filter: z.object({ name: filterName }),
    wanted: (filter) => filter,
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which need not be unique.'),
    policy: seen.text('policy', 'The placement policy.'),
    projectID: seen.text('project_id', 'The project that owns it.'),
    userID: seen.text('user_id', 'The user who created it.'),
    rules: seen.object(
      (found) => found.rules,
      'What refines the policy.',
      (rules) => ({
        maxServerPerHost: rules.count('max_server_per_host', 'How many of its servers may share one host.'),
      }),
    ),
  }),

  commands: {
    existing: {},
    quota: () => ({ compute: { server_groups: 1 } }),
    features: [{ what: 'rules', nova: '2.64' }],
  },
});
