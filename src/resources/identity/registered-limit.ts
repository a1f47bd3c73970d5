import { z } from 'zod';
import { limits, registeredLimits } from '../../openstack/services/limits.ts';
import { defineResource } from '../kind.ts';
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

export const registeredLimit = defineResource({
  kind: 'RegisteredLimit',
  description:
    "Every project's default limit on one resource of a service. Keystone refuses to change or delete it while a Limit overrides it.",
  collection: registeredLimits,

  spec: z.object({ ...limitedFields, defaultLimit: amount.describe('The limit, or -1 for none.') }),
  attributes: { ...limitedAttributes, default_limit: 'defaultLimit' },

  importing: { filter: z.object(limitedFilter), wanted: limitedWanted, id: keystoneId },

  status: (seen) => ({
    ...limitedStatus,
    defaultLimit: seen.count('default_limit', 'The limit, or -1 for none.'),
  }),

  state: {
    unblockedBy: [limits, registeredLimits],
  },
  creation: {
    namesake: limitedResource,
  },
  deletion: {
    blockers: async ({ service_id, resource_name, region_id }, { api }) =>
      (await limits.list(api, { service_id, resource_name }))
        .filter((limit) => limit.region_id === region_id)
        .map(({ id }) => ({ id, label: `limit ${id}`, command: `limit delete ${id}` })),
  },

  commands: {
    predict: (asked) => (asked.region_id ? {} : { region_id: null }),
  },
});
