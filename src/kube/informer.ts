import { ensure } from '../common/collections.ts';
import type { Clock } from '../common/clock.ts';
import { sharing } from '../common/json.ts';
import { messageOf, type Log } from '../common/log.ts';
import type { KubeClient } from './client.ts';
import { DroppedObjects } from './dropped.ts';
import { keyOf, type Kind, type KubeObject } from './objects.ts';
import { watch, type Observation } from './watch.ts';

export interface InformerOptions {
  client: KubeClient;
  /** None means all. */
  namespaces: readonly string[];
  clock: Clock;
  log: Log;
  signal: AbortSignal;
}

/** One object's change. `initial` marks those that were there when the informer started. */
export interface Delta<T> {
  key: string;
  before: T | undefined;
  after: T | undefined;
  initial: boolean;
}

/** One watch: a namespace, or all of them. */
interface Scope {
  /** The newest resource version that the watch has delivered. Undefined before the first list. */
  position?: number;
  /** Settles when the first list has come or has failed. */
  attempted: Promise<void>;
  error?: unknown;
  /** Whether the API server has no such kind. */
  isMissing?: boolean;
}

const ALL = '';

/** A cache of one kind, kept current by a watch and by our own writes. */
export class Informer<T extends KubeObject> {
  readonly dropped: DroppedObjects<T>;
  #kind: Kind<T>;
  /** Objects that come one after another have much in common. */
  #latest: T | undefined;
  readonly #objects = new Map<string, T>();
  readonly #scopes = new Map<string, Scope>();
  readonly #listeners: ((delta: Delta<T>) => void)[] = [];
  readonly #installationListeners: (() => void)[] = [];

  constructor(kind: Kind<T>, options: InformerOptions) {
    this.#kind = kind;
    this.dropped = new DroppedObjects(options.clock, (key, object) => this.#set(key, object, false));
    for (const namespace of kind.namespaced && options.namespaces.length > 0 ? options.namespaces : [ALL]) {
      const attempted = new Promise<void>((resolve) => void this.#follow(namespace, options, resolve));
      ensure(this.#scopes, namespace, () => ({ attempted }));
    }
  }

  /** Resolves once the cache is complete. While it cannot be filled, it rejects with the reason. */
  async synced(): Promise<void> {
    for (const scope of this.#scopes.values()) {
      if (scope.position === undefined) await scope.attempted;
      if (scope.position === undefined) throw scope.error;
    }
  }

  /** Whether the kind's CRD is there. A kind without one has no objects. */
  get isInstalled(): boolean {
    return [...this.#scopes.values()].every(({ isMissing }) => !isMissing);
  }

  /** The kind in the version that is served, once the cache has been filled. */
  get kind(): Kind<T> {
    return this.#kind;
  }

  /** The listener hears when the kind's CRD comes or goes. */
  onInstallation(listener: () => void): void {
    this.#installationListeners.push(listener);
  }

  covers(namespace = ''): boolean {
    return this.#scopeOf(namespace) !== undefined;
  }

  get(key: string): T | undefined {
    return this.#objects.get(key);
  }

  all(): Iterable<T> {
    return this.#objects.values();
  }

  /** The listener hears of the objects that are already here too. */
  onChange(listener: (delta: Delta<T>) => void): void {
    this.#listeners.push(listener);
    for (const [key, after] of this.#objects) listener({ key, before: undefined, after, initial: true });
  }

  /** Takes the reply to our own write, so that the next read sees it without waiting for the watch. */
  absorb(object: T): void {
    const position = this.#scopeOf(object.metadata.namespace ?? '')?.position;
    // The watch may be past this write, and past the object's deletion.
    if (position !== undefined && versionOf(object) > position) this.#put(object, false);
  }

  #scopeOf(namespace: string): Scope | undefined {
    return this.#scopes.get(ALL) ?? this.#scopes.get(namespace);
  }

  async #follow(namespace: string, options: InformerOptions, attempted: () => void): Promise<void> {
    const { client, clock, log, signal } = options;
    for await (const seen of watch(client, this.#kind, {
      namespace: namespace || undefined,
      clock,
      signal,
    })) {
      const scope = this.#scopes.get(namespace);
      if (!scope) return;
      if (seen.type === 'failed') {
        scope.error = seen.error;
        log.warn({ kind: this.#kind.kind, error: messageOf(seen.error) }, 'cannot watch');
      } else {
        this.#take(namespace, scope, seen);
      }
      attempted();
    }
    const scope = this.#scopes.get(namespace);
    if (scope) scope.error = new Error('the operator is stopping');
    attempted();
  }

  #take(namespace: string, scope: Scope, seen: Exclude<Observation<T>, { type: 'failed' }>): void {
    const { position: former, isMissing: wasMissing = false } = scope;
    const position = seen.type === 'not installed' ? 0 : Number(seen.resourceVersion);
    scope.position = position;
    scope.isMissing = seen.type === 'not installed';
    if (seen.type === 'listed') this.#kind = seen.served;
    if (seen.type === 'changed') this.#put(seen.object, false);
    else if (seen.type === 'deleted') this.#takeDeletion(seen.object, position);
    else
      this.#replace(
        namespace,
        seen.type === 'listed' ? seen.items : [],
        position,
        former ?? 0,
        former === undefined,
      );
    if (scope.isMissing !== wasMissing) for (const listener of this.#installationListeners) listener();
  }

  #takeDeletion(last: T, position: number): void {
    if (!this.dropped.catch(last)) this.#remove(keyOf(last.metadata), position);
  }

  #replace(namespace: string, items: T[], position: number, former: number, initial: boolean): void {
    // Versions go backwards when etcd is restored or the kind is removed. Then the list alone is the truth.
    const rewound = position < former;
    const listed = new Map(items.map((item) => [keyOf(item.metadata), item]));
    for (const [key, object] of this.#objects) {
      const inScope = namespace === ALL || object.metadata.namespace === namespace;
      if (inScope && (rewound || !listed.has(key))) this.#remove(key, rewound ? Infinity : position);
    }
    for (const item of items) this.#put(item, initial);
  }

  #put(after: T, initial: boolean): void {
    this.dropped.note(after);
    const key = keyOf(after.metadata);
    const before = this.#objects.get(key);
    const isConverted =
      before?.apiVersion !== after.apiVersion && before && versionOf(before) === versionOf(after);
    if (before && versionOf(before) >= versionOf(after) && !isConverted) return;
    this.#latest = sharing(after, before, this.#latest);
    if (!this.dropped.intercept(key, this.#latest)) this.#set(key, this.#latest, initial);
  }

  #remove(key: string, asOf: number): void {
    const before = this.#objects.get(key);
    if (!before || versionOf(before) > asOf) return;
    if (!this.dropped.intercept(key, undefined)) this.#set(key, undefined, false);
  }

  #set(key: string, after: T | undefined, initial: boolean): void {
    const before = this.#objects.get(key);
    if (after) this.#objects.set(key, after);
    else this.#objects.delete(key);
    for (const listener of this.#listeners) listener({ key, before, after, initial });
  }
}

/** Resource versions of one kind are ordered as numbers. */
function versionOf(object: KubeObject): number {
  return Number(object.metadata.resourceVersion);
}
