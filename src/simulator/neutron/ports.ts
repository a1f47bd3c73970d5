import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { ipOrCidr, macAddress } from '../core/addresses.ts';
import { fail, owns, type Caller } from '../core/http.ts';
import { flag, text, uuid } from '../core/input.ts';
import { collection, described } from './collection.ts';
import { allocate, fixedIpRequests } from './ipam.ts';
import { dnsDomain, visibleNetwork } from './networks.ts';
import { forbidAttributes } from './policy.ts';
import { dropForwarding } from './port-forwardings.ts';
import { requireQosPolicy } from './qos.ts';
import { defaultGroup } from './security-groups.ts';
import {
  elevated,
  mayUse,
  owners,
  revise,
  type Network,
  type Port,
  type Standard,
  type Store,
} from './store.ts';

const vnicTypes = [
  'normal',
  'direct',
  'macvtap',
  'baremetal',
  'direct-physical',
  'virtio-forwarder',
  'smart-nic',
  'vdpa',
  'accelerator-direct',
  'accelerator-direct-physical',
  'remote-managed',
];

const orNone = <T>(item: z.ZodType<T>) =>
  z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);

const changes = z
  .object({
    ...described,
    admin_state_up: flag,
    mac_address: macAddress,
    fixed_ips: fixedIpRequests,
    device_id: text,
    device_owner: text,
    port_security_enabled: flag,
    security_groups: orNone(uuid),
    allowed_address_pairs: orNone(
      z.strictObject({ ip_address: ipOrCidr, mac_address: macAddress.optional() }),
    ),
    extra_dhcp_opts: z.array(z.looseObject({ opt_name: text })),
    dns_name: text,
    dns_domain: dnsDomain,
    qos_policy_id: uuid.nullable(),
    propagate_uplink_status: flag,
    trusted: flag,
    'binding:vnic_type': z.enum(vnicTypes),
    'binding:host_id': text.nullable(),
    'binding:profile': z.record(z.string(), z.unknown()).nullable(),
  })
  .partial();
type Changes = z.infer<typeof changes>;

const creation = changes.extend({ network_id: uuid });

function newMac(store: Store): string {
  const mac = `fa:16:3e${randomBytes(3).toString('hex').replaceAll(/../g, ':$&')}`;
  return store.ports.count('mac_address', mac) > 0 ? newMac(store) : mac;
}

function enforcePolicy(action: string, network: Network, input: Changes, caller: Caller) {
  if (!caller.roles.includes('service')) forbidAttributes(action, input, ['binding:profile']);
  if (owns(caller, network.project_id)) return;
  forbidAttributes(action, input, [
    'mac_address',
    'port_security_enabled',
    'allowed_address_pairs',
    ...(input.fixed_ips?.some((ip) => ip.ip_address) ? ['fixed_ips'] : []),
    ...(input.device_owner?.startsWith('network:') ? ['device_owner'] : []),
  ]);
}

/** The port as it would be after a request, or the reason why it cannot be so. */
function applied(
  store: Store,
  port: Port,
  { fixed_ips, allowed_address_pairs, ...plain }: Changes,
  caller: Caller,
): Port {
  const next = { ...port, ...plain };
  requireQosPolicy(store, caller, plain.qos_policy_id);
  if (
    store.ports
      .by('mac_address', next.mac_address)
      .some((other) => other.id !== port.id && other.network_id === port.network_id)
  ) {
    fail(
      409,
      `Unable to complete operation for network ${port.network_id}. The mac address ${next.mac_address} is in use.`,
      'MacAddressInUse',
    );
  }
  if (fixed_ips) next.fixed_ips = allocate(store, next, fixed_ips);
  if (allowed_address_pairs) {
    if (allowed_address_pairs.length > 10)
      fail(400, 'The number of allowed address pair exceeds the maximum 10.', 'AllowedAddressPairExhausted');
    next.allowed_address_pairs = allowed_address_pairs.map((pair) => ({
      mac_address: next.mac_address,
      ...pair,
    }));
  }
  if (plain.security_groups) {
    next.security_groups = [...new Set(plain.security_groups)].sort();
    for (const id of next.security_groups)
      store.securityGroups.get(id, (group) => owns(caller, group.project_id));
    if (new Set(next.security_groups.map((id) => store.securityGroups.get(id).stateful)).size > 1) {
      fail(
        409,
        'Error Cannot apply both stateful and stateless security groups on the same port at the same time while attempting the operation.',
        'SecurityGroupConflict',
      );
    }
  }
  if (!next.port_security_enabled) {
    if (plain.security_groups?.length) {
      fail(
        400,
        'Port security must be enabled and port must have an IP address in order to use security groups.',
        'PortSecurityAndIPRequiredForSecurityGroups',
      );
    }
    if (next.allowed_address_pairs.length > 0) {
      fail(
        409,
        'Port Security must be enabled in order to have allowed address pairs on a port.',
        'AddressPairAndPortSecurityRequired',
      );
    }
    if (next.security_groups.length > 0) {
      fail(
        409,
        'Port has security group associated. Cannot disable port security or IP address until security group is removed.',
        'PortSecurityPortHasSecurityGroup',
      );
    }
  }
  const bound = next['binding:vnic_type'] === 'normal' ? 'ovs' : 'binding_failed';
  next['binding:vif_type'] = next['binding:host_id'] ? bound : 'unbound';
  return next;
}

function wantedStatus(port: Port) {
  if (port.device_owner === owners.floatingIp) return 'N/A';
  const plugged =
    port['binding:vif_type'] === 'ovs' || [owners.interface, owners.gateway].includes(port.device_owner);
  return plugged && port.admin_state_up ? 'ACTIVE' : 'DOWN';
}

/** The switch reports back a little after the API has answered. */
function rewire(store: Store, port: Port) {
  store.time.after('wire', () => {
    const status = wantedStatus(port);
    if (!store.ports.holds(port) || port.status === status) return;
    revise(store, store.ports, port, { status });
    for (const trunk of store.trunks.by('port_id', port.id)) revise(store, store.trunks, trunk, { status });
  });
}

export function announce(store: Store, deviceId: string) {
  for (const listener of store.deviceListeners) listener(deviceId);
}

export function createPort(store: Store, input: z.infer<typeof creation>, base: Standard, caller = elevated) {
  const network = visibleNetwork(store, caller, input.network_id);
  if (!mayUse(store, caller)(network)) {
    fail(403, `Tenant ${base.project_id} not allowed to create port on this network`, 'HTTPForbidden');
  }
  enforcePolicy('create_port', network, input, caller);
  const secured =
    input.port_security_enabled ??
    (network.port_security_enabled && !input.device_owner?.startsWith('network:'));
  const blank = {
    ...base,
    name: '',
    network_id: network.id,
    mac_address: newMac(store),
    admin_state_up: true,
    status: 'DOWN',
    device_id: '',
    device_owner: '',
    fixed_ips: [],
    port_security_enabled: secured,
    security_groups: secured ? [defaultGroup(store, base.project_id).id] : [],
    allowed_address_pairs: [],
    extra_dhcp_opts: [],
    dns_name: '',
    dns_domain: '',
    qos_policy_id: null,
    qos_network_policy_id: null,
    propagate_uplink_status: true,
    trusted: null,
    resource_request: null,
    'binding:vnic_type': 'normal',
    'binding:host_id': '',
    'binding:vif_type': 'unbound',
    'binding:profile': {},
  };
  const port = applied(store, blank, input, caller);
  if (!input.fixed_ips) port.fixed_ips = allocate(store, port);
  if (wantedStatus(port) !== port.status) rewire(store, port);
  return store.ports.save(port);
}

function changed(store: Store, port: Port, input: Changes, caller: Caller) {
  enforcePolicy('update_port', store.networks.get(port.network_id), input, caller);
  if (input.mac_address && input.mac_address !== port.mac_address && port['binding:vif_type'] === 'ovs') {
    fail(
      409,
      `Unable to complete operation on port ${port.id}, port is already bound, port type: ovs, old_mac ${port.mac_address}, new_mac ${input.mac_address}.`,
      'PortBound',
    );
  }
  const next = applied(store, port, input, caller);
  rewire(store, port);
  announce(store, port.device_id);
  return next;
}

export const updatePort = (store: Store, port: Port, input: Changes) =>
  revise(store, store.ports, port, changed(store, port, input, elevated));

/** Deletes a port, unless a trunk needs it. */
export function deletePort(store: Store, port: Port) {
  for (const { id } of store.trunks.by('port_id', port.id))
    fail(409, `Port ${port.id} is currently a parent port for trunk ${id}.`, 'PortInUseAsTrunkParent');
  for (const { id } of store.trunks.by('subport', port.id))
    fail(409, `Port ${port.id} is currently a subport for trunk ${id}.`, 'PortInUseAsSubPort');
  for (const ip of store.floatingIps.by('port_id', port.id)) {
    revise(store, store.floatingIps, ip, {
      port_id: null,
      fixed_ip_address: null,
      router_id: null,
      status: 'DOWN',
    });
  }
  for (const forwarding of store.portForwardings.by('internal_port_id', port.id))
    dropForwarding(store, forwarding);
  store.ports.delete(port);
  announce(store, port.device_id);
}

function matchesFixedIps(port: Port, filters: string[]) {
  const byKey = new URLSearchParams(filters.join('&'));
  const allows = (key: string, test: (value: string) => boolean) =>
    !byKey.has(key) || byKey.getAll(key).some(test);
  return port.fixed_ips.some(
    ({ subnet_id, ip_address }) =>
      allows('subnet_id', (value) => value === subnet_id) &&
      allows('ip_address', (value) => value === ip_address) &&
      allows('ip_address_substr', (value) => ip_address.includes(value)),
  );
}

function view(store: Store, port: Port) {
  const [trunk] = store.trunks.by('port_id', port.id);
  return {
    ...port,
    'binding:profile': {
      ...port['binding:profile'],
      ...(port.trusted !== null && { trusted: port.trusted }),
    },
    'binding:vif_details': port['binding:vif_type'] === 'ovs' ? { port_filter: true } : {},
    dns_assignment: port.fixed_ips.map(({ ip_address }) => {
      const hostname = port.dns_name || `host-${ip_address.replaceAll(/[.:]/g, '-')}`;
      return { ip_address, hostname, fqdn: `${hostname}.cloud.test.` };
    }),
    ...(trunk && {
      trunk_details: {
        trunk_id: trunk.id,
        sub_ports: trunk.sub_ports.map((subport) => ({
          ...subport,
          mac_address: store.ports.get(subport.port_id).mac_address,
        })),
      },
    }),
  };
}

export const ports = (store: Store) =>
  collection({
    singular: 'port',
    table: store.ports,
    creation,
    changes,
    readOnly: ['status', 'binding:vif_type', 'binding:vif_details', 'dns_assignment', 'trunk_details'],
    adminOnly: ['binding:host_id', 'trusted'],
    adminSees: [
      'binding:host_id',
      'binding:profile',
      'binding:vif_type',
      'binding:vif_details',
      'trusted',
      'resource_request',
    ],
    filters: { fixed_ips: matchesFixedIps },
    shared: (port, caller) => owns(caller, store.networks.get(port.network_id).project_id),
    create: (input, base, caller) => createPort(store, input, base, caller),
    update: (port, input, caller) => changed(store, port, input, caller),
    remove(port) {
      if (
        port.device_owner.startsWith('network:') &&
        (store.routers.find(port.device_id) ?? store.floatingIps.find(port.device_id))
      ) {
        fail(
          409,
          `Port ${port.id} cannot be deleted directly via the port API: has device owner ${port.device_owner}.`,
          'ServicePortInUse',
        );
      }
      deletePort(store, port);
    },
    view: (port) => view(store, port),
  });
