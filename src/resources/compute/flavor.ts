import { z } from 'zod';
import { immutable, int32, listBy, text } from '../../engine/schema.ts';
import { flavors } from '../../openstack/services/flavors.ts';
import { extraSpecList, extraSpecMap, seenExtraSpecs } from '../extra-specs.ts';
import { filterName, resourceName, seen } from '../fields.ts';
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
  collection: flavors,
  importId: text(0, 255),
  columns: [
    { name: 'VCPUs', jsonPath: '.status.resource.vcpus', type: 'integer', description: 'Virtual CPUs.' },
    { name: 'RAM', jsonPath: '.status.resource.ram', type: 'integer', description: 'Memory, in MiB.' },
  ],

  spec: z.object({
    name: immutable(resourceName).optional().describe("The name in OpenStack. It defaults to the object's."),
    id: immutable(flavorId).optional().describe('The ID to give it. By default Nova makes one up.'),
    description: immutable(text(1, 65535)).optional().describe('A description, for people.'),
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
  create: (spec) => ({
    id: spec.id,
    name: spec.name,
    description: spec.description,
    vcpus: spec.vcpus,
    ram: spec.ram,
    disk: spec.disk,
    swap: spec.swap || undefined,
    'OS-FLV-EXT-DATA:ephemeral': spec.ephemeral,
    'os-flavor-access:is_public': spec.isPublic,
  }),
  desired: (spec) => ({ extra_specs: extraSpecMap(spec.extraSpecs ?? []) }),

  filter: z.object({
    name: filterName,
    vcpus: int32().min(1).optional().describe('Matches this number of virtual CPUs.'),
    ram: int32().min(1).optional().describe('Matches this much memory, in MiB.'),
    disk: int32().min(0).optional().describe('Matches this size of root disk, in GiB.'),
  }),
  wanted: (filter) => filter,

  status: z.object({
    name: seen.text('The name.'),
    description: seen.text('The description.'),
    vcpus: seen.count('The number of virtual CPUs.'),
    ram: seen.count('Memory, in MiB.'),
    disk: seen.count('The root disk, in GiB.'),
    swap: seen.count('The swap disk, in MiB, if there is one.'),
    ephemeral: seen.count('The scratch disk, in GiB, if there is one.'),
    isPublic: seen.flag('Whether every project can use it.'),
    extraSpecs: seenExtraSpecs,
  }),
  observed: (found) => ({
    name: found.name,
    description: found.description,
    vcpus: found.vcpus,
    ram: found.ram,
    disk: found.disk,
    swap: found.swap || undefined,
    ephemeral: found['OS-FLV-EXT-DATA:ephemeral'] || undefined,
    isPublic: found['os-flavor-access:is_public'],
    extraSpecs: extraSpecList(found.extra_specs),
  }),

  features: [{ what: 'description', nova: '2.55' }],
});
