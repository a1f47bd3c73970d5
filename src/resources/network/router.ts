import { z } from 'zod';
import { editOnly } from '../../engine/schema.ts';
import { sortBy } from '../../common/collections.ts';
import { canonicalIp } from '../../common/ip.ts';
import { isInterface, routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { routeKey } from '../../openstack/services/routes.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { description, ipAddress, name, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Resolved } from '../refs.ts';
import { portsInTheWay } from './blockers.ts';
import {
  availabilityZoneHints,
  neutronAttributes,
  neutronFilter,
  neutronStatus,
  neutronWanted,
  projectRef,
  route,
  routeStatus,
  zoneHintsAttribute,
} from './fields.ts';
import { routeChanges } from './router-routes.ts';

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
    externalGateways: editOnly(z.array(gateway).max(1))
      .optional()
      .describe(
        'Its way out to an external network. Neutron refuses a change while a floating IP goes through it.',
      ),
    distributed: editOnly(z.boolean())
      .optional()
      .describe(
        'Whether it runs on every compute host. For admins, who can change it while `adminStateUp` is false.',
      ),
    routes: z
      .array(route)
      .max(256)
      .optional()
      .describe(
        'All its static routes. They are added once the router is on the subnet of each next hop. Without this field, routes that others add stay.',
      ),
    availabilityZoneHints,
    projectRef,
  }),
  attributes: {
    name: 'name',
    ...neutronAttributes,
    admin_state_up: { from: 'adminStateUp', unset: true },
    external_gateway_info: {
      from: 'externalGateways',
      value: (spec) => gatewayInfo(spec.externalGateways),
      unset: null,
    },
    distributed: 'distributed',
    availability_zone_hints: zoneHintsAttribute,
  },

  importing: {
    filter: z.object(neutronFilter),
    wanted: neutronWanted,
  },

  status: (seen) => ({
    ...neutronStatus,
    status: seen.text('status', 'ACTIVE, ALLOCATING or ERROR.'),
    adminStateUp: seen.flag('admin_state_up', 'Whether the router forwards packets.'),
    availabilityZoneHints: seen.texts('availability_zone_hints', 'The availability zones that may host it.'),
    routes: seen.list((found) => sortBy(found.routes ?? [], routeKey), 'Its static routes.', routeStatus),
    externalGateways: seen.list(
      ({ external_gateway_info: info }) => info && [info],
      'Its way out to an external network.',
      (way) => ({
        networkID: way.text('network_id', 'The external network.'),
        fixedIPs: way.list(
          (info) => info.external_fixed_ips,
          "The router's addresses on it.",
          (fixed) => ({
            subnetID: fixed.text('subnet_id', 'The subnet.'),
            ip: fixed.text('ip_address', 'The address.'),
          }),
        ),
      }),
    ),
  }),

  state: {
    available: (found) => found.status === 'ACTIVE',
    unblockedBy: [routerInterfaces, subnets],
  },
  changes: {
    parts: [{ from: ['routes'], changes: routeChanges }],
  },
  deletion: {
    blockers: ({ id }, { api }) => portsInTheWay(api, { device_id: id }, isInterface),
  },

  commands: {
    existing: {
      // Only an admin could ask for the same addresses again.
      spec: ({ external_gateway_info: info, distributed }) => ({
        externalGateways: info && [{ networkRef: info.network_id }],
        distributed: distributed || undefined,
      }),
    },
    predict: () => ({ status: 'ACTIVE' }),
    quota: () => ({ network: { router: 1 } }),
    features: [
      { what: 'distributed', extension: 'dvr' },
      { what: 'routes', extension: 'extraroute' },
    ],
  },
});
