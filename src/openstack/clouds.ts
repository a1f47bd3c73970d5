import { ensure } from '../common/collections.ts';
import { Topics, type Reader } from '../common/topics.ts';
import type { Api } from './api.ts';
import { fingerprint, type Credentials } from './connection/credentials.ts';
import { MirrorIndex } from './mirror-index.ts';
import { Mirror, type MirrorOptions } from './mirror.ts';
import type { Expectation, Source } from './source.ts';
import { forSweeps, Sweeps, type Member } from './sweeps.ts';

export interface CloudsOptions extends MirrorOptions {
  /** 0 turns the sweep off. */
  observePeriodMs: number;
  connect(credentials: Credentials): Api & { close(): void };
  /** How many sets of credentials keep their token while no object uses them. */
  maxIdle?: number;
}

/** One region under one set of credentials: its API, its mirrors, and whatever gathers its requests. */
export class Cloud {
  readonly api: Api & { close(): void };
  /** Tells one OpenStack from another, whatever the credentials: the origin of its Keystone. */
  readonly site: string;
  readonly options: MirrorOptions;
  readonly #clouds: Clouds;
  readonly #mirrors = new Map<Source<unknown>, Mirror<unknown>>();
  readonly #swept: Member;
  readonly #shared = new Map<object, unknown>();
  /** How many keys its mirrors hold. */
  #held = 0;

  constructor(credentials: Credentials, options: CloudsOptions, clouds: Clouds) {
    this.api = options.connect(credentials);
    this.site = new URL(credentials.authUrl).origin;
    this.options = options;
    this.#clouds = clouds;
    this.#swept = { api: forSweeps(this.api), mirrors: this.#mirrors };
  }

  mirror<V>(source: Source<V>): Mirror<V> {
    return ensure(this.#mirrors, source, () => this.#newMirror<unknown>(source)) as Mirror<V>;
  }

  /** The age of the oldest answer in its mirrors. */
  get staleMs(): number {
    return Math.max(0, ...[...this.#mirrors.values()].map((mirror) => mirror.staleMs));
  }

  /** The one thing that `make` makes for this cloud, such as a batcher. */
  shared<T>(make: (cloud: Cloud) => T): T {
    return ensure(this.#shared, make, () => make(this)) as T;
  }

  /** Writes the reply to our own call into this mirror, and makes the others look. */
  absorb<V>(source: Source<V>, key: string, value: V | undefined, reader: Reader): V | undefined {
    const own = this.mirror(source);
    this.#pokeOthers(source, key);
    return own.absorb(key, value, reader);
  }

  /** Reads a key anew, after a call of ours that changed it and did not say how. */
  refresh<V>(source: Source<V>, key: string, reader: Reader): Promise<V | undefined> {
    this.#pokeOthers(source, key);
    return this.mirror(source).read(key, reader, 0);
  }

  expect<V>(source: Source<V>, key: string, expectation: Expectation<V>, { renew = true } = {}): void {
    for (const mirror of this.#clouds.index.holding(source, key)) mirror.expect(key, expectation, renew);
  }

  /** Makes whoever mirrors a key look again, after a call of ours that changed it in passing. Without one, all that are restless. */
  poke<V>(source: Source<V>, key?: string): void {
    for (const mirror of this.#clouds.index.holding(source, key)) mirror.poke(key);
  }

  /** The moment from which `awaitActivity` may count. */
  get activitySoFar(): number {
    return this.#clouds.activity.count;
  }

  /** The reader hears of our next change in a collection, under any credentials, and at once if one came `since`. */
  awaitActivity(collection: object, reader: Reader, since = Infinity): void {
    const { readers, latest } = this.#clouds.activity;
    readers.subscribe(collection, reader);
    if ((latest.get(collection) ?? 0) > since) reader.wake();
  }

  announceActivity(collection: object): void {
    const { activity } = this.#clouds;
    activity.latest.set(collection, ++activity.count);
    activity.readers.publish(collection);
  }

  close(): void {
    for (const mirror of this.#mirrors.values()) mirror.close();
    this.api.close();
  }

  #newMirror<V>(source: Source<V>): Mirror<V> {
    const { index, sweeps } = this.#clouds;
    const mirror: Mirror<V> = new Mirror(source, this.api, this.options, {
      mirror: (other) => this.mirror(other),
      onHolding: (key, isHeld) => {
        index.note(source, key, mirror, isHeld);
        if (isHeld && this.#held++ === 0) sweeps.add(this.#swept);
        if (!isHeld && --this.#held === 0) sweeps.delete(this.#swept);
      },
    });
    return mirror;
  }

  #pokeOthers<V>(source: Source<V>, key: string): void {
    for (const mirror of this.#clouds.index.holding(source, key))
      if (mirror !== this.mirror(source)) mirror.poke(key);
  }
}

const MAX_IDLE = 10;

/** The clouds in use. Equal credentials share one, whatever Secret they came from. */
export class Clouds {
  readonly index = new MirrorIndex();
  /** Our own changes, counted, with the latest in each collection. */
  readonly activity = { count: 0, latest: new Map<object, number>(), readers: new Topics<object>() };
  readonly sweeps: Sweeps;
  readonly #options: CloudsOptions;
  readonly #clouds = new Map<string, Cloud>();
  readonly #fingerprints = new WeakMap<Credentials, string>();
  /** Oldest first. */
  readonly #idle = new Set<string>();
  readonly #users = new Topics((key) => this.#retire(key));
  #closed = false;

  constructor(options: CloudsOptions) {
    this.#options = options;
    this.sweeps = new Sweeps(options.clock, options.observePeriodMs);
  }

  /** The age of the oldest answer in any mirror. */
  get staleMs(): number {
    return [...this.#clouds.values()].reduce((oldest, { staleMs }) => Math.max(oldest, staleMs), 0);
  }

  /** 0 if the sweep is off. */
  get observePeriodMs(): number {
    return this.#options.observePeriodMs;
  }

  /** The cloud stays open for as long as the reader's runs keep asking for it. */
  open(credentials: Credentials, reader: Reader): Cloud {
    if (this.#closed) throw new Error('the operator is stopping');
    const key = ensure(this.#fingerprints, credentials, () => fingerprint(credentials));
    const cloud = ensure(this.#clouds, key, () => new Cloud(credentials, this.#options, this));
    this.#users.subscribe(key, reader);
    this.#idle.delete(key);
    return cloud;
  }

  /** Aborts what is in flight. Nothing is sent afterwards. */
  close(): void {
    this.#closed = true;
    for (const cloud of this.#clouds.values()) cloud.close();
  }

  #retire(key: string): void {
    this.#idle.add(key);
    for (const oldest of this.#idle) {
      if (this.#idle.size <= (this.#options.maxIdle ?? MAX_IDLE)) return;
      this.#clouds.get(oldest)?.close();
      this.#clouds.delete(oldest);
      this.#idle.delete(oldest);
    }
  }
}
