// What Neutron's kinds have in common.
import { z } from 'zod';
import { immutable, setOf, text } from '../../engine/schema.ts';
import type { Attributes } from '../../openstack/collection.ts';
import type { NeutronResource } from '../../openstack/services/neutron.ts';
import { filterDescription, filterName, seen, sorted, tagFilters, timeOf, wantedTags } from '../fields.ts';
import { ref, type Ref } from '../refs.ts';

export const projectRef = immutable(ref('Project'))
  .optional()
  .describe(
    "The project to create it in, which only an admin may choose. It defaults to the credentials' project.",
  );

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

export function neutronDesired(spec: { name: string; description?: string; tags?: string[] }) {
  return { name: spec.name, description: spec.description, tags: spec.tags };
}

export const neutronResets = { description: '', tags: [] };

export const neutronStatus = {
  name: seen.text('The name, which need not be unique.'),
  description: seen.text('The description.'),
  projectID: seen.text('The project that owns it.'),
  tags: seen.texts('The tags, sorted.'),
  createdAt: seen.time('When it was created.'),
  updatedAt: seen.time('When it last changed.'),
  revisionNumber: seen.count('A number that grows with each change.'),
};

export function neutronObserved(resource: NeutronResource) {
  return {
    name: resource.name,
    description: resource.description,
    projectID: resource.project_id,
    tags: sorted(resource.tags),
    createdAt: timeOf(resource.created_at),
    updatedAt: timeOf(resource.updated_at),
    revisionNumber: resource.revision_number,
  };
}
