// Telling what CAPO left from what is ours. The finalizers are the same, so an annotation says which it is.
import { describe, Interruption, waitFor } from '../../engine/outcome.ts';
import { hasFinalizer, withAnnotations, withFinalizer, type KubeObject } from '../../kube/objects.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { resourceKinds } from '../../resources/index.ts';
import { isToAdopt } from '../../resources/ownership.ts';
import { causeOf, isLost, withObstacle } from './causes.ts';

/** Everything that the object has in the cloud belongs to a child. */
const COMPOSED = 'moorage.dev/composed';

export function isLeftByCapo(object: KubeObject, finalizer: string): boolean {
  return hasFinalizer(object, finalizer) && object.metadata.annotations?.[COMPOSED] === undefined;
}

export function asComposed<T extends KubeObject>(object: T, finalizer: string): T {
  return withAnnotations(withFinalizer(object, finalizer), { [COMPOSED]: 'true' });
}

/** Undefined for a kind that is not a resource kind. */
export function finalizerOfKind(kind: string): string | undefined {
  return resourceKinds.find((each) => each.kind === kind)?.finalizer;
}

/** A child that is released before it has adopted its resource would leave that behind. */
export function adoptionsPending(children: readonly ResourceObject[]): string[] {
  return children
    .filter(isAdopting)
    .map((child) =>
      withObstacle(`Waiting for ${child.kind}/${child.metadata.name} to adopt its resource`, child),
    );
}

/** Only a resource that is gone, or is another object's, ends it early. Credentials can be put right. */
export function isAdopting(child: ResourceObject): boolean {
  const finalizer = finalizerOfKind(child.kind);
  if (finalizer === undefined || !isToAdopt(child, finalizer)) return false;
  return !isLost(child) && !causeOf([child])?.detail.includes(' is already managed by ');
}

/**
 * Stands around a take-over whose only purpose is deletion. That may never succeed: a namespace that is being
 * deleted loses its Secrets, and takes no new child.
 */
export async function withWayOut<T>(finalizer: string, takeOver: Promise<T>): Promise<T> {
  try {
    return await takeOver;
  } catch (error) {
    const outcome = cloudOutcomeOf(error);
    const wayOut =
      'What CAPO made must be taken over before it can be deleted. If that cannot be done, as in a namespace ' +
      `that is being deleted, delete it from OpenStack yourself and remove the finalizer ${finalizer}.`;
    if (outcome.state !== 'failed') waitFor(describe(outcome), wayOut);
    throw new Interruption({ ...outcome, retry: true, message: `${outcome.message}\n${wayOut}` });
  }
}
