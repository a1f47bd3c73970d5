import { z } from 'zod';
import { groups } from '../../openstack/services/keystone.ts';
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

export const group = defineResource({
  kind: 'Group',
  description: 'A Keystone group of users.',
  collection: groups,

  spec: z.object({ name: shortName, description, domainRef }),
  attributes: { ...attributesInDomain },

  importing: {
    filter: z.object({ name: filterShortName, domainRef: filterDomainRef }),
    wanted: wantedInDomain,
    id: keystoneId,
  },

  status: () => statusInDomain,

  deletion: {
    goesWith: { Domain: 'domainID' },
  },
});
