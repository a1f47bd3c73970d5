// What Neutron's kinds have in common.
import { z } from 'zod';
import { immutable, setOf, text } from '../../engine/schema.ts';
import type { Attributes } from '../../openstack/collection.ts';
import type { NeutronResource } from '../../openstack/services/neutron.ts';
import type { Route } from '../../openstack/services/routes.ts';
import { cidr, filterDescription, filterName, ipAddress, tagFilters, wantedTags } from '../fields.ts';
import { ref, type Ref } from '../refs.ts';
import { seenIn, type Seen } from '../seen.ts';

export const projectRef = immutable(ref('Project'))
  .optional()
  .describe(
    "The project to create it in, which only an admin may choose. It defaults to the credentials' project.",
  );

// A cluster's ports name theirs by ID, and that costs no request.
export const qosPolicyRef = ref('QosPolicy', { hidden: true })
  .optional()
  .describe(
    'Its QoS policy. Removing this takes the policy off. Without it, any policy that others give it stays.',
  );

export const qosPolicyAttribute = { from: 'qosPolicyRef', cleared: null } as const;

export const ipVersion = z.literal([4, 6]).meta({ type: 'integer', format: 'int32' });

export const availabilityZoneHints = immutable(setOf(text(1, 255)).max(64))
  .optional()
  .describe('The availability zones that may host it.');

/** Spread it last: the wait for a project is told after the others. */
export const neutronFilter = {
  name: filterName,
  description: filterDescription,
  ...tagFilters(),
  projectRef: ref('Project').optional().describe('Matches a resource of this project.'),
};

export function neutronWanted(
  filter: Parameters<typeof wantedTags>[0] & { name?: string; description?: string; projectRef?: Ref },
): Attributes {
  const { name, description, projectRef: project } = filter;
  return { name, description, project_id: project?.id, ...wantedTags(filter) };
}

/** The attributes of `description`, `tags` and `projectRef`. Most kinds add `name`. */
export const neutronAttributes = {
  description: { from: 'description', unset: '' },
  tags: { from: 'tags', unset: [] },
  project_id: 'projectRef',
} as const;

export const zoneHintsAttribute = { from: 'availabilityZoneHints', unset: [] } as const;

export const route = z.object({
  destination: cidr.describe('The range that the route leads to.'),
  nextHop: ipAddress.describe('The address to send its packets to.'),
});

export const routeStatus = (seen: Seen<Route>) => ({
  destination: seen.text('destination', 'The range that the route leads to.'),
  nextHop: seen.text('nexthop', 'The address that its packets are sent to.'),
});

const seen = seenIn<NeutronResource>();

export const neutronStatus = {
  name: seen.text('name', 'The name, which need not be unique.'),
  description: seen.text('description', 'The description.'),
  projectID: seen.text('project_id', 'The project that owns it.'),
  tags: seen.set('tags', 'The tags, sorted.'),
  createdAt: seen.time('created_at', 'When it was created.'),
  updatedAt: seen.time('updated_at', 'When it last changed.'),
  revisionNumber: seen.count('revision_number', 'A number that grows with each change.'),
};
