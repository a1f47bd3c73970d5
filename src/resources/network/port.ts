import { z } from 'zod';
import { resourceFailed } from '../../causes/index.ts';
import { groupBy } from '../../common/collections.ts';
import { editOnly, immutable, listBy, rule, setOf, text } from '../../engine/schema.ts';
import { ports, type Port } from '../../openstack/services/ports.ts';
import { servers } from '../../openstack/services/servers.ts';
import { description, ipAddress, name, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Resolved } from '../refs.ts';
import { canonicalIp, isMadeFromMac } from '../../common/ip.ts';
import {
  neutronAttributes,
  neutronFilter,
  neutronStatus,
  neutronWanted,
  projectRef,
  qosPolicyAttribute,
  qosPolicyRef,
} from './fields.ts';
import { removeWithTrunk } from './trunk-subports.ts';

const address = rule(
  z.object({
    subnetRef: ref('Subnet').optional().describe('The subnet. Without it, the one that holds `ip`.'),
    ip: ipAddress.optional().describe('The address. Without it, Neutron chooses one in the subnet.'),
  }),
  'has(self.subnetRef) || has(self.ip)',
  'subnetRef or ip must be specified',
);

const host = rule(
  z
    .object({
      id: text(0, 255).optional().describe('The host.'),
      serverRef: ref('Server', { guard: false }).optional().describe('A server whose `hostID` is used.'),
    })
    .meta({ minProperties: 1, maxProperties: 1 }),
  '(has(self.id) && size(self.id) > 0) != (has(self.serverRef) && size(self.serverRef) > 0)',
  'exactly one of id or serverRef must be set',
);

const fields = z.object({
  name,
  description,
  tags,
  networkRef: immutable(ref('Network')).describe('The network.'),
  addresses: editOnly(z.array(address).max(128))
    .optional()
    .describe(
      'Its addresses. By default it has none. After an edit, a guest learns of them at its next DHCP lease.',
    ),
  defaultAddresses: immutable(z.boolean())
    .optional()
    .describe('Lets Neutron choose addresses where none are given.'),
  securityGroupRefs: setOf(ref('SecurityGroup'))
    .max(64)
    .optional()
    .describe('Its groups. By default it has none.'),
  defaultSecurityGroups: z
    .boolean()
    .optional()
    .describe("Leaves it in the project's default group where none are given."),
  portSecurity: rule(
    z.enum(['Enabled', 'Disabled', 'Inherit']),
    "!(oldSelf != 'Inherit' && self == 'Inherit')",
    'portSecurity cannot be changed to Inherit',
  )
    .default('Inherit')
    .describe("Whether security groups and anti-spoofing apply. Inherit takes the network's setting."),
  allowedAddressPairs: z
    .array(
      z.object({
        ip: ipAddress.describe('An address or a CIDR.'),
        mac: text(1, 17).optional().describe("It defaults to the port's own."),
      }),
    )
    .max(128)
    .optional()
    .describe('Other addresses that the port may send from.'),
  adminStateUp: z.boolean().default(true).describe('Whether the port forwards packets.'),
  macAddress: editOnly(text(0, 32))
    .optional()
    .describe(
      'The MAC address. By default Neutron chooses. Only an admin can change it, while the port is not bound.',
    ),
  vnicType: text(0, 64).optional().describe('How it is plugged in, such as normal, direct or macvtap.'),
  hostID: immutable(host)
    .optional()
    .describe(
      'The host to bind it to. For admins. It stays, since Nova owns the binding once a server has the port.',
    ),
  bindingProfile: immutable(
    z.object({
      capabilities: z.array(text(1, 255)).max(16).optional().describe('Such as switchdev.'),
      trusted: z
        .boolean()
        .optional()
        .describe('Whether the virtual function is trusted, on a cloud without `trustedVIF`.'),
    }),
  )
    .optional()
    .describe(
      'What to tell the host that binds it. For admins. It stays, since Nova writes its own keys there.',
    ),
  trustedVIF: z.boolean().optional().describe('Whether an SR-IOV virtual function is trusted. For admins.'),
  propagateUplinkStatus: editOnly(z.boolean())
    .optional()
    .describe("Whether a virtual function follows its uplink's state."),
  qosPolicyRef,
  valueSpecs: immutable(
    listBy(
      ['key'],
      z.object({ key: text(1, 255).describe('The attribute.'), value: text(0, 255).describe('Its value.') }),
    ).max(128),
  )
    .optional()
    .describe(
      "More attributes for the create request, for a vendor's extensions. They stay, since what they became cannot be read back.",
    ),
  deleteForeignTrunk: z
    .boolean()
    .optional()
    .describe(
      'Whether deleting the port also deletes a trunk that somebody else made on it, with its subports.',
    ),
  projectRef,
});

const spec = ['securityGroupRefs', 'allowedAddressPairs'].reduce(
  (ruled, field) =>
    rule(
      ruled,
      `has(self.portSecurity) && self.portSecurity == 'Disabled' ? !has(self.${field}) : true`,
      `${field} must be empty when portSecurity is set to Disabled`,
    ),
  fields,
);

/** An entry that names only a subnet keeps the address that the port has there, which Neutron might otherwise exchange. */
function keepingChosen(addresses: Resolved<z.output<typeof address>>[] = [], { fixed_ips }: Port) {
  const named = addresses.flatMap(({ ip }) => (ip ? canonicalIp(ip) : []));
  const spare = groupBy(
    fixed_ips.filter(({ ip_address }) => !named.includes(ip_address)),
    ({ subnet_id }) => subnet_id,
  );
  return addresses.map(({ subnetRef, ip }) => ({
    subnet_id: subnetRef?.id,
    ip_address: ip ? canonicalIp(ip) : spare.get(subnetRef?.id ?? '')?.shift()?.ip_address,
  }));
}

export const port = defineResource({
  kind: 'Port',
  description: 'A Neutron port.',
  columns: [
    { name: 'Addresses', jsonPath: '.status.resource.fixedIPs[*].ip', description: 'Its addresses.' },
    {
      name: 'Device',
      jsonPath: '.status.resource.deviceID',
      priority: 1,
      description: 'What it is plugged into.',
    },
  ],
  collection: ports,

  spec,
  attributes: {
    name: 'name',
    ...neutronAttributes,
    network_id: 'networkRef',
    fixed_ips: {
      from: ['addresses', 'defaultAddresses'],
      value: ({ addresses = [], defaultAddresses }) =>
        addresses.length === 0 && defaultAddresses
          ? undefined
          : addresses.map(({ subnetRef, ip }) => ({
              subnet_id: subnetRef?.id,
              ip_address: ip && canonicalIp(ip),
            })),
      // Neutron adds an address on each SLAAC subnet of the network, whatever was asked for.
      actual: ({ fixed_ips, mac_address }, { addresses = [] }) =>
        fixed_ips.filter(
          ({ subnet_id, ip_address }) =>
            !isMadeFromMac(ip_address, mac_address) ||
            addresses.some(
              ({ subnetRef, ip = '' }) => subnetRef?.id === subnet_id || canonicalIp(ip) === ip_address,
            ),
        ),
    },
    mac_address: { from: 'macAddress', value: (asked) => asked.macAddress?.toLowerCase() || undefined },
    admin_state_up: 'adminStateUp',
    security_groups: {
      from: ['securityGroupRefs', 'defaultSecurityGroups', 'portSecurity'],
      value: ({ securityGroupRefs = [], defaultSecurityGroups, portSecurity }) =>
        securityGroupRefs.length === 0 && defaultSecurityGroups && portSecurity !== 'Disabled'
          ? undefined
          : securityGroupRefs.map(({ id }) => id),
    },
    port_security_enabled: {
      from: 'portSecurity',
      value: ({ portSecurity }) => (portSecurity === 'Inherit' ? undefined : portSecurity === 'Enabled'),
    },
    allowed_address_pairs: {
      from: ['allowedAddressPairs', 'portSecurity'],
      value: (asked) =>
        asked.allowedAddressPairs?.map(({ ip, mac }) => ({
          ip_address: ip.includes('/') ? ip : canonicalIp(ip),
          mac_address: mac?.toLowerCase(),
        })),
      unset: [],
    },
    'binding:vnic_type': { from: 'vnicType', value: (asked) => asked.vnicType || undefined },
    'binding:host_id': { from: 'hostID', value: (asked) => asked.hostID?.id },
    'binding:profile': 'bindingProfile',
    qos_policy_id: qosPolicyAttribute,
    trusted: 'trustedVIF',
    propagate_uplink_status: 'propagateUplinkStatus',
  },

  importing: {
    filter: z.object({
      networkRef: ref('Network').optional().describe('Matches a port on this network.'),
      adminStateUp: z.boolean().optional().describe('Matches a port that is enabled, or one that is not.'),
      macAddress: text(0, 32).optional().describe('Matches this MAC address.'),
      ...neutronFilter,
    }),
    wanted: (filter) => ({
      ...neutronWanted(filter),
      network_id: filter.networkRef?.id,
      admin_state_up: filter.adminStateUp,
      mac_address: filter.macAddress?.toLowerCase() || undefined,
    }),
  },

  status: (seen) => ({
    ...neutronStatus,
    status: seen.text('status', 'ACTIVE, DOWN, BUILD or ERROR. A port that is plugged into nothing is DOWN.'),
    networkID: seen.text('network_id', 'Its network.'),
    adminStateUp: seen.flag('admin_state_up', 'Whether the port forwards packets.'),
    macAddress: seen.text('mac_address', 'Its MAC address.'),
    fixedIPs: seen.list(
      (found) => found.fixed_ips,
      'Its addresses.',
      (fixed) => ({
        ip: fixed.text('ip_address', 'The address.'),
        subnetID: fixed.text('subnet_id', 'Its subnet.'),
      }),
    ),
    deviceID: seen.text('device_id', 'The server, router or load balancer that it is plugged into.'),
    deviceOwner: seen.text('device_owner', 'What kind of device that is, such as compute:nova.'),
    securityGroups: seen.set('security_groups', 'The IDs of its groups.'),
    portSecurityEnabled: seen.flag(
      'port_security_enabled',
      'Whether security groups and anti-spoofing apply.',
    ),
    allowedAddressPairs: seen.list(
      (found) => found.allowed_address_pairs,
      'Other addresses that it may send from.',
      (pair) => ({
        ip: pair.text('ip_address', 'An address or a CIDR.'),
        mac: pair.text('mac_address', 'The MAC address that goes with it.'),
      }),
    ),
    vnicType: seen.text('binding:vnic_type', 'How it is plugged in.'),
    hostID: seen.text('binding:host_id', 'The host that it is bound to, which only an admin can see.'),
    qosPolicyID: seen.text('qos_policy_id', "Its own QoS policy. Without one, its network's applies."),
    trustedVIF: seen.flag('trusted', 'Whether an SR-IOV virtual function is trusted.'),
    propagateUplinkStatus: seen.flag(
      'propagate_uplink_status',
      "Whether a virtual function follows its uplink's state.",
    ),
  }),

  state: {
    // A port is BUILD for a moment while its host wires it, which is no reason for its users to stop.
    available: (found) => found.status !== 'ERROR',
    failure: (found) => (found.status === 'ERROR' ? resourceFailed("the port's status is ERROR") : undefined),
  },
  creation: {
    request: async ({ valueSpecs = [], hostID }, env) => ({
      ...Object.fromEntries(valueSpecs.map(({ key, value }) => [key, value])),
      ...(hostID?.serverRef && { 'binding:host_id': (await env.read(servers, hostID.serverRef.id))?.hostId }),
    }),
  },
  changes: {
    edits: { addresses: ({ addresses }, found) => ({ fixed_ips: keepingChosen(addresses, found) }) },
  },
  deletion: {
    async remove(found, env) {
      try {
        return await (env.object.spec.resource?.deleteForeignTrunk
          ? removeWithTrunk(found, env)
          : ports.remove(env.api, found));
      } catch (error) {
        // It stays, and a server that has just gone has not looked at it since.
        if (found.device_id) env.cloud.poke(ports, found.id);
        throw error;
      }
    },
  },

  commands: {
    existing: {
      spec: (found) => ({
        addresses: found.fixed_ips.map(({ subnet_id, ip_address }) => ({
          subnetRef: subnet_id,
          ip: ip_address,
        })),
        portSecurity: found.port_security_enabled === false ? 'Disabled' : undefined,
        vnicType: found['binding:vnic_type'] === 'normal' ? undefined : found['binding:vnic_type'],
        hostID: undefined,
      }),
      isBuiltIn: ({ device_owner, device_id, name }) =>
        /^(network:|neutron:|manila:|octavia$)/i.test(device_owner) ||
        device_id.startsWith('lb-') ||
        /^(octavia-lb|ovn-lb)-/.test(name ?? ''),
    },
    predict: ({ fixed_ips: asked = [{}], mac_address }, unknown) => ({
      status: 'DOWN',
      mac_address: typeof mac_address === 'string' ? mac_address : '',
      device_id: '',
      fixed_ips: (asked as Partial<Port['fixed_ips'][number]>[]).map((each) => ({
        subnet_id: each.subnet_id ?? unknown.id,
        ip_address: each.ip_address ?? unknown.address,
      })),
    }),
    quota: () => ({ network: { port: 1 } }),
    features: [
      { what: 'portSecurity', extension: 'port-security' },
      { what: 'allowedAddressPairs', extension: 'allowed-address-pairs' },
      { what: 'qosPolicyRef', extension: 'qos' },
      { what: 'trustedVIF', extension: 'port-trusted-vif' },
      { what: 'propagateUplinkStatus', extension: 'uplink-status-propagation' },
    ],
  },
});
