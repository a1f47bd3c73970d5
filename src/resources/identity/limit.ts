import { z } from 'zod';
import { waitFor } from '../../engine/outcome.ts';
import { immutable, rule } from '../../engine/schema.ts';
import { FOR_A_CHOICE, readMatches } from '../../openstack/searches.ts';
import { limits, registeredLimits } from '../../openstack/services/limits.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { keystoneId } from './fields.ts';
import {
  amount,
  limitedAttributes,
  limitedFields,
  limitedFilter,
  limitedResource,
  limitedStatus,
  limitedWanted,
} from './limit-fields.ts';

const fields = z.object({
  ...limitedFields,
  projectRef: immutable(ref('Project')).optional().describe('The project that is limited.'),
  domainRef: immutable(ref('Domain')).optional().describe('The domain that is limited.'),
  resourceLimit: amount.describe(
    'The limit, or -1 for none. Keystone can create a limit of 0, but not change one to 0.',
  ),
});

export const limit = defineResource({
  kind: 'Limit',
  description:
    "A project's or a domain's own limit, in place of a registered one. Give it system-scoped credentials: Keystone lists no other project's limits to a project's admin.",
  columns: [
    { name: 'Resource', jsonPath: '.status.resource.resourceName', description: 'What is limited.' },
    { name: 'Limit', jsonPath: '.status.resource.resourceLimit', type: 'integer', description: 'The limit.' },
  ],
  collection: limits,

  spec: rule(
    rule(
      fields,
      'has(self.projectRef) || has(self.domainRef)',
      'either projectRef or domainRef must be specified',
    ),
    '!(has(self.projectRef) && has(self.domainRef))',
    'projectRef and domainRef are mutually exclusive',
  ),
  attributes: {
    ...limitedAttributes,
    project_id: { from: 'projectRef', unset: null },
    domain_id: { from: 'domainRef', unset: null },
    resource_limit: 'resourceLimit',
  },

  importing: {
    filter: z.object({
      ...limitedFilter,
      projectRef: ref('Project').optional().describe('Matches a limit of this project.'),
      domainRef: ref('Domain').optional().describe('Matches a limit of this domain.'),
    }),
    wanted: (filter) => ({
      ...limitedWanted(filter),
      project_id: filter.projectRef?.id,
      domain_id: filter.domainRef?.id,
    }),
    id: keystoneId,
  },

  status: (seen) => ({
    ...limitedStatus,
    projectID: seen.text('project_id', 'The project that is limited.'),
    domainID: seen.text('domain_id', 'The domain that is limited.'),
    resourceLimit: seen.count('resource_limit', 'The limit, or -1 for none.'),
  }),

  state: {
    unblockedBy: [limits],
  },
  creation: {
    // Without a registered limit, Keystone answers as if the credentials were at fault.
    async request(spec, { cloud, reader }) {
      const registered = await readMatches(
        cloud,
        registeredLimits,
        limitedResource(spec),
        reader,
        FOR_A_CHOICE,
      );
      if (registered.length === 0)
        waitFor({
          code: 'NoRegisteredLimit',
          resource: spec.resourceName,
          field: 'spec.resource.resourceName',
        });
      return {};
    },
    namesake: (spec) => ({
      ...limitedResource(spec),
      project_id: spec.projectRef?.id,
      domain_id: spec.domainRef?.id,
    }),
  },
  deletion: {
    goesWith: { Project: 'projectID' },
  },
});
