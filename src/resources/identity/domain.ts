import { z } from 'zod';
import { refuse } from '../../engine/outcome.ts';
import { domains } from '../../openstack/services/keystone.ts';
import { description, seen } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { filterShortName, keystoneId, seenEnabled, shortName } from './fields.ts';

export const domain = defineResource({
  kind: 'Domain',
  description: 'A Keystone domain, which holds projects, users, groups and roles.',
  collection: domains,
  importId: keystoneId,

  spec: z.object({
    name: shortName,
    description,
    enabled: z
      .boolean()
      .optional()
      .describe('Whether its users can sign in. They can by default. Only a disabled domain can be deleted.'),
  }),
  desired: (spec) => ({ name: spec.name, description: spec.description, enabled: spec.enabled }),
  resets: { description: '', enabled: true },

  filter: z.object({
    name: filterShortName,
    enabled: z.boolean().optional().describe('Matches an enabled domain, or a disabled one.'),
  }),
  wanted: (filter) => ({ name: filter.name, enabled: filter.enabled }),

  status: z.object({
    name: seen.text('The name, which is unique in the cloud.'),
    description: seen.text('The description.'),
    enabled: seenEnabled,
  }),
  observed: (found) => ({ name: found.name, description: found.description, enabled: found.enabled }),

  // A domain takes everything in it along, so Keystone's safety catch is released only if the spec says so.
  async beforeDelete(found, { api, object }) {
    if (!(await domains.get(api, found.id))?.enabled) return;
    if (object.spec.resource?.enabled !== false) refuse({ code: 'DomainEnabled' });
    await domains.update(api, found, { enabled: false });
  },

  deletion: ({ id }) => [
    ['domain set --disable', id],
    ['domain delete', id],
  ],
});
