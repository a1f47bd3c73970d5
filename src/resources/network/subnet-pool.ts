import { z } from 'zod';
import { mergedCidrs } from '../../common/ip.ts';
import { editOnly, immutable, int32, int64, setOf } from '../../engine/schema.ts';
import { subnetPools } from '../../openstack/services/subnet-pools.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { cidr, description, name } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { ipVersion, neutronFilter, neutronStatus, neutronWanted, projectRef } from './fields.ts';

const filterLength = (which: string) => int32().optional().describe(`Matches this ${which} prefix length.`);

export const subnetPool = defineResource({
  kind: 'SubnetPool',
  description: 'Ranges of addresses from which subnets take theirs, without overlapping.',
  columns: [{ name: 'Prefixes', jsonPath: '.status.resource.prefixes[*]', description: 'Its ranges.' }],
  collection: subnetPools,

  spec: z.object({
    name,
    description,
    prefixes: editOnly(setOf(cidr).min(1).max(64))
      .optional()
      .describe(
        'Its ranges, all of one IP version. Neutron needs at least one, and lets them grow but not shrink.',
      ),
    minPrefixLength: int32().min(1).describe('The prefix length of the largest subnet that it gives.'),
    maxPrefixLength: int32().min(1).describe('The prefix length of the smallest subnet that it gives.'),
    defaultPrefixLength: int32()
      .optional()
      .describe('The prefix length of a subnet that asks for none. A new pool takes `minPrefixLength`.'),
    addressScopeRef: editOnly(ref('AddressScope')).optional().describe('The address scope that it is in.'),
    shared: immutable(z.boolean())
      .optional()
      .describe(
        'Whether every project can use it. For admins. Neutron cannot change it: share an existing pool by an RBACPolicy.',
      ),
    isDefault: z
      .boolean()
      .optional()
      .describe("Whether it is the cloud's default pool for its IP version. For admins."),
    projectRef,
  }),
  attributes: {
    name: 'name',
    description: { from: 'description', unset: '' },
    prefixes: { from: 'prefixes', value: ({ prefixes }) => prefixes && mergedCidrs(prefixes) },
    min_prefixlen: 'minPrefixLength',
    max_prefixlen: 'maxPrefixLength',
    default_prefixlen: {
      from: 'defaultPrefixLength',
      value: (spec) => spec.defaultPrefixLength || undefined,
    },
    address_scope_id: { from: 'addressScopeRef', unset: null },
    shared: 'shared',
    is_default: { from: 'isDefault', unset: false },
    project_id: 'projectRef',
  },

  importing: {
    filter: z.object({
      addressScopeRef: ref('AddressScope').optional().describe('Matches a pool in this address scope.'),
      ipVersion: ipVersion.optional().describe('Matches this IP version.'),
      minPrefixLength: filterLength('least'),
      maxPrefixLength: filterLength('greatest'),
      defaultPrefixLength: filterLength('default'),
      shared: z.boolean().optional().describe('Matches a shared pool, or one that is not.'),
      isDefault: z.boolean().optional().describe('Matches a default pool, or one that is not.'),
      revisionNumber: int64().optional().describe('Matches a pool at this revision.'),
      ...neutronFilter,
    }),
    wanted: (filter) => ({
      ...neutronWanted(filter),
      address_scope_id: filter.addressScopeRef?.id,
      ip_version: filter.ipVersion,
      min_prefixlen: filter.minPrefixLength,
      max_prefixlen: filter.maxPrefixLength,
      default_prefixlen: filter.defaultPrefixLength,
      shared: filter.shared,
      is_default: filter.isDefault,
      revision_number: filter.revisionNumber,
    }),
  },

  status: (seen) => ({
    ...neutronStatus,
    prefixes: seen.texts('prefixes', 'Its ranges. Neutron merges those that adjoin.'),
    ipVersion: seen.count('ip_version', '4 or 6.'),
    minPrefixLength: seen.count('min_prefixlen', 'The prefix length of the largest subnet that it gives.'),
    maxPrefixLength: seen.count('max_prefixlen', 'The prefix length of the smallest subnet that it gives.'),
    defaultPrefixLength: seen.count('default_prefixlen', 'The prefix length of a subnet that asks for none.'),
    defaultQuota: seen.count(
      'default_quota',
      'How many addresses a project may take, or for IPv6 how many /64s.',
    ),
    addressScopeID: seen.text('address_scope_id', 'The address scope that it is in.'),
    shared: seen.flag('shared', 'Whether every project can use it.'),
    isDefault: seen.flag('is_default', "Whether it is the cloud's default pool for its IP version."),
  }),

  state: {
    unblockedBy: [subnets, subnetPools],
  },
  deletion: {
    blockers: async ({ id: subnetpool_id }, { api }) =>
      (await subnets.list(api, { subnetpool_id })).map(({ id, cidr: range }) => ({
        id,
        label: `subnet ${id} (${range})`,
        command: `subnet delete ${id}`,
      })),
  },

  commands: {
    existing: {},
    quota: () => ({ network: { subnetpool: 1 } }),
  },
});
