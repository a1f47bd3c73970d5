import { z } from 'zod';
import { text } from '../../engine/schema.ts';
import { volumeTypes } from '../../openstack/services/volume-types.ts';
import { extraSpecMap, seenExtraSpecs } from '../extra-specs.ts';
import { description, filterDescription, filterName, name } from '../fields.ts';
import { defineResource } from '../kind.ts';

const extraSpec = z.object({
  name: text(0, 255).describe('The key, such as `volume_backend_name`.'),
  value: text(0, 255).describe('The value.'),
});

export const volumeType = defineResource({
  kind: 'VolumeType',
  description: 'A Cinder volume type: a class of storage. Only an admin can create one.',
  collection: volumeTypes,

  spec: z.object({
    name,
    description,
    isPublic: z.boolean().optional().describe('Whether every project can use it, as by default.'),
    extraSpecs: z
      .array(extraSpec)
      .max(64)
      .optional()
      .describe('Settings for the scheduler and the back end. Without the list, they are left as they are.'),
  }),
  attributes: {
    name: 'name',
    description: { from: 'description', unset: '' },
    is_public: { from: 'isPublic', unset: true },
    extra_specs: { from: 'extraSpecs', value: (spec) => spec.extraSpecs && extraSpecMap(spec.extraSpecs) },
  },

  importing: {
    filter: z.object({
      name: filterName,
      description: filterDescription,
      isPublic: z.boolean().optional().describe('Matches a public type, or a private one.'),
    }),
    wanted: ({ isPublic, ...filter }) => ({ ...filter, is_public: isPublic }),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name.'),
    description: seen.text('description', 'The description.'),
    isPublic: seen.flag('is_public', 'Whether every project can use it.'),
    extraSpecs: seenExtraSpecs,
  }),
});
