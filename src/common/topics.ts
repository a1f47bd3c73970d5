import { ensure } from './collections.ts';

/** The readers of one answer. */
interface Topic {
  readers: Set<Reader>;
  abandon(): void;
}

/** One object's reconciles, as the things that it reads see them. It is woken when an answer changes. */
export class Reader {
  readonly wake: () => void;
  /** Whether this run has learnt for itself that an answer which it had earlier no longer holds. */
  outdated = false;
  #current = new Set<Topic>();
  /** The last run's topics are held until this run ends, so that their caches are not dropped and refilled. */
  #previous = new Set<Topic>();
  /** Topics that this run has read, and then set out to learn anew. */
  readonly #revisited = new Set<Topic>();

  constructor(wake: () => void) {
    this.wake = wake;
  }

  beginRun(): void {
    this.#previous = this.#current;
    this.#current = new Set();
    this.#revisited.clear();
    this.outdated = false;
  }

  endRun(): void {
    for (const topic of this.#previous) {
      if (this.#current.has(topic)) continue;
      topic.readers.delete(this);
      if (topic.readers.size === 0) topic.abandon();
    }
    this.#previous.clear();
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
    if (this.#current.delete(topic)) this.#revisited.add(topic);
    this.#previous.add(topic);
  }

  hear(topic: Topic): void {
    if (this.#current.has(topic)) this.wake();
    else if (this.#revisited.has(topic)) this.outdated = true;
  }
}

/** Who has read what, by key. */
export class Topics<Key = string> {
  readonly #topics = new Map<Key, Topic>();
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

  #topic(key: Key): Topic {
    return ensure(this.#topics, key, () => ({
      readers: new Set(),
      abandon: () => {
        this.#topics.delete(key);
        this.#onAbandoned?.(key);
      },
    }));
  }
}
