// An OpenStackServer's status, from its children. It reads nothing and changes nothing.
import { conditionOf, type Statement } from '../../engine/conditions.ts';
import { describe, type Outcome } from '../../engine/outcome.ts';
import { isDeleting, type KubeObject } from '../../kube/objects.ts';
import type { NodeAddress, OpenStackServerStatus, ResolvedInstance } from '../api/kinds.ts';
import { inBothSpellings } from '../api/port-security.ts';
import { causeOf, idOf, isLost, isSettled, mayExist } from '../family/causes.ts';
import { AUTHENTICATED, DELETING, notYet, READY, statementsOf, type Verdict } from '../family/verdicts.ts';
import { DEPENDENCY_FAILED } from './lookups.ts';
import { everyPart, type Parts, type ServerObject } from './parts.ts';
import { INVALID_MACHINE_SPEC } from './spec.ts';

export const INSTANCE_READY = 'InstanceReady';
export const POOL_ADDRESS_READY = 'FloatingAddressFromPoolReady';
export const NOT_READY = 'InstanceNotReady';
export const NOT_FOUND = 'InstanceNotFound';
export const NOT_CREATED = 'Waiting for instance to be created';
const CREATE_FAILED = 'InstanceCreateFailed';

/** What a run has learnt besides the children. What it did not get as far as is missing. */
export interface Findings {
  authentication?: Verdict;
  resolved?: ResolvedInstance;
  /** Why some of the spec is not resolved. */
  problems?: Outcome[];
  /** The fields that can be corrected. */
  correctable?: string[];
  /** The pool's address, or why there is none to lend. */
  pool?: string | Outcome;
  addresses?: NodeAddress[];
  /** What cut the run short. */
  interruption?: Outcome;
}

/** Nova's status, or DELETED for a server that has vanished. Undefined until it has been looked at. */
export function stateOf(server: ServerObject | undefined): string | undefined {
  return server && isLost(server) ? 'DELETED' : server?.status?.resource?.status;
}

export function portIdsIn({ ports }: Parts): string[] {
  return ports.flatMap((port) => port?.status?.id ?? []);
}

/** Nothing that was known is blanked while a child has yet to report it, as during a take-over. */
export function serverStatus(
  before: OpenStackServerStatus | undefined,
  parts: Parts,
  findings: Findings,
): { status: OpenStackServerStatus; statements: Statement[] } {
  const { authentication, resolved, addresses } = findings;
  const { correctable = mayExist(parts.server) ? [] : (before?.correctableFields ?? []) } = findings;
  const state = stateOf(parts.server);
  const pool = poolVerdict(parts, findings);
  const instance = state
    ? runningVerdict(state, before, parts, findings, pool)
    : bootVerdict(before, parts, findings);
  const portIds = portIdsIn(parts);
  const hasNews = portIds.length > 0 && portIds.length >= (before?.resources?.ports?.length ?? 0);
  const isKnown = before?.instanceID !== undefined;
  return {
    status: {
      ...before,
      ready: instance ? instance.status === true : (before?.ready ?? false),
      instanceID: parts.server?.status?.id ?? before?.instanceID,
      instanceState: state ?? before?.instanceState,
      addresses: addresses ?? before?.addresses,
      resolved: resolved ? inBothSpellings(resolved) : before?.resolved,
      correctableFields: correctable.length > 0 ? correctable : undefined,
      resources: hasNews ? { ports: portIds.map((id) => ({ id })) } : before?.resources,
    },
    statements: statementsOf({
      Ready: instance,
      [AUTHENTICATED]: authentication,
      [INSTANCE_READY]: instance,
      [POOL_ADDRESS_READY]: isKnown && !state ? undefined : pool,
    }),
  };
}

function runningVerdict(
  state: string,
  before: OpenStackServerStatus | undefined,
  { server }: Parts,
  { addresses, interruption }: Findings,
  pool: Verdict | undefined,
): Verdict {
  switch (state) {
    case 'ACTIVE':
    // A guest does not notice these, so nothing that watches its health should.
    case 'MIGRATING':
    case 'PASSWORD':
      // Status is complete before it is ready for the first time.
      if (before?.ready) return READY;
      if (!addresses)
        return notYet(NOT_READY, interruption ? describe(interruption) : 'Waiting for its addresses');
      return pool?.status === false ? notYet(NOT_READY, pool.message) : READY;
    case 'BUILD':
      return notYet(NOT_READY, 'Instance is building');
    case 'ERROR':
      return notYet('InstanceStateError', causeAmong([server])?.detail);
    case 'DELETED':
      return notYet(NOT_FOUND, 'The server was unexpectedly deleted');
    default:
      return { status: 'Unknown', reason: NOT_READY, message: `Instance state is: ${state}` };
  }
}

/** The first thing that stands between the spec and a server. */
function bootVerdict(
  before: OpenStackServerStatus | undefined,
  parts: Parts,
  findings: Findings,
): Verdict | undefined {
  const { problems = [], interruption, pool } = findings;
  // A look that fails brings no server back.
  if (before?.instanceState === 'DELETED') return undefined;
  if (before?.instanceID) {
    // It is being adopted, which is no news unless it fails.
    const cause = causeAmong([parts.server]);
    const trouble = interruption ? describe(interruption) : cause?.failed && cause.message;
    return trouble ? { status: 'Unknown', reason: 'OpenStackError', message: trouble } : undefined;
  }
  const network = causeAmong([...parts.ports, ...parts.trunks]);
  const machine = causeAmong([...parts.volumes, parts.server]);
  if (problems.length > 0) return notYet(reasonFor(problems), problems.map(describe).join('\n'));
  if (network?.failed) return notYet('PortCreateFailed', network.message);
  if (machine?.failed) return notYet(CREATE_FAILED, machine.message);
  if (interruption)
    return notYet(interruption.state === 'failed' ? CREATE_FAILED : NOT_READY, describe(interruption));
  const claim = typeof pool === 'object' ? describe(pool) : undefined;
  return notYet(NOT_READY, network?.message ?? claim ?? machine?.message ?? NOT_CREATED);
}

function reasonFor(problems: readonly Outcome[]): string {
  if (problems.some((each) => each.state === 'failed' && each.reason === INVALID_MACHINE_SPEC))
    return INVALID_MACHINE_SPEC;
  // An Image object that is still on its way is no failure.
  return problems.every((each) => describe(each).startsWith('Waiting for Image/'))
    ? NOT_READY
    : DEPENDENCY_FAILED;
}

function poolVerdict({ association }: Parts, { pool, addresses }: Findings): Verdict | undefined {
  if (pool === undefined) return undefined;
  const waiting = 'WaitingForIPAMProvider';
  if (typeof pool !== 'string')
    return notYet(pool.state === 'failed' ? 'FloatingIPError' : waiting, describe(pool));
  const cause = causeAmong([association]);
  if (cause?.failed) return notYet('FloatingIPError', cause.message);
  const isShown = addresses?.some(({ address }) => address === pool);
  if (isShown ?? isSettled(association)) return READY;
  return notYet(waiting, cause?.message ?? `Waiting for the floating IP ${pool} to be associated`);
}

function causeAmong(children: readonly (KubeObject | undefined)[]) {
  return causeOf(children.filter((child) => child !== undefined));
}

/** The status of a server that is being deleted. What CAPO made, and has no child yet, has not gone. */
export function departingStatus(
  before: OpenStackServerStatus | undefined,
  parts: Parts,
  outcome: Outcome,
  isTakenOver: boolean,
): { status: OpenStackServerStatus; statements: Statement[] } {
  const verdict = deletionVerdict(everyPart(parts), outcome);
  const isGone = isTakenOver && before?.instanceID !== undefined && !parts.server;
  const state = isGone ? 'DELETED' : (stateOf(parts.server) ?? before?.instanceState);
  const ports = parts.ports.flatMap((port) => (port && idOf(port)) ?? []).map((id) => ({ id }));
  const hasLostAddress =
    isTakenOver && !parts.association && conditionOf({ status: before }, POOL_ADDRESS_READY);
  return {
    status: {
      ...before,
      ready: false,
      instanceState: state,
      addresses: state === 'DELETED' ? undefined : before?.addresses,
      resources: !isTakenOver ? before?.resources : ports.length > 0 ? { ports } : undefined,
    },
    statements: statementsOf({
      Ready: verdict,
      [INSTANCE_READY]: verdict,
      [POOL_ADDRESS_READY]: hasLostAddress ? DELETING : undefined,
    }),
  };
}

/** Why a server or a machine that is being deleted is still there. */
export function deletionVerdict(children: readonly KubeObject[], outcome: Outcome): Verdict {
  const failed = outcome.state === 'failed' || causeOf(children.filter(isDeleting))?.failed;
  return notYet(failed ? 'InstanceDeleteFailed' : NOT_READY, describe(outcome));
}
