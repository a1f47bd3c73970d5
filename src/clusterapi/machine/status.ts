// An OpenStackMachine's status, from its children. It reads nothing and changes nothing.
import { conditionOf, type Statement } from '../../engine/conditions.ts';
import { describe, type Outcome } from '../../engine/outcome.ts';
import { isDeleting, type KubeObject } from '../../kube/objects.ts';
import type { OpenStackMachineStatus, OpenStackServer } from '../api/kinds.ts';
import { inNewSpelling } from '../api/port-security.ts';
import { causeOf } from '../family/causes.ts';
import { AUTHENTICATED, DELETING, notYet, READY, statementsOf, type Verdict } from '../family/verdicts.ts';
import { ALL_FIELDS } from '../server/correctable.ts';
import { INVALID_MACHINE_SPEC } from '../server/spec.ts';
import {
  deletionVerdict,
  INSTANCE_READY,
  NOT_CREATED,
  NOT_FOUND,
  NOT_READY,
  POOL_ADDRESS_READY,
} from '../server/status.ts';

const INGRESS_READY = 'APIServerIngressReady';
/** What an older CAPO called it. */
const OLD_INGRESS_READY = 'APIServerIngressReadyCondition';

export interface Ingress {
  by: 'members' | 'floating IP' | undefined;
  children: readonly KubeObject[];
  /** What kept them from being written. */
  interruption: Outcome | undefined;
}

export interface MachineFindings {
  server: OpenStackServer | undefined;
  /** Why there is no server yet. */
  obstacle?: Verdict;
  /** Whether nothing at all has been made for the machine. */
  isUnused?: boolean;
  /** Only for the control plane. */
  ingress?: Ingress;
}

export function machineStatus(
  before: OpenStackMachineStatus | undefined,
  { server, obstacle, ingress, isUnused }: MachineFindings,
): { status: OpenStackMachineStatus; statements: Statement[] } {
  const seen = server?.status;
  const wasProvisioned = before?.initialization?.provisioned === true;
  const said = verdictOf(server, INSTANCE_READY);
  const reported = said?.reason === NOT_FOUND ? { ...said, reason: 'InstanceDeleted' } : said;
  // A server that has yet to report, as after a restore, says nothing against a machine that has run.
  const instance = obstacle ?? reported ?? (wasProvisioned ? undefined : notYet(NOT_READY, NOT_CREATED));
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
      correctableFields: isUnused ? ALL_FIELDS : seen?.correctableFields,
    },
    statements: statementsOf({
      Ready: overall,
      [INSTANCE_READY]: overall,
      [AUTHENTICATED]: verdictOf(server, AUTHENTICATED),
      [POOL_ADDRESS_READY]: verdictOf(server, POOL_ADDRESS_READY),
      [INGRESS_READY]: access,
    }),
  };
}

/** Only a spec that can never work is terminal. Cluster API gives a machine up for good on that. */
export function obstacleOf(outcome: Outcome): Verdict {
  if (outcome.state !== 'failed') return notYet(NOT_READY, describe(outcome));
  return notYet(
    outcome.reason === INVALID_MACHINE_SPEC ? outcome.reason : 'InstanceCreateFailed',
    outcome.message,
  );
}

/** The status of a machine that is being deleted. Once it is the server's turn, the server knows best what is in the way. */
export function departingMachineStatus(
  before: OpenStackMachineStatus | undefined,
  server: OpenStackServer | undefined,
  ingress: readonly KubeObject[],
  outcome: Outcome,
): { status: OpenStackMachineStatus; statements: Statement[] } {
  const isServersTurn = outcome.state === 'waiting' && ingress.length === 0 && server && isDeleting(server);
  const isCurrent = conditionOf(server, INSTANCE_READY)?.observedGeneration === server?.metadata.generation;
  const said = isServersTurn && isCurrent ? verdictOf(server, INSTANCE_READY) : undefined;
  const verdict = said?.status === false ? said : deletionVerdict(ingress, outcome);
  const gone = { instanceState: before?.instanceID && 'DELETED', addresses: undefined, resources: undefined };
  const { instanceState, addresses, resources } = server ? (server.status ?? before ?? {}) : gone;
  return {
    status: { ...before, instanceState, addresses, resources },
    statements: statementsOf({
      Ready: verdict,
      [INSTANCE_READY]: verdict,
      [POOL_ADDRESS_READY]: verdictOf(server, POOL_ADDRESS_READY),
      [INGRESS_READY]: conditionOf({ status: before }, INGRESS_READY) && DELETING,
    }),
  };
}

function verdictOf(server: OpenStackServer | undefined, type: string): Verdict | undefined {
  const condition = conditionOf(server, type);
  if (!condition) return undefined;
  const { status, reason, message } = condition;
  return { status: status === 'Unknown' ? status : status === 'True', reason, message };
}

function ingressVerdict({ by, children, interruption }: Ingress): Verdict {
  const error = by === 'members' ? 'LoadBalancerMemberError' : 'FloatingIPError';
  const cause = causeOf(children);
  const pending = 'WaitingForAPIServerIngress';
  if (interruption) return notYet(interruption.state === 'failed' ? error : pending, describe(interruption));
  if (!cause) return READY;
  if (cause.failed) return notYet(error, cause.message);
  // CAPO gave the address to another machine, so the endpoint is served.
  return / to be released by port /.test(cause.detail) ? READY : notYet(pending, cause.message);
}
