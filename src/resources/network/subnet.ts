import { z } from 'zod';
import { immutable, rule, setOf } from '../../engine/schema.ts';
import { canonicalCidr, canonicalIp } from '../../common/ip.ts';
import { networks, type Network } from '../../openstack/services/networks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { isInterface, routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { canonicalAddressing, subnets } from '../../openstack/services/subnets.ts';
import type { ClientCommand } from '../definition.ts';
import { cidr, description, ipAddress, name, seen, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { parseLookup, ref } from '../refs.ts';
import { portsInTheWay } from './blockers.ts';
import {
  ipVersion,
  neutronDesired,
  neutronFilter,
  neutronObserved,
  neutronResets,
  neutronStatus,
  neutronWanted,
  projectRef,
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
    cidr: immutable(cidr).describe('The range of addresses.'),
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
    dnsPublishFixedIP: immutable(z.boolean())
      .optional()
      .describe("Whether its ports' addresses are published to the DNS service."),
    hostRoutes: z
      .array(
        z.object({
          destination: cidr.describe('The range that the route leads to.'),
          nextHop: ipAddress.describe('The address to send its packets to.'),
        }),
      )
      .max(256)
      .optional()
      .describe('Further routes for DHCP to hand out.'),
    ipv6: immutable(ipv6).optional().describe('How an IPv6 subnet configures its hosts.'),
    routerRef: immutable(ref('Router'))
      .optional()
      .describe('A router to join it to, through a RouterInterface named `<this object>-subnet`.'),
    projectRef,
  }),
  create: (spec) => ({
    network_id: spec.networkRef.id,
    ip_version: spec.ipVersion,
    cidr: canonicalCidr(spec.cidr),
    dns_publish_fixed_ip: spec.dnsPublishFixedIP,
    ipv6_address_mode: spec.ipv6?.addressMode,
    ipv6_ra_mode: spec.ipv6?.raMode,
    project_id: spec.projectRef?.id,
  }),
  desired: (spec) =>
    canonicalAddressing({
      ...neutronDesired(spec),
      enable_dhcp: spec.enableDHCP,
      gateway_ip:
        spec.gateway && { None: null, Automatic: undefined, IP: spec.gateway.ip }[spec.gateway.type],
      allocation_pools: spec.allocationPools?.length ? spec.allocationPools : undefined,
      dns_nameservers: spec.dnsNameservers,
      host_routes: spec.hostRoutes?.map(({ destination, nextHop }) => ({ destination, nexthop: nextHop })),
    }),
  resets: { ...neutronResets, enable_dhcp: true, dns_nameservers: [], host_routes: [] },
  ordered: ['dns_nameservers'],
  companions: {
    kind: 'RouterInterface',
    of({ metadata, spec: { resource, cloudCredentialsRef, resyncPeriod } }) {
      if (!resource?.routerRef) return [];
      const { routerRef } = resource;
      const spec = { type: 'Subnet', routerRef, subnetRef: metadata.name, resyncPeriod };
      // A router without an object has no credentials to lend.
      return [
        {
          name: `${metadata.name}-subnet`,
          spec: parseLookup(routerRef) ? { ...spec, cloudCredentialsRef } : spec,
        },
      ];
    },
  },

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

  status: z.object({
    ...neutronStatus,
    networkID: seen.text('The network that it is on.'),
    ipVersion: seen.count('4 or 6.'),
    cidr: seen.text('The range of addresses.'),
    gatewayIP: seen.text('The default gateway.'),
    allocationPools: seen.list('The parts of the range from which Neutron picks addresses.', {
      start: seen.text('The first address.'),
      end: seen.text('The last address.'),
    }),
    enableDHCP: seen.flag('Whether DHCP is served.'),
    dnsNameservers: seen.texts('The name servers.'),
    dnsPublishFixedIP: seen.flag("Whether its ports' addresses are published to the DNS service."),
    hostRoutes: seen.list('The further routes that DHCP hands out.', {
      destination: seen.text('The range that the route leads to.'),
      nextHop: seen.text('The address that its packets are sent to.'),
    }),
    ipv6AddressMode: seen.text('How ports get their IPv6 addresses.'),
    ipv6RAMode: seen.text("What Neutron's routers advertise."),
    subnetPoolID: seen.text('The pool that its range came from.'),
  }),
  observed: (found) => ({
    ...neutronObserved(found),
    networkID: found.network_id,
    ipVersion: found.ip_version,
    cidr: found.cidr,
    gatewayIP: found.gateway_ip,
    allocationPools: found.allocation_pools,
    enableDHCP: found.enable_dhcp,
    dnsNameservers: found.dns_nameservers,
    dnsPublishFixedIP: found.dns_publish_fixed_ip ?? false,
    hostRoutes: found.host_routes.map(({ destination, nexthop }) => ({ destination, nextHop: nexthop })),
    ipv6AddressMode: found.ipv6_address_mode,
    ipv6RAMode: found.ipv6_ra_mode,
    subnetPoolID: found.subnetpool_id,
  }),

  // A network lists its subnets.
  touches(found, { cloud, object }) {
    const former = object.status?.resource?.networkID;
    if (found) {
      const until = (network?: Network) => network?.subnets.includes(found.id) ?? true;
      cloud.expect(networks, found.network_id, { label: found.id, until }, { renew: false });
    } else if (typeof former === 'string') cloud.poke(networks, former);
  },
  blockers: ({ id, network_id }, { api }) => portsInTheWay(api, { network_id, fixed_ips: `subnet_id=${id}` }),
  unblockedBy: [ports, routers, routerInterfaces, subnets],

  existing: {
    spec: (found) => ({
      gateway: found.gateway_ip ? { type: 'IP', ip: found.gateway_ip } : { type: 'None' },
      ipv6: { addressMode: found.ipv6_address_mode, raMode: found.ipv6_ra_mode },
    }),
    omits: (found) => [found.subnetpool_id ? 'subnet pool' : undefined],
  },
  newborn: (asked) => (asked.host_routes ? {} : { host_routes: [] }),
  quota: () => ({ network: { subnet: 1 } }),
  async deletion({ id, network_id }, api) {
    const joined = (await ports.list(api, { network_id, fixed_ips: `subnet_id=${id}` })).filter(isInterface);
    return [
      ...joined.map(({ device_id }): ClientCommand => ['router remove subnet', device_id, id]),
      ['subnet delete', id],
    ];
  },
  features: [{ what: 'dnsPublishFixedIP', extension: 'subnet-dns-publish-fixed-ip' }],
});
