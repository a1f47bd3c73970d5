import { z } from 'zod';
import { roles } from '../../openstack/services/keystone.ts';
import { KEEP_EMPTY } from '../definition.ts';
import { description, seen } from '../fields.ts';
import { defineResource } from '../kind.ts';
import {
  domainRef,
  filterDomainRef,
  filterShortName,
  keystoneId,
  observedInDomain,
  shortName,
  statusInDomain,
  wantedInDomain,
} from './fields.ts';

export const role = defineResource({
  kind: 'Role',
  description: 'A Keystone role.',
  collection: roles,
  importId: keystoneId,

  spec: z.object({
    name: shortName,
    description,
    domainRef: domainRef.describe('The domain that it is confined to. Without one, the role is global.'),
  }),
  create: (spec) => ({ domain_id: spec.domainRef?.id }),
  desired: (spec) => ({ name: spec.name, description: spec.description }),
  resets: { description: '' },

  filter: z.object({
    name: filterShortName,
    domainRef: filterDomainRef.describe(
      'Matches a role of this domain. Without one, only global roles match.',
    ),
  }),
  wanted: wantedInDomain,

  status: z.object({ ...statusInDomain, domainID: seen.text('Its domain. Empty for a global role.') }),
  observed: (found) => ({ ...observedInDomain(found), domainID: found.domain_id ?? KEEP_EMPTY }),
});
