import { z } from 'zod';
import { text } from '../../engine/schema.ts';
import { services } from '../../openstack/services/keystone.ts';
import { description, filterName, name } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { describedAttributes, keystoneId } from './fields.ts';

export const service = defineResource({
  kind: 'Service',
  description: "A service in Keystone's catalog.",
  columns: [{ name: 'Type', jsonPath: '.status.resource.type', description: 'The API that it serves.' }],
  collection: services,

  spec: z.object({
    name,
    description,
    type: text(1, 255).describe('The API that it serves, such as `compute`.'),
    enabled: z.boolean().default(true).describe('Whether the catalog lists it.'),
  }),
  attributes: { ...describedAttributes, type: 'type', enabled: 'enabled' },

  importing: {
    filter: z.object({
      name: filterName,
      type: text(1, 255).optional().describe('Matches this type exactly.'),
    }),
    wanted: (filter) => ({ name: filter.name, type: filter.type }),
    id: keystoneId,
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which need not be unique.'),
    description: seen.text('description', 'The description.'),
    type: seen.text('type', 'The API that it serves.'),
    enabled: seen.flag('enabled', 'Whether the catalog lists it.'),
  }),

  creation: {
    namesake: (spec) => ({ name: spec.name, type: spec.type }),
  },
});
