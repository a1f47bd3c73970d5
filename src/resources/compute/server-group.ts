import { z } from 'zod';
import { immutable, int32, rule } from '../../engine/schema.ts';
import { serverGroups } from '../../openstack/services/server-groups.ts';
import { filterName, name, seen } from '../fields.ts';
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
  collection: serverGroups,
  columns: [{ name: 'Policy', jsonPath: '.status.resource.policy', description: 'The placement policy.' }],

  spec: rule(
    immutable(spec),
    "has(self.rules) && has(self.rules.maxServerPerHost) && self.rules.maxServerPerHost > 0 ? self.policy == 'anti-affinity' : true",
    'maxServerPerHost can only be used with the anti-affinity policy',
  ),
  create: (group) => ({
    name: group.name,
    policy: group.policy,
    rules: { max_server_per_host: group.rules?.maxServerPerHost || undefined },
  }),

  filter: z.object({ name: filterName }),
  wanted: (filter) => filter,

  status: z.object({
    name: seen.text('The name, which need not be unique.'),
    policy: seen.text('The placement policy.'),
    projectID: seen.text('The project that owns it.'),
    userID: seen.text('The user who created it.'),
    rules: seen.object('What refines the policy.', {
      maxServerPerHost: seen.count('How many of its servers may share one host.'),
    }),
  }),
  observed: (found) => ({
    name: found.name,
    policy: found.policy,
    projectID: found.project_id,
    userID: found.user_id,
    rules: { maxServerPerHost: found.rules?.max_server_per_host },
  }),

  existing: {},
  quota: () => ({ compute: { server_groups: 1 } }),
  features: [{ what: 'rules', nova: '2.64' }],
});
