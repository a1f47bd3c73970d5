import { z } from 'zod';
import { awaitsObject, resourceFailed } from '../../causes/index.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { immutable, rule } from '../../engine/schema.ts';
import { healthMonitors, listeners, pools, type Pool } from '../../openstack/services/load-balancers.ts';
import { mismatch } from '../attributes.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import { description } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, type Ref } from '../refs.ts';
import {
  describedOctaviaAttributes,
  loadBalancerRef,
  octaviaFilter,
  octaviaSpec,
  octaviaState,
  octaviaStatus,
  octaviaWanted,
  operatingColumn,
} from './fields.ts';
import { monitorChanges, monitorOf, monitorSpec, monitorStatus } from './monitor.ts';
import { follow, inTurn, partOfLoadBalancer } from './turns.ts';

const spec = z.object({
  ...octaviaSpec,
  description,
  listenerRef: immutable(ref('Listener', { rejoins: true }))
    .optional()
    .describe(
      'The listener whose traffic it takes. It stays, since Octavia has no move: one listener would lose its pool before the other got it.',
    ),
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
  if (listener?.loadbalancer_id !== found.loadbalancer_id || listener.default_pool_id) return [];
  const join = async () => {
    const joined = await listeners.update(env.api, listener, { default_pool_id: found.id });
    env.cloud.absorb(listeners, id, joined, env.reader);
  };
  const differences = [{ field: 'listener_id', desired: id, actual: undefined }];
  return [{ differences, apply: () => inTurn(found.loadbalancer_id, env, join) }];
}

const part = partOfLoadBalancer(pools);

export const pool = defineResource({
  kind: 'Pool',
  group: 'openstack.moorage.dev',
  description: "The Members among which an Octavia load balancer shares a listener's traffic.",
  columns: [operatingColumn],
  collection: pools,

  spec: rule(
    spec,
    'has(self.listenerRef) != has(self.loadBalancerRef)',
    'exactly one of listenerRef and loadBalancerRef must be specified',
  ),
  attributes: {
    ...describedOctaviaAttributes,
    loadbalancer_id: 'loadBalancerRef',
    protocol: 'protocol',
    lb_algorithm: 'algorithm',
  },

  importing: {
    filter: z.object({
      ...octaviaFilter,
      loadBalancerRef: ref('LoadBalancer').optional().describe('Matches a pool of this load balancer.'),
    }),
    wanted: (filter) => ({ ...octaviaWanted(filter), loadbalancer_id: filter.loadBalancerRef?.id }),
  },

  status: (seen) => ({
    ...octaviaStatus,
    description: seen.text('description', 'The description.'),
    loadBalancerID: seen.text('loadbalancer_id', 'The load balancer.'),
    listenerIDs: seen.set(
      (found) => found.listeners.map(({ id }) => id),
      'The listeners whose traffic it takes.',
    ),
    protocol: seen.text('protocol', 'What is spoken to the members.'),
    algorithm: seen.text('lb_algorithm', 'How a member is chosen.'),
    monitor: seen.object(monitorOf, 'The health monitor.', monitorStatus),
  }),

  state: {
    async touches(found, env) {
      await part.touches(found, env);
      const monitor = found && (await monitorOf(found, env));
      if (monitor) await follow(healthMonitors, monitor.id, monitor, found.loadbalancer_id, env);
    },
    ...octaviaState,
  },
  creation: {
    request: async ({ listenerRef }, env) =>
      listenerRef
        ? { listener_id: listenerRef.id, loadbalancer_id: await balancerBehind(listenerRef, env) }
        : {},
    // A pool that has no listener is joined to the one that the spec names.
    compare({ listenerRef }, { listeners: has }) {
      const desired = listenerRef?.knownId;
      return mismatch('listenerRef', {
        field: 'listener_id',
        desired,
        actual: (has.find(({ id }) => id === desired) ?? has[0])?.id,
      });
    },
  },
  changes: {
    async tend(asked, found, env) {
      if (asked.monitor && (await monitorOf(found, env))?.provisioning_status === 'ERROR') {
        refuse(
          resourceFailed('Octavia has its health monitor in ERROR. Remove the monitor, then add it again.'),
        );
      }
      return [];
    },
    inTurn: part.inTurn,
    parts: [
      { from: ['listenerRef'], changes: listenerChanges },
      { from: ['monitor'], changes: monitorChanges },
    ],
  },
  deletion: {
    remove: part.remove,
  },

  commands: {
    existing: {
      // Its listeners include those that reach it only through an L7 policy.
      async spec({ id, listeners: links, loadbalancer_id }, env) {
        const all = await Promise.all(links.map((each) => env.read(listeners, each.id)));
        const first = all.find((each) => each?.default_pool_id === id);
        return { listenerRef: first?.id, loadBalancerRef: first ? undefined : loadbalancer_id };
      },
      partOf: ['Listener', 'LoadBalancer'],
    },
    predict: () => ({ provisioning_status: 'ACTIVE', listeners: [] }),
    quota: () => ({ loadbalancer: { pool: 1 } }),
    deletion: ({ id }) => [['loadbalancer pool delete --wait', id]],
  },
});
