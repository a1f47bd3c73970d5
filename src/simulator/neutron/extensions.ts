import type { Profile } from '../profiles.ts';

/** The extensions that are implemented, with the attributes that come and go with each. */
const extensions: Record<string, string[]> = {
  'address-scope': ['ipv4_address_scope', 'ipv6_address_scope'],
  'allowed-address-pairs': ['allowed_address_pairs'],
  availability_zone: ['availability_zones', 'availability_zone_hints'],
  binding: [
    'binding:vnic_type',
    'binding:host_id',
    'binding:profile',
    'binding:vif_type',
    'binding:vif_details',
  ],
  'dns-integration': ['dns_name', 'dns_domain', 'dns_assignment'],
  'empty-string-filtering': [],
  'ext-gw-mode': [],
  'external-net': [],
  extra_dhcp_opt: ['extra_dhcp_opts'],
  extraroute: ['routes'],
  'extraroute-atomic': [],
  'filter-validation': [],
  'fip-port-details': ['port_details'],
  'floating-ip-port-forwarding': ['port_forwardings'],
  'floating-ip-port-forwarding-description': [],
  'ip-substring-filtering': [],
  'multi-provider': ['segments'],
  'net-mtu': ['mtu'],
  'net-mtu-writable': [],
  network_availability_zone: [],
  pagination: [],
  'port-security': ['port_security_enabled'],
  'port-security-groups-filtering': [],
  'port-trusted-vif': ['trusted'],
  'project-id': [],
  provider: ['provider:network_type', 'provider:physical_network', 'provider:segmentation_id'],
  qos: ['qos_policy_id', 'qos_network_policy_id'],
  'qos-fip': [],
  quota_details: [],
  quotas: [],
  'rbac-policies': [],
  'revision-if-match': [],
  router: [],
  router_availability_zone: [],
  'security-group': [],
  'security-groups-normalized-cidr': ['normalized_cidr'],
  sorting: [],
  'standard-attr-description': ['description'],
  'standard-attr-revisions': ['revision_number'],
  'standard-attr-tag': ['tags'],
  'standard-attr-timestamp': ['created_at', 'updated_at'],
  'stateful-security-group': ['stateful'],
  'subnet-dns-publish-fixed-ip': ['dns_publish_fixed_ip'],
  'subnet-service-types': ['service_types'],
  'tag-creation': [],
  'tag-ports-during-bulk-creation': [],
  trunk: [],
  'trunk-details': ['trunk_details'],
  'uplink-status-propagation': ['propagate_uplink_status'],
  'uplink-status-propagation-updatable': [],
};

export const loadedExtensions = ({ withoutExtensions = [], portTagsAtCreation }: Profile) =>
  Object.keys(extensions).filter(
    (alias) =>
      !withoutExtensions.includes(alias) &&
      (alias !== 'tag-ports-during-bulk-creation' || portTagsAtCreation),
  );

export const absentAttributes = ({ withoutExtensions = [] }: Profile) =>
  withoutExtensions.flatMap((alias) => extensions[alias] ?? []);
