import type { Clock } from '../common/clock.ts';
import type { Log } from '../common/log.ts';
import type { Reader } from '../common/topics.ts';
import type { Happening } from '../kube/events.ts';
import type { Kind, KubeObject, ObjectOf, Secret } from '../kube/objects.ts';
import type { Outcome } from './outcome.ts';

/** A way to find objects by something other than their name. Define it once: it is known by identity. */
export interface Index<T extends KubeObject> {
  keysOf(object: T): readonly string[];
}

/** Reads. Each subscribes to its answer, absence included. The namespace defaults to the object's own. */
export interface Reads<R extends Kind = Kind> {
  readonly reader: Reader;
  get<K extends R>(kind: K, name: string, namespace?: string): Promise<ObjectOf<K> | undefined>;
  /** The objects under one key of an index. Any change to any of them runs the controller again. */
  find<K extends R>(kind: K, index: Index<ObjectOf<K>>, key: string): Promise<ObjectOf<K>[]>;
  /** Like `find`, but only an object's coming or going under the key runs the controller again. */
  members<K extends R>(kind: K, index: Index<ObjectOf<K>>, key: string): Promise<ObjectOf<K>[]>;
  /** Whether there are `members`, at a cost that does not grow with their number. */
  hasMembers<K extends R>(kind: K, index: Index<ObjectOf<K>>, key: string): Promise<boolean>;
  /** Whether a kind's CRD is there. Without it the kind reads as empty, and cannot be written. */
  isInstalled(kind: R): Promise<boolean>;
  /** A Secret with its data, which `get` leaves out. */
  secret(name: string, namespace?: string): Promise<Secret | undefined>;
}

/** All that a controller can do. `R` and `W` are the kinds that it may read and write. */
export interface Context<
  T extends KubeObject = KubeObject,
  R extends Kind = Kind,
  W extends Kind = Kind,
> extends Reads<R | W> {
  /** The object, with this run's own writes. */
  readonly self: T;
  readonly clock: Clock;
  readonly log: Log;
  /** Aborts when the operator stops. */
  readonly signal: AbortSignal;

  /** Ends the run with `Superseded` if the reply shows that somebody changed the spec or asked for deletion. */
  editSelf(edit: (current: T) => T): Promise<void>;
  writeStatus(status: T['status']): Promise<void>;
  create<K extends W>(kind: K, object: ObjectOf<K>): Promise<ObjectOf<K>>;
  /** Undefined means that the object is gone. `edit` may be called again, on a newer version. */
  edit<K extends W>(
    kind: K,
    object: ObjectOf<K>,
    edit: (current: ObjectOf<K>) => ObjectOf<K>,
  ): Promise<ObjectOf<K> | undefined>;
  delete<K extends W>(kind: K, object: ObjectOf<K>): Promise<void>;
  event(happening: Happening, about?: KubeObject): void;
  /** Runs again by then, for what the user asked to happen on a schedule. Never for waiting. */
  after(ms: number): void;
}

export type Verb = 'create' | 'patch' | 'delete';

export interface Controller<T extends KubeObject = KubeObject, R extends Kind = Kind, W extends Kind = Kind> {
  name: string;
  kind: Kind<T>;
  /** The RBAC manifest is generated from `kind`, `reads`, `writes` and `writesStatus`. */
  reads: readonly R[];
  /** A kind that is written may be read too. */
  writes: readonly { kind: W; verbs: readonly Verb[] }[];
  /** A kind has one status writer. */
  writesStatus: boolean;
  /**
   * With this finalizer on it, an object is finalized even if the API server drops it without waiting. One that had
   * made something before it got the finalizer is not.
   */
  finalizer?: { name: string; hasMade(object: T): boolean };
  /** Whether the controller has any business with this object. */
  selects?(object: T): boolean;
  /** Objects in one lane share a bound on concurrency and a turn at the API server, and never hold up another lane. */
  lane?(object: T): string;
  reconcile(ctx: Context<T, R, W>): Promise<Outcome>;
}

/** Checks a controller against the kinds that it declares, then forgets the types so that it fits a list. */
export function defineController<T extends KubeObject, R extends Kind = never, W extends Kind = never>(
  controller: Controller<T, R, W>,
): Controller {
  return controller;
}
