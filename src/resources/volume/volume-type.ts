import { z } from 'zod';
import { text } from '../../engine/schema.ts';
import { volumeTypes } from '../../openstack/services/volume-types.ts';
import { extraSpecList, extraSpecMap, seenExtraSpecs } from '../extra-specs.ts';
import { description, filterDescription, filterName, name, seen } from '../fields.ts';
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
  desired: (spec) => ({
    name: spec.name,
    description: spec.description,
    is_public: spec.isPublic,
    extra_specs: spec.extraSpecs && extraSpecMap(spec.extraSpecs),
  }),
  resets: { description: '', is_public: true },

  filter: z.object({
    name: filterName,
    description: filterDescription,
    isPublic: z.boolean().optional().describe('Matches a public type, or a private one.'),
  }),
  wanted: ({ isPublic, ...filter }) => ({ ...filter, is_public: isPublic }),

  status: z.object({
    name: seen.text('The name.'),
    description: seen.text('The description.'),
    isPublic: seen.flag('Whether every project can use it.'),
    extraSpecs: seenExtraSpecs,
  }),
  observed: (found) => ({
    name: found.name,
    description: found.description,
    isPublic: found.is_public,
    extraSpecs: extraSpecList(found.extra_specs),
  }),
});
