// Deleting a load balancer, which Octavia does only if it is bare or if all that is on it may go too.
import { cloudAtWork, resourceFailed } from '../../causes/index.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { areSiblings, markOf } from '../../openstack/marks.ts';
import {
  listeners,
  loadBalancers,
  pools,
  removeWithCascade,
  type LoadBalancer,
} from '../../openstack/services/load-balancers.ts';
import { waitForManagers } from '../cascades.ts';
import type { Env } from '../env.ts';
import { ownershipOf } from '../ownership.ts';
import { inTurn, waitWhilePending } from './turns.ts';

/** The parts whose objects are going too are not waited for, since in ERROR they cannot go first. */
async function waitForManagedParts(balancer: LoadBalancer, env: Env): Promise<void> {
  const managers = await Promise.all([
    ...balancer.listeners.map(({ id }) => env.managerOf('Listener', id)),
    ...balancer.pools.map(({ id }) => env.managerOf('Pool', id)),
  ]);
  const ofTheirParts = await Promise.all([
    ...balancer.listeners.map(({ id }) => env.dependentsOf('Listener', id)),
    ...balancer.pools.map(({ id }) => env.dependentsOf('Pool', id)),
  ]);
  const all = [...managers.flatMap((manager) => manager ?? []), ...ofTheirParts.flat()];
  waitForManagers(
    env,
    all.filter(({ isLeavingToo }) => !isLeavingToo),
  );
}

export async function removeLoadBalancer(balancer: LoadBalancer, env: Env) {
  const { api, object } = env;
  waitWhilePending(balancer);
  if (object.spec.resource?.cascade === true) {
    await waitForManagedParts(balancer, env);
    const call = () => removeWithCascade(api, balancer.id);
    // Its parts may be on their way out too.
    return balancer.provisioning_status === 'ERROR' ? call() : inTurn(balancer.id, env, call);
  }
  const parts = [
    ...balancer.listeners.map(({ id }) => ({
      id,
      label: `listener ${id}`,
      get: () => listeners.get(api, id),
    })),
    ...balancer.pools.map(({ id }) => ({ id, label: `pool ${id}`, get: () => pools.get(api, id) })),
  ];
  if (parts.length === 0) return loadBalancers.remove(api, balancer);
  if (balancer.provisioning_status !== 'ERROR') {
    await env.touch(loadBalancers, balancer.id, {
      label: 'bare',
      until: (now) => !now || !loadBalancers.isUsed?.(now),
    });
    waitFor(...parts.map(({ label }) => cloudAtWork(`Waiting for ${label} to be deleted`)));
  }
  // In ERROR its parts cannot be deleted by themselves.
  await waitForManagedParts(balancer, env);
  for (const { label, get } of parts) {
    const part = await get();
    if (part && !areSiblings(markOf(part), ownershipOf(object)?.mark)) {
      refuse(
        resourceFailed(
          `it is in ERROR, and can go only with ${label}, which is not ours: set cascade to true`,
        ),
      );
    }
  }
  return removeWithCascade(api, balancer.id);
}
