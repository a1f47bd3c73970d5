import { z } from 'zod';
import { text } from '../../engine/schema.ts';
import { services } from '../../openstack/services/keystone.ts';
import { description, filterName, name, seen } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { keystoneId } from './fields.ts';

export const service = defineResource({
  kind: 'Service',
  description: "A service in Keystone's catalog.",
  collection: services,
  importId: keystoneId,
  columns: [{ name: 'Type', jsonPath: '.status.resource.type', description: 'The API that it serves.' }],

  spec: z.object({
    name,
    description,
    type: text(1, 255).describe('The API that it serves, such as `compute`.'),
    enabled: z.boolean().default(true).describe('Whether the catalog lists it.'),
  }),
  desired: (spec) => ({
    name: spec.name,
    description: spec.description,
    type: spec.type,
    enabled: spec.enabled,
  }),
  resets: { description: '' },
  namesake: (spec) => ({ name: spec.name, type: spec.type }),

  filter: z.object({
    name: filterName,
    type: text(1, 255).optional().describe('Matches this type exactly.'),
  }),
  wanted: (filter) => ({ name: filter.name, type: filter.type }),

  status: z.object({
    name: seen.text('The name, which need not be unique.'),
    description: seen.text('The description.'),
    type: seen.text('The API that it serves.'),
    enabled: seen.flag('Whether the catalog lists it.'),
  }),
  observed: (found) => ({
    name: found.name,
    description: found.description,
    type: found.type,
    enabled: found.enabled,
  }),
});
