import type { Reader } from '../common/topics.ts';
import type { Statement } from '../engine/conditions.ts';
import type { Happening } from '../kube/events.ts';
import type { Api } from '../openstack/api.ts';
import type { Cloud } from '../openstack/clouds.ts';
import type { Attributes } from '../openstack/collection.ts';
import type { Expectation, Source } from '../openstack/source.ts';
import type { ResourceObject } from './envelope.ts';
import type { Hold, HoldKind, Holds } from './holds.ts';
import type { Ownership } from './ownership.ts';

/** Another object, which manages a resource that this object's deletion could take along. */
export interface Manager {
  object: ResourceObject;
  record: Ownership | undefined;
  /** Whether its resource is to be deleted anyway: the object is being deleted, or has the same parent as this one. */
  isLeavingToo: boolean;
}

/** What a kind can see and do besides its own resource. */
export interface Env {
  readonly object: ResourceObject;
  readonly cloud: Cloud;
  readonly api: Api;
  readonly reader: Reader;
  /** Aborts when the operator stops. */
  readonly signal: AbortSignal;
  /** Whether a repair leaves alone what others added. */
  readonly keepsForeign: boolean;
  /** The names of the Secrets that the write-only attributes were last sent from. */
  readonly sentSecrets: readonly string[];

  /** Reads through the mirror, and subscribes. Marks are not hidden. */
  read<V>(source: Source<V>, key: string, maxAgeMs?: number): Promise<V | undefined>;
  /**
   * Says what a resource should come to show, so that its mirrors look until it does. It may be said on every
   * run: it gives up after a minute, once for each label. Returns whether it is still looking.
   */
  touch<V>(source: Source<V>, key: string, expectation: Expectation<V>): Promise<boolean>;

  /** The IDs of this object's holds of one kind. */
  held(kind: HoldKind): string[];
  /** Takes all of these, or takes none and ends the run, saying who has them. */
  hold(holds: readonly Hold[]): Promise<void>;
  /** Replaces the recorded holds of the kinds that are given, without asking who else has them. */
  recordHolds(holds: Holds): Promise<void>;

  /** The object of a kind that manages the resource with this ID, in any namespace. */
  managerOf(kind: string, id: string): Promise<Manager | undefined>;
  /** The objects whose resources the cloud deletes together with this resource of a kind. */
  dependentsOf(kind: string, id: string): Promise<Manager[]>;

  /** Adds a condition, or fields beside `status.resource`, to what this run writes. */
  report(more: { condition?: Statement; status?: Attributes }): void;
  event(happening: Happening): void;
}
