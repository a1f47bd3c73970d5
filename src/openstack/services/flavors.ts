import type { Api } from '../api.ts';
import { requireAddressable } from '../chosen-ids.ts';
import { byId, rest, type RestCollection } from '../collection.ts';
import { CloudError, isFault } from '../errors.ts';
import { afterDescription } from '../marks.ts';
import { updateWithExtraSpecs, type WithExtraSpecs } from './extra-specs.ts';
import { NOVA } from './nova.ts';

export interface Flavor extends WithExtraSpecs {
  name: string;
  vcpus: number;
  /** In MiB. */
  ram: number;
  /** In GiB. */
  disk: number;
  /** Before 2.75, none is empty text. */
  swap: number | '';
  'OS-FLV-EXT-DATA:ephemeral'?: number;
  'os-flavor-access:is_public'?: boolean;
}

const DESCRIBED = '2.55';
const EXTRA_SPECS_INLINE = '2.61';
const MAX_DESCRIPTION = 65535;

const base = rest<Flavor>({
  noun: 'flavor',
  service: 'compute',
  path: ['flavors'],
  one: 'flavor',
  many: 'flavors',
  listPath: 'detail',
  microversion: NOVA,
});

/** Without this filter an admin is shown only the public ones. A member's is ignored. */
const listAll = (api: Api) => base.list(api, { is_public: 'None' });

async function slots(api: Api) {
  return (await api.hasMicroversion('compute', DESCRIBED)) ? [afterDescription(MAX_DESCRIPTION)] : [];
}

async function withExtraSpecs(api: Api, flavor: Flavor): Promise<Flavor> {
  if (await api.hasMicroversion('compute', EXTRA_SPECS_INLINE)) return flavor;
  try {
    const { extra_specs } = await base.call<WithExtraSpecs>(api, 'GET', [flavor.id, 'os-extra_specs']);
    return { ...flavor, extra_specs };
  } catch (error) {
    if (isFault(error, 'forbidden')) return flavor;
    throw error;
  }
}

export const flavors: RestCollection<Flavor> = {
  ...base,
  hasChosenIds: true,
  uniqueNames: true,
  find: listAll,
  findsWhole: (api) => api.hasMicroversion('compute', EXTRA_SPECS_INLINE),

  async get(api, id) {
    const flavor = await base.get(api, id);
    return flavor && withExtraSpecs(api, flavor);
  },

  async gather(api) {
    return byId((await api.hasMicroversion('compute', EXTRA_SPECS_INLINE)) ? await listAll(api) : []);
  },

  // Nova takes no extra specs at creation. They follow as an update.
  async create(api, attributes) {
    requireAddressable(base.noun, attributes.id);
    if (attributes.description !== undefined && !(await api.hasMicroversion('compute', DESCRIBED))) {
      throw new CloudError('unsupported', `a flavor's description needs Nova API version ${DESCRIBED}`);
    }
    const created = await base.create(api, { ...attributes, extra_specs: undefined });
    return typeof created === 'string' ? created : { extra_specs: {}, ...created };
  },

  update: updateWithExtraSpecs(base, 'os-extra_specs'),
  marking: { atCreation: slots, afterwards: slots, search: listAll },
};
