// An OpenStackServer's status, from its children. It reads nothing and changes nothing.
import { awaitsPart, cloudAtWork, type Cause } from '../../causes/index.ts';
import { unlessEmpty } from '../../common/collections.ts';
import { conditionOf } from '../../engine/conditions.ts';
import { causesOf, done, waiting, type Outcome } from '../../engine/outcome.ts';
import { isDeleting, type KubeObject } from '../../kube/objects.ts';
import type { NodeAddress, OpenStackServer, OpenStackServerStatus, ResolvedInstance } from '../api/kinds.ts';
import { inBothSpellings } from '../api/port-security.ts';
import {
  DELETING,
  hasFailed,
  idOf,
  isComposed,
  isLost,
  isSettled,
  isUnseen,
  mayExist,
  notYet,
  OPENSTACK_ERROR,
  problemAmong,
  problemOf,
  progressOf,
  READY,
  verdictOn,
  type Report,
  type State,
  type Verdict,
} from '../family/index.ts';
import { partsOf, type Parts } from './parts.ts';

export const INSTANCE_READY = 'InstanceReady';
export const POOL_ADDRESS_READY = 'FloatingAddressFromPoolReady';
export const INSTANCE_NOT_READY = 'InstanceNotReady';
export const CREATE_FAILED = 'InstanceCreateFailed';
export const NOT_FOUND = 'InstanceNotFound';
export const NOT_CREATED = notYet(INSTANCE_NOT_READY, awaitsPart('instance to be created'));

/** What a run has learnt besides the children. What it did not get as far as is missing. */
export interface Findings {
  resolved?: ResolvedInstance;
  /** Why some of the spec is not resolved. */
  problems?: Outcome[];
  /** The fields that can be corrected. */
  correctable?: string[];
  /** The pool's address, or why it is not on a port. */
  pool?: string | Outcome;
  addresses?: NodeAddress[];
  /** What cut the run short. */
  interruption?: Outcome;
}

/** Nova's status, or DELETED for a server that has vanished. Undefined until it has been looked at. */
export function stateOf(server: Parts['server']): string | undefined {
  return server && isLost(server) ? 'DELETED' : server?.status?.resource?.status;
}

export function portIdsIn({ ports }: Parts): string[] {
  return ports.flatMap((port) => port?.status?.id ?? []);
}

type Before = OpenStackServerStatus | undefined;

/** Nothing that was known is blanked while a child has yet to report it, as during a take-over. */
export function serverStatus(before: Before, parts: Parts, findings: Findings): Report<OpenStackServer> {
  const {
    resolved,
    addresses,
    correctable = mayExist(parts.server) ? [] : before?.correctableFields,
  } = findings;
  const state = stateOf(parts.server);
  const pool = poolAddressVerdict(parts, findings);
  const instance = state
    ? runningVerdict(before, parts, findings, pool)
    : bootVerdict(before, parts, findings);
  const portIds = portIdsIn(parts);
  const hasNews = portIds.length > 0 && portIds.length >= (before?.resources?.ports?.length ?? 0);
  return {
    status: {
      ...before,
      ready: instance ? instance.status === true : (before?.ready ?? false),
      instanceID: parts.server?.status?.id ?? before?.instanceID,
      instanceState: state ?? before?.instanceState,
      addresses: addresses ?? before?.addresses,
      resolved: resolved ? inBothSpellings(resolved) : before?.resolved,
      correctableFields: unlessEmpty(correctable),
      resources: hasNews ? { ports: portIds.map((id) => ({ id })) } : before?.resources,
    },
    conditions: {
      Ready: instance,
      [INSTANCE_READY]: instance,
      [POOL_ADDRESS_READY]: before?.instanceID && !state ? undefined : pool,
    },
  };
}

function runningVerdict(
  before: Before,
  { server, ports }: Parts,
  findings: Findings,
  pool: Verdict | undefined,
): Verdict {
  const state = stateOf(server) ?? '';
  switch (state) {
    case 'ACTIVE':
    // A guest does not notice these, so nothing that watches its health should.
    case 'MIGRATING':
    case 'PASSWORD':
      // Status is complete before it is ready for the first time.
      if (before?.ready) return READY;
      if (!findings.addresses)
        return notYet(INSTANCE_NOT_READY, findings.interruption ?? awaitsPart('its addresses'));
      if (ports.some((port) => isUnseen(port) && !hasFailed(problemOf(port))))
        return notYet(INSTANCE_NOT_READY, awaitsPart('its ports'));
      return pool?.status === false ? { ...pool, reason: INSTANCE_NOT_READY } : READY;
    case 'BUILD':
      return notYet(INSTANCE_NOT_READY, cloudAtWork('Instance is building'));
    case 'ERROR':
      return {
        ...notYet('InstanceStateError', problemOf(server) ?? done),
        message: server && progressOf(server)?.message,
      };
    case 'DELETED':
      return notYet(NOT_FOUND, { code: 'InstanceDeleted' });
    default:
      return { ...notYet(INSTANCE_NOT_READY, { code: 'InstanceState', state }), status: 'Unknown' };
  }
}

/** The first thing that stands between the spec and a server. */
function bootVerdict(before: Before, parts: Parts, { problems = [], interruption, pool }: Findings) {
  // A look that fails brings no server back.
  if (before?.instanceState === 'DELETED') return undefined;
  if (before?.instanceID) {
    // It is being adopted, which is no news unless it fails.
    const trouble = interruption ?? [problemOf(parts.server)].find(hasFailed);
    return trouble && { ...notYet(OPENSTACK_ERROR, trouble), status: 'Unknown' as const };
  }
  const network = problemAmong([...parts.ports, ...parts.trunks]);
  const machine = problemAmong([...parts.volumes, parts.server]);
  const causes = problems.flatMap(causesOf);
  if (causes.length > 0) return notYet(reasonFor(causes), waiting(causes));
  if (hasFailed(network)) return notYet('PortCreateFailed', network);
  const claim = typeof pool === 'object' ? pool : undefined;
  const blamed = hasFailed(machine) ? machine : interruption;
  if (blamed) return verdictOn(blamed, CREATE_FAILED, INSTANCE_NOT_READY);
  const awaited = network ?? claim ?? machine;
  return awaited ? notYet(INSTANCE_NOT_READY, awaited) : NOT_CREATED;
}

function reasonFor(causes: readonly Cause[]): string {
  if (causes.some(({ code }) => code === 'InvalidMachineSpec')) return 'InvalidMachineSpec';
  // An Image object that is still on its way is no failure.
  return causes.every(({ code }) => code === 'AwaitsObject') ? INSTANCE_NOT_READY : 'DependencyFailed';
}

function poolAddressVerdict({ association }: Parts, { pool, addresses }: Findings): Verdict | undefined {
  if (pool === undefined) return undefined;
  const reasons = ['FloatingIPError', 'WaitingForIPAMProvider'] as const;
  if (typeof pool !== 'string') return verdictOn(pool, ...reasons);
  const problem = problemOf(association);
  const isShown = addresses?.some(({ address }) => address === pool) ?? isSettled(association);
  if (isShown && !hasFailed(problem)) return READY;
  return verdictOn(problem ?? waiting([awaitsPart(`the floating IP ${pool} to be associated`)]), ...reasons);
}

/** The status of a server that is being deleted. What CAPO made, and has no child yet, has not gone. */
export function departingStatus(state: State<OpenStackServer>, outcome: Outcome): Report<OpenStackServer> {
  const { self, children } = state;
  const { server, ports, association } = partsOf(state);
  const verdict = deletionVerdict(children, outcome);
  const conditions = { Ready: verdict, [INSTANCE_READY]: verdict };
  const status = { ...self.status, ready: false };
  if (!isComposed(self)) return { status, conditions };
  const instanceState = server ? (stateOf(server) ?? status.instanceState) : status.instanceID && 'DELETED';
  const left = ports.flatMap((port) => (port && idOf(port)) ?? []).map((id) => ({ id }));
  const hasLostAddress = !association && conditionOf(self, POOL_ADDRESS_READY);
  return {
    status: {
      ...status,
      instanceState,
      addresses: instanceState === 'DELETED' ? undefined : status.addresses,
      resources: left.length > 0 ? { ports: left } : undefined,
    },
    conditions: { ...conditions, [POOL_ADDRESS_READY]: hasLostAddress ? DELETING : undefined },
  };
}

/** Why a server or a machine that is being deleted is still there. */
export function deletionVerdict(children: readonly KubeObject[], outcome: Outcome): Verdict {
  const failed = hasFailed(outcome) || hasFailed(problemAmong(children.filter(isDeleting)));
  return notYet(failed ? 'InstanceDeleteFailed' : INSTANCE_NOT_READY, outcome);
}
