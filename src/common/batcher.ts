import { pause, type Clock } from './clock.ts';

/** How long a batch waits for another request, and how long at most while they keep coming. */
export interface Patience {
  quietMs: number;
  longestMs: number;
  /** While batches follow one another, the quiet doubles up to this, so that a trickle is gathered too. */
  quietInStreamMs?: number;
}

const LONGEST_TURN_MS = 3000;

interface Asked<In, Out> {
  input: In;
  answer(result: Promise<Out>): void;
}

/**
 * Serves many requests with one piece of work. A request is always served by work that starts after it, and
 * those that come while a batch is out form the next, so a slow server gets larger batches and not more.
 */
export class Batcher<In, Out> {
  readonly #clock: Clock;
  readonly #patience: Patience;
  readonly #serve: (inputs: In[]) => (input: In) => Promise<Out>;
  #asked: Asked<In, Out>[] = [];
  #busy = false;
  #streak = 0;
  #lastServed = -Infinity;

  /** `serve` starts the work, and returns how each input gets its own answer from it. */
  constructor(clock: Clock, patience: Patience, serve: (inputs: In[]) => (input: In) => Promise<Out>) {
    this.#clock = clock;
    this.#patience = patience;
    this.#serve = serve;
  }

  ask(input: In): Promise<Out> {
    return new Promise((answer) => {
      this.#asked.push({ input, answer });
      if (!this.#busy) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#asked.length > 0) {
      await this.#lull();
      const batch = this.#asked;
      this.#asked = [];
      const resultOf = this.#serve(batch.map((asked) => asked.input));
      const results = batch.map((asked) => {
        const result = resultOf(asked.input);
        asked.answer(result);
        return result;
      });
      // One request that hangs must not hold up the rest for its whole deadline.
      const served = new AbortController();
      void Promise.allSettled(results).then(() => served.abort());
      await pause(this.#clock, LONGEST_TURN_MS, served.signal);
      this.#lastServed = this.#clock.elapsed();
    }
    this.#busy = false;
  }

  async #lull(): Promise<void> {
    const { quietMs, longestMs, quietInStreamMs = quietMs } = this.#patience;
    this.#streak = this.#clock.elapsed() - this.#lastServed < longestMs ? this.#streak + 1 : 0;
    const quiet = Math.min(quietMs * 2 ** this.#streak, quietInStreamMs);
    const deadline = this.#clock.elapsed() + longestMs;
    let seen;
    do {
      seen = this.#asked.length;
      await pause(this.#clock, quiet);
    } while (this.#asked.length > seen && this.#clock.elapsed() < deadline);
  }
}
