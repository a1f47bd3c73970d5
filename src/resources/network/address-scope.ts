import { z } from 'zod';
import { immutable, rule } from '../../engine/schema.ts';
import { addressScopes } from '../../openstack/services/address-scopes.ts';
import { name, seen } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ipVersion, neutronFilter, neutronStatus, neutronWanted, projectRef } from './fields.ts';

export const addressScope = defineResource({
  kind: 'AddressScope',
  description: 'A space in which subnet pools may not overlap, and within which routers do not translate.',
  collection: addressScopes,

  spec: z.object({
    name,
    ipVersion: immutable(ipVersion).describe('The IP version of its addresses.'),
    shared: rule(z.boolean(), '!(oldSelf && !self)', "shared address scope can't be unshared")
      .optional()
      .describe('Whether every project can use it. For admins, and it cannot be undone.'),
    projectRef,
  }),
  create: (spec) => ({ ip_version: spec.ipVersion, project_id: spec.projectRef?.id }),
  desired: (spec) => ({ name: spec.name, shared: spec.shared }),

  filter: z.object({
    name: neutronFilter.name,
    ipVersion: ipVersion.optional().describe('Matches this IP version.'),
    shared: z.boolean().optional().describe('Matches a shared scope, or one that is not.'),
    projectRef: neutronFilter.projectRef,
  }),
  wanted: (filter) => ({ ...neutronWanted(filter), ip_version: filter.ipVersion, shared: filter.shared }),

  status: z.object({
    name: neutronStatus.name,
    projectID: neutronStatus.projectID,
    ipVersion: seen.count('4 or 6.'),
    shared: seen.flag('Whether every project can use it.'),
  }),
  observed: (found) => ({
    name: found.name,
    projectID: found.project_id,
    ipVersion: found.ip_version,
    shared: found.shared,
  }),

  existing: {},
});
