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
import { asAddress } from '../attributes.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import { description, ipAddress, tags } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Ref } from '../refs.ts';
import { neutronAttributes, neutronFilter, neutronStatus, neutronWanted, projectRef } from './fields.ts';

const { name: _filterName, ...namelessFilter } = neutronFilter;
const { name: _statusName, ...namelessStatus } = neutronStatus;

/** Remembers the port that the spec names, so that dropping `portRef` undoes that association and no other. */
function release({ portRef }: { portRef?: Ref }, { id, port_id }: FloatingIp, env: Env): Change[] {
  const leaving = !portRef && port_id !== null && env.held('port').includes(port_id);
  return [
    {
      differences: leaving ? [{ field: 'port_id', desired: null, actual: port_id }] : [],
      async apply() {
        if (leaving) await reassign(env.api, id, port_id, { port_id: null });
        await env.recordHolds({ port: portRef ? [portRef.id] : [] });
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
  attributes: {
    ...neutronAttributes,
    floating_network_id: { from: ['floatingNetworkRef', 'floatingSubnetRef'] },
    subnet_id: 'floatingSubnetRef',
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
    unblockedBy: [routerInterfaces, routers, floatingIps, associations],
  },
  creation: {
    namesake: ({ floatingIP }) => (floatingIP ? { floating_ip_address: floatingIP } : undefined),
    request: async ({ floatingSubnetRef: subnet }, env) => ({
      floating_network_id: subnet && (await env.read(subnets, subnet.id))?.network_id,
    }),
  },
  changes: {
    parts: [{ from: ['portRef'], changes: release }],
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
  },
});
