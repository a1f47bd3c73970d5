// A change that takes several calls, such as a resize. Only an edit of its field starts one.
import type { Cause } from '../causes/index.ts';
import type { Usage } from '../openstack/quotas.ts';
import type { FieldOf } from './attributes.ts';
import type { Env } from './env.ts';

/** What an operation is to reach. It is recorded before the first call, so it must be plain text. */
export type Goal = Record<string, string>;

export type Step =
  | { is: 'done' }
  | { is: 'waiting'; cause: Cause }
  | { is: 'failed'; said: string }
  /** `first` is the call that sets the operation going. If the cloud refuses that one, nothing has happened. */
  | { is: 'first' | 'next'; call(): Promise<void> };

export interface Operation<Spec, W> {
  name: string;
  /** An edit-only field, or else an immutable one: then the operation disrupts, and an object must allow it by name. */
  field: FieldOf<Spec>;
  /** A rule at the object's root, for the edits that could never be applied. */
  limit?: [cel: string, message: string];
  /** It only reads. The refs of its field are resolved. */
  goal(spec: Spec, resource: W, env: Env): Promise<Goal>;
  /** The quota that it needs beyond what the resource has, for `moorage plan`. */
  growth?(goal: Goal, resource: W, env: Env): Promise<Usage>;
  /** The next step, by what the cloud shows and never by what was last sent. It only reads. */
  next(goal: Goal, resource: W, env: Env): Promise<Step>;
}
