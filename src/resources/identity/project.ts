import { z } from 'zod';
import { text } from '../../engine/schema.ts';
import { projects } from '../../openstack/services/keystone.ts';
import { seen, sorted, tagFilters, tagList, wantedTags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import {
  domainRef,
  enabled,
  filterDomainRef,
  filterShortName,
  keystoneId,
  observedInDomain,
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
  importId: keystoneId,

  spec: z.object({
    name: shortName,
    description: text(1, 65535).optional().describe('A description, for people.'),
    domainRef,
    enabled,
    tags: tags.describe('Tags to put on the project.'),
  }),
  create: (spec) => ({ domain_id: spec.domainRef?.id }),
  desired: (spec) => ({
    name: spec.name,
    description: spec.description,
    enabled: spec.enabled,
    tags: spec.tags,
  }),
  resets: { description: '', enabled: true, tags: [] },

  filter: z.object({ name: filterShortName, domainRef: filterDomainRef, ...tagFilters(tags) }),
  wanted: (filter) => ({ ...wantedInDomain(filter), ...wantedTags(filter) }),

  status: z.object({ ...statusInDomain, enabled: seenEnabled, tags: seen.texts('The tags, sorted.') }),
  observed: (found) => ({ ...observedInDomain(found), enabled: found.enabled, tags: sorted(found.tags) }),
});
