// A field is frozen only once something has been made from it. Until then it can be changed, and is looked up anew.
import { unique, unlessEmpty } from '../../common/collections.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { applicationCredential } from '../../resources/identity/application-credential.ts';
import { ownershipOf } from '../../resources/ownership.ts';
import type { OpenStackClusterStatus } from '../api/kinds.ts';
import { hasFailed, idOf, isComposed, isStalled, mayExist, problemOf } from '../family/index.ts';
import { childIn, roles, type ClusterState, type Role } from './state.ts';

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
    fields: ['managedSubnets', 'network', 'subnets', 'enableExternalNetwork', BALANCER],
    endpointFields: ['apiServer'],
    shownIn: 'network',
  },
  {
    fields: ['cidr', 'allocationPools', 'subnetPool', 'prefixLength', 'ipv6AddressMode'].map(
      (each) => `managedSubnets.*.${each}`,
    ),
    by: [roles.subnet],
  },
  { fields: ['router', 'managedRouter'], by: [roles.router, roles.routerInterface], shownIn: 'router' },
  {
    fields: ['externalNetwork'],
    by: [roles.router, roles.apiAddress, roles.bastionAddress],
    shownIn: 'externalNetwork',
  },
  {
    fields: ['network', 'subnets', 'availabilityZone', 'provider', 'flavor', 'dualStack'].map(
      (each) => `${BALANCER}.${each}`,
    ),
    endpointFields: ['apiServer.fixedIP'],
    by: [roles.loadBalancer],
    shownIn: 'apiServerManagedLoadBalancer',
  },
  { fields: [], endpointFields: ['apiServer.floatingIP'], by: [roles.apiAddress, roles.apiAssociation] },
];

function madeFrom(state: ClusterState, { by }: Use): readonly (KubeObject | undefined)[] {
  // A cluster's own credentials are made from no frozen field.
  const all = state.children.filter(({ kind }) => kind !== applicationCredential.kind);
  return by?.map((role) => childIn(state, role)) ?? all;
}

/** Machines are made from a cluster that has been provisioned, and CAPO's resources may have no children yet. */
function unmade(state: ClusterState): Use[] {
  if (state.self.status?.initialization?.provisioned || !isComposed(state.self)) return [];
  return USES.filter((use) => !madeFrom(state, use).some(mayExist));
}

/** The subnets at the end of the list that have not been made, or that the router refuses. They can also be removed. */
function unusedSubnets(state: ClusterState): string[] {
  const places = [...(state.spec.managedSubnets?.keys() ?? [])];
  const isInUse = (n: number) => {
    const [subnet, joint] = [childIn(state, roles.subnetAt(n)), childIn(state, roles.interfaceAt(n))];
    const isListed = state.self.status?.network?.subnets?.[n] !== undefined;
    // A create that is being tried again does not count, or the field would be frozen during each try.
    const isRefused = joint && hasFailed(problemOf(joint)) && (!idOf(joint) || ownershipOf(joint)?.attempt);
    return n === 0 || isListed || (subnet !== undefined && idOf(subnet) !== undefined && !isRefused);
  };
  return places.slice(places.findLastIndex(isInUse) + 1).map((n) => `managedSubnets.${n}`);
}

/** The fields from which nothing has been made. */
export function unusedClusterFields(state: ClusterState): string[] | undefined {
  const hasEndpoint = Boolean(state.spec.controlPlaneEndpoint?.host);
  const all = unmade(state).flatMap(({ fields, endpointFields = [] }) =>
    hasEndpoint ? fields : [...fields, ...endpointFields],
  );
  return unlessEmpty(unique([...all, ...unusedSubnets(state)]));
}

/** A cluster that has failed, as if it had yet to choose whatever nothing has been made from. */
export function reopened<S extends ClusterState>(state: S): S {
  const { self, children } = state;
  const isStuck = self.status?.correctableFields ?? children.some(isStalled);
  const uses = isStuck ? unmade(state) : [];
  const forgotten = uses.flatMap((use) => madeFrom(state, use));
  const status = { ...self.status };
  for (const { shownIn } of uses) if (shownIn) delete status[shownIn];
  return {
    ...state,
    self: { ...self, status },
    children: children.filter((child) => !forgotten.includes(child)),
  };
}
