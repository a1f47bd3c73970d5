import type { Reads } from '../../engine/controller.ts';
import type { OpenStackCluster } from '../api/kinds.ts';
import { childName } from '../family/children.ts';
import { roles } from './situation.ts';
import { balancedPortsOf } from './wishes.ts';

export interface ApiPool {
  poolId: string;
  port: number;
  /** A machine's member is called `<memberPrefix>-<the OpenStackMachine's name>`. */
  memberPrefix: string;
}

/**
 * The pools that a control-plane machine joins: none without a load balancer, and undefined until all exist. The
 * caller must declare that it reads Pools.
 */
export async function apiPools(ctx: Reads, cluster: OpenStackCluster): Promise<ApiPool[] | undefined> {
  const pools: ApiPool[] = [];
  for (const port of cluster.spec ? balancedPortsOf(cluster.spec) : []) {
    const { kind, name } = roles.pool(port);
    const pool = await ctx.get(kind, childName(cluster, name), cluster.metadata.namespace);
    const [poolId, memberPrefix] = [pool?.status?.id, pool?.spec.resource?.name];
    if (!poolId || !memberPrefix) return undefined;
    pools.push({ poolId, port, memberPrefix });
  }
  return pools;
}
