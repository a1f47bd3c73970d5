type Limits = Record<string, number>;

/** How a cloud differs from the default one. The options are independent, and combine. */
export interface Profile {
  /** Neutron extensions that are not loaded. Their attributes are a 400 and their paths a 404. */
  withoutExtensions?: string[];
  /** Loads the ML2 driver that keeps the tags with which a port is created. */
  portTagsAtCreation?: boolean;
  /** More Neutron attributes that policy keeps for administrators. */
  adminOnlyAttributes?: string[];
  /** The names of the external networks. The first is the default one. */
  externalNetworks?: string[];
  /** Subnet pools that every project may use: the prefix of each, by name. */
  subnetPools?: Record<string, string>;
  /** Nova's newest microversion, such as `2.38`. */
  novaMicroversion?: `2.${number}`;
  /** Nova keeps a deleted server, with its ports and volumes, for an hour or until `forceDelete`. */
  softDelete?: boolean;
  /** Nova confirms a resize by itself, as with `resize_confirm_window`. */
  confirmsResizes?: boolean;
  /** Nova's zones, each of one host. The first is the default. */
  computeZones?: string[];
  /** How many virtual CPUs a host has. */
  hostCores?: number;
  volumeZones?: string[];
  /** Octavia's only provider, or `none` for a cloud without Octavia. */
  octavia?: 'amphora' | 'ovn' | 'none';
  /** Every project's limits until they are changed, under each service's own names. */
  quotas?: { network?: Limits; compute?: Limits; volume?: Limits; loadBalancer?: Limits };
  /** The most items in one page of a list. Keystone, which cannot page, ignores it. */
  pageSize?: number;
  /** The endpoints of Nova, Cinder and Manila end in the project's ID. */
  projectIdsInCatalog?: boolean;
  /** Regions besides RegionOne. They share Keystone and nothing else, and come first in the catalog. */
  otherRegions?: string[];
  /** Serves HTTPS with this PEM certificate and key. `ca` is the issuer, if that is not the certificate itself. */
  tls?: { cert: string; key: string; ca?: string };
  /** A proxy answers every so many requests with an HTML page, and does not pass them on. */
  proxyErrorEvery?: number;
}

export const profiles = {
  // Only a core plugin with a datastore of its own lacks tags, and it lacks all the default service plugins.
  'no-tags': {
    withoutExtensions: [
      'standard-attr-tag',
      'tag-creation',
      'standard-attr-timestamp',
      'standard-attr-revisions',
      'revision-if-match',
      'filter-validation',
    ],
  },
  'no-trunks': { withoutExtensions: ['trunk', 'trunk-details'] },
  'no-port-security': { withoutExtensions: ['port-security'] },
  'port-tags-at-creation': { portTagsAtCreation: true },
  'old-nova': { novaMicroversion: '2.38' },
  'soft-delete': { softDelete: true },
  'confirms-resizes': { confirmsResizes: true },
  'ovn-octavia': { octavia: 'ovn' },
  'no-octavia': { octavia: 'none' },
  'strict-policy': {
    adminOnlyAttributes: [
      'port_security_enabled',
      'mac_address',
      'allowed_address_pairs',
      'binding:vnic_type',
    ],
  },
  'tight-quotas': {
    quotas: {
      network: {
        network: 1,
        subnet: 1,
        router: 1,
        port: 3,
        floatingip: 1,
        security_group: 2,
        security_group_rule: 10,
      },
      compute: { instances: 1, cores: 2, ram: 4096, key_pairs: 1, server_groups: 1 },
      volume: { volumes: 1, gigabytes: 10 },
      loadBalancer: { load_balancer: 1 },
    },
  },
  'different-zones': { computeZones: ['az1', 'az2', 'az3'], volumeZones: ['storage'] },
  'several-external-networks': { externalNetworks: ['public', 'public-2', 'public-3'] },
  'small-pages': { pageSize: 2 },
  'project-ids-in-catalog': { projectIdsInCatalog: true },
  'several-regions': { otherRegions: ['RegionTwo'] },
  'flaky-proxy': { proxyErrorEvery: 7 },
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof profiles;
export type ProfileChoice = Profile | ProfileName | (Profile | ProfileName)[];

/** Later options win, except that missing extensions add up. */
export function combine(choice: ProfileChoice = []): Profile {
  return [choice]
    .flat()
    .map((part): Profile => (typeof part === 'string' ? profiles[part] : part))
    .reduce(
      (all, part) => ({
        ...all,
        ...part,
        withoutExtensions: [...(all.withoutExtensions ?? []), ...(part.withoutExtensions ?? [])],
      }),
      {},
    );
}
