// An OpenStackMachine's status, from its children. It reads nothing and changes nothing.
import { conditionOf } from '../../engine/conditions.ts';
import type { Outcome } from '../../engine/outcome.ts';
import { publishedBy } from '../../engine/published-causes.ts';
import { isDeleting, type KubeObject } from '../../kube/objects.ts';
import type { OpenStackMachine, OpenStackMachineStatus, OpenStackServer } from '../api/kinds.ts';
import { inNewSpelling } from '../api/port-security.ts';
import {
  AUTHENTICATED,
  DELETING,
  hasCause,
  hasFailed,
  isComposed,
  isResource,
  labelOf,
  problemAmong,
  progressOf,
  refusalAmong,
  verdictOn,
  type Child,
  type Progress,
  type Report,
  type Verdict,
} from '../family/index.ts';
import { ALL_FIELDS } from '../server/correctable.ts';
import {
  CREATE_FAILED,
  deletionVerdict,
  INSTANCE_NOT_READY,
  INSTANCE_READY,
  NOT_CREATED,
  NOT_FOUND,
  POOL_ADDRESS_READY,
} from '../server/status.ts';
import { ingressOf } from './ingress.ts';
import { isControlPlane, preconditionOf, providerIdOf, serverOf, type MachineState } from './plan.ts';

export const INGRESS_READY = 'APIServerIngressReady';
/** What an older CAPO called it. */
const OLD_INGRESS_READY = 'APIServerIngressReadyCondition';

export interface MachineFindings {
  server: OpenStackServer | undefined;
  /** Why there is no server yet. */
  obstacle?: Verdict;
  /** Only for the control plane. `problem` is what kept the children from being written. */
  ingress?: { by: ReturnType<typeof ingressOf>; children: readonly KubeObject[]; problem?: Outcome };
}

type Attempted<T> = { value?: T; problem?: Outcome };

export function machineReport(
  state: MachineState,
  progress: Progress<{ ingress: Attempted<Child[]>; group: Attempted<string> }>,
): Report<OpenStackMachine> {
  const { self, spec, owner, cluster, children } = state;
  const { found, planned, interruption } = progress;
  const server = serverOf(state);
  const { status, conditions } = machineStatus(self.status, {
    server,
    obstacle: server
      ? undefined
      : (obstacleOf(interruption ?? found?.group.problem ?? refusalAmong(planned)) ?? preconditionOf(state)),
    ingress:
      cluster && owner && isControlPlane(owner)
        ? {
            by: ingressOf(cluster.spec),
            children: children.filter(isResource),
            problem: found?.ingress.problem ?? interruption ?? refusalAmong(planned, INGRESS_READY),
          }
        : undefined,
  });
  const isUnused = !server && !spec.providerID && !status.instanceID && isComposed(self);
  const instanceId = server?.status?.ready && server.status.instanceID;
  const withProviderId = (machine: OpenStackMachine) =>
    instanceId && machine.spec && !machine.spec.providerID
      ? { ...machine, spec: { ...machine.spec, providerID: providerIdOf(machine.spec, instanceId) } }
      : machine;
  const correctableFields = isUnused ? ALL_FIELDS : server?.status?.correctableFields;
  return {
    status: { ...status, correctableFields },
    conditions,
    edit: withProviderId,
    problems: [found?.ingress.problem, found?.group.problem],
  };
}

export function machineStatus(
  before: OpenStackMachineStatus | undefined,
  { server, obstacle, ingress }: MachineFindings,
): Report<OpenStackMachine> {
  const seen = server?.status;
  const said = verdictOf(server, INSTANCE_READY);
  const reported = said?.reason === NOT_FOUND ? { ...said, reason: 'InstanceDeleted' } : said;
  // A server that has yet to report, as after a restore, says nothing against a machine that has run.
  const instance = obstacle ?? reported ?? (before?.initialization?.provisioned ? undefined : NOT_CREATED);
  const isReady = seen?.ready === true && seen.addresses !== undefined;
  const access = ingress && seen?.ready ? ingressVerdict(ingress) : undefined;
  // A server that CAPO left is ready before it has addresses to show.
  const overall = instance?.status === true && !isReady ? undefined : instance;
  return {
    status: {
      ...before,
      conditions: before?.conditions?.filter(({ type }) => !access || type !== OLD_INGRESS_READY),
      initialization: isReady ? { provisioned: true } : before?.initialization,
      instanceID: seen?.instanceID ?? before?.instanceID,
      instanceState: seen?.instanceState ?? before?.instanceState,
      addresses: seen?.addresses ?? before?.addresses,
      resolved: seen?.resolved ? inNewSpelling(seen.resolved) : before?.resolved,
      resources: seen?.resources ?? before?.resources,
    },
    conditions: {
      Ready: overall,
      [INSTANCE_READY]: overall,
      [AUTHENTICATED]: verdictOf(server, AUTHENTICATED),
      [POOL_ADDRESS_READY]: verdictOf(server, POOL_ADDRESS_READY),
      [INGRESS_READY]: access,
    },
  };
}

/** Only a spec that can never work is terminal. Cluster API gives a machine up for good on that. */
function obstacleOf(problem: Outcome | undefined): Verdict | undefined {
  const isTerminal = hasFailed(problem) && problem.reason === 'InvalidMachineSpec';
  return problem && verdictOn(problem, isTerminal ? problem.reason : CREATE_FAILED, INSTANCE_NOT_READY);
}

/** The status of a machine that is being deleted. Once it is the server's turn, the server knows best what is in the way. */
export function departingMachineStatus(state: MachineState, outcome: Outcome): Report<OpenStackMachine> {
  const { self, children } = state;
  const server = serverOf(state);
  const isServersTurn = !hasFailed(outcome) && children.length === 1 && server && isDeleting(server);
  const said = isServersTurn && progressOf(server) ? verdictOf(server, INSTANCE_READY) : undefined;
  const verdict = said?.status === false ? said : deletionVerdict(children.filter(isResource), outcome);
  const gone = {
    instanceState: self.status?.instanceID && 'DELETED',
    addresses: undefined,
    resources: undefined,
  };
  const { instanceState, addresses, resources } = server ? (server.status ?? self.status ?? {}) : gone;
  return {
    status: { ...self.status, instanceState, addresses, resources },
    conditions: {
      Ready: verdict,
      [INSTANCE_READY]: verdict,
      [POOL_ADDRESS_READY]: verdictOf(server, POOL_ADDRESS_READY),
      [INGRESS_READY]: conditionOf(self, INGRESS_READY) && DELETING,
    },
  };
}

/** A server's condition as the machine's own. A cause about another object, such as a claim, leads straight there. */
function verdictOf(server: OpenStackServer | undefined, type: string): Verdict | undefined {
  const condition = conditionOf(server, type);
  if (!server || !condition) return undefined;
  const { status, reason, message } = condition;
  if (status === 'True') return { status: true, reason, message };
  const causes = publishedBy(server).map((cause) =>
    'kind' in cause && !cause.child ? cause : { ...cause, child: labelOf(server) },
  );
  return { status: status === 'Unknown' && status, reason, message, causes };
}

function ingressVerdict({ by, children, problem }: NonNullable<MachineFindings['ingress']>): Verdict {
  // CAPO gave the address to another machine, so the endpoint is served.
  const unsettled = problemAmong(children.filter((child) => !hasCause(child, 'HeldInCloud')));
  const ifFailed = by === 'members' ? 'LoadBalancerMemberError' : 'FloatingIPError';
  return verdictOn(problem ?? unsettled, ifFailed, 'WaitingForAPIServerIngress');
}
