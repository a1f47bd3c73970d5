// What is known to belong to a workload cluster. It is an annotation, so that it survives a move and the cluster's API.
import { z } from 'zod';
import { digest } from '../../common/json.ts';
import { withMetadata } from '../../kube/objects.ts';
import type { OpenStackCluster, OpenStackClusterSpec } from '../api/kinds.ts';
import { leftoverType } from '../api/schemas/cleanup.ts';

const LEFTOVERS = 'moorage.dev/leftovers';
/** About 150 KiB of the 256 that an object's annotations may have. What is not recorded is not deleted. */
const MAX_RECORDED = 1000;
const MAX_NAME = 64;

/** Why something stays, whatever the cluster's policy. */
export const REASONS = {
  Asked: 'it is marked to be kept',
  Brought: 'it was not made for this cluster',
  Shared: 'somebody else uses it too',
  Unknown: "the cluster's API has not said whether it is to be kept",
  WithLoadBalancer: 'its load balancer stays',
  Snapshot: 'it has a snapshot that stays',
};

/** As the `openstack` client calls them. */
export const NOUNS = {
  LoadBalancer: 'load balancer',
  FloatingIP: 'floating ip',
  SecurityGroup: 'security group',
  Route: 'route of router',
  Volume: 'volume',
  Port: 'port',
};

export type Reason = keyof typeof REASONS;

const leftover = z.object({
  type: leftoverType,
  id: z.string(),
  name: z.string().optional(),
  keep: z.enum(Object.keys(REASONS) as Reason[]).optional(),
  /** Set on a load balancer that has been seen only while the cluster's API did not answer. */
  isUnasked: z.boolean().optional(),
  route: z.object({ destination: z.string(), nexthop: z.string(), subnetId: z.string() }).optional(),
});

const record = z.object({
  version: z.literal(1),
  /** A digest of the object's name, so that a copy of its manifest inherits nothing. */
  object: z.string(),
  items: z.array(leftover),
  /** Whether the cluster has had a kubeconfig, and so an API that could have asked for something to be kept. */
  hasApi: z.boolean().optional(),
  /** Whether the API, when it last answered, was asked which snapshots are to be kept. */
  knowsSnapshots: z.boolean().optional(),
  /** The ranges from which nodes get their pods' addresses. */
  podRanges: z.array(z.string()).optional(),
  /** The generation at which the clean-up was completed. */
  cleanedAt: z.number().optional(),
});

export type Leftover = z.infer<typeof leftover>;
export type Leftovers = Omit<z.infer<typeof record>, 'version' | 'object'>;

const objectOf = ({ metadata }: OpenStackCluster) => digest([metadata.namespace, metadata.name], 12);

/** One that cannot be read proves nothing. */
export function leftoversOf(cluster: OpenStackCluster): Leftovers {
  const json = cluster.metadata.annotations?.[LEFTOVERS];
  if (!json) return { items: [] };
  try {
    const { version: _, object, ...known } = record.parse(JSON.parse(json));
    return object === objectOf(cluster) ? known : { items: [] };
  } catch {
    return { items: [] };
  }
}

export function withLeftovers<T extends OpenStackCluster>(cluster: T, known: Leftovers): T {
  const { [LEFTOVERS]: _, ...annotations } = cluster.metadata.annotations ?? {};
  const items = known.items
    .slice(0, MAX_RECORDED)
    .map((item) => ({ ...item, name: item.name?.slice(0, MAX_NAME) }));
  if (items.length > 0 || known.hasApi || known.podRanges || known.cleanedAt)
    annotations[LEFTOVERS] = JSON.stringify(
      record.parse({ ...known, version: 1, object: objectOf(cluster), items }),
    );
  const isSame = annotations[LEFTOVERS] === cluster.metadata.annotations?.[LEFTOVERS];
  return isSame ? cluster : withMetadata(cluster, { annotations });
}

/** Why it would stay if the cluster were deleted. A route to a machine that has gone serves nobody, under any policy. */
export function whyRetained({ type, keep }: Leftover, { cleanup }: OpenStackClusterSpec): string | undefined {
  if (keep) return REASONS[keep];
  if (type === 'Volume') return cleanup?.volumes === 'Delete' ? undefined : 'cleanup.volumes is Retain';
  const isRetained = cleanup?.loadBalancers === 'Retain' && type !== 'Route' && type !== 'Port';
  return isRetained ? 'cleanup.loadBalancers is Retain' : undefined;
}
