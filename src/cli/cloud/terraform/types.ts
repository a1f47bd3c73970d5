// What each resource of Terraform's OpenStack provider is to Moorage. The names are without `openstack_`.

export interface Counterpart {
  kind: string;
  /** Set where it is only a part of that kind's object: the field that holds it. */
  field?: string;
  /** For a part, the attribute of the state that has the whole's ID. */
  of?: string;
  /** Set where `import` cannot write the manifest. */
  isByHand?: true;
}

const kind = (name: string): Counterpart => ({ kind: name });
const part = (name: string, field: string, of: string): Counterpart => ({ kind: name, field, of });
const byHand = (name: string, field?: string): Counterpart => ({ kind: name, field, isByHand: true });

export const COUNTERPARTS: Record<string, Counterpart> = {
  blockstorage_quotaset_v3: byHand('Quota', 'volume'),
  blockstorage_volume_type_v3: kind('VolumeType'),
  blockstorage_volume_v3: kind('Volume'),
  compute_flavor_v2: kind('Flavor'),
  compute_instance_v2: kind('Server'),
  compute_interface_attach_v2: part('Server', 'ports', 'instance_id'),
  compute_keypair_v2: kind('KeyPair'),
  compute_quotaset_v2: byHand('Quota', 'compute'),
  compute_servergroup_v2: kind('ServerGroup'),
  compute_volume_attach_v2: part('Server', 'volumes', 'instance_id'),
  dns_recordset_v2: kind('RecordSet'),
  dns_zone_v2: kind('DNSZone'),
  identity_application_credential_v3: byHand('ApplicationCredential'),
  identity_ec2_credential_v3: byHand('EC2Credential'),
  identity_endpoint_v3: kind('Endpoint'),
  identity_group_v3: kind('Group'),
  identity_limit_v3: kind('Limit'),
  identity_project_v3: kind('Project'),
  identity_registered_limit_v3: kind('RegisteredLimit'),
  identity_role_assignment_v3: byHand('RoleAssignment'),
  identity_role_v3: kind('Role'),
  identity_service_v3: kind('Service'),
  identity_user_membership_v3: byHand('GroupMembership'),
  identity_user_v3: kind('User'),
  images_image_access_accept_v2: byHand('ImageMember'),
  images_image_access_v2: byHand('ImageMember'),
  images_image_v2: kind('Image'),
  keymanager_secret_v1: byHand('Certificate'),
  lb_l7policy_v2: kind('L7Policy'),
  lb_l7rule_v2: part('L7Policy', 'rules', 'l7policy_id'),
  lb_listener_v2: kind('Listener'),
  lb_loadbalancer_v2: kind('LoadBalancer'),
  lb_member_v2: kind('Member'),
  lb_members_v2: byHand('Member'),
  lb_monitor_v2: part('Pool', 'monitor', 'pool_id'),
  lb_pool_v2: kind('Pool'),
  lb_quota_v2: byHand('Quota', 'loadBalancer'),
  networking_addressscope_v2: kind('AddressScope'),
  networking_floatingip_associate_v2: part('FloatingIP', 'portRef', 'id'),
  networking_floatingip_v2: kind('FloatingIP'),
  networking_network_v2: kind('Network'),
  networking_port_secgroup_associate_v2: part('Port', 'securityGroupRefs', 'port_id'),
  networking_port_v2: kind('Port'),
  networking_portforwarding_v2: kind('PortForwarding'),
  networking_qos_bandwidth_limit_rule_v2: part('QosPolicy', 'bandwidthLimitRules', 'qos_policy_id'),
  networking_qos_dscp_marking_rule_v2: part('QosPolicy', 'dscpMark', 'qos_policy_id'),
  networking_qos_minimum_bandwidth_rule_v2: part('QosPolicy', 'minimumBandwidthRules', 'qos_policy_id'),
  networking_qos_policy_v2: kind('QosPolicy'),
  networking_quota_v2: byHand('Quota', 'network'),
  networking_rbac_policy_v2: kind('RBACPolicy'),
  networking_router_interface_v2: kind('RouterInterface'),
  networking_router_route_v2: part('Router', 'routes', 'router_id'),
  networking_router_routes_v2: part('Router', 'routes', 'router_id'),
  networking_router_v2: kind('Router'),
  networking_secgroup_rule_v2: part('SecurityGroup', 'rules', 'security_group_id'),
  networking_secgroup_v2: kind('SecurityGroup'),
  networking_segment_v2: byHand('Network', 'segments'),
  networking_subnet_route_v2: part('Subnet', 'hostRoutes', 'subnet_id'),
  networking_subnet_v2: kind('Subnet'),
  networking_subnetpool_v2: kind('SubnetPool'),
  networking_trunk_v2: kind('Trunk'),
  objectstorage_container_v1: kind('SwiftContainer'),
  sharedfilesystem_share_access_v2: part('Share', 'accessRules', 'share_id'),
  sharedfilesystem_share_v2: kind('Share'),
  sharedfilesystem_sharenetwork_v2: kind('ShareNetwork'),
};
