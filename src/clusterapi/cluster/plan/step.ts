// The forms in which a plan names a child.
import { awaitsPart, invalidSpec } from '../../../causes/index.ts';
import { unlessEmpty } from '../../../common/collections.ts';
import { failure, waiting } from '../../../engine/outcome.ts';
import type { Kind, ObjectOf } from '../../../kube/objects.ts';
import type { ManagedOptions } from '../../../resources/envelope.ts';
import { envelope, type Child } from '../../family/index.ts';
import { nameOf, type ClusterState, type Inputs, type Role } from '../state.ts';

export type Step = Child & { role: string };

/** On a child: a digest of what it was made from. Its spec will not do, as other releases spell it otherwise. */
export const MADE_FROM = 'moorage.dev/made-from';

type Fields<K extends Kind> =
  ObjectOf<K> extends { spec?: infer Spec } ? Spec | Record<string, string | undefined> : never;

export function placeFor(state: ClusterState, role: Role): Step {
  return { role: role.name, kind: role.kind, name: nameOf(state, role), spec: undefined };
}

/** A resource object. The workload cluster adds things of its own, and by default a repair keeps them. */
export function step<K extends Kind>(
  state: ClusterState,
  role: Role<K>,
  fields: Fields<K>,
  options?: ManagedOptions,
): Step {
  const around = envelope(state.spec.identityRef, state.resyncPeriod, { foreignItems: 'keep', ...options });
  return { ...placeFor(state, role), spec: Object.assign(around, fields) };
}

export function later(state: ClusterState, role: Role, awaited: string): Step {
  return { ...placeFor(state, role), problem: waiting([awaitsPart(awaited)]) };
}

export function impossible(state: ClusterState, role: Role, why: string): Step {
  return { ...placeFor(state, role), problem: failure(invalidSpec(why)) };
}

export function neutronTags({ spec, found }: Inputs): string[] | undefined {
  return found.tagless ? undefined : unlessEmpty(spec.tags);
}
