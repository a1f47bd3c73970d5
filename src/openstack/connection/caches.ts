import type { Clock } from '../../common/clock.ts';

/** Answers that are asked for once, however many want them, and kept for a while. Failures are not kept. */
export class Answers<T> {
  readonly #clock: Clock;
  readonly #maxAge: number;
  readonly #entries = new Map<string, { answer: Promise<T>; askedAt: number }>();

  constructor(clock: Clock, maxAge: number) {
    this.#clock = clock;
    this.#maxAge = maxAge;
  }

  async get(key: string, ask: () => Promise<T>): Promise<T> {
    this.#dropOld();
    const known = this.#entries.get(key);
    // Another caller's failure may be its own affair, such as a closed connection or a revoked token.
    if (known) return known.answer.catch(() => this.#entries.get(key)?.answer ?? this.#ask(key, ask));
    return this.#ask(key, ask);
  }

  #ask(key: string, ask: () => Promise<T>): Promise<T> {
    const answer = ask().catch((error: unknown) => {
      this.#entries.delete(key);
      throw error;
    });
    this.#entries.set(key, { answer, askedAt: this.#clock.elapsed() });
    return answer;
  }

  #dropOld(): void {
    for (const [key, { askedAt }] of this.#entries) {
      if (this.#clock.elapsed() - askedAt < this.#maxAge) return;
      this.#entries.delete(key);
    }
  }
}

/** Values that live for as long as someone holds them. */
export class Shared<T> {
  readonly #entries = new Map<string, { value: T; holders: number }>();
  readonly #dispose: ((value: T) => void) | undefined;

  constructor(dispose?: (value: T) => void) {
    this.#dispose = dispose;
  }

  hold(key: string, until: AbortSignal, create: () => T): T {
    const entry = this.#entries.get(key) ?? { value: create(), holders: 0 };
    this.#entries.set(key, entry);
    entry.holders++;
    until.addEventListener('abort', () => {
      if (--entry.holders > 0) return;
      this.#entries.delete(key);
      this.#dispose?.(entry.value);
    });
    return entry.value;
  }
}
