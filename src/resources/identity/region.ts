import { z } from 'zod';
import { immutable, text } from '../../engine/schema.ts';
import { CloudError } from '../../openstack/errors.ts';
import { endpoints } from '../../openstack/services/keystone.ts';
import { regions } from '../../openstack/services/regions.ts';
import { description, filterDescription, filterName, resourceName } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { describedAttributes } from './fields.ts';

export const region = defineResource({
  kind: 'Region',
  description: "A region in Keystone's catalog. Its name is its ID.",
  collection: regions,

  spec: z.object({
    name: immutable(resourceName).optional().describe("The name in Keystone. It defaults to the object's."),
    description,
  }),
  attributes: { ...describedAttributes },

  importing: {
    filter: z.object({ name: filterName, description: filterDescription }),
    wanted: (filter) => ({ name: filter.name, description: filter.description }),
    id: text(0, 1024),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which is unique in the cloud.'),
    description: seen.text('description', 'The description.'),
  }),

  state: {
    unblockedBy: [endpoints, regions],
  },
  deletion: {
    async remove(found, { api }) {
      const [child] = await regions.list(api, { parent_region_id: found.id });
      if (child) throw new CloudError('conflict', `Keystone would delete the regions within ${found.id} too`);
      return regions.remove(api, found);
    },
    blockers: async ({ id: within }, { api }) => [
      ...(await regions.list(api, { parent_region_id: within })).map(({ id }) => ({
        id,
        label: `region ${id}`,
        command: `region delete ${id}`,
      })),
      ...(await endpoints.list(api, { region_id: within })).map(({ id }) => ({
        id,
        label: `endpoint ${id}`,
        command: `endpoint delete ${id}`,
      })),
    ],
  },
});
