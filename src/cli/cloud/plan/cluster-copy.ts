// A copy of the cluster in memory. Controllers run against it, and what they write goes no further.
import { isChild } from '../../../clusterapi/family/labels.ts';
import { systemClock } from '../../../common/clock.ts';
import { ensure } from '../../../common/collections.ts';
import { sameJson } from '../../../common/json.ts';
import { silentLog } from '../../../common/log.ts';
import { Topics, type Reader } from '../../../common/topics.ts';
import { nameOf } from '../../../engine/cache.ts';
import type { Context, Index } from '../../../engine/controller.ts';
import {
  controllerOf,
  keyOf,
  secrets,
  type Kind,
  type KubeObject,
  type Metadata,
  type ObjectOf,
} from '../../../kube/objects.ts';
import { resourceKinds } from '../../../resources/index.ts';

export type Specced = KubeObject & { spec?: unknown };
type Address = Pick<Metadata, 'namespace' | 'name'>;

/** What a copy asks of the real cluster. */
export interface Backing {
  /** At least the objects of this namespace, or for a kind that is not listed the one of this name. */
  load(kind: Kind, address: Partial<Address>): Promise<KubeObject[]>;
  /** The object as the API server would store it. `stored` is the one that it has. */
  admit(kind: Kind, object: Specced, stored: Specced | undefined): Promise<Specced>;
}

export const NOWHERE: Backing = { load: async () => [], admit: async (_, object) => object };

export interface Slot {
  kind: Kind;
  /** As the real cluster has it. */
  stored: Specced | undefined;
  /** As applying a manifest would leave it. */
  applied?: Specced;
  /** Undefined once it has been deleted. */
  object: Specced | undefined;
}

export class ClusterCopy {
  /** Hears of each object that a controller has to do with, and controls. */
  onChild: (slot: Slot) => void = () => {};
  /** The objects of the real cluster that have been deleted here. */
  readonly deleted: { kind: Kind; object: Specced }[] = [];
  readonly #backing: Backing;
  readonly #kinds = new Map<string, Map<string, Slot>>();
  readonly #loaded = new WeakSet<KubeObject[]>();
  readonly #topics = new Topics();
  /** Time stands still, so that a run that learns nothing new writes nothing new. */
  readonly #now = systemClock.now();

  constructor(backing: Backing) {
    this.#backing = backing;
  }

  slot(kind: Kind, { namespace, name }: Address): Slot {
    const key = keyOf({ namespace: kind.namespaced ? namespace : undefined, name });
    return ensure(this.#slotsOf(kind), key, () => ({ kind, stored: undefined, object: undefined }));
  }

  async load(kind: Kind, address: Partial<Address>): Promise<Slot[]> {
    const objects = await this.#backing.load(kind, address);
    for (const stored of this.#loaded.has(objects) ? [] : objects) {
      const slot = this.slot(kind, stored.metadata);
      if (
        !slot.stored &&
        !slot.object &&
        !this.deleted.some(({ object }) => object.metadata.uid === stored.metadata.uid)
      ) {
        Object.assign(slot, { stored, object: stored });
      }
    }
    this.#loaded.add(objects);
    return address.name === undefined
      ? [...this.#slotsOf(kind).values()]
      : [this.slot(kind, { ...address, name: address.name })];
  }

  /** Readers hear of it, unless only annotations and finalizers have changed. */
  put(slot: Slot, object: Specced | undefined): void {
    const face = (of?: Specced) =>
      of && { ...of, metadata: { ...of.metadata, annotations: undefined, finalizers: undefined } };
    const before = slot.object;
    slot.object = object;
    const changed = object ?? before;
    if (!changed || sameJson(face(before), face(object))) return;
    for (const topic of [undefined, changed.metadata]) this.#topics.publish(topicOf(slot.kind, topic));
  }

  /** The reader hears when the object's spec changes, or its status. */
  follow({ kind, object }: Slot, reader: Reader): void {
    if (object) this.#topics.subscribe(topicOf(kind, object.metadata), reader);
  }

  contextOf<T extends Specced>(own: Kind<T>, start: T, reader: Reader): Context<T> {
    let self = start;
    const home = this.slot(own, start.metadata);
    const met = <K extends Kind>(slot: Slot) => {
      // A server group is the child of all its members, and none controls it.
      const owners = slot.object?.metadata.ownerReferences ?? [];
      const isShared = slot.object && isChild(slot.object);
      const isOwn = owners.some(
        ({ kind, name, controller }) =>
          (controller ?? isShared) && kind === self.kind && name === self.metadata.name,
      );
      const isNear = slot.object?.metadata.namespace === self.metadata.namespace;
      if (isNear && isOwn) this.onChild(slot);
      return slot.object as ObjectOf<K> | undefined;
    };
    const get = async <K extends Kind>(kind: K, name: string, namespace = self.metadata.namespace) => {
      this.#topics.subscribe(topicOf(kind, { namespace, name }), reader);
      await this.load(kind, { namespace, name });
      return met<K>(this.slot(kind, { namespace, name }));
    };
    const find = async <K extends Kind>(kind: K, index: Index<ObjectOf<K>>, key: string) => {
      this.#topics.subscribe(topicOf(kind), reader);
      const slots = await this.load(kind, { namespace: self.metadata.namespace });
      const isUnder = ({ object }: Slot) => object && index.keysOf(object).includes(key);
      return slots.filter(isUnder).flatMap((slot) => met<K>(slot) ?? []);
    };
    const write = async <K extends Kind>(slot: Slot, object: Specced) => {
      const isAsBefore = slot.object && sameJson(slot.object.spec, object.spec);
      const admitted = isAsBefore ? object : await this.#backing.admit(slot.kind, object, slot.stored);
      this.put(slot, { ...admitted, status: slot.object?.status });
      return met<K>(slot) as ObjectOf<K>;
    };
    return {
      get self() {
        return self;
      },
      reader,
      clock: { ...systemClock, now: () => this.#now },
      log: silentLog,
      signal: new AbortController().signal,
      get,
      find,
      members: find,
      hasMembers: async (kind, index, key) => (await find(kind, index, key)).length > 0,
      isInstalled: async () => true,
      secret: (name, namespace) => get(secrets, name, namespace),
      editSelf: async (edit) => {
        self = edit(self);
        if (home.object) this.put(home, edit(home.object as T));
      },
      writeStatus: async (status) => {
        self = { ...self, status };
        if (home.object) this.put(home, { ...home.object, status });
      },
      create: <K extends Kind>(kind: K, object: ObjectOf<K>) =>
        write<K>(this.slot(kind, object.metadata), object),
      edit: async <K extends Kind>(
        kind: K,
        object: ObjectOf<K>,
        edit: (current: ObjectOf<K>) => ObjectOf<K>,
      ) => {
        const slot = this.slot(kind, object.metadata);
        return slot.object && write<K>(slot, edit(slot.object));
      },
      delete: async (kind, { metadata }) => {
        await Promise.all(resourceKinds.map((each) => this.load(each, { namespace: metadata.namespace })));
        this.#delete(this.slot(kind, metadata));
      },
      event() {},
      after() {},
    };
  }

  /** What it controls goes with it. */
  #delete(slot: Slot): void {
    const { kind, object, stored } = slot;
    if (!object) return;
    if (stored) this.deleted.push({ kind, object: { ...object, status: stored.status } });
    slot.stored = undefined;
    this.put(slot, undefined);
    for (const other of [...this.#kinds.values()].flatMap((slots) => [...slots.values()])) {
      if (other.object && controllerOf(other.object)?.uid === object.metadata.uid) this.#delete(other);
    }
  }

  #slotsOf(kind: Kind): Map<string, Slot> {
    return ensure(this.#kinds, nameOf(kind), () => new Map<string, Slot>());
  }
}

function topicOf(kind: Kind, address?: Address): string {
  return [nameOf(kind), kind.namespaced ? address?.namespace : '', address?.name].join(' ');
}
