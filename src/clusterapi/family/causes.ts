import { conditionOf, type Condition } from '../../engine/conditions.ts';
import type { KubeObject } from '../../kube/objects.ts';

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
  const depth = ({ terminal, failed, detail }: Cause) =>
    terminal ? 3 : failed ? 2 : Number(!/^Waiting for \w+\/\S+ to be ready$/m.test(detail));
  return causes.reduce<Cause | undefined>(
    (deepest, cause) => (deepest && depth(deepest) >= depth(cause) ? deepest : cause),
    undefined,
  );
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
