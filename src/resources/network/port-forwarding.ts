import { z } from 'zod';
import { immutable, int32 } from '../../engine/schema.ts';
import { associations, floatingIps, type FloatingIp } from '../../openstack/services/floating-ips.ts';
import { portForwardings } from '../../openstack/services/port-forwardings.ts';
import { ports } from '../../openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../openstack/services/routers.ts';
import { description, filterDescription, ipAddress } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';

const portNumber = int32().min(1).max(65535);
const protocol = z.enum(['tcp', 'udp']);

export const portForwarding = defineResource({
  kind: 'PortForwarding',
  group: 'openstack.moorage.dev',
  description:
    'Leads one TCP or UDP port of a floating IP to a port, so that several servers can share the address.',
  columns: [
    {
      name: 'External',
      jsonPath: '.status.resource.externalPort',
      type: 'integer',
      description: 'The outer port.',
    },
    { name: 'To', jsonPath: '.status.resource.internalIP', description: 'The address that it leads to.' },
  ],
  collection: portForwardings,

  spec: z.object({
    description,
    floatingIPRef: immutable(ref('FloatingIP')).describe('The floating IP, which must be on no port.'),
    protocol: protocol.default('tcp').describe('The protocol.'),
    externalPort: portNumber.describe('The port number on the floating IP.'),
    portRef: ref('Port').describe('The port that it leads to, which must have no floating IP of its own.'),
    internalIP: ipAddress
      .optional()
      .describe("Which of that port's addresses it leads to. By default the first IPv4 address."),
    internalPort: portNumber.describe('The port number that it leads to.'),
  }),
  attributes: {
    description: { from: 'description', unset: '' },
    floatingip_id: 'floatingIPRef',
    protocol: 'protocol',
    external_port: 'externalPort',
    internal_port_id: 'portRef',
    internal_ip_address: 'internalIP',
    internal_port: 'internalPort',
  },

  importing: {
    filter: z.object({
      floatingIPRef: ref('FloatingIP').describe('Matches a forwarding of this floating IP.'),
      protocol: protocol.optional().describe('Matches this protocol.'),
      externalPort: portNumber.optional().describe('Matches this port number on the floating IP.'),
      description: filterDescription,
    }),
    wanted: (filter) => ({
      floatingip_id: filter.floatingIPRef.id,
      protocol: filter.protocol,
      external_port: filter.externalPort,
      description: filter.description,
    }),
  },

  status: (seen) => ({
    description: seen.text('description', 'The description.'),
    floatingIPID: seen.text('floatingip_id', 'The floating IP.'),
    protocol: seen.text('protocol', 'The protocol.'),
    externalPort: seen.count('external_port', 'The port number on the floating IP.'),
    portID: seen.text('internal_port_id', 'The port that it leads to.'),
    internalIP: seen.text('internal_ip_address', 'The address that it leads to.'),
    internalPort: seen.count('internal_port', 'The port number that it leads to.'),
  }),

  state: {
    id: (found) => found.own_id,
    // A floating IP has a router for as long as it forwards.
    touches(found, { cloud, object }) {
      const former = object.status?.resource?.floatingIPID;
      if (found) {
        const until = (ip?: FloatingIp) => ip?.router_id !== null;
        cloud.expect(floatingIps, found.floatingip_id, { label: found.id, until }, { renew: false });
      } else if (typeof former === 'string') cloud.poke(floatingIps, former);
    },
    unblockedBy: [routerInterfaces, routers, floatingIps, associations, ports, portForwardings],
  },
  creation: {
    namesake: (spec) => ({
      floatingip_id: spec.floatingIPRef.id,
      protocol: spec.protocol,
      external_port: spec.externalPort,
    }),
  },
  deletion: {
    goesWith: { Port: 'portID' },
  },

  commands: {
    existing: {
      obstacle: (found) =>
        found.external_port && found.internal_port ? undefined : 'it forwards a range of ports',
    },
    predict: (_, unknown) => ({ own_id: unknown.id }),
    deletion: (found) => [['floating ip port forwarding delete', found.floatingip_id, found.own_id]],
    features: [{ what: 'port forwardings', extension: 'floating-ip-port-forwarding-description' }],
  },
});
