// Objects that the API server deleted although they had a finalizer.
//
// It decides to delete at once if an object has no finalizer, and then deletes without a precondition. A write of the
// first finalizer can land in between, and its writer goes on to make things. The watch then reports a deletion with the
// finalizer on it and no deletionTimestamp. Such an object lives on here, in memory, as one that is being deleted.
//
// The same race can bring back a finalizer that somebody took off so as to keep the resource. That object is let go.
import { timestamp, type Clock } from '../common/clock.ts';
import { hasFinalizer, isDeleting, keyOf, withMetadata, type KubeObject } from './objects.ts';

/** How long a dropped object whose clean-up is stuck may keep a new object of its name from being seen. */
const SUCCESSOR_PATIENCE_MS = 5 * 60_000;

interface Kept<T> {
  object: T;
  /** The API server's object of that name. Like any successor, it is seen only once the kept one has gone. */
  successor?: T;
  cancelTimer?: () => void;
}

export interface KeepRule<T> {
  finalizer: string;
  selects(object: T): boolean;
  /** Whether something has been made for it. */
  hasMade(object: T): boolean;
}

export class DroppedObjects<T extends KubeObject> {
  readonly #kept = new Map<string, Kept<T>>();
  readonly #clock: Clock;
  readonly #show: (key: string, object: T | undefined) => void;
  /** The UIDs of those that had made something when they were last seen without the finalizer. */
  readonly #stripped = new Set<string | undefined>();
  #rule?: KeepRule<T>;

  /** `show` puts an object in the cache, or takes it out. */
  constructor(clock: Clock, show: (key: string, object: T | undefined) => void) {
    this.#clock = clock;
    this.#show = show;
  }

  keep(rule: KeepRule<T>): void {
    this.#rule = rule;
  }

  /** Takes every state that the API server reports, even one that the cache has passed. */
  note(object: T): void {
    if (this.#rule && !hasFinalizer(object, this.#rule.finalizer) && this.#rule.hasMade(object))
      this.#stripped.add(object.metadata.uid);
  }

  has({ metadata }: KubeObject): boolean {
    const kept = this.#kept.get(keyOf(metadata));
    return kept !== undefined && kept.object.metadata.uid === metadata.uid;
  }

  /** Takes the last state of a deleted object, which only a watch can give. Returns whether it lives on. */
  catch(last: T): boolean {
    const key = keyOf(last.metadata);
    const rule = this.#rule;
    if (this.#stripped.delete(last.metadata.uid) || !rule || this.#kept.has(key)) return false;
    if (isDeleting(last) || !hasFinalizer(last, rule.finalizer) || !rule.selects(last)) return false;
    // Nobody else could take their finalizers off it.
    const object = withMetadata(last, {
      deletionTimestamp: timestamp(this.#clock.now()),
      finalizers: [rule.finalizer],
    });
    this.#kept.set(key, { object });
    this.#show(key, object);
    return true;
  }

  /** Takes what the API server says of a name, if a kept object has that name. Returns whether one has. */
  intercept(key: string, stored: T | undefined): boolean {
    const kept = this.#kept.get(key);
    if (!kept || (stored && this.has(stored))) return kept !== undefined;
    kept.successor = stored;
    if (stored) kept.cancelTimer ??= this.#clock.after(SUCCESSOR_PATIENCE_MS, () => this.#release(key));
    return true;
  }

  /** A write to a kept object. It goes with its finalizer, as it would have on the API server. */
  edit(known: T, edit: (current: T) => T): T | undefined {
    const key = keyOf(known.metadata);
    const kept = this.#kept.get(key);
    if (!kept) return undefined;
    const object = edit(kept.object);
    if (object === kept.object) return object;
    kept.object = object;
    if (object.metadata.finalizers?.length) this.#show(key, object);
    else this.#release(key);
    return object;
  }

  #release(key: string): void {
    const { successor, cancelTimer } = this.#kept.get(key) ?? {};
    cancelTimer?.();
    this.#kept.delete(key);
    this.#show(key, undefined);
    if (successor) this.#show(key, successor);
  }
}
