import { z } from 'zod';
import { immutable, int32, text } from '../../engine/schema.ts';
import { networks } from '../../openstack/services/networks.ts';
import { ports } from '../../openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { description, name, seen, sorted, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { portsInTheWay } from './blockers.ts';
import {
  availabilityZoneHints,
  neutronDesired,
  neutronFilter,
  neutronObserved,
  neutronResets,
  neutronStatus,
  neutronWanted,
  projectRef,
} from './fields.ts';

const DNS_DOMAIN = /^[A-Za-z0-9]{1,63}(.[A-Za-z0-9-]{1,63})*(.[A-Za-z]{2,63})*.?$/;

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
    dnsDomain: immutable(text(1, 255).regex(DNS_DOMAIN))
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
    availabilityZoneHints,
    projectRef,
  }),
  create: (spec) => ({
    dns_domain: spec.dnsDomain,
    availability_zone_hints: spec.availabilityZoneHints,
    project_id: spec.projectRef?.id,
  }),
  desired: (spec) => ({
    ...neutronDesired(spec),
    admin_state_up: spec.adminStateUp,
    mtu: spec.mtu,
    port_security_enabled: spec.portSecurityEnabled,
    'router:external': spec.external,
    shared: spec.shared,
  }),
  resets: {
    ...neutronResets,
    admin_state_up: true,
    port_security_enabled: true,
    'router:external': false,
    shared: false,
  },

  filter: z.object({
    external: z.boolean().optional().describe('Matches an external network, or one that is not.'),
    ...neutronFilter,
  }),
  wanted: (filter) => ({ ...neutronWanted(filter), 'router:external': filter.external }),

  status: z.object({
    ...neutronStatus,
    status: seen.text('ACTIVE, DOWN, BUILD or ERROR.'),
    adminStateUp: seen.flag('Whether the network forwards packets.'),
    availabilityZoneHints: seen.texts('The availability zones that may host it.'),
    dnsDomain: seen.text("The DNS domain of the network's ports."),
    mtu: seen.count('The largest packet, in bytes.'),
    portSecurityEnabled: seen.flag('Whether new ports get security groups and anti-spoofing.'),
    external: seen.flag('Whether routers can use it as their gateway.'),
    shared: seen.flag('Whether every project can use it.'),
    subnets: seen.texts('The IDs of its subnets.'),
    provider: seen.object('The physical network beneath it, which only an admin can see.', {
      networkType: seen.text('Such as flat, vlan, vxlan or geneve.'),
      physicalNetwork: seen.text("The physical network's name."),
      segmentationID: seen.count('The VLAN or tunnel ID.'),
    }),
  }),
  observed: (found) => ({
    ...neutronObserved(found),
    status: found.status,
    adminStateUp: found.admin_state_up,
    availabilityZoneHints: found.availability_zone_hints,
    dnsDomain: found.dns_domain,
    mtu: found.mtu,
    portSecurityEnabled: found.port_security_enabled,
    external: found['router:external'],
    shared: found.shared,
    subnets: sorted(found.subnets),
    provider: {
      networkType: found['provider:network_type'],
      physicalNetwork: found['provider:physical_network'],
      segmentationID: found['provider:segmentation_id'],
    },
  }),
  available: (found) => found.status === 'ACTIVE',
  blockers: ({ id }, { api }) => portsInTheWay(api, { network_id: id }),
  unblockedBy: [ports, routers, routerInterfaces],

  existing: {},
  newborn: () => ({ status: 'ACTIVE', subnets: [] }),
  quota: () => ({ network: { network: 1 } }),
  features: [
    { what: "tags on Neutron's resources", extension: 'standard-attr-tag' },
    { what: 'dnsDomain', extension: 'dns-integration' },
    { what: 'mtu', extension: 'net-mtu-writable' },
    { what: 'availabilityZoneHints', extension: 'network_availability_zone' },
  ],
});
