import { fail, owns, type Caller } from '../core/http.ts';
import { noLimits, Quotas } from '../core/quotas.ts';
import type { World } from '../core/service.ts';
import { newId, Table } from '../core/table.ts';

/** The attributes that all of Neutron's resources share. */
export interface Standard {
  id: string;
  project_id: string;
  tenant_id: string;
  description: string | null;
  tags: string[];
  created_at: string;
  updated_at: string;
  revision_number: number;
}

export interface Network extends Standard {
  name: string;
  mtu: number;
  shared: boolean;
  port_security_enabled: boolean;
  'router:external': boolean;
  is_default: boolean;
  'provider:network_type': string;
  qos_policy_id: string | null;
  /** Where it has more than one. */
  segments?: object[];
}

export interface Range {
  start: string;
  end: string;
}

export interface Subnet extends Standard {
  network_id: string;
  ip_version: number;
  cidr: string;
  gateway_ip: string | null;
  enable_dhcp: boolean;
  allocation_pools: Range[];
  ipv6_address_mode: string | null;
  ipv6_ra_mode: string | null;
  subnetpool_id: string | null;
}

export interface SubnetPool extends Standard {
  shared: boolean;
  ip_version: number;
  prefixes: string[];
  default_prefixlen: number;
  min_prefixlen: number;
  max_prefixlen: number;
  is_default: boolean;
  address_scope_id: string | null;
}

export interface FixedIp {
  subnet_id: string;
  ip_address: string;
}

export interface Port extends Standard {
  name: string;
  network_id: string;
  mac_address: string;
  admin_state_up: boolean;
  status: string;
  device_id: string;
  device_owner: string;
  fixed_ips: FixedIp[];
  port_security_enabled: boolean;
  security_groups: string[];
  allowed_address_pairs: { ip_address: string; mac_address: string }[];
  dns_name: string;
  qos_policy_id: string | null;
  trusted: boolean | null;
  'binding:vnic_type': string;
  'binding:host_id': string | null;
  'binding:vif_type': string;
  'binding:profile': Record<string, unknown> | null;
}

export interface Router extends Standard {
  enable_snat: boolean;
  routes: { destination: string; nexthop: string }[];
}

export interface FloatingIp extends Standard {
  floating_network_id: string;
  floating_ip_address: string;
  port_id: string | null;
  fixed_ip_address: string | null;
  router_id: string | null;
  qos_policy_id: string | null;
  status: string;
}

export interface SecurityGroup extends Standard {
  name: string;
  stateful: boolean;
}

export interface Rule extends Standard {
  security_group_id: string;
  direction: string;
  ethertype: string;
  protocol: string | null;
  port_range_min: number | null;
  port_range_max: number | null;
  remote_ip_prefix: string | null;
  remote_group_id: string | null;
  normalized_cidr: string | null;
}

export interface Subport {
  port_id: string;
  segmentation_type: string;
  segmentation_id: number;
}

export interface Trunk extends Standard {
  name: string;
  port_id: string;
  admin_state_up: boolean;
  status: string;
  sub_ports: Subport[];
}

export interface AddressScope extends Standard {
  ip_version: number;
  shared: boolean;
}

export interface QosRule {
  id: string;
  type: string;
  direction?: string;
  max_kbps?: number;
  min_kbps?: number;
}

export interface QosPolicy extends Standard {
  name: string;
  shared: boolean;
  is_default: boolean;
  rules: QosRule[];
}

export interface RbacPolicy extends Standard {
  object_type: string;
  object_id: string;
  target_tenant: string;
  action: string;
}

export interface PortForwarding extends Standard {
  floatingip_id: string;
  protocol: string;
  external_port: number;
  internal_port: number;
  internal_port_id: string;
  internal_ip_address: string;
}

export const owners = {
  interface: 'network:router_interface',
  gateway: 'network:router_gateway',
  floatingIp: 'network:floatingip',
  subport: 'trunk:subport',
};

function table<Row extends Standard>(
  type: string,
  message: string,
  indexes: ConstructorParameters<typeof Table<Row>>[1] = {},
) {
  return new Table<Row>(
    (id) =>
      fail(
        404,
        message.replace('%', () => id),
        `${type}NotFound`,
      ),
    {
      ...indexes,
      project_id: (row) => row.project_id,
      description: (row) => row.description?.toLowerCase() ?? '',
      tags: (row) => row.tags,
    },
  );
}

export function createStore(world: World) {
  const resources = [
    'network',
    'subnet',
    'subnetpool',
    'port',
    'router',
    'floatingip',
    'rbac_policy',
    'security_group',
    'security_group_rule',
    'trunk',
  ];
  return {
    ...world,
    quotas: new Quotas({ ...noLimits(...resources), ...world.profile.quotas?.network }),
    networks: table<Network>('Network', 'Network % could not be found.'),
    subnets: table<Subnet>('Subnet', 'Subnet % could not be found.', {
      network_id: (subnet) => subnet.network_id,
    }),
    ports: table<Port>('Port', 'Port % could not be found.', {
      network_id: (port) => port.network_id,
      device_id: (port) => port.device_id,
      mac_address: (port) => port.mac_address,
      security_groups: (port) => port.security_groups,
      subnet: (port) => port.fixed_ips.map((ip) => ip.subnet_id),
      address: (port) => port.fixed_ips.map((ip) => `${ip.subnet_id}/${ip.ip_address}`),
      routedSubnet: (port) =>
        port.device_owner === owners.interface ? port.fixed_ips.map((ip) => ip.subnet_id) : [],
    }),
    routers: table<Router>('Router', 'Router % could not be found'),
    floatingIps: table<FloatingIp>('FloatingIP', 'Floating IP % could not be found', {
      port_id: (ip) => ip.port_id,
      router_id: (ip) => ip.router_id,
    }),
    securityGroups: table<SecurityGroup>('SecurityGroup', 'Security group % does not exist', {
      defaultOf: (group) => (group.name === 'default' ? group.project_id : null),
    }),
    rules: table<Rule>('SecurityGroupRule', 'Security group rule % does not exist', {
      security_group_id: (rule) => rule.security_group_id,
      remote_group_id: (rule) => rule.remote_group_id,
    }),
    trunks: table<Trunk>('Trunk', 'Trunk % could not be found.', {
      port_id: (trunk) => trunk.port_id,
      subport: (trunk) => trunk.sub_ports.map((subport) => subport.port_id),
    }),
    subnetPools: table<SubnetPool>('SubnetPool', 'Subnet pool % could not be found.'),
    qosPolicies: table<QosPolicy>('QosPolicy', 'QoS policy % could not be found.'),
    addressScopes: table<AddressScope>('AddressScope', 'Address scope % could not be found.'),
    rbacPolicies: table<RbacPolicy>('RbacPolicy', 'RBAC policy of type unknown with ID % not found', {
      object_id: (policy) => policy.object_id,
    }),
    portForwardings: table<PortForwarding>('PortForwarding', 'Port Forwarding % could not be found.', {
      floatingip_id: (forwarding) => forwarding.floatingip_id,
      internal_port_id: (forwarding) => forwarding.internal_port_id,
    }),
    /** The last address that each subnet handed out. */
    cursors: new WeakMap<Subnet, bigint>(),
    /** Told when a device's addresses change, as Nova is. */
    deviceListeners: new Set<(deviceId: string) => void>(),
  };
}

export type Store = ReturnType<typeof createStore>;

/** How Neutron, and the services that call it, act on their own behalf. */
export const elevated: Caller = { userId: '', projectId: '', roles: ['admin', 'service'], admin: true };

/** Whether an RBAC policy shares a resource with the caller's project. */
export const isSharedWith = ({ rbacPolicies }: Store, id: string, { projectId }: Caller) =>
  rbacPolicies.by('object_id', id).some(({ target_tenant }) => [projectId, '*'].includes(target_tenant));

/** Whether the caller may use a resource that can be shared. */
export const mayUse = (store: Store, caller: Caller) => (row: Standard & { shared: boolean }) =>
  row.shared || owns(caller, row.project_id) || isSharedWith(store, row.id, caller);

export function standard({ time }: Store, projectId: string): Standard {
  const now = time.seconds();
  return {
    id: newId(),
    project_id: projectId,
    tenant_id: projectId,
    description: '',
    tags: [],
    created_at: now,
    updated_at: now,
    revision_number: 1,
  };
}

export function revise<Row extends Standard>(
  { time }: Store,
  rows: Table<Row>,
  row: Row,
  changes: Partial<Row> = {},
) {
  return rows.save(
    Object.assign(row, changes, { updated_at: time.seconds(), revision_number: row.revision_number + 1 }),
  );
}

export function requireQuota<Row extends Standard>(
  { quotas }: Store,
  rows: Table<Row>,
  resource: string,
  projectId: string,
  more = 1,
) {
  if (quotas.exceeded(projectId, resource, () => rows.count('project_id', projectId) + more)) {
    fail(409, `Quota exceeded for resources: ['${resource}'].`, 'OverQuota');
  }
}

export const invalidInput = (reason: string) =>
  fail(400, `Invalid input for operation: ${reason}.`, 'InvalidInput');
export const badRequest = (resource: string, reason: string) =>
  fail(400, `Bad ${resource} request: ${reason}.`, 'BadRequest');
export const disallowed = (action: string, ...rules: string[]) =>
  fail(
    403,
    `${rules.reduce((all, rule) => `(${all} and ${rule})`, `rule:${action}`)} is disallowed by policy`,
    'PolicyNotAuthorized',
  );
