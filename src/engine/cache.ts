import { ensure } from '../common/collections.ts';
import { sameJson } from '../common/json.ts';
import { Topics, type Reader } from '../common/topics.ts';
import { Informer, type Delta, type InformerOptions } from '../kube/informer.ts';
import { keyOf, type Kind, type KubeObject } from '../kube/objects.ts';
import { getObject } from '../kube/verbs.ts';
import type { Index } from './controller.ts';

interface Lookup {
  members: Map<string, Set<string>>;
  onAnyChange: Topics;
  onMembership: Topics;
}

type Wake = 'onAnyChange' | 'onMembership';

/** One kind's informer, and who has read what of it. */
export class KindCache<T extends KubeObject> {
  readonly informer: Informer<T>;
  readonly #kind: Kind<T>;
  readonly #options: InformerOptions;
  readonly #lookups = new Map<Index<T>, Lookup>();
  /** Whole objects of a kind that is watched by metadata, kept only while somebody reads them. */
  readonly #whole = new Map<string, Promise<T | undefined>>();
  readonly #objects = new Topics((key) => this.#whole.delete(key));
  readonly #installation = new Topics<Kind>();

  constructor(kind: Kind<T>, options: InformerOptions) {
    this.#kind = kind;
    this.#options = options;
    this.informer = new Informer(kind, options);
    this.informer.onChange(({ key }) => {
      this.#whole.delete(key);
      this.#objects.publish(key);
    });
    this.informer.onInstallation(() => this.#installation.publish(kind));
  }

  async isInstalled(reader: Reader): Promise<boolean> {
    await this.informer.synced();
    this.#installation.subscribe(this.#kind, reader);
    return this.informer.isInstalled;
  }

  async get(namespace: string | undefined, name: string, reader: Reader): Promise<T | undefined> {
    if (this.#kind.namespaced && !this.informer.covers(namespace)) {
      throw new Error(
        `${this.#kind.kind} ${namespace}/${name} is outside the namespaces that this instance watches`,
      );
    }
    await this.informer.synced();
    const key = this.#keyOf(namespace, name);
    this.#objects.subscribe(key, reader);
    return this.informer.get(key);
  }

  async getWhole(namespace: string | undefined, name: string, reader: Reader): Promise<T | undefined> {
    const known = await this.get(namespace, name, reader);
    if (!known) return undefined;
    const key = this.#keyOf(namespace, name);
    const whole = ensure(this.#whole, key, () => getObject(this.#options.client, this.#kind, known.metadata));
    whole.catch(() => this.#whole.delete(key));
    return whole;
  }

  async find(index: Index<T>, key: string, reader: Reader, wake: Wake): Promise<T[]> {
    await this.informer.synced();
    const members = this.#membersOf(index, key, reader, wake) ?? [];
    return [...members].flatMap((member) => this.informer.get(member) ?? []);
  }

  async hasMembers(index: Index<T>, key: string, reader: Reader): Promise<boolean> {
    await this.informer.synced();
    return this.#membersOf(index, key, reader, 'onMembership') !== undefined;
  }

  #membersOf(index: Index<T>, key: string, reader: Reader, wake: Wake): Set<string> | undefined {
    const lookup = ensure(this.#lookups, index, () => this.#buildLookup(index));
    lookup[wake].subscribe(key, reader);
    return lookup.members.get(key);
  }

  #keyOf(namespace: string | undefined, name: string): string {
    return keyOf({ namespace: this.#kind.namespaced ? namespace : undefined, name });
  }

  #buildLookup(index: Index<T>): Lookup {
    const lookup: Lookup = { members: new Map(), onAnyChange: new Topics(), onMembership: new Topics() };
    this.informer.onChange((delta) => reindex(lookup, index, delta));
    return lookup;
  }
}

function reindex<T extends KubeObject>(lookup: Lookup, index: Index<T>, delta: Delta<T>): void {
  const before = delta.before ? index.keysOf(delta.before) : [];
  const after = delta.after ? index.keysOf(delta.after) : [];
  if (sameJson(before, after)) return after.forEach((key) => lookup.onAnyChange.publish(key));
  for (const key of new Set([...before, ...after])) {
    const members = ensure(lookup.members, key, () => new Set<string>());
    if (after.includes(key)) members.add(delta.key);
    else members.delete(delta.key);
    if (members.size === 0) lookup.members.delete(key);
    lookup.onAnyChange.publish(key);
    if (before.includes(key) !== after.includes(key)) lookup.onMembership.publish(key);
  }
}

/** Every kind's cache. A kind is watched from the first time that it is asked for. */
export class Caches {
  readonly #options: InformerOptions;
  readonly #caches = new Map<string, unknown>();
  readonly #byIdentity = new WeakMap<Kind, unknown>();

  constructor(options: InformerOptions) {
    this.#options = options;
  }

  of<T extends KubeObject>(kind: Kind<T>): KindCache<T> {
    const byName = () => ensure(this.#caches, nameOf(kind), () => new KindCache(kind, this.#options));
    return ensure(this.#byIdentity, kind, byName) as KindCache<T>;
  }
}

export function nameOf({ plural, group }: Kind): string {
  return `${plural}.${group}`;
}
