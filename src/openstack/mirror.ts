import { Batcher } from '../common/batcher.ts';
import { backoff, type Clock } from '../common/clock.ts';
import { chunks, ensure, unique } from '../common/collections.ts';
import { sameJson } from '../common/json.ts';
import type { Ticker } from '../common/ticker.ts';
import { Topics, type Reader } from '../common/topics.ts';
import type { Api } from './api.ts';
import { isFault } from './errors.ts';
import type { Expectation, Source } from './source.ts';

export interface MirrorOptions {
  clock: Clock;
  /** For a plan: the resources that would exist by now, which are read without asking the cloud. */
  supposed?: { get(source: object, key: string): unknown; all(source: object): { id: string }[] };
}

interface Entry<V> {
  key: string;
  value: V | undefined;
  /** False before the first look, and after several have failed. */
  trusted: boolean;
  /** Orders looks and replies, so that an older answer never overwrites a newer. */
  stamp: number;
  seenAt: number;
  changedAt: number;
  restlessSince?: number;
  failures: number;
  /** The look that is out for it. */
  look?: Promise<void>;
  /** The age that its readers will ask it not to pass. */
  maxAgeMs?: number;
  expectations?: Map<string, Expectation<V> & { expires: number; expired: boolean }>;
}

const PACE = { firstMs: 250, longestMs: 3000 };
/** How long an expectation, or a resource that is settling, is followed. */
const PATIENCE_MS = 60_000;
const STALLED = { afterMs: 10 * 60_000, everyMs: 15_000 };
const FAILURES_TO_DISTRUST = 3;
const SWEEP_CHUNK = 2000;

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
  readonly #sweeps: Ticker;
  readonly #onHolding: ((key: string, isHeld: boolean) => void) | undefined;
  readonly #entries = new Map<string, Entry<V>>();
  readonly #topics = new Topics((key) => this.#forget(key));
  readonly #looks: Batcher<Entry<V>, void>;
  /** When each restless entry is next looked at. */
  readonly #due = new Map<Entry<V>, number>();
  /** Also those that are being looked at just now. */
  readonly #restless = new Set<Entry<V>>();
  /** Those that nobody has asked for yet, and that go along with the next look. */
  readonly #anticipated = new Set<Entry<V>>();
  #stamps = 0;
  #poll?: { at: number; cancel: () => void };
  #sweeping = false;

  /** `onHolding` hears when a key comes to be held, and when it is dropped. */
  constructor(
    source: Source<V>,
    api: Api,
    options: MirrorOptions,
    sweeps: Ticker,
    onHolding?: (key: string, isHeld: boolean) => void,
  ) {
    this.#onHolding = onHolding;
    this.#source = source;
    this.#api = api;
    this.#options = options;
    this.#sweeps = sweeps;
    this.#looks = new Batcher(options.clock, { quietMs: 5, longestMs: 50 }, (asked) => {
      const looks = this.#look(this.#withCompany(asked), false);
      return async (entry) => looks.get(entry);
    });
  }

  /** The value under a key, no older than `maxAgeMs` if that is given. The reader hears when it changes. */
  async read(key: string, reader: Reader, maxAgeMs?: number): Promise<V | undefined> {
    const supposed = this.#options.supposed?.get(this.#source, key);
    if (supposed) return supposed as V;
    const entry = this.#reserve(key, reader);
    if (maxAgeMs) entry.maxAgeMs = maxAgeMs;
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
    if (!(revisionOf(value) < revisionOf(entry.value))) this.#store(entry, value, ++this.#stamps);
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

  close(): void {
    for (const key of this.#entries.keys()) this.#forget(key);
  }

  #reserve(key: string, reader: Reader): Entry<V> {
    this.#topics.reserve(key, reader);
    this.#sweeps.add(this.#startSweep);
    return ensure(this.#entries, key, () => {
      this.#onHolding?.(key, true);
      return { key, value: undefined, trusted: false, stamp: 0, seenAt: 0, changedAt: 0, failures: 0 };
    });
  }

  #forget(key: string): void {
    const entry = this.#entries.get(key);
    if (entry) for (const among of [this.#due, this.#restless, this.#anticipated]) among.delete(entry);
    if (this.#entries.delete(key)) this.#onHolding?.(key, false);
    if (this.#entries.size > 0) return;
    this.#poll?.cancel();
    this.#poll = undefined;
    this.#sweeps.delete(this.#startSweep);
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

  #look(entries: Entry<V>[], sweep: boolean): Map<Entry<V>, Promise<void>> {
    const stamp = ++this.#stamps;
    const gathered = this.#gather(entries, sweep);
    const lookAt = async (entry: Entry<V>) => {
      this.#due.delete(entry);
      this.#anticipated.delete(entry);
      try {
        const found = await gathered;
        const value = found.has(entry.key)
          ? found.get(entry.key)
          : await this.#source.get(this.#api, entry.key);
        this.#store(entry, value, stamp);
      } catch (error) {
        this.#failed(entry);
        throw error;
      } finally {
        entry.look = undefined;
      }
    };
    const looks = new Map(entries.map((entry) => [entry, (entry.look = lookAt(entry))]));
    // A failure reaches those who asked. The others hear of it when it has happened several times.
    void Promise.allSettled(looks.values());
    return looks;
  }

  async #gather(entries: Entry<V>[], sweep: boolean): Promise<Map<string, V | undefined>> {
    const source = this.#source;
    const known = (key: string) => this.#entries.get(key)?.value;
    const look = { sweep, known, now: this.#options.clock.now() };
    const keys = entries.map((entry) => entry.key);
    const found = new Map(sweep ? await source.inPassing?.(this.#api, keys, look).catch(unlessRefused) : []);
    const rest = keys.filter((key) => !found.has(key));
    const gathered = rest.length > 1 ? await source.gather?.(this.#api, rest, look).catch(unlessRefused) : [];
    return new Map([...(gathered ?? []), ...found]);
  }

  #store(entry: Entry<V>, value: V | undefined, stamp: number): void {
    const now = this.#elapsed();
    let news = false;
    if (stamp > entry.stamp) {
      news = !entry.trusted || !sameJson(entry.value, value);
      if (news) Object.assign(entry, { value, changedAt: now });
      Object.assign(entry, { trusted: true, stamp, seenAt: now, failures: 0 });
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

  readonly #startSweep = () => void this.#sweep();

  async #sweep(): Promise<void> {
    if (this.#sweeping) return;
    this.#sweeping = true;
    for (const entries of chunks([...this.#entries.values()], SWEEP_CHUNK)) {
      await Promise.allSettled(this.#look(entries, true).values());
    }
    this.#sweeping = false;
  }

  #ageOf(entry: Entry<V>): number {
    return this.#elapsed() - entry.seenAt;
  }

  #elapsed(): number {
    return this.#options.clock.elapsed();
  }
}
