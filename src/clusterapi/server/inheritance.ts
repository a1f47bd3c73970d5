// Telling what CAPO left from what is ours. The finalizers are the same, so an annotation says which it is.
import { withAnnotations, withFinalizer, hasFinalizer, type KubeObject } from '../../kube/objects.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { ADOPT, ownershipOf } from '../../resources/ownership.ts';
import { causeOf } from '../family/causes.ts';

/** Everything that the object has in the cloud belongs to a child. */
const COMPOSED = 'moorage.dev/composed';

export function isLeftByCapo(object: KubeObject, finalizer: string): boolean {
  return hasFinalizer(object, finalizer) && object.metadata.annotations?.[COMPOSED] === undefined;
}

export function asComposed<T extends KubeObject>(object: T, finalizer: string): T {
  return withAnnotations(withFinalizer(object, finalizer), { [COMPOSED]: 'true' });
}

/** A child that is deleted before it has adopted its resource would leave that behind. */
export function adoptionsPending(children: readonly ResourceObject[]): string[] {
  return children
    .filter((child) => child.metadata.annotations?.[ADOPT] && !child.metadata.deletionTimestamp)
    .filter((child) => !ownershipOf(child)?.id && !causeOf([child])?.terminal)
    .map(({ kind, metadata }) => `Waiting for ${kind}/${metadata.name} to adopt its resource`);
}
