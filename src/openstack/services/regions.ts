import { requireAddressable } from '../chosen-ids.ts';
import { rest, type RestCollection } from '../collection.ts';
import { afterDescription, insteadOfDescription } from '../marks.ts';
import type { KeystoneResource } from './keystone.ts';

export interface Region extends KeystoneResource {
  parent_region_id?: string | null;
}

const base = rest<Region>({
  noun: 'region',
  service: 'identity',
  path: ['regions'],
  one: 'region',
  many: 'regions',
  updateMethod: 'PATCH',
});

/** Its ID is the only name that it has. */
const named = (region: Region): Region => ({ ...region, name: region.id });
const list: RestCollection<Region>['list'] = async (api, query) => (await base.list(api, query)).map(named);
const suffix = afterDescription(255);

export const regions: RestCollection<Region> = {
  ...base,
  list,
  uniqueNames: true,
  hasChosenIds: true,
  get: (api, id) => base.get(api, id).then((region) => region && named(region)),
  find: (api) => list(api),
  async create(api, { name, ...attributes }) {
    requireAddressable(base.noun, name);
    return named((await base.create(api, { ...attributes, id: name })) as Region);
  },
  update: (api, current, changes) =>
    base.update(api, current, changes).then((region) => region && named(region)),
  marking: {
    atCreation: [suffix, insteadOfDescription],
    afterwards: () => [suffix],
    search: (api) => list(api),
  },
};
