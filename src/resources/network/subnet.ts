import { z } from 'zod';
import { editOnly, immutable, int32, rule, setOf } from '../../engine/schema.ts';
import { canonicalCidr, canonicalIp } from '../../common/ip.ts';
import { networks, type Network } from '../../openstack/services/networks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { isInterface, routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { subnetPools } from '../../openstack/services/subnet-pools.ts';
import { canonicalPool, canonicalRoute, subnets } from '../../openstack/services/subnets.ts';
import type { ClientCommand } from '../definition.ts';
import { cidr, description, ipAddress, name, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { parseLookup, ref } from '../refs.ts';
import { portsInTheWay } from './blockers.ts';
import {
  ipVersion,
  neutronAttributes,
  neutronFilter,
  neutronStatus,
  neutronWanted,
  projectRef,
  route,
  routeStatus,
} from './fields.ts';

const ipv6Mode = z.enum(['slaac', 'dhcpv6-stateful', 'dhcpv6-stateless']).optional();
const ipv6 = z
  .object({
    addressMode: ipv6Mode.describe('How ports get their addresses.'),
    raMode: ipv6Mode.describe("What Neutron's routers advertise."),
  })
  .meta({ minProperties: 1 });

const gateway = rule(
  z.object({
    type: z
      .enum(['None', 'Automatic', 'IP'])
      .describe('No gateway, the one that Neutron chooses, or the address in `ip`.'),
    ip: ipAddress.optional().describe("The gateway's address, where the type is IP."),
  }),
  "self.type != 'IP' || has(self.ip)",
  'ip is required when type is IP',
);

export const subnet = defineResource({
  kind: 'Subnet',
  description: 'A range of addresses on a Neutron network.',
  columns: [{ name: 'CIDR', jsonPath: '.status.resource.cidr', description: 'The range of addresses.' }],
  collection: subnets,

  spec: z.object({
    name,
    description,
    tags,
    networkRef: immutable(ref('Network')).describe('The network that it is on.'),
    ipVersion: immutable(ipVersion).describe('The IP version, which must suit `cidr`.'),
    cidr: immutable(cidr).optional().describe('The range of addresses. Without it, the subnet pool chooses.'),
    subnetPoolRef: immutable(ref('SubnetPool', { hidden: true }))
      .optional()
      .describe('The subnet pool that the range comes from.'),
    prefixLength: immutable(int32().min(1).max(128))
      .optional()
      .describe("The size of the range, where there is no `cidr`. By default the subnet pool's."),
    allocationPools: z
      .array(
        z.object({
          start: ipAddress.describe('The first address.'),
          end: ipAddress.describe('The last address.'),
        }),
      )
      .max(32)
      .optional()
      .describe('The parts of the range from which Neutron picks addresses. By default all but the gateway.'),
    gateway: gateway.optional().describe('The default gateway. By default Neutron chooses it.'),
    enableDHCP: z.boolean().optional().describe('Whether DHCP is served. It is by default.'),
    dnsNameservers: setOf(ipAddress).max(16).optional().describe('The name servers, in order of preference.'),
    dnsPublishFixedIP: editOnly(z.boolean())
      .optional()
      .describe("Whether its ports' addresses are published to the DNS service."),
    hostRoutes: z.array(route).max(256).optional().describe('Further routes for DHCP to hand out.'),
    ipv6: immutable(ipv6).optional().describe('How an IPv6 subnet configures its hosts.'),
    routerRef: immutable(ref('Router'))
      .optional()
      .describe(
        'A router to join it to, through a RouterInterface named `<this object>-subnet`. It stays, since a move cuts the subnet off meanwhile. To move one, use a RouterInterface of your own.',
      ),
    projectRef,
  }),
  specRules: [
    [
      '!has(self.resource) || has(self.resource.cidr) || has(self.resource.subnetPoolRef)',
      'cidr is required unless subnetPoolRef is specified',
    ],
  ],
  attributes: {
    name: 'name',
    ...neutronAttributes,
    network_id: 'networkRef',
    ip_version: 'ipVersion',
    cidr: { from: 'cidr', value: (spec) => spec.cidr && canonicalCidr(spec.cidr) },
    subnetpool_id: 'subnetPoolRef',
    prefixlen: {
      from: 'prefixLength',
      value: (spec) => (spec.cidr ? undefined : spec.prefixLength),
      actual: (found) => Number(found.cidr.split('/')[1]),
    },
    enable_dhcp: { from: 'enableDHCP', unset: true },
    gateway_ip: {
      from: 'gateway',
      value: ({ gateway: asked }) =>
        asked && { None: null, Automatic: undefined, IP: asked.ip && canonicalIp(asked.ip) }[asked.type],
    },
    allocation_pools: {
      from: 'allocationPools',
      value: ({ allocationPools: pools }) => (pools?.length ? pools.map(canonicalPool) : undefined),
    },
    dns_nameservers: {
      from: 'dnsNameservers',
      value: (spec) => spec.dnsNameservers?.map(canonicalIp),
      unset: [],
      isOrdered: true,
    },
    host_routes: {
      from: 'hostRoutes',
      value: (spec) =>
        spec.hostRoutes?.map(({ destination, nextHop }) => canonicalRoute({ destination, nexthop: nextHop })),
      unset: [],
    },
    dns_publish_fixed_ip: { from: 'dnsPublishFixedIP', unset: false, canonical: Boolean },
    ipv6_address_mode: { from: 'ipv6', value: (spec) => spec.ipv6?.addressMode, unset: null },
    ipv6_ra_mode: { from: 'ipv6', value: (spec) => spec.ipv6?.raMode, unset: null },
  },

  importing: {
    filter: z.object({
      networkRef: ref('Network').optional().describe('Matches a subnet of this network.'),
      ipVersion: ipVersion.optional().describe('Matches this IP version.'),
      cidr: cidr.optional().describe('Matches this range.'),
      gatewayIP: ipAddress.optional().describe('Matches this gateway.'),
      ipv6: ipv6.optional().describe('Matches these IPv6 modes.'),
      ...neutronFilter,
    }),
    wanted: (filter) => ({
      ...neutronWanted(filter),
      network_id: filter.networkRef?.id,
      ip_version: filter.ipVersion,
      cidr: filter.cidr && canonicalCidr(filter.cidr),
      gateway_ip: filter.gatewayIP && canonicalIp(filter.gatewayIP),
      ipv6_address_mode: filter.ipv6?.addressMode,
      ipv6_ra_mode: filter.ipv6?.raMode,
    }),
  },

  status: (seen) => ({
    ...neutronStatus,
    networkID: seen.text('network_id', 'The network that it is on.'),
    ipVersion: seen.count('ip_version', '4 or 6.'),
    cidr: seen.text('cidr', 'The range of addresses.'),
    gatewayIP: seen.text('gateway_ip', 'The default gateway.'),
    allocationPools: seen.list(
      (found) => found.allocation_pools,
      'The parts of the range from which Neutron picks addresses.',
      (pool) => ({
        start: pool.text('start', 'The first address.'),
        end: pool.text('end', 'The last address.'),
      }),
    ),
    enableDHCP: seen.flag('enable_dhcp', 'Whether DHCP is served.'),
    dnsNameservers: seen.texts('dns_nameservers', 'The name servers.'),
    dnsPublishFixedIP: seen.flag(
      (found) => found.dns_publish_fixed_ip ?? false,
      "Whether its ports' addresses are published to the DNS service.",
    ),
    hostRoutes: seen.list(
      (found) => found.host_routes,
      'The further routes that DHCP hands out.',
      routeStatus,
    ),
    ipv6AddressMode: seen.text('ipv6_address_mode', 'How ports get their IPv6 addresses.'),
    ipv6RAMode: seen.text('ipv6_ra_mode', "What Neutron's routers advertise."),
    subnetPoolID: seen.text('subnetpool_id', 'The pool that its range came from.'),
  }),

  state: {
    // A network lists its subnets.
    touches(found, { cloud, object }) {
      const former = object.status?.resource?.networkID;
      if (found) {
        const until = (network?: Network) => network?.subnets.includes(found.id) ?? true;
        cloud.expect(networks, found.network_id, { label: found.id, until }, { renew: false });
      } else if (typeof former === 'string') cloud.poke(networks, former);
    },
    unblockedBy: [ports, routers, routerInterfaces, subnets, subnetPools],
  },
  creation: {
    companion: {
      kind: 'RouterInterface',
      from: 'routerRef',
      name: ({ metadata }) => `${metadata.name}-subnet`,
      spec({ metadata, spec: { resource, cloudCredentialsRef, resyncPeriod } }) {
        const { routerRef = '' } = resource ?? {};
        const spec = { type: 'Subnet', routerRef, subnetRef: metadata.name, resyncPeriod };
        // A router without an object has no credentials to lend.
        return parseLookup(routerRef) ? { ...spec, cloudCredentialsRef } : spec;
      },
    },
  },
  deletion: {
    blockers: ({ id, network_id }, { api }) =>
      portsInTheWay(api, { network_id, fixed_ips: `subnet_id=${id}` }),
    goesWith: { Network: 'networkID' },
  },

  commands: {
    existing: {
      spec: (found) => ({
        gateway: found.gateway_ip ? { type: 'IP', ip: found.gateway_ip } : { type: 'None' },
        ipv6: { addressMode: found.ipv6_address_mode, raMode: found.ipv6_ra_mode },
      }),
    },
    predict: (asked, unknown) => ({
      ...(!asked.host_routes && { host_routes: [] }),
      ...(!asked.cidr && {
        cidr: asked.ip_version === 6 ? `${unknown.ipv6Address}/64` : `${unknown.address}/32`,
      }),
    }),
    quota: () => ({ network: { subnet: 1 } }),
    async deletion({ id, network_id }, api) {
      const joined = (await ports.list(api, { network_id, fixed_ips: `subnet_id=${id}` })).filter(
        isInterface,
      );
      return [
        ...joined.map(({ device_id }): ClientCommand => ['router remove subnet', device_id, id]),
        ['subnet delete', id],
      ];
    },
    features: [{ what: 'dnsPublishFixedIP', extension: 'subnet-dns-publish-fixed-ip' }],
  },
});
