import type { RestCollection } from '../collection.ts';
import { afterDescription, insteadOfDescription, inTags } from '../marks.ts';
import { lacksTags, MAX_DESCRIPTION, MAX_TAGS, neutron, type NeutronResource } from './neutron.ts';

export interface SubnetPool extends NeutronResource {
  ip_version: 4 | 6;
  prefixes: string[];
  min_prefixlen: number;
  max_prefixlen: number;
  default_prefixlen: number;
  default_quota?: number | null;
  address_scope_id?: string | null;
  shared: boolean;
  is_default?: boolean;
}

const base = neutron<SubnetPool>({
  noun: 'subnet pool',
  path: 'subnetpools',
  one: 'subnetpool',
  many: 'subnetpools',
  // Neutron gives the lengths as text.
  tidy: (pool) => ({
    ...pool,
    prefixes: pool.prefixes.toSorted(),
    min_prefixlen: Number(pool.min_prefixlen),
    max_prefixlen: Number(pool.max_prefixlen),
    default_prefixlen: Number(pool.default_prefixlen),
  }),
});

const suffix = afterDescription(MAX_DESCRIPTION);

export const subnetPools: RestCollection<SubnetPool> = {
  ...base,
  find: (api, wanted) => base.find(api, { ...wanted, description: undefined }),
  async update(api, current, changes) {
    // The reply is put together from the request, and is not what a read gives.
    await base.update(api, current, changes);
    return undefined;
  },
  // ORC's users filter new pools by revision 0, so the mark stays where the create put it. A project has few pools.
  marking: {
    atCreation: [suffix, insteadOfDescription],
    afterwards: async (api) => ((await lacksTags(api)) ? [suffix] : [suffix, inTags(MAX_TAGS)]),
    search: (api, _, project_id) => base.list(api, { project_id }),
  },
};
