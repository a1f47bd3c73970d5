import { z } from 'zod';
import { immutable, rule, text } from '../../engine/schema.ts';
import {
  associations,
  expectOnPort,
  floatingIps,
  noteOffPort,
  reassign,
  type FloatingIp,
} from '../../openstack/services/floating-ips.ts';
import { loadBalancers } from '../../openstack/services/load-balancers.ts';
import { portForwardings } from '../../openstack/services/port-forwardings.ts';
import { routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import { asAddress } from '../attributes.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import { description, ipAddress, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Ref } from '../refs.ts';
import {
  neutronAttributes,
  neutronFilter,
  neutronStatus,
  neutronWanted,
  projectRef,
  qosPolicyAttribute,
  qosPolicyRef,
} from './fields.ts';

const { name: _filterName, ...namelessFilter } = neutronFilter;
const { name: _statusName, ...namelessStatus } = neutronStatus;

interface Place {
  portRef?: Ref;
  loadBalancerRef?: Ref;
}

async function vipPortOf({ loadBalancerRef }: Place, env: Env): Promise<string | undefined> {
  return (loadBalancerRef && (await env.read(loadBalancers, loadBalancerRef.id))?.vip_port_id) ?? undefined;
}

async function onLoadBalancer(place: Place, found: FloatingIp, env: Env): Promise<Change[]> {
  const desired = await vipPortOf(place, env);
  if (desired === undefined || desired === found.port_id) return [];
  const apply = () => floatingIps.update(env.api, found, { port_id: desired }).then(() => {});
  return [{ differences: [{ field: 'port_id', desired, actual: found.port_id }], apply }];
}

/** Remembers the port that the spec leads to, so that dropping its ref undoes that association and no other. */
async function release(place: Place, { id, port_id }: FloatingIp, env: Env): Promise<Change[]> {
  const named = place.portRef?.id ?? (await vipPortOf(place, env));
  const leaving =
    !place.portRef && !place.loadBalancerRef && port_id !== null && env.held('port').includes(port_id);
  return [
    {
      differences: leaving ? [{ field: 'port_id', desired: null, actual: port_id }] : [],
      async apply() {
        if (leaving) await reassign(env.api, id, port_id, { port_id: null });
        await env.recordHolds({ port: named ? [named] : [] });
      },
    },
  ];
}

export const floatingIp = defineResource({
  kind: 'FloatingIP',
  description: 'An address on an external network, which can be put on a port.',
  columns: [
    { name: 'Address', jsonPath: '.status.resource.floatingIP', description: 'The external address.' },
  ],
  collection: floatingIps,

  spec: rule(
    rule(
      z.object({
        description,
        tags,
        floatingNetworkRef: immutable(ref('Network'))
          .optional()
          .describe('The external network to take it from.'),
        floatingSubnetRef: immutable(ref('Subnet'))
          .optional()
          .describe('The external subnet to take it from.'),
        floatingIP: immutable(ipAddress)
          .optional()
          .describe('The address, which usually only an admin may choose. By default Neutron does.'),
        portRef: ref('Port')
          .optional()
          .describe(
            'The port to put it on. Removing this takes it off that port. Without it, others may associate it freely.',
          ),
        loadBalancerRef: ref('LoadBalancer')
          .optional()
          .describe('The load balancer on whose VIP to put it, in place of `portRef`.'),
        fixedIP: ipAddress
          .optional()
          .describe("Which of that port's addresses it leads to, if it has several."),
        qosPolicyRef,
        projectRef,
      }),
      'has(self.floatingNetworkRef) != has(self.floatingSubnetRef)',
      "Exactly one of 'floatingNetworkRef' or 'floatingSubnetRef' must be set",
    ),
    '!has(self.loadBalancerRef) || !(has(self.portRef) || has(self.fixedIP))',
    'loadBalancerRef excludes portRef and fixedIP',
  ),
  attributes: {
    ...neutronAttributes,
    floating_network_id: { from: ['floatingNetworkRef', 'floatingSubnetRef'] },
    subnet_id: 'floatingSubnetRef',
    qos_policy_id: qosPolicyAttribute,
    floating_ip_address: { from: 'floatingIP', canonical: asAddress },
    port_id: 'portRef',
    fixed_ip_address: { from: ['fixedIP', 'portRef'], value: (spec) => spec.portRef && spec.fixedIP },
  },

  importing: {
    filter: z.object({
      floatingIP: ipAddress.optional().describe('Matches this address.'),
      floatingNetworkRef: ref('Network').optional().describe('Matches an address of this external network.'),
      portRef: ref('Port').optional().describe('Matches an address that is on this port.'),
      status: text(0, 1024).optional().describe('Matches this status, such as ACTIVE or DOWN.'),
      ...namelessFilter,
    }),
    wanted: (filter) => ({
      ...neutronWanted(filter),
      floating_ip_address: filter.floatingIP,
      floating_network_id: filter.floatingNetworkRef?.id,
      port_id: filter.portRef?.id,
      status: filter.status || undefined,
    }),
  },

  status: (seen) => ({
    ...namelessStatus,
    tenantID: seen.text('project_id', 'The same as `projectID`.'),
    status: seen.text('status', 'ACTIVE, DOWN or ERROR.'),
    floatingIP: seen.text('floating_ip_address', 'The external address.'),
    floatingNetworkID: seen.text('floating_network_id', 'The external network.'),
    portID: seen.text('port_id', 'The port that it is on.'),
    fixedIP: seen.text('fixed_ip_address', "The port's address that it leads to."),
    qosPolicyID: seen.text('qos_policy_id', 'Its QoS policy.'),
    routerID: seen.text('router_id', 'The router that translates between the two.'),
  }),

  state: {
    available: (found) => found.status === 'ACTIVE' || found.status === 'DOWN',
    touches(found, { cloud, object: { status } }) {
      const former = status?.resource?.portID;
      if (status?.id && typeof former === 'string' && former !== found?.port_id)
        noteOffPort(cloud, status.id, former);
      if (found?.port_id) expectOnPort(cloud, found.id, found.port_id, found.fixed_ip_address);
    },
    // A port must be routed to the external network, and each of its addresses takes one floating IP.
    unblockedBy: [routerInterfaces, routers, floatingIps, associations, portForwardings],
  },
  creation: {
    namesake: ({ floatingIP }) => (floatingIP ? { floating_ip_address: floatingIP } : undefined),
    request: async ({ floatingSubnetRef: subnet, loadBalancerRef }, env) => ({
      port_id: await vipPortOf({ loadBalancerRef }, env),
      floating_network_id: subnet && (await env.read(subnets, subnet.id))?.network_id,
    }),
  },
  changes: {
    parts: [
      { from: ['loadBalancerRef'], changes: onLoadBalancer },
      { from: ['portRef', 'loadBalancerRef'], changes: release },
    ],
  },
  deletion: {
    goesWith: { Network: 'floatingNetworkID' },
  },

  commands: {
    existing: {},
    predict: ({ floating_ip_address: asked }, unknown) => {
      const address = typeof asked === 'string' ? asked : unknown.address;
      return { status: 'DOWN', floating_ip_address: address, name: address };
    },
    quota: () => ({ network: { floatingip: 1 } }),
    features: [{ what: 'qosPolicyRef', extension: 'qos-fip' }],
  },
});
