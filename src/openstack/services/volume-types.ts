import type { Api } from '../api.ts';
import { byId, rest, type RestCollection } from '../collection.ts';
import { afterDescription } from '../marks.ts';
import { updateWithExtraSpecs, type WithExtraSpecs } from './extra-specs.ts';

export interface VolumeType extends WithExtraSpecs {
  name: string;
  is_public: boolean;
}

const slots = [afterDescription(255)];

const base = rest<VolumeType>({
  noun: 'volume type',
  service: 'volume',
  path: ['types'],
  one: 'volume_type',
  many: 'volume_types',
});

/** Public and private alike, as far as the caller may see them. */
const listAll = (api: Api) => base.list(api, { is_public: 'None' });

export const volumeTypes: RestCollection<VolumeType> = {
  ...base,
  uniqueNames: true,
  find: listAll,
  gather: async (api) => byId(await listAll(api)),
  create: (api, { is_public, ...attributes }) =>
    base.create(api, { ...attributes, 'os-volume-type-access:is_public': is_public }),
  update: updateWithExtraSpecs(base, 'extra_specs'),
  marking: { atCreation: slots, afterwards: () => slots, search: listAll },
};
