// Deleting a cluster, in an order that OpenStack accepts. One that never made anything goes with no cloud call.
import { awaitsObject, type Cause } from '../../causes/index.ts';
import { causesOf, describe, Interruption, waiting, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, isDeleting, type KubeObject, type ObjectOf } from '../../kube/objects.ts';
import { machines } from '../api/core.ts';
import { openStackMachines, openStackServers, type OpenStackCluster } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { cleanUp, leftoversIn } from '../cleanup/teardown.ts';
import {
  DELETING,
  deletionWaits,
  hasFailed,
  inCluster,
  isChild,
  isComposed,
  isReleased,
  isServer,
  OPENSTACK_ERROR,
  progressOf,
  removeChildren,
  verdictOn,
  type ChildRole,
  type Report,
} from '../family/index.ts';
import { isNamedAddress } from './spec.ts';
import { roles, type ClusterRun, type ClusterState } from './state.ts';
import { remaining } from './status.ts';

/** A bastion that is being deleted may be held up by a volume long after its ports have gone. */
function hasPorts(child: KubeObject): boolean {
  return (
    isServer(child) && (!isReleased(child) || !progressOf(child) || child.status?.resources !== undefined)
  );
}

/** The edit that names an address may be the very one that makes its child needless. */
function isNamed(child: ObjectOf<typeof kinds.floatingIp>, { spec }: OpenStackCluster): boolean {
  return spec !== undefined && isNamedAddress(spec, child.status?.resource?.floatingIP);
}

const bastion = { kind: openStackServers, where: hasPorts };
const addresses = [{ kind: kinds.association }, { kind: kinds.floatingIp, isRetained: isNamed }];
/** Release 0.1 made a child of each port that CAPO had leaked. */
const leakedPorts = { kind: kinds.port };

/** Every kind of child, with the order of deletion that the children's own references do not give. */
export const childRoles: ChildRole[] = [
  ...addresses,
  { kind: openStackServers, outlives: [roles.bastionAssociation] },
  ...[kinds.loadBalancer, kinds.listener, kinds.pool].map((kind) => ({
    kind,
    outlives: [roles.apiAssociation],
  })),
  leakedPorts,
  { kind: kinds.securityGroup, outlives: [leakedPorts] },
  { ...roles.group('bastion'), outlives: [bastion] },
  { kind: kinds.routerInterface, outlives: [...addresses, bastion] },
  { kind: kinds.subnet, outlives: [bastion, roles.loadBalancer, leakedPorts] },
  roles.router,
  roles.network,
];

const byCluster = inCluster(() => true);
/** An OpenStackMachine that has a finalizer may still have a server, even where its Machine has gone. */
const withFinalizers = inCluster(({ metadata }) => metadata.finalizers?.length);
/** Those that machines had to leave in a load balancer in ERROR. They go when it does. */
const leftBehind = inCluster(
  (each) => isChild(each) && isDeleting(each) && hasFinalizer(each, kinds.member.finalizer),
);

export async function machinesLeft({ ctx, self, clusterName }: ClusterRun): Promise<Cause[]> {
  const key = `${self.metadata.namespace} ${clusterName}`;
  const [first, another] = [
    ...(await ctx.members(machines, byCluster, key)),
    ...(await ctx.members(openStackMachines, withFinalizers, key)),
  ];
  if (!first) return [];
  const { kind, metadata } = first;
  return [
    another
      ? { code: 'AwaitsMany', kind, name: metadata.name }
      : awaitsObject(kind, metadata.name, 'deleted'),
  ];
}

/** What the workload cluster's leftovers may stand on. */
const NETWORK_KINDS = [kinds.routerInterface, kinds.router, kinds.subnet, kinds.network].map(
  ({ kind }) => kind,
);

export async function tearDownCluster(run: ClusterRun): Promise<Cause[]> {
  const { ctx, self, clusterName } = run;
  const { pending, problem, ...cleanup } = await cleanUp(run);
  const isOccupied = pending.some(({ type }) => type !== 'Volume');
  const children = await removeChildren(
    ctx,
    childRoles,
    ({ kind }) => isOccupied && NETWORK_KINDS.includes(kind),
  );
  const members = await ctx.find(kinds.member, leftBehind, `${self.metadata.namespace} ${clusterName}`);
  const waits = [...cleanup.waits, ...children, ...members.flatMap(deletionWaits)];
  // A look that fails is tried again for as long as anything else is left, and alone holds nothing up.
  if (!problem || waits.length === 0) return waits;
  const causes = [...causesOf(problem), ...waits];
  if (!hasFailed(problem)) return causes;
  throw new Interruption({ ...problem, retry: true, causes, message: describe(waiting(causes)) });
}

export function deletionReport(state: ClusterState, outcome: Outcome): Report<OpenStackCluster> {
  const cleanup = leftoversIn(state.self);
  const status = { ...state.self.status, cleanup };
  const Ready = verdictOn(outcome, OPENSTACK_ERROR, 'Deleting');
  // Until the first child is let go, and until CAPO's resources have children, the status still holds.
  if (!state.children.some(isReleased) || !isComposed(state.self)) return { status, conditions: { Ready } };
  const parts = status.conditions?.filter(({ type }) => type.endsWith('Ready')) ?? [];
  return {
    status: { ...remaining(state), cleanup },
    conditions: { ...Object.fromEntries(parts.map(({ type }) => [type, DELETING])), Ready },
  };
}
