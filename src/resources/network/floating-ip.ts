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
import { routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { subnets } from '../../openstack/services/subnets.ts';
import type { Change, Env } from '../definition.ts';
import { description, ipAddress, seen, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Ref } from '../refs.ts';
import {
  neutronFilter,
  neutronObserved,
  neutronResets,
  neutronStatus,
  neutronWanted,
  projectRef,
} from './fields.ts';

const { name: _filterName, ...namelessFilter } = neutronFilter;
const { name: _statusName, ...namelessStatus } = neutronStatus;

/** Remembers the port that the spec names, so that dropping `portRef` undoes that association and no other. */
function release({ portRef }: { portRef?: Ref }, { id, port_id }: FloatingIp, env: Env): Change[] {
  const leaving = !portRef && port_id !== null && env.held.includes(`port:${port_id}`);
  return [
    {
      differences: leaving ? [{ field: 'port_id', desired: null, actual: port_id }] : [],
      async apply() {
        if (leaving) await reassign(env.api, id, port_id, { port_id: null });
        await env.recordHolds(portRef ? [`port:${portRef.id}`] : []);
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
    z.object({
      description,
      tags,
      floatingNetworkRef: immutable(ref('Network'))
        .optional()
        .describe('The external network to take it from.'),
      floatingSubnetRef: immutable(ref('Subnet')).optional().describe('The external subnet to take it from.'),
      floatingIP: immutable(ipAddress)
        .optional()
        .describe('The address, which usually only an admin may choose. By default Neutron does.'),
      portRef: ref('Port')
        .optional()
        .describe(
          'The port to put it on. Removing this takes it off that port. Without it, others may associate it freely.',
        ),
      fixedIP: ipAddress
        .optional()
        .describe("Which of that port's addresses it leads to, if it has several."),
      projectRef,
    }),
    'has(self.floatingNetworkRef) != has(self.floatingSubnetRef)',
    "Exactly one of 'floatingNetworkRef' or 'floatingSubnetRef' must be set",
  ),
  create: async ({ floatingNetworkRef: network, floatingSubnetRef: subnet, ...spec }, env) => ({
    floating_network_id: subnet ? (await env.read(subnets, subnet.id))?.network_id : network?.id,
    subnet_id: subnet?.id,
    floating_ip_address: spec.floatingIP,
    project_id: spec.projectRef?.id,
  }),
  desired: (spec) => ({
    description: spec.description,
    tags: spec.tags,
    port_id: spec.portRef?.id,
    fixed_ip_address: spec.portRef && spec.fixedIP,
  }),
  resets: neutronResets,
  parts: [release],
  namesake: ({ floatingIP }) => (floatingIP ? { floating_ip_address: floatingIP } : undefined),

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

  status: z.object({
    ...namelessStatus,
    tenantID: seen.text('The same as `projectID`.'),
    status: seen.text('ACTIVE, DOWN or ERROR.'),
    floatingIP: seen.text('The external address.'),
    floatingNetworkID: seen.text('The external network.'),
    portID: seen.text('The port that it is on.'),
    fixedIP: seen.text("The port's address that it leads to."),
    routerID: seen.text('The router that translates between the two.'),
  }),
  observed: (found) => ({
    ...neutronObserved({ ...found, name: undefined }),
    tenantID: found.project_id,
    status: found.status,
    floatingIP: found.floating_ip_address,
    floatingNetworkID: found.floating_network_id,
    portID: found.port_id,
    fixedIP: found.fixed_ip_address,
    routerID: found.router_id,
  }),
  available: (found) => found.status === 'ACTIVE' || found.status === 'DOWN',

  touches(found, { cloud, object: { status } }) {
    const former = status?.resource?.portID;
    if (status?.id && typeof former === 'string' && former !== found?.port_id)
      noteOffPort(cloud, status.id, former);
    if (found?.port_id) expectOnPort(cloud, found.id, found.port_id, found.fixed_ip_address);
  },
  // A port must be routed to the external network, and each of its addresses takes one floating IP.
  unblockedBy: [routerInterfaces, routers, floatingIps, associations],

  existing: {},
  newborn: ({ floating_ip_address: asked }, unknown) => {
    const address = typeof asked === 'string' ? asked : unknown.address;
    return { status: 'DOWN', floating_ip_address: address, name: address };
  },
  quota: () => ({ network: { floatingip: 1 } }),
});
