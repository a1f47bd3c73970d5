import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { immutable, int32, rule, setOf } from '../../engine/schema.ts';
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

const spec = z.object({
  ...octaviaSpec,
  description,
  loadBalancerRef: loadBalancerRef.describe('The load balancer.'),
  protocol: immutable(
    z.enum(['TCP', 'UDP', 'SCTP', 'HTTP', 'HTTPS', 'TERMINATED_HTTPS', 'PROMETHEUS']),
  ).describe('What clients speak. HTTPS is passed through, and TERMINATED_HTTPS is decrypted.'),
  port: immutable(port).describe('The port to listen on.'),
  certificateRef: ref('Certificate').optional().describe('For TERMINATED_HTTPS: the certificate to serve.'),
  sniCertificateRefs: setOf(ref('Certificate'))
    .max(64)
    .optional()
    .describe('Other certificates, each served to the clients that ask for one of its names.'),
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
});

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

  spec: rule(
    rule(
      spec,
      "has(self.certificateRef) == (self.protocol == 'TERMINATED_HTTPS')",
      'certificateRef is required for the protocol TERMINATED_HTTPS, and is for no other',
    ),
    '!has(self.sniCertificateRefs) || has(self.certificateRef)',
    'sniCertificateRefs needs certificateRef',
  ),
  attributes: {
    ...describedOctaviaAttributes,
    loadbalancer_id: 'loadBalancerRef',
    protocol: 'protocol',
    protocol_port: 'port',
    certificate_id: 'certificateRef',
    sni_certificate_ids: {
      from: 'sniCertificateRefs',
      value: ({ protocol, sniCertificateRefs: others = [] }) =>
        protocol === 'TERMINATED_HTTPS' ? [...new Set(others.map(({ id }) => id))] : undefined,
    },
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
    certificateID: seen.text('certificate_id', 'The certificate that it serves by default.'),
    sniCertificateIDs: seen.set('sni_certificate_ids', 'Those that it serves by name, sorted.'),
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
    existing: {
      spec: ({ sni_certificate_ids }) => ({ sniCertificateRefs: sni_certificate_ids }),
      obstacle: ({ certificate_id: main, sni_certificate_ids: others }) =>
        [main, ...others].some((id) => id?.includes('/'))
          ? 'its certificate is in a Barbican container, which no spec can name'
          : main === null && others.length > 0
            ? 'it has no default certificate'
            : undefined,
      partOf: ['LoadBalancer'],
    },
    predict: () => ({ provisioning_status: 'ACTIVE' }),
    quota: () => ({ loadbalancer: { listener: 1 } }),
    deletion: ({ id }) => [['loadbalancer listener delete --wait', id]],
  },
});
