import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { immutable, int32, setOf } from '../../engine/schema.ts';
import { listeners } from '../../openstack/services/load-balancers.ts';
import { cidr, description, seen, sorted } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import {
  octaviaDesired,
  octaviaFilter,
  octaviaKind,
  octaviaObserved,
  octaviaResets,
  octaviaSpec,
  octaviaStatus,
  octaviaWanted,
  operatingColumn,
  loadBalancerRef,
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

export const listener = defineResource({
  ...octaviaKind,
  ...partOfLoadBalancer(listeners),
  kind: 'Listener',
  description: 'A port on which an Octavia load balancer takes traffic.',
  columns: [
    { name: 'Port', jsonPath: '.status.resource.port', type: 'integer', description: 'The port.' },
    operatingColumn,
  ],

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
  create: (spec) => ({
    loadbalancer_id: spec.loadBalancerRef.id,
    protocol: spec.protocol,
    protocol_port: spec.port,
  }),
  namesake: (spec) => ({ name: spec.name, loadbalancer_id: spec.loadBalancerRef.id }),
  desired: (spec) => ({
    ...octaviaDesired(spec),
    allowed_cidrs: spec.allowedCIDRs?.length ? [...new Set(spec.allowedCIDRs.map(canonical))] : undefined,
    connection_limit: spec.connectionLimit,
    timeout_client_data: spec.timeoutClientData,
    timeout_member_connect: spec.timeoutMemberConnect,
    timeout_member_data: spec.timeoutMemberData,
    timeout_tcp_inspect: spec.timeoutTCPInspect,
  }),
  resets: { ...octaviaResets, allowed_cidrs: [], connection_limit: -1 },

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

  status: z.object({
    ...octaviaStatus,
    description: seen.text('The description.'),
    loadBalancerID: seen.text('The load balancer.'),
    protocol: seen.text('What clients speak.'),
    port: seen.count('The port that it listens on.'),
    allowedCIDRs: seen.texts('The networks that may connect, sorted. With none, all may.'),
    connectionLimit: seen.count('The most connections at once, or -1.'),
    timeoutClientData: seen.count('How long a client may be silent, in milliseconds.'),
    timeoutMemberConnect: seen.count('How long a member may take to accept, in milliseconds.'),
    timeoutMemberData: seen.count('How long a member may be silent, in milliseconds.'),
    timeoutTCPInspect: seen.count('How long it waits for packets to inspect, in milliseconds.'),
  }),
  observed: (found) => ({
    ...octaviaObserved(found),
    description: found.description,
    loadBalancerID: found.loadbalancer_id,
    protocol: found.protocol,
    port: found.protocol_port,
    allowedCIDRs: sorted(found.allowed_cidrs),
    connectionLimit: found.connection_limit,
    timeoutClientData: found.timeout_client_data,
    timeoutMemberConnect: found.timeout_member_connect,
    timeoutMemberData: found.timeout_member_data,
    timeoutTCPInspect: found.timeout_tcp_inspect,
  }),

  existing: { partOf: ['LoadBalancer'] },
  newborn: () => ({ provisioning_status: 'ACTIVE' }),
  quota: () => ({ loadbalancer: { listener: 1 } }),
  deletion: ({ id }) => [['loadbalancer listener delete --wait', id]],
});
