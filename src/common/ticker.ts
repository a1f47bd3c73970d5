import type { Clock } from './clock.ts';

/** Calls its members at one moment, once a period, for as long as it has any. A period of 0 never does. */
export class Ticker {
  readonly #clock: Clock;
  readonly #periodMs: number;
  readonly #members = new Set<() => void>();
  #cancel?: () => void;

  constructor(clock: Clock, periodMs: number) {
    this.#clock = clock;
    this.#periodMs = periodMs;
  }

  add(member: () => void): void {
    this.#members.add(member);
    if (this.#cancel || this.#periodMs === 0) return;
    // Tickers that start together, as they do after a restart, must not tick together for ever.
    this.#tickAfter(this.#periodMs * (1 - Math.random() / 4));
  }

  delete(member: () => void): void {
    this.#members.delete(member);
    if (this.#members.size > 0) return;
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #tickAfter(ms: number): void {
    this.#cancel = this.#clock.after(ms, () => {
      this.#tickAfter(this.#periodMs);
      for (const member of this.#members) member();
    });
  }
}
