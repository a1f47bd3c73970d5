import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { immutable, int32, setOf } from '../../engine/schema.ts';
import { listeners } from '../../openstack/services/load-balancers.ts';
import { cidr, description } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import {
  describedOctaviaAttributes,
  loadBalancerRef,
  octaviaFilter,
  octaviaSpec,
  octaviaState,
  octaviaStatus,
  octaviaWanted,
  operatingColumn,
  port,
} from './fields.ts';
import { partOfLoadBalancer } from './turns.ts';

const timeout = (about: string) => int32().min(0).optional().describe(`${about}, in milliseconds.`);

/** As Octavia stores it: without host bits, and IPv6 in its short form. */
function canonical(network: string): string {
  const [address, bits] = ipaddr.parseCIDR(network);
  const family = address.kind() === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6;
  return `${family.networkAddressFromCIDR(network).toString()}/${bits}`;
}

const part = partOfLoadBalancer(listeners);

export const listener = defineResource({
  kind: 'Listener',
  group: 'openstack.moorage.dev',
  description: 'A port on which an Octavia load balancer takes traffic.',
  columns: [
    { name: 'Port', jsonPath: '.status.resource.port', type: 'integer', description: 'The port.' },
    operatingColumn,
  ],
  collection: listeners,

  spec: z.object({
    ...octaviaSpec,
    description,
    loadBalancerRef: loadBalancerRef.describe('The load balancer.'),
    protocol: immutable(z.enum(['TCP', 'UDP', 'SCTP', 'HTTP', 'HTTPS', 'PROMETHEUS'])).describe(
      'What clients speak. HTTPS is passed through.',
    ),
    port: immutable(port).describe('The port to listen on.'),
    allowedCIDRs: setOf(cidr)
      .max(256)
      .optional()
      .describe('The networks that may connect. By default all may. The OVN provider cannot limit them.'),
    connectionLimit: int32()
      .min(-1)
      .optional()
      .describe('The most connections at once. The default, -1, is no limit.'),
    timeoutClientData: timeout('How long a client may be silent'),
    timeoutMemberConnect: timeout('How long a member may take to accept a connection'),
    timeoutMemberData: timeout('How long a member may be silent'),
    timeoutTCPInspect: timeout('How long to wait for more packets to inspect'),
  }),
  attributes: {
    ...describedOctaviaAttributes,
    loadbalancer_id: 'loadBalancerRef',
    protocol: 'protocol',
    protocol_port: 'port',
    allowed_cidrs: {
      from: 'allowedCIDRs',
      value: (spec) =>
        spec.allowedCIDRs?.length ? [...new Set(spec.allowedCIDRs.map(canonical))] : undefined,
      unset: [],
    },
    connection_limit: { from: 'connectionLimit', unset: -1 },
    timeout_client_data: 'timeoutClientData',
    timeout_member_connect: 'timeoutMemberConnect',
    timeout_member_data: 'timeoutMemberData',
    timeout_tcp_inspect: 'timeoutTCPInspect',
  },

  importing: {
    filter: z.object({
      ...octaviaFilter,
      loadBalancerRef: ref('LoadBalancer').optional().describe('Matches a listener of this load balancer.'),
      port: port.optional().describe('Matches this port.'),
    }),
    wanted: (filter) => ({
      ...octaviaWanted(filter),
      loadbalancer_id: filter.loadBalancerRef?.id,
      protocol_port: filter.port,
    }),
  },

  status: (seen) => ({
    ...octaviaStatus,
    description: seen.text('description', 'The description.'),
    loadBalancerID: seen.text('loadbalancer_id', 'The load balancer.'),
    protocol: seen.text('protocol', 'What clients speak.'),
    port: seen.count('protocol_port', 'The port that it listens on.'),
    allowedCIDRs: seen.set('allowed_cidrs', 'The networks that may connect, sorted. With none, all may.'),
    connectionLimit: seen.count('connection_limit', 'The most connections at once, or -1.'),
    timeoutClientData: seen.count('timeout_client_data', 'How long a client may be silent, in milliseconds.'),
    timeoutMemberConnect: seen.count(
      'timeout_member_connect',
      'How long a member may take to accept, in milliseconds.',
    ),
    timeoutMemberData: seen.count('timeout_member_data', 'How long a member may be silent, in milliseconds.'),
    timeoutTCPInspect: seen.count(
      'timeout_tcp_inspect',
      'How long it waits for packets to inspect, in milliseconds.',
    ),
  }),

  state: {
    ...octaviaState,
    touches: part.touches,
  },
  creation: {
    namesake: (spec) => ({ name: spec.name, loadbalancer_id: spec.loadBalancerRef.id }),
  },
  changes: {
    inTurn: part.inTurn,
  },
  deletion: {
    remove: part.remove,
  },

  commands: {
    existing: { partOf: ['LoadBalancer'] },
    predict: () => ({ provisioning_status: 'ACTIVE' }),
    quota: () => ({ loadbalancer: { listener: 1 } }),
    deletion: ({ id }) => [['loadbalancer listener delete --wait', id]],
  },
});
