import type { Clock } from '../common/clock.ts';
import { sameJson } from '../common/json.ts';
import type { Log } from '../common/log.ts';
import type { Mutex } from '../common/mutex.ts';
import type { Reader } from '../common/topics.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Happening, RecordEvent } from '../kube/events.ts';
import { apiVersionOf, keyOf, secrets, type Kind, type KubeObject, type ObjectOf } from '../kube/objects.ts';
import { createObject, deleteObject, editObject, replaceStatus } from '../kube/verbs.ts';
import { nameOf, type Caches, type KindCache } from './cache.ts';
import type { Context, Controller, Index, Verb } from './controller.ts';
import { Superseded } from './outcome.ts';

/** What all runs share. */
export interface Surroundings {
  client: KubeClient;
  caches: Caches;
  clock: Clock;
  log: Log;
  signal: AbortSignal;
  recordEvent: RecordEvent;
  edits: Mutex;
}

/** One run's context. */
export class RunContext implements Context {
  readonly reader: Reader;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  self: KubeObject;
  /** The soonest time that `after` asked for. */
  afterMs = Infinity;
  /** Whether the reply to one of our writes showed somebody else's. */
  sawForeignChange = false;
  readonly #controller: Controller;
  readonly #around: Surroundings;

  constructor(controller: Controller, self: KubeObject, reader: Reader, around: Surroundings) {
    this.#controller = controller;
    const lane = controller.lane?.(self);
    const { client } = around;
    this.#around = {
      ...around,
      client: { ...client, request: (asked) => client.request({ ...asked, lane }) },
    };
    this.self = self;
    this.reader = reader;
    this.clock = around.clock;
    this.signal = around.signal;
  }

  get log(): Log {
    const { namespace, name } = this.self.metadata;
    return this.#around.log.child({ controller: this.#controller.name, namespace, name });
  }

  get<K extends Kind>(kind: K, name: string, namespace = this.self.metadata.namespace) {
    return this.#readable(kind).get(namespace, name, this.reader);
  }

  find<K extends Kind>(kind: K, index: Index<ObjectOf<K>>, key: string) {
    return this.#readable(kind).find(index, key, this.reader, 'onAnyChange');
  }

  hasMembers<K extends Kind>(kind: K, index: Index<ObjectOf<K>>, key: string) {
    return this.#readable(kind).hasMembers(index, key, this.reader);
  }

  members<K extends Kind>(kind: K, index: Index<ObjectOf<K>>, key: string) {
    return this.#readable(kind).find(index, key, this.reader, 'onMembership');
  }

  isInstalled(kind: Kind) {
    return this.#readable(kind).isInstalled(this.reader);
  }

  secret(name: string, namespace = this.self.metadata.namespace) {
    return this.#readable(secrets).getWhole(namespace, name, this.reader);
  }

  async editSelf(edit: (current: KubeObject) => KubeObject): Promise<void> {
    const before = this.self;
    const expected = edit(before);
    if (sameJson(expected, before)) return;
    const { generation = 0, deletionTimestamp } = before.metadata;
    const specEdited = !sameJson(specOf(expected), specOf(before));
    const reply = await this.#edit(this.#controller.kind, before, edit);
    this.#takeSelf(reply, { ...expected.metadata, generation: reply?.metadata.generation });
    const now = this.self.metadata;
    if (now.deletionTimestamp !== deletionTimestamp) throw new Superseded();
    if ((now.generation ?? 0) > generation + Number(specEdited)) throw new Superseded();
  }

  async writeStatus(status: unknown): Promise<void> {
    const { name, kind, writesStatus } = this.#controller;
    if (!writesStatus) throw new Error(`the controller ${name} does not declare that it writes status`);
    if (sameJson(status, this.self.status)) return;
    this.signal.throwIfAborted();
    const { informer } = this.#around.caches.of(kind);
    if (informer.dropped.has(this.self)) {
      const kept = informer.dropped.edit(this.self, (object) => ({ ...object, status }));
      return this.#takeSelf(kept, this.self.metadata);
    }
    const reply = await replaceStatus(this.#around.client, informer.kind, this.self, status);
    if (reply) informer.absorb(reply);
    this.#takeSelf(reply, this.self.metadata);
  }

  async create<K extends Kind>(kind: K, object: ObjectOf<K>): Promise<ObjectOf<K>> {
    const { informer } = this.#writable(kind, 'create');
    const asServed = { ...object, apiVersion: apiVersionOf(informer.kind) };
    const created = await createObject(this.#around.client, informer.kind, asServed);
    informer.absorb(created);
    return created;
  }

  edit<K extends Kind>(kind: K, object: ObjectOf<K>, edit: (current: ObjectOf<K>) => ObjectOf<K>) {
    this.#writable(kind, 'patch');
    return this.#edit(typed(kind), object, edit);
  }

  async delete<K extends Kind>(kind: K, object: ObjectOf<K>): Promise<void> {
    await deleteObject(this.#around.client, this.#writable(kind, 'delete').informer.kind, object);
  }

  event(happening: Happening, about = this.self): void {
    this.#around.recordEvent(about, happening);
  }

  after(ms: number): void {
    this.afterMs = Math.min(this.afterMs, ms);
  }

  /** Edits of one object take turns and start from the newest version, so that a crowd costs one write. */
  #edit<T extends KubeObject>(kind: Kind<T>, object: T, edit: (current: T) => T): Promise<T | undefined> {
    const { client, caches, edits } = this.#around;
    const { informer } = caches.of(kind);
    const key = keyOf(object.metadata);
    return edits.run([`${nameOf(kind)} ${key}`], async () => {
      this.signal.throwIfAborted();
      if (informer.dropped.has(object)) return informer.dropped.edit(object, edit);
      const cached = informer.get(key);
      const newest = cached && cached.metadata.uid === object.metadata.uid ? cached : object;
      const edited = await editObject(client, informer.kind, newest, edit);
      if (edited) informer.absorb(edited);
      return edited;
    });
  }

  #takeSelf(reply: KubeObject | undefined, expected: KubeObject['metadata']): void {
    if (!reply) throw new Superseded();
    const { resourceVersion } = reply.metadata;
    if (!sameJson(reply.metadata, { ...expected, resourceVersion })) this.sawForeignChange = true;
    this.self = reply;
  }

  #readable<K extends Kind>(kind: K): KindCache<ObjectOf<K>> {
    const { name, kind: own, reads, writes } = this.#controller;
    const is = (declared: Kind) => isSameKind(declared, kind);
    if (!reads.includes(kind) && !is(own) && !reads.some(is) && !writes.some((write) => is(write.kind))) {
      throw new Error(`the controller ${name} does not declare that it reads ${nameOf(kind)}`);
    }
    return this.#around.caches.of(typed(kind));
  }

  #writable<K extends Kind>(kind: K, verb: Verb): KindCache<ObjectOf<K>> {
    const { name, writes } = this.#controller;
    if (!writes.some((write) => isSameKind(write.kind, kind) && write.verbs.includes(verb))) {
      throw new Error(`the controller ${name} does not declare that it may ${verb} ${nameOf(kind)}`);
    }
    this.signal.throwIfAborted();
    return this.#around.caches.of(typed(kind));
  }
}

function isSameKind(a: Kind, b: Kind): boolean {
  return a.plural === b.plural && a.group === b.group;
}

function typed<K extends Kind>(kind: K): Kind<ObjectOf<K>> {
  return kind as Kind<ObjectOf<K>>;
}

function specOf(object: KubeObject & { spec?: unknown }): unknown {
  return object.spec;
}
