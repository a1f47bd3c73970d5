// Telling what CAPO left from what is ours. The finalizers are the same, so an annotation says which it is.
import { sentenceOf, type Cause } from '../../causes/index.ts';
import { causesOf, waiting, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, withAnnotations, withFinalizer, type KubeObject } from '../../kube/objects.ts';
import { isToAdopt } from '../../resources/ownership.ts';
import { finalizerOf } from './labels.ts';
import { hasCause, hasFailed, isLost, isResource, resourceKindNamed, withObstacles } from './problems.ts';

/** Everything that the object has in the cloud belongs to a child. */
const COMPOSED = 'moorage.dev/composed';

export function isComposed(object: KubeObject): boolean {
  return object.metadata.annotations?.[COMPOSED] !== undefined;
}

export function isLeftByCapo(object: KubeObject, finalizer = finalizerOf(object)): boolean {
  return hasFinalizer(object, finalizer) && !isComposed(object);
}

export function asComposed<T extends KubeObject>(object: T, annotations?: Record<string, string>): T {
  return withAnnotations(withFinalizer(object, finalizerOf(object)), { ...annotations, [COMPOSED]: 'true' });
}

/** Only a resource that is gone, or is another object's, ends it early. Credentials can be put right. */
export function isAdopting(child: KubeObject): boolean {
  const finalizer = resourceKindNamed(child.kind)?.finalizer ?? '';
  return (
    isResource(child) && isToAdopt(child, finalizer) && !isLost(child) && !hasCause(child, 'AlreadyManaged')
  );
}

/** A child that is released before it has adopted its resource would leave that behind. */
export function adoptionsPending(children: readonly KubeObject[]): Cause[] {
  return children
    .filter(isAdopting)
    .flatMap((child) =>
      withObstacles({ code: 'AwaitsAdoption', kind: child.kind, name: child.metadata.name }, child),
    );
}

/**
 * For the problem of a take-over whose only purpose is deletion. That may never succeed: a namespace that is being
 * deleted loses its Secrets, and takes no new child.
 */
export function withWayOut(problem: Outcome, parent: KubeObject): Outcome {
  const wayOut: Cause = { code: 'WayOutOfTakeOver', finalizer: finalizerOf(parent) };
  const causes = [...causesOf(problem), wayOut];
  if (!hasFailed(problem)) return waiting(causes);
  return { ...problem, retry: true, causes, message: `${problem.message}\n${sentenceOf(wayOut)}` };
}
