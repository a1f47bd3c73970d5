import { z } from 'zod';
import { refuse } from '../../engine/outcome.ts';
import { domains } from '../../openstack/services/keystone.ts';
import { description } from '../fields.ts';
import { defineResource } from '../kind.ts';
import {
  describedAttributes,
  enabledAttribute,
  filterShortName,
  keystoneId,
  seenEnabled,
  shortName,
  statusInDomain,
} from './fields.ts';

export const domain = defineResource({
  kind: 'Domain',
  description: 'A Keystone domain, which holds projects, users, groups and roles.',
  collection: domains,

  spec: z.object({
    name: shortName,
    description,
    enabled: z
      .boolean()
      .optional()
      .describe('Whether its users can sign in. They can by default. Only a disabled domain can be deleted.'),
  }),
  attributes: { ...describedAttributes, enabled: enabledAttribute },

  importing: {
    filter: z.object({
      name: filterShortName,
      enabled: z.boolean().optional().describe('Matches an enabled domain, or a disabled one.'),
    }),
    wanted: (filter) => ({ name: filter.name, enabled: filter.enabled }),
    id: keystoneId,
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which is unique in the cloud.'),
    description: statusInDomain.description,
    enabled: seenEnabled,
  }),

  deletion: {
    // A domain takes everything in it along, so Keystone's safety catch is released only if the spec says so.
    async before(found, { api, object }) {
      if (!(await domains.get(api, found.id))?.enabled) return;
      if (object.spec.resource?.enabled !== false) refuse({ code: 'DomainEnabled' });
      await domains.update(api, found, { enabled: false });
    },
  },

  commands: {
    deletion: ({ id }) => [
      ['domain set --disable', id],
      ['domain delete', id],
    ],
  },
});
