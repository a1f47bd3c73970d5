import { z } from 'zod';
import { groups } from '../../openstack/services/keystone.ts';
import { description } from '../fields.ts';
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

export const group = defineResource({
  kind: 'Group',
  description: 'A Keystone group of users.',
  collection: groups,
  importId: keystoneId,

  spec: z.object({ name: shortName, description, domainRef }),
  create: (spec) => ({ domain_id: spec.domainRef?.id }),
  desired: (spec) => ({ name: spec.name, description: spec.description }),
  resets: { description: '' },

  filter: z.object({ name: filterShortName, domainRef: filterDomainRef }),
  wanted: wantedInDomain,

  status: z.object(statusInDomain),
  observed: observedInDomain,
});
