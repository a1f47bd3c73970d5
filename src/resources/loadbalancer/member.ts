import { z } from 'zod';
import { invalidSpec } from '../../causes/index.ts';
import { canonicalIp, ipVersionOf } from '../../common/ip.ts';
import { refuse } from '../../engine/outcome.ts';
import { immutable, int32, rule } from '../../engine/schema.ts';
import { members } from '../../openstack/services/members.ts';
import { ports } from '../../openstack/services/ports.ts';
import { asAddress } from '../attributes.ts';
import type { Env } from '../env.ts';
import { ipAddress } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Ref } from '../refs.ts';
import {
  octaviaAttributes,
  octaviaFilter,
  octaviaSpec,
  octaviaState,
  octaviaStatus,
  octaviaWanted,
  operatingColumn,
  port,
} from './fields.ts';
import { partOfLoadBalancer } from './turns.ts';

/** The addresses of the port that the member could have, the one to choose first. */
async function addressesOf({ portRef, subnetRef }: { portRef?: Ref; subnetRef?: Ref }, env: Env) {
  const all = (portRef && (await env.read(ports, portRef.id))?.fixed_ips) ?? [];
  return all
    .filter(({ subnet_id }) => !subnetRef || subnet_id === subnetRef.knownId)
    .sort((a, b) => ipVersionOf(a.ip_address) - ipVersionOf(b.ip_address));
}

const part = partOfLoadBalancer(members);

export const member = defineResource({
  kind: 'Member',
  group: 'openstack.moorage.dev',
  description: 'An address and port to which an Octavia pool sends traffic.',
  columns: [
    { name: 'Address', jsonPath: '.status.resource.address', description: 'Where traffic goes.' },
    operatingColumn,
  ],
  collection: members,

  spec: rule(
    z.object({
      ...octaviaSpec,
      poolRef: immutable(ref('Pool')).describe('The pool.'),
      address: immutable(ipAddress).optional().describe('The address that traffic goes to.'),
      portRef: ref('Port')
        .optional()
        .describe(
          'The Port whose address traffic goes to: the one in `subnetRef`, or else the first, IPv4 before IPv6. ' +
            'If that changes, another member is made and then this one is deleted.',
        ),
      port: immutable(port).describe('The port that traffic goes to.'),
      subnetRef: immutable(ref('Subnet'))
        .optional()
        .describe(
          "The subnet from which the address is reached. The default is the Port's, or else the VIP's.",
        ),
      weight: int32()
        .min(0)
        .max(256)
        .optional()
        .describe('Its share of new connections. The default is 1, and 0 drains it.'),
      backup: z.boolean().optional().describe('Whether it gets traffic only when all the others are down.'),
      monitorAddress: ipAddress.optional().describe('Another address for the health monitor to check.'),
      monitorPort: port.optional().describe('Another port for the health monitor to check.'),
    }),
    'has(self.address) != has(self.portRef)',
    'exactly one of address and portRef must be specified',
  ),
  attributes: {
    ...octaviaAttributes,
    pool_id: 'poolRef',
    address: { from: 'address', canonical: asAddress },
    protocol_port: 'port',
    subnet_id: 'subnetRef',
    weight: { from: 'weight', unset: 1 },
    backup: { from: 'backup', unset: false },
    monitor_address: { from: 'monitorAddress', unset: null },
    monitor_port: { from: 'monitorPort', unset: null },
  },

  importing: {
    filter: z.object({
      ...octaviaFilter,
      poolRef: ref('Pool').optional().describe('Matches a member of this pool.'),
      address: ipAddress.optional().describe('Matches this address.'),
      port: port.optional().describe('Matches this port.'),
    }),
    wanted: (filter) => ({
      ...octaviaWanted(filter),
      pool_id: filter.poolRef?.id,
      address: filter.address,
      protocol_port: filter.port,
    }),
  },

  status: (seen) => ({
    ...octaviaStatus,
    poolID: seen.text('pool_id', 'The pool.'),
    address: seen.text('address', 'The address that traffic goes to.'),
    port: seen.count('protocol_port', 'The port that traffic goes to.'),
    subnetID: seen.text('subnet_id', 'The subnet from which the address is reached.'),
    weight: seen.count('weight', 'Its share of new connections.'),
    backup: seen.flag('backup', 'Whether it gets traffic only when all the others are down.'),
    monitorAddress: seen.text('monitor_address', 'The address that the health monitor checks instead.'),
    monitorPort: seen.count('monitor_port', 'The port that the health monitor checks instead.'),
  }),

  state: {
    id: (found) => found.member_id,
    ...octaviaState,
    touches: part.touches,
  },
  creation: {
    async request(spec, env) {
      if (!spec.portRef) return {};
      const [first] = await addressesOf(spec, env);
      const where = spec.subnetRef ? ` in Subnet/${spec.subnetRef.name}` : '';
      if (!first)
        refuse(invalidSpec(`Port/${spec.portRef.name} has no address${where}`, 'spec.resource.portRef'));
      return { address: first.ip_address, subnet_id: first.subnet_id };
    },
    namesake: (spec) => ({ name: spec.name, pool_id: spec.poolRef.id }),
  },
  changes: {
    inTurn: part.inTurn,
    renewal: {
      from: 'portRef',
      async differences(spec, { address: actual }, env) {
        const all = (await addressesOf(spec, env)).map(({ ip_address }) => canonicalIp(ip_address));
        const isRight = all.length === 0 || all.includes(canonicalIp(actual));
        return isRight ? [] : [{ field: 'address', desired: all[0], actual }];
      },
    },
  },
  deletion: {
    remove: part.remove,
    goesWith: { Pool: 'poolID' },
  },

  commands: {
    existing: { partOf: ['Pool'] },
    predict: (_, unknown) => ({ provisioning_status: 'ACTIVE', member_id: unknown.id }),
    deletion: (found) => [['loadbalancer member delete --wait', found.pool_id, found.member_id]],
  },
});
