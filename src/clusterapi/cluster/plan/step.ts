// What the parts of a plan are made from, and of.
import type { Kind, ObjectOf } from '../../../kube/objects.ts';
import type { ManagedOptions } from '../../../resources/envelope.ts';
import type { OpenStackClusterStatus } from '../../api/kinds.ts';
import type { Child } from '../../family/children.ts';
import { credentialsRefOf } from '../../family/identity.ts';
import { nameOf, type Found, type Role, type Situation } from '../situation.ts';

export interface Inputs extends Situation {
  found: Found;
  /** The cluster's resources as they now are. Some children are made from what others have become. */
  status: OpenStackClusterStatus;
  syncPeriodMs: number;
}

/** Why something is not as it should be. */
export interface Hitch {
  message: string;
  failed: boolean;
}

/** One child that the cluster needs. */
export interface Step extends Pick<Child, 'kind' | 'name' | 'spec' | 'annotations'> {
  role: string;
  /** In place of a spec. The child is not written, and one that exists is left as it is. */
  hitch?: Hitch;
  /** The child that exists cannot be changed to this spec, and must go first. */
  replaces?: boolean;
}

type SpecOf<K extends Kind> = ObjectOf<K> extends { spec?: infer Spec } ? Spec : never;

export function placeFor(situation: Situation, role: Role): Step {
  return { role: role.name, kind: role.kind, name: nameOf(situation, role), spec: undefined };
}

export function step<K extends Kind>(situation: Situation, role: Role<K>, spec: SpecOf<K>): Step {
  return { ...placeFor(situation, role), spec };
}

export function later(situation: Situation, role: Role, awaited: string): Step {
  return { ...placeFor(situation, role), hitch: { message: `Waiting for ${awaited}`, failed: false } };
}

export function impossible(situation: Situation, role: Role, message: string): Step {
  return { ...placeFor(situation, role), hitch: { message, failed: true } };
}

/** What surrounds every child's own fields. The workload cluster adds things of its own, and a repair keeps them. */
export function envelope(
  { spec, syncPeriodMs }: Pick<Inputs, 'spec' | 'syncPeriodMs'>,
  options: ManagedOptions = {},
) {
  const managedOptions: ManagedOptions = { foreignItems: 'keep', ...options };
  const resyncPeriod = `${syncPeriodMs / 1000}s`;
  return { cloudCredentialsRef: credentialsRefOf(spec.identityRef), resyncPeriod, managedOptions };
}

export function tagsOf({ spec }: Situation): string[] | undefined {
  return spec.tags?.length ? spec.tags : undefined;
}

export function neutronTags(inputs: Inputs): string[] | undefined {
  return inputs.found.tagless ? undefined : tagsOf(inputs);
}

export const byId = (id: string): string => `id:${id}`;
