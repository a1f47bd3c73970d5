export type Pace = 'instant' | 'demo' | 'realistic';

/** How many milliseconds each step takes. */
const durations = {
  /** A port or trunk follows its binding. */
  wire: { instant: 10, demo: 200, realistic: 300 },
  /** The scheduler finds a server a host. */
  schedule: { instant: 12, demo: 300, realistic: 1200 },
  /** The host takes the server up, and claims its ports and volumes. */
  claim: { instant: 8, demo: 200, realistic: 800 },
  spawn: { instant: 30, demo: 1200, realistic: 4000 },
  /** Nova's copy of a server's addresses catches up with Neutron. */
  refresh: { instant: 15, demo: 300, realistic: 1000 },
  power: { instant: 30, demo: 600, realistic: 1000 },
  destroy: { instant: 30, demo: 800, realistic: 2000 },
  /** A server that already shows as DELETED leaves the database. */
  purge: { instant: 10, demo: 200, realistic: 1000 },
  /** Each half of an attach or a detach. */
  attach: { instant: 20, demo: 400, realistic: 1000 },
  volume: { instant: 30, demo: 800, realistic: 1000 },
  import: { instant: 30, demo: 800, realistic: 1500 },
  loadBalancer: { instant: 50, demo: 2000, realistic: 7000 },
  reconfigure: { instant: 20, demo: 400, realistic: 1000 },
  /** Nova's `reclaim_instance_interval`, on a cloud with soft delete. */
  reclaim: { instant: 3_600_000, demo: 3_600_000, realistic: 3_600_000 },
  /** What a reply is too early to show, but the next request sees. */
  moment: { instant: 0, demo: 0, realistic: 0 },
} satisfies Record<string, Record<Pace, number>>;

export type Step = keyof typeof durations;

/**
 * The cloud's background work. It needs no timers: nothing can be observed between requests, so what has
 * fallen due is done, in order and at its own time, when the next one arrives.
 */
export class Timeline {
  readonly #clock: () => number;
  readonly #pace: Pace;
  readonly #pending: { at: number; work: () => void }[] = [];
  #replaying: number | undefined;

  constructor(clock: () => number, pace: Pace) {
    this.#clock = clock;
    this.#pace = pace;
  }

  now() {
    return this.#replaying ?? this.#clock();
  }

  /** The time as Neutron, Nova and Glance write it. */
  seconds() {
    return `${new Date(this.now()).toISOString().slice(0, 19)}Z`;
  }

  /** The time as Cinder and Manila write it, with no zone. */
  micros() {
    return micros(this.now());
  }

  after(step: Step, work: () => void) {
    const at = this.now() + durations[step][this.#pace];
    this.#pending.splice(this.#pending.findLastIndex((other) => other.at <= at) + 1, 0, { at, work });
  }

  catchUp() {
    const now = this.#clock();
    try {
      for (let next = this.#pending[0]; next && next.at <= now; next = this.#pending[0]) {
        this.#pending.shift();
        this.#replaying = next.at;
        next.work();
      }
    } finally {
      this.#replaying = undefined;
    }
  }
}

export const micros = (time: number) => new Date(time).toISOString().replace('Z', '000');

/** Reads a time that may lack a zone, which then means UTC. NaN if it is not one. */
export const parseTime = (text: string) => Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
