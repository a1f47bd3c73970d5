import { z } from 'zod';
import { immutable } from '../../engine/schema.ts';
import { canonicalIp } from '../../common/ip.ts';
import { isInterface, routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { diff } from '../diff.ts';
import { description, ipAddress, name, seen, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Resolved } from '../refs.ts';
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

const gateway = z.object({
  networkRef: ref('Network').describe('An external network.'),
  fixedIPs: z
    .array(
      z.object({
        subnetRef: ref('Subnet', { guard: false, hidden: true }).describe('A subnet of that network.'),
        ip: ipAddress.optional().describe('The address on it, which usually only an admin may choose.'),
      }),
    )
    .max(32)
    .optional()
    .describe("The router's addresses on that network. By default Neutron chooses them."),
});

function gatewayInfo([first]: Resolved<z.output<typeof gateway>>[] = []) {
  if (!first) return undefined;
  const addresses = first.fixedIPs?.map(({ subnetRef, ip }) => ({
    subnet_id: subnetRef.id,
    ip_address: ip && canonicalIp(ip),
  }));
  return { network_id: first.networkRef.id, external_fixed_ips: addresses?.length ? addresses : undefined };
}

export const router = defineResource({
  kind: 'Router',
  description: 'A Neutron router.',
  collection: routers,

  spec: z.object({
    name,
    description,
    tags,
    adminStateUp: z.boolean().optional().describe('Whether the router forwards packets. It does by default.'),
    externalGateways: immutable(z.array(gateway).max(1))
      .optional()
      .describe('Its way out to an external network.'),
    distributed: immutable(z.boolean())
      .optional()
      .describe('Whether it runs on every compute host. For admins.'),
    availabilityZoneHints,
    projectRef,
  }),
  create: (spec) => ({
    external_gateway_info: gatewayInfo(spec.externalGateways),
    distributed: spec.distributed,
    availability_zone_hints: spec.availabilityZoneHints,
    project_id: spec.projectRef?.id,
  }),
  desired: (spec) => ({ ...neutronDesired(spec), admin_state_up: spec.adminStateUp }),
  resets: { ...neutronResets, admin_state_up: true },
  conflicts: ({ externalGateways, distributed }, found) =>
    diff({}, { external_gateway_info: gatewayInfo(externalGateways), distributed }, { ...found }),

  filter: z.object(neutronFilter),
  wanted: neutronWanted,

  status: z.object({
    ...neutronStatus,
    status: seen.text('ACTIVE, ALLOCATING or ERROR.'),
    adminStateUp: seen.flag('Whether the router forwards packets.'),
    availabilityZoneHints: seen.texts('The availability zones that may host it.'),
    externalGateways: seen.list('Its way out to an external network.', {
      networkID: seen.text('The external network.'),
      fixedIPs: seen.list("The router's addresses on it.", {
        subnetID: seen.text('The subnet.'),
        ip: seen.text('The address.'),
      }),
    }),
  }),
  observed: ({ external_gateway_info: info, ...found }) => ({
    ...neutronObserved(found),
    status: found.status,
    adminStateUp: found.admin_state_up,
    availabilityZoneHints: found.availability_zone_hints,
    externalGateways: info && [
      {
        networkID: info.network_id,
        fixedIPs: info.external_fixed_ips?.map((each) => ({ subnetID: each.subnet_id, ip: each.ip_address })),
      },
    ],
  }),
  available: (found) => found.status === 'ACTIVE',
  blockers: ({ id }, { api }) => portsInTheWay(api, { device_id: id }, isInterface),
  unblockedBy: [routerInterfaces, subnets],

  existing: {
    // Only an admin could ask for the same addresses again.
    spec: ({ external_gateway_info: info, distributed }) => ({
      externalGateways: info && [{ networkRef: info.network_id }],
      distributed: distributed || undefined,
    }),
    omits: (found) => [found.routes?.length ? 'static routes' : undefined],
  },
  newborn: () => ({ status: 'ACTIVE' }),
  quota: () => ({ network: { router: 1 } }),
  features: [{ what: 'distributed', extension: 'dvr' }],
});
