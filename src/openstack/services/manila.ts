import { rest, toQuery, type Resource, type RestCollection } from '../collection.ts';
import { afterDescription, insteadOfDescription } from '../marks.ts';

/** As the first microversion shows it, with its default subnet's attributes as its own. */
export interface ShareNetwork extends Resource {
  project_id: string;
  neutron_net_id: string | null;
  neutron_subnet_id: string | null;
  network_type: string | null;
  segmentation_id: number | null;
  cidr: string | null;
  ip_version: number | null;
  created_at: string;
  updated_at: string | null;
}

const base = rest<ShareNetwork>({
  noun: 'share network',
  service: 'share',
  path: ['share-networks'],
  listPath: 'detail',
  one: 'share_network',
  many: 'share_networks',
});

const suffix = afterDescription(255);

export const shareNetworks: RestCollection<ShareNetwork> = {
  ...base,
  // Not by description, which may end in a mark.
  find: (api, wanted) => base.list(api, toQuery(wanted, ['name'])),
  projectOf: (network) => network.project_id,
  marking: {
    atCreation: [suffix, insteadOfDescription],
    afterwards: () => [suffix],
    search: (api) => base.list(api),
  },
};
