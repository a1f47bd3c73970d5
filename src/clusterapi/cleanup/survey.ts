// One look at all that a workload cluster has made. A part that fails leaves what was known of it as it was.
import { sortBy } from '../../common/collections.ts';
import type { Index, Reads } from '../../engine/controller.ts';
import type { Outcome } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import { openStackClusters, type OpenStackCluster, type Specified } from '../api/kinds.ts';
import { attempt } from '../family/index.ts';
import type { Evidence, Finding } from './evidence.ts';
import { findLoadBalancers } from './load-balancers.ts';
import { leftoversOf, type Leftover } from './record.ts';
import { findRoutes } from './routes.ts';
import { findSecurityGroups } from './security-groups.ts';
import { checkVolumes, findVolumes } from './volumes.ts';

export type Part = [types: Leftover['type'][], find: (evidence: Evidence) => Promise<Finding[]>];

const whileLiving: Index<OpenStackCluster> = {
  keysOf: (cluster) => (isDeleting(cluster) ? [] : leftoversOf(cluster).items.map(({ id }) => id)),
};

export async function survey(
  reads: Reads<typeof openStackClusters>,
  self: Specified<OpenStackCluster>,
  given: Omit<Evidence, 'reader' | 'hasRival'>,
  ...more: Part[]
): Promise<{ findings: Finding[]; problem?: Outcome }> {
  const hasRival = async (id: string) =>
    (await reads.members(openStackClusters, whileLiving, id)).some(
      ({ metadata }) => metadata.uid !== self.metadata.uid,
    );
  const evidence = { ...given, reader: reads.reader, hasRival };
  const parts: Part[] = [
    [['LoadBalancer', 'FloatingIP'], findLoadBalancers],
    [['SecurityGroup'], findSecurityGroups],
    [['Route'], findRoutes],
    [['Volume'], given.isLast && self.spec.cleanup?.volumes === 'Delete' ? checkVolumes : findVolumes],
    ...more,
  ];
  const results = await Promise.all(
    parts.map(async ([types, find]) => {
      const { value, problem } = await attempt(() => find(evidence));
      const findings = value ?? stillKnown(given).filter(({ type }) => types.includes(type));
      return {
        findings: sortBy(findings, ({ type, name, id }) => `${types.indexOf(type)} ${name} ${id}`),
        problem,
      };
    }),
  );
  return {
    findings: results.flatMap(({ findings }) => findings),
    problem: results.find(({ problem }) => problem)?.problem,
  };
}

/** What stands where the cloud could not be read. An API that has just answered may have asked to keep more. */
export function stillKnown({ known, workload }: Pick<Evidence, 'known' | 'workload'>): Leftover[] {
  const isInDoubt = ({ type, keep }: Leftover) =>
    workload && !keep && (type === 'Volume' || type === 'FloatingIP');
  return known.items.map((item) => (isInDoubt(item) ? { ...item, keep: 'Unknown' } : item));
}

/** The cluster's own network and router, by its status. */
export function placeOf({
  spec,
  status,
}: Specified<OpenStackCluster>): Pick<Evidence, 'ownSubnets' | 'routerId'> {
  return {
    ownSubnets: (spec.managedSubnets?.length && status?.network?.subnets) || [],
    routerId: status?.router?.id,
  };
}
