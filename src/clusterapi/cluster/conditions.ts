// From a plan and its children to the cluster's conditions. The types and the reasons for failure are CAPO's.
import { awaitsObject, invalidSpec } from '../../causes/index.ts';
import { conditionOf } from '../../engine/conditions.ts';
import { causesOf, describe, done, failure, waiting, type Outcome } from '../../engine/outcome.ts';
import { withAnnotations } from '../../kube/objects.ts';
import type { OpenStackCluster } from '../api/kinds.ts';
import { leftoversIn } from '../cleanup/teardown.ts';
import {
  deepest,
  hasFailed,
  isObjectOf,
  namesNothing,
  notYet,
  ofKind,
  OPENSTACK_ERROR,
  problemOf,
  READY,
  verdictOn,
  type Child,
  type Progress,
  type Report,
  type Verdicts,
} from '../family/index.ts';
import { reopened, unusedClusterFields } from './correctable.ts';
import { ownAddress } from './plan/addresses.ts';
import { ALLOCATED_HOST, endpointHost, unheededCidrs } from './plan/endpoint.ts';
import { isBeingRemade, lostEndpoint } from './repair.ts';
import { apiPortOf } from './spec.ts';
import { roles, type ClusterState, type Found, type Inputs } from './state.ts';
import { inputsOf } from './status.ts';

const FAILURES: Record<string, string> = {
  NetworkReady: 'NetworkCreateFailed',
  RouterReady: 'RouterCreateFailed',
  SecurityGroupsReady: 'SecurityGroupCreateFailed',
  APIEndpointReady: 'APIEndpointConfigFailed',
};

export function clusterReport(state: ClusterState, progress: Progress<Found>): Report<OpenStackCluster> {
  const { found, planned, interruption } = progress;
  const correctableFields = unusedClusterFields(state);
  const cleanup = leftoversIn(state.self);
  if (interruption || !found) {
    const status = { ...state.self.status, correctableFields, cleanup };
    return { status, conditions: interruption ? interrupted(state, interruption) : {} };
  }
  const inputs = inputsOf({ ...state, self: reopened(state).self }, found);
  const { conditions, reachable, problem } = judge(inputs, planned);
  const status = {
    ...inputs.status,
    cleanup,
    conditions: inputs.status.conditions?.filter(({ type }) => type !== 'BastionReady' || conditions[type]),
    initialization: problem ? inputs.status.initialization : { provisioned: true },
    correctableFields: hasFailed(problem) ? correctableFields : undefined,
  };
  return { status, conditions, edit: reachable ? (cluster) => withEndpoint(cluster, inputs) : undefined };
}

/** Whatever a lookup waits for, somebody must supply it, so it is told as a failure. */
function interrupted({ spec }: ClusterState, problem: Outcome & { condition?: string }): Verdicts {
  const { condition = 'Ready' } = problem;
  const isBorrowed =
    condition === 'RouterReady' || (condition === 'NetworkReady' && !spec.managedSubnets?.length);
  return {
    Ready: condition === 'BastionReady' ? undefined : notYet(OPENSTACK_ERROR, problem),
    [condition]: notYet((isBorrowed ? undefined : FAILURES[condition]) ?? OPENSTACK_ERROR, problem),
  };
}

function withEndpoint(cluster: OpenStackCluster, inputs: Inputs): OpenStackCluster {
  const { spec } = cluster;
  const host = endpointHost(inputs);
  if (!spec || !host) return cluster;
  // A hosted control plane may have given its own in the meantime.
  const controlPlaneEndpoint = spec.controlPlaneEndpoint?.host
    ? spec.controlPlaneEndpoint
    : { host, port: apiPortOf(inputs.spec) };
  const published = { ...cluster, spec: { ...spec, controlPlaneEndpoint } };
  return host === ownAddress(inputs, roles.apiAddress)
    ? withAnnotations(published, { [ALLOCATED_HOST]: host })
    : published;
}

function problemOfStep({ children }: ClusterState, planned: Child): Outcome | undefined {
  const child = children.find((each) => isObjectOf(planned, each));
  if (planned.problem) return planned.problem;
  if (!child || planned.replaces)
    return problemOf(child) ?? waiting([awaitsObject(planned.kind.kind, planned.name, 'created')]);
  const problem = problemOf(child);
  // Nothing that is made later will have an ID that the cloud does not know.
  return problem && namesNothing(child)
    ? { ...failure(invalidSpec(describe(problem))), causes: causesOf(problem) }
    : problem;
}

function endpointProblem(inputs: Inputs): string | undefined {
  const { host, port } = inputs.spec.controlPlaneEndpoint ?? {};
  if (host && !port) return 'controlPlaneEndpoint has a host and no port';
  const unheeded = unheededCidrs(inputs);
  if (unheeded?.admitsNobody) return unheeded.message;
  if (endpointHost(inputs)) return undefined;
  return 'unable to determine control plane endpoint: with no load balancer and no floating IP, controlPlaneEndpoint or a fixed IP must be set';
}

/** `problem` is that of all but the bastion. `reachable` says whether the endpoint works, so that it can be published. */
export function judge(inputs: Inputs, planned: readonly Child[]) {
  const { spec, self } = inputs;
  const problemIn = (type: string) =>
    deepest(planned.filter(({ condition }) => condition === type).map((each) => problemOfStep(inputs, each)));
  const unreachable = endpointProblem(inputs);
  const lost = lostEndpoint(inputs);
  const parts = {
    NetworkReady: problemIn('NetworkReady'),
    ...((spec.router ?? spec.managedSubnets?.[0]) && { RouterReady: problemIn('RouterReady') }),
    SecurityGroupsReady: problemIn('SecurityGroupsReady'),
    APIEndpointReady:
      (lost && failure(lost, ...causesOf(problemIn('APIEndpointReady') ?? done))) ??
      problemIn('APIEndpointReady') ??
      (unreachable ? failure(invalidSpec(unreachable)) : undefined),
  };
  const problem = Object.values(parts).find(hasFailed) ?? Object.values(parts).find(Boolean);

  const remade = planned.filter((each) =>
    inputs.children.some((child) => isObjectOf(each, child) && isBeingRemade(child)),
  );
  const isDown = (type: string) =>
    remade.some(({ condition = '' }) => condition === type || (type === 'Ready' && condition in parts));
  const conditions: Verdicts = {};
  for (const [type, own] of Object.entries({ Ready: problem, ...parts })) {
    const isSubnets =
      type === 'NetworkReady' && ofKind(inputs.children, roles.subnet.kind).map(problemOf).some(hasFailed);
    const verdict = verdictOn(
      own,
      isSubnets ? 'SubnetCreateFailed' : (FAILURES[type] ?? OPENSTACK_ERROR),
      'Provisioning',
    );
    // What works goes on working while a change is applied. Its condition then speaks of the generation before.
    const before = conditionOf(self, type);
    const stands = own?.state === 'waiting' && before?.status === 'True' && !isDown(type);
    conditions[type] = stands ? { ...verdict, ...READY, generation: before.observedGeneration } : verdict;
  }
  const reachable = !parts.APIEndpointReady;
  if (reachable) conditions.APIEndpointReady = { ...READY, message: unheededCidrs(inputs)?.message };
  if (spec.bastion?.enabled)
    conditions.BastionReady = verdictOn(problemIn('BastionReady'), OPENSTACK_ERROR, 'Provisioning');
  return { conditions, reachable, problem };
}
