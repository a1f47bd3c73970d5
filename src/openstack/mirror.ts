import { Batcher } from '../common/batcher.ts';
import { backoff, type Clock } from '../common/clock.ts';
import { chunks, unique } from '../common/collections.ts';
import { sameJson, sharing } from '../common/json.ts';
import { Topics, type Reader } from '../common/topics.ts';
import type { Api } from './api.ts';
import { isFault } from './errors.ts';
import type { Expectation, Look, Source } from './source.ts';

export interface MirrorOptions {
  clock: Clock;
  /** For a plan: the resources that would exist by now, which are read without asking the cloud. */
  supposed?: { get(source: object, key: string): unknown; all(source: object): { id: string }[] };
}

/** What a mirror needs of the cloud that it belongs to. */
export interface Surroundings {
  /** Hears when a key comes to be held, and when it is dropped. */
  onHolding(key: string, isHeld: boolean): void;
  mirror<W>(source: Source<W>): Mirror<W>;
}

interface Entry<V> {
  key: string;
  value: V | undefined;
  /** False before the first look, and after several have failed. */
  trusted: boolean;
  /** Orders looks and replies, so that an older answer never overwrites a newer. */
  stamp: number;
  /** When the value was last known to hold, and when it was last read whole. */
  seenAt: number;
  readAt: number;
  changedAt: number;
  restlessSince?: number;
  failures: number;
  /** The look that is out for it. */
  look?: Promise<void>;
  /** The age that its readers will ask it not to pass. */
  maxAgeMs?: number;
  expectedMark?: string;
  expectations?: Map<string, Expectation<V> & { expires: number; expired: boolean }>;
}

const PACE = { firstMs: 250, longestMs: 3000 };
/** How long an expectation, or a resource that is settling, is followed. */
const PATIENCE_MS = 60_000;
const STALLED = { afterMs: 10 * 60_000, everyMs: 15_000 };
const FAILURES_TO_DISTRUST = 3;
/** Bounds the memory that a sweep's replies take. */
export const SWEEP_CHUNK = 2000;
/** However often a value is found unchanged, it is read this often. */
const REREAD_MS = 3_600_000;
/** How long a resource that came with another answer waits for its first reader. */
const OFFER_MS = 1000;

/** One count serves all mirrors, since what one has read may be offered to another. */
let stamps = 0;

/** One malformed key, or a policy against lists, must not blind us to the rest. */
function unlessRefused(error: unknown): undefined {
  if (!isFault(error, 'invalid', 'forbidden')) throw error;
  return undefined;
}

/** A cache of one source under one set of credentials. It holds what is being read, and keeps it current. */
export class Mirror<V> {
  readonly #source: Source<V>;
  readonly #api: Api;
  readonly #options: MirrorOptions;
  readonly #around: Surroundings;
  readonly #entries = new Map<string, Entry<V>>();
  readonly #topics = new Topics((key) => this.#forget(key));
  readonly #looks: Batcher<Entry<V>, void>;
  /** When each restless entry is next looked at. */
  readonly #due = new Map<Entry<V>, number>();
  /** Also those that are being looked at just now. */
  readonly #restless = new Set<Entry<V>>();
  /** Those that nobody has asked for yet, and that go along with the next look. */
  readonly #anticipated = new Set<Entry<V>>();
  /** Offered for keys that nobody holds. */
  readonly #offers = new Map<string, { value: V; stamp: number; expires: number }>();
  /** Resources that come one after another have much in common. */
  #latest: V | undefined;
  #poll?: { at: number; cancel: () => void };

  constructor(source: Source<V>, api: Api, options: MirrorOptions, around: Surroundings) {
    this.#source = source;
    this.#api = api;
    this.#options = options;
    this.#around = around;
    this.#looks = new Batcher(options.clock, { quietMs: 5, longestMs: 50 }, (asked) => {
      const looks = this.#look(this.#withCompany(asked), this.#api, false);
      return async (entry) => looks.get(entry);
    });
  }

  /** The value under a key, no older than `maxAgeMs` if that is given. The reader hears when it changes. */
  async read(key: string, reader: Reader, maxAgeMs?: number, expectedMark?: string): Promise<V | undefined> {
    const supposed = this.#options.supposed?.get(this.#source, key);
    if (supposed) return supposed as V;
    const entry = this.#reserve(key, reader);
    if (maxAgeMs) entry.maxAgeMs = maxAgeMs;
    if (expectedMark && !entry.value) entry.expectedMark = expectedMark;
    try {
      // A first look that is already out will do, unless the answer must be newer than this call.
      if (!entry.trusted && maxAgeMs !== 0) await (entry.look ?? this.#looks.ask(entry));
      else if (this.#ageOf(entry) >= (maxAgeMs ?? Infinity)) await this.#looks.ask(entry);
      return entry.value;
    } finally {
      this.#topics.subscribe(key, reader);
    }
  }

  /** Says ahead how fresh a key will be wanted, so that even the first such read has company. */
  willWant(key: string, maxAgeMs: number | undefined): void {
    const entry = this.#entries.get(key);
    if (entry) entry.maxAgeMs = maxAgeMs;
  }

  /** Says ahead that a key will be read, so that those who come to it one by one still share a look. */
  anticipate(key: string, reader: Reader): void {
    const entry = this.#reserve(key, reader);
    if (!entry.trusted) this.#anticipated.add(entry);
    this.#topics.subscribe(key, reader);
  }

  /** Takes the reply to the reader's own call. Everybody else who read the key hears of it. */
  absorb(key: string, value: V | undefined, reader: Reader): V | undefined {
    const entry = this.#reserve(key, reader);
    const revisionOf = (known: V | undefined) => (known && this.#source.revision?.(known)) ?? NaN;
    if (!(revisionOf(value) < revisionOf(entry.value))) this.#store(entry, value, ++stamps);
    this.#topics.subscribe(key, reader);
    return entry.value;
  }

  /** Looks at a key often until it shows a change. One that has run out is set again only with `renew`. */
  expect(key: string, expectation: Expectation<V>, renew: boolean): void {
    const entry = this.#entries.get(key);
    if (!entry || (entry.trusted && expectation.until(entry.value))) return;
    entry.expectations ??= new Map();
    if (!renew && entry.expectations.has(expectation.label)) return;
    const expires = this.#elapsed() + PATIENCE_MS;
    entry.expectations.set(expectation.label, { ...expectation, expires, expired: false });
    entry.restlessSince = undefined;
    this.#schedule(entry);
  }

  /** Readers of the key hear when this stops being true. */
  isExpecting(key: string, label: string): boolean {
    return this.#entries.get(key)?.expectations?.get(label)?.expired === false;
  }

  /** Looks soon at one key, or at all that are restless. */
  poke(key?: string): void {
    const known = key === undefined ? undefined : this.#entries.get(key);
    for (const entry of key === undefined ? this.#due.keys() : known ? [known] : []) {
      this.#setDue(entry, this.#elapsed() + PACE.firstMs / 5);
    }
  }

  /** The values that a sweep may take to hold without reading them. */
  *confirmable(): Iterable<[key: string, value: V]> {
    const oldest = this.#elapsed() - REREAD_MS;
    for (const { key, value, trusted, failures, readAt } of this.#entries.values())
      if (value !== undefined && trusted && failures === 0 && readAt > oldest) yield [key, value];
  }

  /**
   * Reads everything but the values that were found to hold at `asOf`. Other credentials may have found that, so
   * nothing is ever taken from `confirmed`.
   */
  async sweep(api: Api, confirmed: ReadonlyMap<string, V>, asOf: number): Promise<void> {
    const doubtful = new Set(this.#entries.values());
    for (const [key, value] of this.confirmable()) {
      const entry = this.#entries.get(key);
      if (!entry || !sameJson(confirmed.get(key), value)) continue;
      entry.seenAt = Math.max(entry.seenAt, asOf);
      doubtful.delete(entry);
    }
    for (const entries of chunks([...doubtful], SWEEP_CHUNK))
      await Promise.allSettled(this.#look(entries, api, true).values());
  }

  /** The age of its oldest answer. */
  get staleMs(): number {
    let oldest = 0;
    for (const entry of this.#entries.values())
      if (entry.stamp > 0) oldest = Math.max(oldest, this.#ageOf(entry));
    return oldest;
  }

  close(): void {
    for (const key of this.#entries.keys()) this.#forget(key);
  }

  #reserve(key: string, reader: Reader): Entry<V> {
    this.#topics.reserve(key, reader);
    const known = this.#entries.get(key);
    if (known) return known;
    const entry: Entry<V> = {
      key,
      value: undefined,
      trusted: false,
      stamp: 0,
      seenAt: 0,
      readAt: 0,
      changedAt: 0,
      failures: 0,
    };
    this.#entries.set(key, entry);
    this.#around.onHolding(key, true);
    const offer = this.#offers.get(key);
    this.#offers.delete(key);
    if (offer && this.#elapsed() < offer.expires) this.#store(entry, offer.value, offer.stamp);
    return entry;
  }

  #takeOffer(key: string, value: V, stamp: number): void {
    const entry = this.#entries.get(key);
    if (entry) return this.#store(entry, value, stamp);
    const now = this.#elapsed();
    for (const [old, { expires }] of this.#offers) {
      if (expires > now) break;
      this.#offers.delete(old);
    }
    this.#offers.delete(key);
    this.#offers.set(key, { value, stamp, expires: now + OFFER_MS });
  }

  #forget(key: string): void {
    const entry = this.#entries.get(key);
    if (entry) for (const among of [this.#due, this.#restless, this.#anticipated]) among.delete(entry);
    if (this.#entries.delete(key)) this.#around.onHolding(key, false);
    if (this.#entries.size > 0) return;
    this.#poll?.cancel();
    this.#poll = this.#latest = undefined;
  }

  /** Where one call serves many, those who would soon want a look of their own come along. */
  #withCompany(asked: Entry<V>[]): Entry<V>[] {
    if (!this.#source.gather) return unique(asked);
    const isAging = (entry: Entry<V>) => this.#ageOf(entry) > (entry.maxAgeMs ?? Infinity) / 2;
    const aging = asked.some(isAging) ? [...this.#entries.values()].filter(isAging) : [];
    const soon = this.#elapsed() + (this.#source.pace ?? PACE).longestMs;
    const restless = [...this.#due].filter(([, at]) => at <= soon).map(([entry]) => entry);
    return unique([...asked, ...aging, ...restless, ...this.#anticipated]);
  }

  #look(entries: Entry<V>[], api: Api, sweep: boolean): Map<Entry<V>, Promise<void>> {
    const stamp = ++stamps;
    const look: Look<V> = {
      sweep,
      now: this.#options.clock.now(),
      known: (key) => this.#entries.get(key)?.value,
      expectedMark: (key) => this.#entries.get(key)?.expectedMark,
      offer: (source, resources) => {
        for (const each of resources) this.#around.mirror(source).#takeOffer(each.id, each, stamp);
      },
    };
    const keys = entries.map((entry) => entry.key);
    const gathered =
      keys.length > 1 ? this.#source.gather?.(api, keys, look).catch(unlessRefused) : undefined;
    const lookAt = async (entry: Entry<V>) => {
      try {
        const found = await gathered;
        const value = found?.has(entry.key)
          ? found.get(entry.key)
          : await this.#source.get(api, entry.key, look);
        this.#store(entry, value, stamp);
      } catch (error) {
        this.#failed(entry);
        throw error;
      } finally {
        if (!sweep) entry.look = undefined;
      }
    };
    const looks = new Map(entries.map((entry) => [entry, lookAt(entry)]));
    // A sweep may be kept waiting by the cloud's budget, so it stands in for no other look.
    for (const [entry, looking] of sweep ? [] : looks) {
      entry.look = looking;
      this.#due.delete(entry);
      this.#anticipated.delete(entry);
    }
    // A failure reaches those who asked. The others hear of it when it has happened several times.
    void Promise.allSettled(looks.values());
    return looks;
  }

  #store(entry: Entry<V>, value: V | undefined, stamp: number): void {
    const now = this.#elapsed();
    let news = false;
    if (stamp > entry.stamp) {
      news = !entry.trusted || !sameJson(entry.value, value);
      if (news)
        Object.assign(entry, {
          value: (this.#latest = sharing(value, entry.value, this.#latest)),
          changedAt: now,
        });
      Object.assign(entry, { trusted: true, stamp, seenAt: now, readAt: now, failures: 0 });
      this.#anticipated.delete(entry);
    }
    for (const [label, expectation] of entry.expectations ?? []) {
      const met = expectation.until(entry.value);
      if (met) entry.expectations?.delete(label);
      if (expectation.expired || (!met && now < expectation.expires)) continue;
      expectation.expired = news = true;
    }
    this.#schedule(entry);
    if (news) this.#topics.publish(entry.key);
  }

  #failed(entry: Entry<V>): void {
    this.#setDue(entry, this.#elapsed() + backoff(++entry.failures, 500, 30_000));
    if (entry.failures < FAILURES_TO_DISTRUST || !entry.trusted) return;
    entry.trusted = false;
    this.#topics.publish(entry.key);
  }

  #schedule(entry: Entry<V>): void {
    const now = this.#elapsed();
    const unrest = this.#source.unrest?.(entry.value);
    const restless =
      unrest === 'changing' ||
      (unrest === 'settling' && now - entry.changedAt < PATIENCE_MS) ||
      [...(entry.expectations?.values() ?? [])].some((expectation) => !expectation.expired);
    entry.restlessSince = restless ? (entry.restlessSince ?? now) : undefined;
    if (entry.restlessSince === undefined) return void this.#restless.delete(entry);
    if (this.#entries.get(entry.key) === entry) this.#restless.add(entry);

    const { firstMs, longestMs } = this.#source.pace ?? PACE;
    const age = now - entry.restlessSince;
    // A crowd is looked at less eagerly: each look costs the cloud more, and slows what we are waiting for.
    const soonest = firstMs * this.#restless.size;
    const delay = age > STALLED.afterMs ? STALLED.everyMs : Math.min(Math.max(age / 2, soonest), longestMs);
    this.#setDue(entry, now + delay);
  }

  #setDue(entry: Entry<V>, at: number): void {
    if (this.#entries.get(entry.key) !== entry) return;
    this.#due.set(entry, Math.min(at, this.#due.get(entry) ?? Infinity));
    this.#planPoll(at);
  }

  #planPoll(at: number): void {
    if (at >= (this.#poll?.at ?? Infinity)) return;
    this.#poll?.cancel();
    const cancel = this.#options.clock.after(at - this.#elapsed(), () => {
      this.#poll = undefined;
      for (const [entry, due] of this.#due) {
        if (due > at) this.#planPoll(due);
        else if (this.#due.delete(entry)) this.#looks.ask(entry).catch(() => {});
      }
    });
    this.#poll = { at, cancel };
  }

  #ageOf(entry: Entry<V>): number {
    return this.#elapsed() - entry.seenAt;
  }

  #elapsed(): number {
    return this.#options.clock.elapsed();
  }
}
