import { z } from 'zod';
import { immutable, rule } from '../../engine/schema.ts';
import { addressScopes } from '../../openstack/services/address-scopes.ts';
import { subnetPools } from '../../openstack/services/subnet-pools.ts';
import { name } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ipVersion, neutronFilter, neutronStatus, neutronWanted, projectRef } from './fields.ts';

export const addressScope = defineResource({
  kind: 'AddressScope',
  description: 'A space in which subnet pools may not overlap, and within which routers do not translate.',
  collection: addressScopes,

  spec: rule(
    z.object({
      name,
      ipVersion: immutable(ipVersion).describe('The IP version of its addresses.'),
      shared: z
        .boolean()
        .optional()
        .describe('Whether every project can use it. For admins, and it cannot be undone.'),
      projectRef,
    }),
    '!has(oldSelf.shared) || !oldSelf.shared || has(self.shared) && self.shared',
    "shared address scope can't be unshared",
  ),
  attributes: { name: 'name', ip_version: 'ipVersion', shared: 'shared', project_id: 'projectRef' },

  importing: {
    filter: z.object({
      name: neutronFilter.name,
      ipVersion: ipVersion.optional().describe('Matches this IP version.'),
      shared: z.boolean().optional().describe('Matches a shared scope, or one that is not.'),
      projectRef: neutronFilter.projectRef,
    }),
    wanted: (filter) => ({ ...neutronWanted(filter), ip_version: filter.ipVersion, shared: filter.shared }),
  },

  status: (seen) => ({
    name: neutronStatus.name,
    projectID: neutronStatus.projectID,
    ipVersion: seen.count('ip_version', '4 or 6.'),
    shared: seen.flag('shared', 'Whether every project can use it.'),
  }),

  state: {
    unblockedBy: [subnetPools],
  },

  commands: {
    existing: {},
  },
});
