import { z } from 'zod';
import { editOnly, immutable, int32, listBy, text } from '../../engine/schema.ts';
import { flavors } from '../../openstack/services/flavors.ts';
import { extraSpecMap, seenExtraSpecs } from '../extra-specs.ts';
import { filterName, resourceName } from '../fields.ts';
import { defineResource } from '../kind.ts';

const flavorId = text(1, 255).regex(/^[a-zA-Z0-9._-]([a-zA-Z0-9. _-]*[a-zA-Z0-9._-])?$/);
const atLeast = (least: number) => immutable(int32().min(least));

const extraSpec = z.object({
  name: text(0, 255)
    .regex(/^[a-zA-Z0-9-_:. ]+$/)
    .describe('The key, such as `hw:cpu_policy`.'),
  value: text(0, 255).describe('The value.'),
});

export const flavor = defineResource({
  kind: 'Flavor',
  description: 'A Nova flavor: the size of a server. Only an admin can create one.',
  columns: [
    { name: 'VCPUs', jsonPath: '.status.resource.vcpus', type: 'integer', description: 'Virtual CPUs.' },
    { name: 'RAM', jsonPath: '.status.resource.ram', type: 'integer', description: 'Memory, in MiB.' },
  ],
  collection: flavors,

  spec: z.object({
    name: immutable(resourceName).optional().describe("The name in OpenStack. It defaults to the object's."),
    id: immutable(flavorId).optional().describe('The ID to give it. By default Nova makes one up.'),
    description: editOnly(text(1, 65535)).optional().describe('A description, for people.'),
    vcpus: atLeast(1).describe('The number of virtual CPUs.'),
    ram: atLeast(1).describe('Memory, in MiB.'),
    disk: atLeast(0).describe("The root disk, in GiB. With 0 it has the image's size, or is a volume."),
    swap: atLeast(0).optional().describe('A swap disk, in MiB.'),
    ephemeral: atLeast(0).optional().describe('A scratch disk that goes with the server, in GiB.'),
    isPublic: immutable(z.boolean()).optional().describe('Whether every project can use it, as by default.'),
    extraSpecs: listBy(['name'], extraSpec)
      .max(128)
      .optional()
      .describe('Settings for the scheduler and the hypervisor.'),
  }),
  attributes: {
    id: 'id',
    name: 'name',
    description: { from: 'description', unset: '' },
    vcpus: 'vcpus',
    ram: 'ram',
    disk: 'disk',
    swap: { from: 'swap', value: (spec) => spec.swap || undefined, unset: 0, canonical: Number },
    'OS-FLV-EXT-DATA:ephemeral': { from: 'ephemeral', unset: 0 },
    'os-flavor-access:is_public': { from: 'isPublic', unset: true },
    extra_specs: { from: 'extraSpecs', value: (spec) => extraSpecMap(spec.extraSpecs ?? []) },
  },

  importing: {
    filter: z.object({
      name: filterName,
      vcpus: int32().min(1).optional().describe('Matches this number of virtual CPUs.'),
      ram: int32().min(1).optional().describe('Matches this much memory, in MiB.'),
      disk: int32().min(0).optional().describe('Matches this size of root disk, in GiB.'),
    }),
    wanted: (filter) => filter,
    id: text(0, 255),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name.'),
    description: seen.text('description', 'The description.'),
    vcpus: seen.count('vcpus', 'The number of virtual CPUs.'),
    ram: seen.count('ram', 'Memory, in MiB.'),
    disk: seen.count('disk', 'The root disk, in GiB.'),
    swap: seen.count((found) => found.swap || undefined, 'The swap disk, in MiB, if there is one.'),
    ephemeral: seen.count(
      (found) => found['OS-FLV-EXT-DATA:ephemeral'] || undefined,
      'The scratch disk, in GiB, if there is one.',
    ),
    isPublic: seen.flag('os-flavor-access:is_public', 'Whether every project can use it.'),
    extraSpecs: seenExtraSpecs,
  }),

  commands: {
    features: [{ what: 'description', nova: '2.55' }],
  },
});
