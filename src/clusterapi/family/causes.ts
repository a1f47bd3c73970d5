import { conditionOf, type Condition } from '../../engine/conditions.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { NO_SUCH_ID, VANISHED, WAY_OUT } from '../../resources/messages.ts';
import { ADOPT, ownershipOf } from '../../resources/ownership.ts';
import { PARENT_FINALIZER } from './labels.ts';

/** Why some resource objects are not all settled. */
export interface Cause {
  child: KubeObject;
  /** The child's own reason, such as `TransientError`. */
  reason: string;
  /** The child's own message, which is the cloud's where the cloud gave one. */
  detail: string;
  /** The detail, after the name of the child. */
  message: string;
  failed: boolean;
  /** It will not be tried again until something changes. */
  terminal: boolean;
}

function progressOf({ metadata, status }: KubeObject): Condition | undefined {
  const progress = conditionOf({ status: status as { conditions?: Condition[] } | undefined }, 'Progressing');
  return progress && (progress.observedGeneration ?? 0) >= (metadata.generation ?? 0) ? progress : undefined;
}

/** Whether a resource object has applied its current spec, and is available. */
export function isSettled(child: KubeObject | undefined): boolean {
  return child !== undefined && progressOf(child)?.reason === 'Success';
}

/** The deepest cause: a failure before a wait on the cloud, and that before a wait on a sibling. */
export function causeOf(children: readonly KubeObject[]): Cause | undefined {
  const causes = children.filter((child) => !isSettled(child)).map(describeChild);
  const depth = (cause: Cause) => (cause.terminal ? 3 : cause.failed ? 2 : Number(!waitsForSibling(cause)));
  return causes.reduce<Cause | undefined>(
    (deepest, cause) => (deepest && depth(deepest) >= depth(cause) ? deepest : cause),
    undefined,
  );
}

export function waitsForSibling({ detail }: Cause): boolean {
  return /^Waiting for \w+\/\S+ to be ready$/m.test(detail);
}

function describeChild(child: KubeObject): Cause {
  const {
    reason = 'Progressing',
    message: detail = 'Waiting to be reconciled',
    status,
  } = progressOf(child) ?? {};
  const failed = reason !== 'Progressing';
  const message = `${child.kind}/${child.metadata.name}: ${detail}`;
  return { child, reason, detail, message, failed, terminal: failed && status === 'False' };
}

/** Whether a child waits for an ID that the cloud does not know. Nothing that is made later will have it. */
export function namesNothing({ detail }: Cause): boolean {
  return /^Waiting for \w+\/id:\S+ to be created$/m.test(detail);
}

/** What holds up a child's deletion, unless that is only the usual order of things. */
function obstacleTo(child: KubeObject): string | undefined {
  const cause = causeOf([child]);
  if (cause?.failed) return cause.detail;
  const { conditions = [] } = (child.status ?? {}) as { conditions?: Partial<Condition>[] };
  const told = conditions.find(({ message }) => message?.includes(WAY_OUT))?.message;
  // A resource object with a second finalizer is in use by somebody else's object.
  const { finalizers = [], deletionTimestamp } = child.metadata;
  const isHeld = deletionTimestamp && finalizers.length > 1 && !finalizers.includes(PARENT_FINALIZER);
  if (told || !isHeld || !cause || !progressOf(child)) return told;
  return `${cause.detail}\n${WAY_OUT}s ${finalizers.join(', ')}.`;
}

export function withObstacle(wait: string, child: KubeObject): string {
  const obstacle = obstacleTo(child);
  return obstacle ? `${wait}: ${obstacle}` : wait;
}

/** The resource that a child has, or is about to adopt. Unlike status, this survives a move. */
export function idOf(child: ResourceObject): string | undefined {
  return ownershipOf(child)?.id ?? child.metadata.annotations?.[ADOPT];
}

/** Whether a child has a resource, or has sent a create that may have made one. */
export function mayExist(child: ResourceObject | undefined): boolean {
  return child !== undefined && (idOf(child) ?? ownershipOf(child)?.attempt) !== undefined;
}

/** Whether a child has made nothing, and will make nothing as things are. */
export function isStalled(child: ResourceObject): boolean {
  const cause = mayExist(child) ? undefined : causeOf([child]);
  return (
    cause !== undefined &&
    (cause.failed || /^Waiting for \w+\/(id|name):.+ to be created$/m.test(cause.detail))
  );
}

/** Whether the cloud says that a child's resource does not exist. */
export function isLost(child: KubeObject): boolean {
  const detail = causeOf([child])?.detail ?? '';
  return detail === VANISHED || detail.endsWith(NO_SUCH_ID);
}

/**
 * Whether a child may have a resource that it has yet to describe, as after a move, and for as long after it as
 * the cloud does not answer. Nothing may be concluded from what its status lacks.
 */
export function isUnseen(child: ResourceObject | undefined): boolean {
  if (!child || child.status?.resource || isLost(child)) return false;
  return !child.status || idOf(child) !== undefined;
}
