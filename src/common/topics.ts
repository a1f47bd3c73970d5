import { ensure } from './collections.ts';

/** The readers of one answer. */
interface Topic<Key = unknown> {
  key: Key;
  readers: Set<Reader>;
  among: { abandon(key: Key): void };
}

/** One object's reconciles, as the things that it reads see them. It is woken when an answer changes. */
export class Reader {
  readonly wake: () => void;
  /** Whether this run has learnt for itself that an answer which it had earlier no longer holds. */
  outdated = false;
  #current = new Set<Topic>();
  /** The last run's topics are held until this run ends, so that their caches are not dropped and refilled. */
  #previous: Set<Topic> | undefined;
  /** Topics that this run has read, and then set out to learn anew. */
  #revisited: Set<Topic> | undefined;

  constructor(wake: () => void) {
    this.wake = wake;
  }

  beginRun(): void {
    this.#previous = this.#current;
    this.#current = new Set();
    this.#revisited = undefined;
    this.outdated = false;
  }

  endRun(): void {
    for (const topic of this.#previous ?? []) {
      if (this.#current.has(topic)) continue;
      topic.readers.delete(this);
      if (topic.readers.size === 0) topic.among.abandon(topic.key);
    }
    this.#previous = this.#revisited = undefined;
  }

  close(): void {
    this.beginRun();
    this.endRun();
  }

  join(topic: Topic): void {
    topic.readers.add(this);
    this.#current.add(topic);
  }

  reserve(topic: Topic): void {
    topic.readers.add(this);
    if (this.#current.delete(topic)) (this.#revisited ??= new Set()).add(topic);
    (this.#previous ??= new Set()).add(topic);
  }

  hear(topic: Topic): void {
    if (this.#current.has(topic)) this.wake();
    else if (this.#revisited?.has(topic)) this.outdated = true;
  }
}

/** Who has read what, by key. */
export class Topics<Key = string> {
  readonly #topics = new Map<Key, Topic<Key>>();
  readonly #onAbandoned: ((key: Key) => void) | undefined;

  constructor(onAbandoned?: (key: Key) => void) {
    this.#onAbandoned = onAbandoned;
  }

  subscribe(key: Key, reader: Reader): void {
    reader.join(this.#topic(key));
  }

  /** Keeps the topic alive for a reader that is about to learn the answer itself, and so needs no waking. */
  reserve(key: Key, reader: Reader): void {
    reader.reserve(this.#topic(key));
  }

  publish(key: Key): void {
    const topic = this.#topics.get(key);
    if (topic) for (const reader of topic.readers) reader.hear(topic);
  }

  /** Called by the last reader to leave. */
  abandon(key: Key): void {
    this.#topics.delete(key);
    this.#onAbandoned?.(key);
  }

  #topic(key: Key): Topic<Key> {
    return ensure(this.#topics, key, () => ({ key, readers: new Set(), among: this }));
  }
}
