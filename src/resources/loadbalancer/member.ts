import { z } from 'zod';
import { immutable, int32 } from '../../engine/schema.ts';
import { members } from '../../openstack/services/members.ts';
import { plainConflicts } from '../diff.ts';
import { ipAddress, seen } from '../fields.ts';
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
  port,
} from './fields.ts';
import { partOfLoadBalancer } from './turns.ts';

export const member = defineResource({
  ...octaviaKind,
  ...partOfLoadBalancer(members),
  kind: 'Member',
  description: 'An address and port to which an Octavia pool sends traffic.',
  columns: [
    { name: 'Address', jsonPath: '.status.resource.address', description: 'Where traffic goes.' },
    operatingColumn,
  ],

  spec: z.object({
    ...octaviaSpec,
    poolRef: immutable(ref('Pool')).describe('The pool.'),
    address: immutable(ipAddress).describe('The address that traffic goes to.'),
    port: immutable(port).describe('The port that traffic goes to.'),
    subnetRef: immutable(ref('Subnet'))
      .optional()
      .describe("The subnet from which the address is reached. The default is the VIP's."),
    weight: int32()
      .min(0)
      .max(256)
      .optional()
      .describe('Its share of new connections. The default is 1, and 0 drains it.'),
    backup: z.boolean().optional().describe('Whether it gets traffic only when all the others are down.'),
    monitorAddress: ipAddress.optional().describe('Another address for the health monitor to check.'),
    monitorPort: port.optional().describe('Another port for the health monitor to check.'),
  }),
  create: (spec) => ({
    pool_id: spec.poolRef.id,
    address: spec.address,
    protocol_port: spec.port,
    subnet_id: spec.subnetRef?.id,
  }),
  namesake: (spec) => ({ name: spec.name, pool_id: spec.poolRef.id }),
  conflicts: (spec, found) =>
    plainConflicts({ address: spec.address, protocol_port: spec.port }, { ...found }),
  desired: (spec) => ({
    ...octaviaDesired(spec),
    weight: spec.weight,
    backup: spec.backup,
    monitor_address: spec.monitorAddress,
    monitor_port: spec.monitorPort,
  }),
  resets: { ...octaviaResets, weight: 1, backup: false, monitor_address: null, monitor_port: null },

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

  statusId: (found) => found.member_id,
  status: z.object({
    ...octaviaStatus,
    poolID: seen.text('The pool.'),
    address: seen.text('The address that traffic goes to.'),
    port: seen.count('The port that traffic goes to.'),
    subnetID: seen.text('The subnet from which the address is reached.'),
    weight: seen.count('Its share of new connections.'),
    backup: seen.flag('Whether it gets traffic only when all the others are down.'),
    monitorAddress: seen.text('The address that the health monitor checks instead.'),
    monitorPort: seen.count('The port that the health monitor checks instead.'),
  }),
  observed: (found) => ({
    ...octaviaObserved(found),
    poolID: found.pool_id,
    address: found.address,
    port: found.protocol_port,
    subnetID: found.subnet_id,
    weight: found.weight,
    backup: found.backup,
    monitorAddress: found.monitor_address,
    monitorPort: found.monitor_port,
  }),

  existing: { partOf: ['Pool'] },
  newborn: (_, unknown) => ({ provisioning_status: 'ACTIVE', member_id: unknown.id }),
  deletion: (found) => [['loadbalancer member delete --wait', found.pool_id, found.member_id]],
});
