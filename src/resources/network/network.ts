import { z } from 'zod';
import { editOnly, immutable, int32, text } from '../../engine/schema.ts';
import { networks, segmentsOf, type Segment } from '../../openstack/services/networks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { inLowerCase } from '../attributes.ts';
import { description, name, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import type { Seen } from '../seen.ts';
import { portsInTheWay } from './blockers.ts';
import {
  availabilityZoneHints,
  neutronAttributes,
  neutronFilter,
  neutronStatus,
  neutronWanted,
  projectRef,
  qosPolicyAttribute,
  qosPolicyRef,
  zoneHintsAttribute,
} from './fields.ts';

const DNS_DOMAIN = /^[A-Za-z0-9]{1,63}(.[A-Za-z0-9-]{1,63})*(.[A-Za-z]{2,63})*.?$/;

const segment = z.object({
  networkType: text(1, 64).describe('Such as flat, vlan, vxlan or geneve.'),
  physicalNetwork: text(1, 64).optional().describe("The physical network's name, for flat and vlan."),
  segmentationID: int32().min(1).optional().describe('The VLAN or tunnel ID. By default Neutron chooses.'),
});

const segmentStatus = (seen: Seen<Segment>) => ({
  networkType: seen.text('provider:network_type', 'Such as flat, vlan, vxlan or geneve.'),
  physicalNetwork: seen.text('provider:physical_network', "The physical network's name."),
  segmentationID: seen.count('provider:segmentation_id', 'The VLAN or tunnel ID.'),
});

export const network = defineResource({
  kind: 'Network',
  description: 'A Neutron network.',
  collection: networks,

  spec: z.object({
    name,
    description,
    tags,
    adminStateUp: z
      .boolean()
      .optional()
      .describe('Whether the network forwards packets. It does by default.'),
    dnsDomain: editOnly(text(1, 255).regex(DNS_DOMAIN))
      .optional()
      .describe("The DNS domain of the network's ports."),
    mtu: int32()
      .min(68)
      .max(9216)
      .optional()
      .describe('The largest packet, in bytes. By default the cloud chooses.'),
    portSecurityEnabled: z
      .boolean()
      .optional()
      .describe('Whether new ports get security groups and anti-spoofing.'),
    external: z.boolean().optional().describe('Whether routers can use it as their gateway. For admins.'),
    shared: z.boolean().optional().describe('Whether every project can use it. For admins.'),
    qosPolicyRef,
    segments: immutable(z.array(segment).min(1).max(32))
      .optional()
      .describe(
        'The physical networks beneath it. For admins. They stay, since its ports are bound to them.',
      ),
    availabilityZoneHints,
    projectRef,
  }),
  attributes: {
    name: 'name',
    ...neutronAttributes,
    admin_state_up: { from: 'adminStateUp', unset: true },
    dns_domain: { from: 'dnsDomain', unset: '', canonical: inLowerCase },
    mtu: 'mtu',
    port_security_enabled: { from: 'portSecurityEnabled', unset: true },
    'router:external': { from: 'external', unset: false },
    shared: { from: 'shared', unset: false },
    qos_policy_id: qosPolicyAttribute,
    segments: {
      from: 'segments',
      value: (spec) =>
        spec.segments?.map((each) => ({
          'provider:network_type': each.networkType,
          'provider:physical_network': each.physicalNetwork,
          'provider:segmentation_id': each.segmentationID,
        })),
      actual: segmentsOf,
    },
    availability_zone_hints: zoneHintsAttribute,
  },

  importing: {
    filter: z.object({
      external: z.boolean().optional().describe('Matches an external network, or one that is not.'),
      ...neutronFilter,
    }),
    wanted: (filter) => ({ ...neutronWanted(filter), 'router:external': filter.external }),
  },

  status: (seen) => ({
    ...neutronStatus,
    status: seen.text('status', 'ACTIVE, DOWN, BUILD or ERROR.'),
    adminStateUp: seen.flag('admin_state_up', 'Whether the network forwards packets.'),
    availabilityZoneHints: seen.texts('availability_zone_hints', 'The availability zones that may host it.'),
    dnsDomain: seen.text('dns_domain', "The DNS domain of the network's ports."),
    mtu: seen.count('mtu', 'The largest packet, in bytes.'),
    portSecurityEnabled: seen.flag(
      'port_security_enabled',
      'Whether new ports get security groups and anti-spoofing.',
    ),
    external: seen.flag('router:external', 'Whether routers can use it as their gateway.'),
    shared: seen.flag('shared', 'Whether every project can use it.'),
    subnets: seen.set('subnets', 'The IDs of its subnets.'),
    provider: seen.object(
      (found): Segment => found,
      'The physical network beneath it, which only an admin can see.',
      segmentStatus,
    ),
    segments: seen.list(
      segmentsOf,
      'All the physical networks beneath it, which only an admin can see.',
      segmentStatus,
    ),
    qosPolicyID: seen.text(
      'qos_policy_id',
      'The QoS policy of those of its ports that have none of their own.',
    ),
  }),

  state: {
    available: (found) => found.status === 'ACTIVE',
    unblockedBy: [ports, routers, routerInterfaces],
  },
  deletion: {
    blockers: ({ id }, { api }) => portsInTheWay(api, { network_id: id }),
  },

  commands: {
    existing: {
      // A lone tunnel is what Neutron chooses by itself.
      spec: (found) => (found.segments || found['provider:physical_network'] ? {} : { segments: undefined }),
    },
    predict: () => ({ status: 'ACTIVE', subnets: [] }),
    quota: () => ({ network: { network: 1 } }),
    features: [
      { what: "tags on Neutron's resources", extension: 'standard-attr-tag' },
      { what: 'dnsDomain', extension: 'dns-integration' },
      { what: 'qosPolicyRef', extension: 'qos' },
      { what: 'segments', extension: 'multi-provider' },
      { what: 'mtu', extension: 'net-mtu-writable' },
      { what: 'availabilityZoneHints', extension: 'network_availability_zone' },
    ],
  },
});
