// Reading a cluster's children, and removing those that it no longer needs, in an order that OpenStack accepts.
import { conditionOf } from '../../engine/conditions.ts';
import type { Context } from '../../engine/controller.ts';
import type { KubeObject } from '../../kube/objects.ts';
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
import { childrenOf, isReleased, type Family } from '../family/children.ts';
import { asV1beta1 } from '../family/parent.ts';
import { kindsOf, removeChildren, type ChildRole } from '../family/removal.ts';
import { cloudNames } from './names.ts';
import { isServer, roles, type Situation } from './situation.ts';
import { isNamedAddress } from './wishes.ts';

export type Run = Context<OpenStackCluster>;

/** A bastion that is being deleted may be held up by a volume long after its ports have gone. */
export function hasPorts(child: KubeObject): boolean {
  if (!isServer(child)) return false;
  const hasReported = conditionOf(child, 'Ready')?.observedGeneration === child.metadata.generation;
  return !isReleased(child) || !hasReported || child.status?.resources !== undefined;
}

const bastion = { kind: openStackServers, where: hasPorts };
const addresses = [{ kind: floatingIpAssociation }, { kind: floatingIp }];

/** Every kind of child, with the order of deletion that the children's own references do not give. */
const childRoles: ChildRole[] = [
  ...addresses,
  { kind: openStackServers, outlives: [roles.bastionAssociation] },
  { kind: loadBalancer, outlives: [roles.apiAssociation] },
  { kind: listener, outlives: [roles.apiAssociation] },
  { kind: pool, outlives: [roles.apiAssociation] },
  { kind: port },
  { kind: securityGroup, outlives: [{ kind: port }] },
  { ...roles.group('bastion'), outlives: [bastion] },
  { kind: routerInterface, outlives: [...addresses, bastion] },
  { kind: subnet, outlives: [bastion, { kind: loadBalancer }, { kind: port }] },
  { kind: router },
  { kind: network },
];
export const childKinds = kindsOf(childRoles);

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

/** Deletes the children that are not to be kept, and returns the waits for them. */
export async function prune(ctx: Run, keep?: (child: KubeObject) => boolean): Promise<string[]> {
  await spareNamedAddresses(ctx);
  return removeChildren(ctx, childRoles, keep);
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
