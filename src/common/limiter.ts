import { ensure } from './collections.ts';

/** The lane that lets the others go first. It gets one turn in ten all the same, so it cannot starve. */
export const LAST = Symbol('last');
const PASSED_OVER_AT_MOST = 9;

type Lane = string | typeof LAST;

/** A linked list, since `shift` copies the whole of a long array. */
interface Waiter {
  admit: () => void;
  next?: Waiter;
}

/** Bounds how much runs at once. Waiting lanes take turns, so that a burst in one does not starve another. */
export class Limiter {
  readonly #limit: number;
  readonly #lanes = new Map<Lane, { first: Waiter; last: Waiter }>();
  #running = 0;
  #passedOver = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get idle(): boolean {
    return this.#running === 0;
  }

  async run<T>(lane: Lane, work: () => Promise<T>): Promise<T> {
    if (this.#running < this.#limit) this.#running++;
    else await new Promise<void>((admit) => this.#wait(lane, admit));
    try {
      return await work();
    } finally {
      this.#handOver();
    }
  }

  #wait(lane: Lane, admit: () => void): void {
    const [waiting, waiter] = [this.#lanes.get(lane), { admit }];
    if (waiting) waiting.last.next = waiter;
    this.#lanes.set(lane, { first: waiting?.first ?? waiter, last: waiter });
  }

  #handOver(): void {
    for (const [lane, { first, last }] of this.#lanes) {
      if (lane === LAST && this.#lanes.size > 1 && this.#passedOver++ < PASSED_OVER_AT_MOST) continue;
      if (lane === LAST) this.#passedOver = 0;
      this.#lanes.delete(lane);
      first.admit();
      if (first.next) this.#lanes.set(lane, { first: first.next, last });
      return;
    }
    this.#running--;
  }
}

/** A limiter for each key, which is kept only while it has work. */
export class Limiters {
  readonly #limit: number;
  readonly #limiters = new Map<string, Limiter>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  run<T>(key: string, lane: Lane, work: () => Promise<T>): Promise<T> {
    const limiter = ensure(this.#limiters, key, () => new Limiter(this.#limit));
    return limiter.run(lane, work).finally(() => {
      if (limiter.idle && this.#limiters.get(key) === limiter) this.#limiters.delete(key);
    });
  }
}
