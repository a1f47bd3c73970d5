// A field is frozen only once something has been made from it. Until then it can be changed, and is looked up anew.
import { unique } from '../../common/collections.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { OpenStackClusterStatus } from '../api/kinds.ts';
import { isStalled, mayExist } from '../family/causes.ts';
import { isResource } from '../family/children.ts';
import { isLeftByCapo } from '../family/inheritance.ts';
import { childIn, roles, type Role, type Situation } from './situation.ts';
import { CLUSTER_FINALIZER, withOurFinalizer } from './take-over.ts';

interface Use {
  fields: string[];
  /** Those that can change only while there is no endpoint. */
  endpointFields?: string[];
  /** The children that are made from the fields. Without any, all are. */
  by?: Role[];
  /** Where the status keeps what the fields led to. */
  shownIn?: keyof OpenStackClusterStatus;
}

const BALANCER = 'apiServer.managedLoadBalancer';

const USES: Use[] = [
  {
    fields: ['managedSubnets', 'network', 'subnets', 'enableExternalNetwork', 'tags', BALANCER],
    endpointFields: ['apiServer'],
    shownIn: 'network',
  },
  { fields: ['managedNetwork'], by: [roles.network] },
  { fields: ['managedSubnets.*.cidr', 'managedSubnets.*.allocationPools'], by: [roles.subnet] },
  { fields: ['router', 'managedRouter'], by: [roles.router, roles.routerInterface], shownIn: 'router' },
  {
    fields: ['externalNetwork'],
    by: [roles.router, roles.apiAddress, roles.bastionAddress],
    shownIn: 'externalNetwork',
  },
  {
    fields: ['network', 'subnets', 'availabilityZone', 'provider', 'flavor'].map(
      (each) => `${BALANCER}.${each}`,
    ),
    endpointFields: ['apiServer.fixedIP'],
    by: [roles.loadBalancer],
    shownIn: 'apiServerManagedLoadBalancer',
  },
  { fields: [], endpointFields: ['apiServer.floatingIP'], by: [roles.apiAddress, roles.apiAssociation] },
];

const isMade = (child: KubeObject | undefined) =>
  child !== undefined && (!isResource(child) || mayExist(child));

function childrenOf(situation: Situation, { by }: Use): readonly (KubeObject | undefined)[] {
  return by?.map((role) => childIn(situation, role)) ?? situation.children;
}

/** Machines are made from a cluster that has been provisioned, and CAPO's resources may have no children yet. */
function unmade(situation: Situation): Use[] {
  const { cluster } = situation;
  if (
    cluster.status?.initialization?.provisioned ||
    isLeftByCapo(withOurFinalizer(cluster), CLUSTER_FINALIZER)
  )
    return [];
  return USES.filter((use) => !childrenOf(situation, use).some(isMade));
}

/** The fields from which nothing has been made. */
export function unusedFields(situation: Situation): string[] | undefined {
  const hasEndpoint = Boolean(situation.spec.controlPlaneEndpoint?.host);
  const all = unmade(situation).flatMap(({ fields, endpointFields = [] }) =>
    hasEndpoint ? fields : [...fields, ...endpointFields],
  );
  return all.length > 0 ? unique(all) : undefined;
}

/** A cluster that has failed, as if it had yet to choose whatever nothing has been made from. */
export function reopened<S extends Situation>(situation: S): S {
  const { cluster, children } = situation;
  const hasFailed = cluster.status?.correctableFields ?? children.filter(isResource).some(isStalled);
  const uses = hasFailed ? unmade(situation) : [];
  const forgotten = uses.flatMap((use) => childrenOf(situation, use));
  const status = { ...cluster.status };
  for (const { shownIn } of uses) if (shownIn) delete status[shownIn];
  return {
    ...situation,
    cluster: { ...cluster, status },
    children: children.filter((child) => !forgotten.includes(child)),
  };
}
