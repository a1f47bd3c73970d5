// The pools that a control-plane machine joins, and what its member is called in each.
import type { Context } from '../../engine/controller.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Clouds } from '../../openstack/clouds.ts';
import { pools } from '../../openstack/services/load-balancers.ts';
import { INVALID } from '../../resources/messages.ts';
import { apiPools, type ApiPool } from '../cluster/api-pools.ts';
import { cloudNames } from '../cluster/names.ts';
import { balancedPortsOf } from '../cluster/wishes.ts';
import type { Family } from '../family/children.ts';
import { openCloud } from '../family/identity.ts';
import { MANAGED_BY } from '../family/labels.ts';
import { readAll } from '../lookups.ts';
import type { Backend, SpecifiedCluster } from './plan.ts';

export type Seat = Pick<Backend, 'poolId' | 'port' | 'name'>;

export const NO_POOLS = "Waiting for the load balancer's pools";

interface Asker {
  ctx: Context;
  options: { clouds: Clouds };
  family: Family;
  cluster: SpecifiedCluster;
}

/** Where something else manages the cluster, the pools that do not exist are left out. */
export async function seatsOf(asker: Asker): Promise<Seat[]> {
  const { ctx, cluster } = asker;
  const isManagedElsewhere = cluster.metadata.annotations?.[MANAGED_BY] !== undefined;
  const found = isManagedElsewhere ? await poolsByName(asker) : await apiPools(ctx, cluster);
  return seatsIn(asker, found ?? waitFor(NO_POOLS));
}

/** It waits for no pool: one that does not exist has no member to take over, and may never come. */
export async function seatsLeftByCapo(asker: Asker): Promise<Seat[]> {
  return seatsIn(asker, (await apiPools(asker.ctx, asker.cluster)) ?? (await poolsByName(asker)));
}

function seatsIn({ ctx }: Asker, found: ApiPool[]): Seat[] {
  return found.map(({ poolId, port, memberPrefix }) => ({
    poolId,
    port,
    name: `${memberPrefix}-${ctx.self.metadata.name}`,
  }));
}

/** Where they have no objects, CAPO's names are all that there is to go by. */
async function poolsByName({ ctx, options, family, cluster }: Asker): Promise<ApiPool[]> {
  const cloud = await openCloud(ctx, options.clouds, cluster.spec.identityRef);
  const names = cloudNames(cluster.metadata.namespace, family.clusterName ?? '');
  const each = balancedPortsOf(cluster.spec).map(async (port) => {
    const name = names.listener(port);
    const found = await readAll(cloud, ctx.reader, pools, { name });
    if (found.length > 1) refuse(INVALID, `more than one pool is called ${name}`);
    return found.map(({ id }) => ({ poolId: id, port, memberPrefix: name }));
  });
  return (await Promise.all(each)).flat();
}
