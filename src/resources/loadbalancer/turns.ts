// A load balancer takes one change at a time. Its parts wait on the mirrored load balancer, and go on when it rests.
import { cloudAtWork, resourceFailed } from '../../causes/index.ts';
import { Mutex } from '../../common/mutex.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Attributes, Collection } from '../../openstack/collection.ts';
import { isFault } from '../../openstack/errors.ts';
import {
  listeners,
  loadBalancers,
  pools,
  type LoadBalancer,
} from '../../openstack/services/load-balancers.ts';
import { isPending, type OctaviaResource } from '../../openstack/services/octavia.ts';
import type { Env } from '../env.ts';

const turns = () => new Mutex();

export function waitWhilePending(balancer: LoadBalancer | undefined): void {
  if (isPending(balancer))
    waitFor(cloudAtWork(`Waiting for load balancer ${balancer?.id} to finish a change`));
}

/** Makes a call if the load balancer can take one. Otherwise it ends the run, and the mirror starts the next. */
export function inTurn<T>(id: string, env: Env, call: () => Promise<T>): Promise<T> {
  const { cloud, reader } = env;
  // The lock covers the moment between a call and the mirror's showing that the load balancer is busy with it.
  const lookAgain = () =>
    cloud.refresh(loadBalancers, id, reader).catch(() => {
      cloud.mirror(loadBalancers).poke(id);
      return undefined;
    });
  return cloud.shared(turns).run([id], async () => {
    const balancer = await env.read(loadBalancers, id);
    waitWhilePending(balancer);
    if (balancer?.provisioning_status === 'ERROR') {
      refuse(
        resourceFailed(
          `load balancer ${id} is in ERROR, and takes no change until it is failed over or deleted`,
        ),
      );
    }
    try {
      const result = await call();
      await lookAgain();
      return result;
    } catch (error) {
      const now = await lookAgain();
      // Somebody else's change came first.
      if (isFault(error, 'conflict')) waitWhilePending(now);
      throw error;
    }
  });
}

/** Undefined for a member whose pool has gone, or a policy whose listener has. */
async function balancerOf(
  { loadbalancer_id, listener_id, pool_id }: Attributes,
  env: Env,
): Promise<string | undefined> {
  if (typeof loadbalancer_id === 'string') return loadbalancer_id;
  if (typeof listener_id === 'string') return (await env.read(listeners, listener_id))?.loadbalancer_id;
  return (await env.read(pools, String(pool_id)))?.loadbalancer_id;
}

/** Keeps a part's mirror current by watching its load balancer, which is all that is polled. */
export async function follow<W extends OctaviaResource>(
  collection: Collection<W>,
  key: string,
  part: W,
  balancerId: string | undefined,
  env: Env,
): Promise<void> {
  const balancer = balancerId === undefined ? undefined : await env.read(loadBalancers, balancerId);
  if (balancer && !isPending(part)) return;
  env.cloud.mirror(collection).poke(key);
  if (!balancer || isPending(balancer)) return;
  // A provider may put the load balancer to rest a moment before the part.
  await env.touch(collection, key, { label: 'rest', until: (now) => !isPending(now) });
}

/** The hooks of a listener, a pool, a member or an L7 policy. */
export function partOfLoadBalancer<W extends OctaviaResource>(collection: Collection<W>) {
  async function whenFree<T>(subject: Attributes, env: Env, call: () => Promise<T>): Promise<T> {
    const id = await balancerOf(subject, env);
    return id === undefined ? call() : inTurn(id, env, call);
  }
  return {
    inTurn: whenFree,
    remove: (part: W, env: Env) => whenFree(attributesOf(part), env, () => collection.remove(env.api, part)),
    touches: async (part: W | undefined, env: Env) => {
      if (!part) return;
      const key = env.object.spec.import?.id ?? part.id;
      await follow(collection, key, part, await balancerOf(attributesOf(part), env), env);
    },
  };
}

function attributesOf(part: OctaviaResource): Attributes {
  return { ...part };
}
