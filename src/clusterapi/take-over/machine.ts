// Finding what CAPO made for a machine: its OpenStackServer, and its members by the names that CAPO gives them.
import { isDeleting } from '../../kube/objects.ts';
import { findExactly } from '../../openstack/searches.ts';
import { members } from '../../openstack/services/members.ts';
import { isLeftByCapo, type Inheritance } from '../family/index.ts';
import { ingressOf, memberChild, poolsByName, poolsOfChildren } from '../machine/ingress.ts';
import { isControlPlane, type MachineRun } from '../machine/plan.ts';
import { claimServer } from './claim-server.ts';

export async function takeOverMachine(run: MachineRun): Promise<Inheritance | undefined> {
  const { ctx, self, owner, cluster } = run;
  await claimServer(ctx, run, self.metadata.name);
  if (!isLeftByCapo(self) || (owner && !isControlPlane(owner))) return undefined;
  if (!cluster) return isDeleting(self) ? undefined : { children: [], isPartial: true };
  // A cluster that is going takes its load balancer's members with it.
  if (ingressOf(cluster.spec) !== 'members' || (isDeleting(self) && isDeleting(cluster))) return undefined;

  const { api } = await run.openCloud(cluster.spec.identityRef);
  // A pool that does not exist has no member to take over, and may never come.
  const known = (await poolsOfChildren(run, cluster)) ?? (await poolsByName(run, cluster));
  const found = known.map(async (pool) =>
    (await findExactly(api, members, { pool_id: pool.poolId, name: pool.name })).map(
      ({ id, address, subnet_id }) => ({
        ...memberChild(run, cluster, { ...pool, address, subnetId: subnet_id ?? undefined }),
        adopt: id,
      }),
    ),
  );
  return { children: (await Promise.all(found)).flat() };
}
