import { z } from 'zod';
import { roles } from '../../openstack/services/keystone.ts';
import { KEEP_EMPTY } from '../seen.ts';
import { description } from '../fields.ts';
import { defineResource } from '../kind.ts';
import {
  attributesInDomain,
  domainRef,
  filterDomainRef,
  filterShortName,
  keystoneId,
  shortName,
  statusInDomain,
  wantedInDomain,
} from './fields.ts';

export const role = defineResource({
  kind: 'Role',
  description: 'A Keystone role.',
  collection: roles,

  spec: z.object({
    name: shortName,
    description,
    domainRef: domainRef.describe('The domain that it is confined to. Without one, the role is global.'),
  }),
  attributes: { ...attributesInDomain },

  importing: {
    filter: z.object({
      name: filterShortName,
      domainRef: filterDomainRef.describe(
        'Matches a role of this domain. Without one, only global roles match.',
      ),
    }),
    wanted: wantedInDomain,
    id: keystoneId,
  },

  status: (seen) => ({
    ...statusInDomain,
    domainID: seen.text((found) => found.domain_id ?? KEEP_EMPTY, 'Its domain. Empty for a global role.'),
  }),

  deletion: {
    goesWith: { Domain: 'domainID' },
  },
});
