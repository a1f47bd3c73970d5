// What a child's status says, as its parent reads it. A problem is an outcome that is not `done`.
import { awaitsObject, entryOf, type Cause, type Code } from '../../causes/index.ts';
import { conditionOf, type Condition } from '../../engine/conditions.ts';
import { causesOf, type Failure, type Outcome } from '../../engine/outcome.ts';
import { publishedBy } from '../../engine/published-causes.ts';
import { isDeleting, type KubeObject } from '../../kube/objects.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { resourceKinds } from '../../resources/index.ts';
import type { ResourceKind } from '../../resources/kind.ts';
import { ADOPT, ownershipOf } from '../../resources/ownership.ts';
import { parseLookup } from '../../resources/refs.ts';
import { openStackServers, type OpenStackServer } from '../api/kinds.ts';
import { labelOf } from './labels.ts';

const byName = new Map(resourceKinds.map((kind) => [kind.kind, kind]));

export function resourceKindNamed(name: string): ResourceKind | undefined {
  return byName.get(name);
}

export function isResource(object: KubeObject): object is ResourceObject {
  return byName.has(object.kind);
}

export function isServer(object: KubeObject): object is OpenStackServer {
  return object.kind === openStackServers.kind;
}

/** The condition that says how far a child has come, unless it speaks of an earlier spec. */
export function progressOf(child: KubeObject): Condition | undefined {
  const progress = isServer(child)
    ? conditionOf(child, 'InstanceReady')
    : conditionOf(isResource(child) ? child : undefined, 'Progressing');
  return progress && (progress.observedGeneration ?? 0) >= (child.metadata.generation ?? 0)
    ? progress
    : undefined;
}

/** The causes that a child publishes for its current spec, each with the child's name on it. */
export function causesIn(child: KubeObject): Cause[] {
  return progressOf(child) ? publishedBy(child).map((cause) => ({ ...cause, child: labelOf(child) })) : [];
}

export function hasCause(child: KubeObject, ...codes: Code[]): boolean {
  return causesIn(child).some(({ code }) => codes.includes(code));
}

/** Whether a child has applied its current spec, and is available. */
export function isSettled(child: KubeObject | undefined): boolean {
  if (child && isServer(child)) return child.status?.ready === true && !isDeleting(child);
  return child !== undefined && progressOf(child)?.reason === 'Success';
}

/** Why a child is not settled, in its own words after its name. */
export function problemOf(child: KubeObject | undefined): Outcome | undefined {
  if (!child || isSettled(child)) return undefined;
  const { reason = 'Progressing', status, message: detail } = progressOf(child) ?? {};
  const said =
    detail || (isServer(child) ? 'Waiting for the server to be ready' : 'Waiting to be reconciled');
  const message = `${labelOf(child)}: ${said}`;
  const published = causesIn(child);
  const causes = published.length > 0 ? published : [awaitsObject(child.kind, child.metadata.name, 'ready')];
  const hasFailed = isServer(child)
    ? /Failed$|Error$|^Invalid|Deleted$/.test(reason)
    : reason !== 'Progressing';
  return hasFailed
    ? { state: 'failed', reason, message, causes, retry: status === 'True' }
    : { state: 'waiting', message, causes };
}

export function hasFailed(problem: Outcome | undefined): problem is Failure {
  return problem?.state === 'failed';
}

/** A final failure before one that is retried, that before a wait on the cloud, and that before a wait on a sibling. */
export function deepest(problems: readonly (Outcome | undefined)[]): Outcome | undefined {
  const awaitsSibling = (cause: Cause) =>
    cause.code === 'AwaitsObject' && cause.child && cause.until === 'ready';
  const depth = (problem: Outcome) =>
    hasFailed(problem) ? 3 - Number(problem.retry) : Number(!causesOf(problem).some(awaitsSibling));
  return problems.filter((problem) => problem !== undefined).sort((a, b) => depth(b) - depth(a))[0];
}

export function problemAmong(children: readonly (KubeObject | undefined)[]): Outcome | undefined {
  return deepest(children.map(problemOf));
}

/** What some work gives, or else the problem that ended it. */
export async function attempt<T>(work: () => T | Promise<T>): Promise<{ value?: T; problem?: Outcome }> {
  try {
    return { value: await work() };
  } catch (error) {
    return { problem: cloudOutcomeOf(error) };
  }
}

/** Whether a child waits for an `id:` or a `name:` that the cloud does not know. */
export function namesNothing(child: KubeObject): boolean {
  return causesIn(child).some(
    (cause) => cause.code === 'AwaitsObject' && cause.until === 'created' && parseLookup(cause.name),
  );
}

/** A wait for a child, followed by whatever will not end by itself, and by the way to leave its resource behind. */
export function withObstacles(wait: Cause, child: KubeObject): Cause[] {
  const causes = causesIn(child);
  if (causes.every((cause) => entryOf(cause).outlook === 'working')) return [wait];
  const remedies = causes.flatMap((cause): Cause[] =>
    cause.code === 'DeletionBlocked' && cause.command
      ? [{ code: 'WayOutByCommand', command: cause.command, child: cause.child }]
      : [],
  );
  if (!hasCause(child, 'InUse', 'InUseByMany') || !isResource(child)) return [wait, ...causes, ...remedies];
  const finalizers = child.metadata.finalizers?.join(', ') ?? '';
  return [wait, ...causes, { code: 'WayOutOfUse', finalizers, child: labelOf(child) }];
}

/** The resource that a child has, or is about to adopt. Unlike status, this survives a move. */
export function idOf(child: ResourceObject): string | undefined {
  return ownershipOf(child)?.id ?? child.metadata.annotations?.[ADOPT];
}

/** Whether a child may have made something: it has a resource, has sent a create, or is a parent itself. */
export function mayExist(child: KubeObject | undefined): boolean {
  return (
    child !== undefined && (!isResource(child) || (idOf(child) ?? ownershipOf(child)?.attempt) !== undefined)
  );
}

/** Whether a child has made nothing, and will make nothing as things are. */
export function isStalled(child: KubeObject): boolean {
  return !mayExist(child) && (hasFailed(problemOf(child)) || namesNothing(child));
}

/** Whether the cloud says that a child's resource does not exist. */
export function isLost(child: KubeObject): boolean {
  return hasCause(child, 'Vanished', 'NoSuchID', 'NothingToAdopt');
}

/**
 * Whether a child may have a resource that it has yet to describe, as after a move, and for as long after it as
 * the cloud does not answer. Nothing may be concluded from what its status lacks.
 */
export function isUnseen(child: ResourceObject | undefined): boolean {
  if (!child || child.status?.resource || isLost(child)) return false;
  return !child.status || idOf(child) !== undefined;
}
