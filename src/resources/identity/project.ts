import { z } from 'zod';
import { text } from '../../engine/schema.ts';
import { projects } from '../../openstack/services/keystone.ts';
import { tagFilters, tagList, wantedTags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import {
  attributesInDomain,
  domainRef,
  enabled,
  enabledAttribute,
  filterDomainRef,
  filterShortName,
  keystoneId,
  seenEnabled,
  shortName,
  statusInDomain,
  wantedInDomain,
} from './fields.ts';

const tags = tagList(80);

export const project = defineResource({
  kind: 'Project',
  description: 'A Keystone project.',
  collection: projects,

  spec: z.object({
    name: shortName,
    description: text(1, 65535).optional().describe('A description, for people.'),
    domainRef,
    enabled,
    tags: tags.describe('Tags to put on the project.'),
  }),
  attributes: { ...attributesInDomain, enabled: enabledAttribute, tags: { from: 'tags', unset: [] } },

  importing: {
    filter: z.object({ name: filterShortName, domainRef: filterDomainRef, ...tagFilters(tags) }),
    wanted: (filter) => ({ ...wantedInDomain(filter), ...wantedTags(filter) }),
    id: keystoneId,
  },

  status: (seen) => ({
    ...statusInDomain,
    enabled: seenEnabled,
    tags: seen.set('tags', 'The tags, sorted.'),
  }),

  deletion: {
    goesWith: { Domain: 'domainID' },
  },
});
