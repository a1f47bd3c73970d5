// How many requests a cloud gets in a second. Each takes one of a number of places, and keeps it for about a second.
import { pause, type Clock } from '../../common/clock.ts';
import { LAST, Limiters } from '../../common/limiter.ts';
import type { Turn } from './gate.ts';

export class Budgets {
  readonly #clock: Clock;
  readonly #places: Limiters | undefined;
  readonly #keptMs: number;

  /** A `qps` of 0 is no limit. */
  constructor(clock: Clock, qps: number) {
    this.#clock = clock;
    this.#places = qps > 0 ? new Limiters(Math.ceil(qps)) : undefined;
    this.#keptMs = (1000 * Math.ceil(qps)) / qps;
  }

  /** Resolves when a request may go. Credentials take turns, and sweeps get what they leave, or a tenth. */
  spend(cloud: string, lane: string, { isSweep, shared }: Turn): Promise<void> | undefined {
    const places = this.#places;
    if (!places) return undefined;
    return new Promise((go) => {
      void places.run(cloud, isSweep ? LAST : shared ? 'shared' : lane, () => {
        go();
        return pause(this.#clock, this.#keptMs);
      });
    });
  }
}
