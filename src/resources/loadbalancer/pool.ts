import { z } from 'zod';
import { awaitsObject, resourceFailed } from '../../causes/index.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { immutable, rule } from '../../engine/schema.ts';
import { healthMonitors, listeners, pools, type Pool } from '../../openstack/services/load-balancers.ts';
import type { Change, Env } from '../definition.ts';
import { plainConflicts } from '../diff.ts';
import { description, seen, sorted } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Ref } from '../refs.ts';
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
} from './fields.ts';
import { monitorChanges, monitorObserved, monitorOf, monitorSpec, monitorStatus } from './monitor.ts';
import { follow, inTurn, partOfLoadBalancer } from './turns.ts';

const spec = z.object({
  ...octaviaSpec,
  description,
  listenerRef: immutable(ref('Listener', { rejoins: true }))
    .optional()
    .describe('The listener whose traffic it takes.'),
  loadBalancerRef: loadBalancerRef.optional().describe('The load balancer, for a pool with no listener.'),
  protocol: immutable(z.enum(['TCP', 'UDP', 'SCTP', 'HTTP', 'HTTPS', 'PROXY', 'PROXYV2'])).describe(
    'What is spoken to the members.',
  ),
  algorithm: z
    .enum(['ROUND_ROBIN', 'LEAST_CONNECTIONS', 'SOURCE_IP', 'SOURCE_IP_PORT'])
    .describe('How a member is chosen. The OVN provider has only SOURCE_IP_PORT.'),
  monitor: monitorSpec.optional().describe('Checks the members, and gives traffic only to those that pass.'),
});

async function balancerBehind({ id, name }: Ref, env: Env): Promise<string> {
  return (await env.read(listeners, id))?.loadbalancer_id ?? waitFor(awaitsObject('Listener', name, 'ready'));
}

/** A pool outlives its listener, and one that is made again has none. One that has another keeps it. */
async function listenerChanges(
  { listenerRef }: { listenerRef?: Ref },
  found: Pool,
  env: Env,
): Promise<Change[]> {
  const id = listenerRef?.knownId;
  if (id === undefined || found.listeners.some((each) => each.id === id)) return [];
  const listener = await env.read(listeners, id);
  if (!listener || listener.default_pool_id) return [];
  const join = async () => {
    const joined = await listeners.update(env.api, listener, { default_pool_id: found.id });
    env.cloud.absorb(listeners, id, joined, env.reader);
  };
  const differences = [{ field: 'listener_id', desired: id, actual: undefined }];
  return [{ differences, apply: () => inTurn(found.loadbalancer_id, env, join) }];
}

const part = partOfLoadBalancer(pools);

export const pool = defineResource({
  ...octaviaKind,
  ...part,
  kind: 'Pool',
  description: "The Members among which an Octavia load balancer shares a listener's traffic.",
  columns: [operatingColumn],

  spec: rule(
    spec,
    'has(self.listenerRef) != has(self.loadBalancerRef)',
    'exactly one of listenerRef and loadBalancerRef must be specified',
  ),
  create: async (asked, env) => ({
    listener_id: asked.listenerRef?.id,
    loadbalancer_id: asked.listenerRef
      ? await balancerBehind(asked.listenerRef, env)
      : asked.loadBalancerRef?.id,
    protocol: asked.protocol,
  }),
  conflicts: ({ protocol, listenerRef }, found) => {
    const listener_id = (found.listeners.find(({ id }) => id === listenerRef?.id) ?? found.listeners[0])?.id;
    return plainConflicts(
      { protocol, listener_id: listenerRef?.id },
      { ...found, listener_id: listener_id ?? null },
    );
  },
  desired: (asked) => ({ ...octaviaDesired(asked), lb_algorithm: asked.algorithm }),
  resets: octaviaResets,
  parts: [listenerChanges, monitorChanges],
  async tend(asked, found, env) {
    if (asked.monitor && (await monitorOf(found, env))?.provisioning_status === 'ERROR') {
      refuse(
        resourceFailed('Octavia has its health monitor in ERROR. Remove the monitor, then add it again.'),
      );
    }
    return [];
  },
  async touches(found, env) {
    await part.touches(found, env);
    const monitor = found && (await monitorOf(found, env));
    if (monitor) await follow(healthMonitors, monitor.id, monitor, found.loadbalancer_id, env);
  },

  filter: z.object({
    ...octaviaFilter,
    loadBalancerRef: ref('LoadBalancer').optional().describe('Matches a pool of this load balancer.'),
  }),
  wanted: (filter) => ({ ...octaviaWanted(filter), loadbalancer_id: filter.loadBalancerRef?.id }),

  status: z.object({
    ...octaviaStatus,
    description: seen.text('The description.'),
    loadBalancerID: seen.text('The load balancer.'),
    listenerIDs: seen.texts('The listeners whose traffic it takes.'),
    protocol: seen.text('What is spoken to the members.'),
    algorithm: seen.text('How a member is chosen.'),
    monitor: monitorStatus,
  }),
  async observed(found, env) {
    const monitor = await monitorOf(found, env);
    return {
      ...octaviaObserved(found),
      description: found.description,
      loadBalancerID: found.loadbalancer_id,
      listenerIDs: sorted(found.listeners.map(({ id }) => id)),
      protocol: found.protocol,
      algorithm: found.lb_algorithm,
      monitor: monitor && monitorObserved(monitor),
    };
  },

  existing: {
    spec: ({ listeners: [first], loadbalancer_id }) => ({
      listenerRef: first?.id,
      loadBalancerRef: first ? undefined : loadbalancer_id,
    }),
    partOf: ['Listener', 'LoadBalancer'],
  },
  newborn: () => ({ provisioning_status: 'ACTIVE', listeners: [] }),
  quota: () => ({ loadbalancer: { pool: 1 } }),
  deletion: ({ id }) => [['loadbalancer pool delete --wait', id]],
});
