// Reading a cluster's children, and removing those that it no longer needs, in an order that OpenStack accepts.
import type { Context } from '../../engine/controller.ts';
import type { Kind } from '../../kube/objects.ts';
import { listener } from '../../resources/loadbalancer/listener.ts';
import { loadBalancer } from '../../resources/loadbalancer/load-balancer.ts';
import { pool } from '../../resources/loadbalancer/pool.ts';
import { floatingIpAssociation } from '../../resources/network/floating-ip-association.ts';
import { floatingIp } from '../../resources/network/floating-ip.ts';
import { network } from '../../resources/network/network.ts';
import { port } from '../../resources/network/port.ts';
import { routerInterface } from '../../resources/network/router-interface.ts';
import { router } from '../../resources/network/router.ts';
import { securityGroup } from '../../resources/network/security-group.ts';
import { subnet } from '../../resources/network/subnet.ts';
import { clusters } from '../api/core.ts';
import { openStackServers, type OpenStackCluster } from '../api/kinds.ts';
import { childrenOf, pruneChildren, type Child, type Family } from '../family/children.ts';
import { asV1beta1, inStages } from '../family/parent.ts';
import { cloudNames } from './names.ts';
import type { Situation } from './situation.ts';
import { isNamedAddress } from './wishes.ts';

export type Run = Context<OpenStackCluster>;
type Stages = readonly (readonly Kind[])[];

/** What is plugged into the network. Addresses go first, so that a failure further on cannot orphan one. */
export const OCCUPANTS: Stages = [
  [floatingIpAssociation, floatingIp],
  [openStackServers, loadBalancer, listener, pool],
];
export const LEAKED_PORTS: Stages = [[port]];
export const GROUNDWORK: Stages = [
  [securityGroup, routerInterface],
  [subnet, router, network],
];
export const childKinds = [OCCUPANTS, LEAKED_PORTS, GROUNDWORK].flat(2);

/** The name of the Cluster, once Cluster API has said which it is. */
export function ownerNameOf({ metadata }: OpenStackCluster): string | undefined {
  return metadata.ownerReferences?.find(
    ({ kind, apiVersion }) => kind === clusters.kind && apiVersion.startsWith(`${clusters.group}/`),
  )?.name;
}

export async function situationOf(ctx: Run, { spec, clusterName }: Pick<Situation, 'spec' | 'clusterName'>) {
  const children = (await Promise.all(childKinds.map((kind) => childrenOf(ctx, kind)))).flat();
  const names = cloudNames(ctx.self.metadata.namespace, clusterName);
  return { cluster: ctx.self, spec, clusterName, names, children } satisfies Situation;
}

export function familyOf({ cluster, clusterName }: Situation): Family {
  return { clusterName, eventsTo: asV1beta1(cluster) };
}

/** The waits of the first stage that still has a child to lose. */
export async function prune(
  ctx: Run,
  stages: Stages,
  keep: readonly Pick<Child, 'kind' | 'name'>[] = [],
): Promise<string[]> {
  await spareNamedAddresses(ctx);
  return inStages(stages.map((kinds) => () => pruneChildren(ctx, kinds, keep)));
}

/** The edit that names an address may be the very one that makes its child needless. */
async function spareNamedAddresses(ctx: Run): Promise<void> {
  const { spec } = ctx.self;
  for (const child of await childrenOf(ctx, floatingIp)) {
    if (!spec || !isNamedAddress(spec, child.status?.resource?.floatingIP)) continue;
    await ctx.edit(floatingIp, child, (current) => {
      const managedOptions = { ...current.spec.managedOptions, onDelete: 'detach' } as const;
      return { ...current, spec: { ...current.spec, managedOptions } };
    });
  }
}
