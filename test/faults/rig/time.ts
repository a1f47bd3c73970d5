// Time and chance under the test's control, so that an hour takes milliseconds and a seed repeats a run.
import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import { setImmediate } from 'node:timers/promises';

const EPOCH = Date.UTC(2030, 0, 1);
/** More turns of the event loop than any burst of work takes while time stands still. */
const MOST_TURNS = 2000;

/** A `Clock` that jumps to its next timer whenever nothing else can happen. */
export class VirtualTime {
  #elapsed = 0;
  /** The soonest last. */
  #timers = [];
  #held = new Set();

  now = () => EPOCH + this.#elapsed;
  elapsed = () => this.#elapsed;

  after = (ms, callback) => {
    const timer = { at: this.#elapsed + Math.max(ms, 1), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => {
      const place = this.#timers.lastIndexOf(timer);
      if (place >= 0) this.#timers.splice(place, 1);
    };
  };

  /** Time stands still until this real work has ended. */
  hold(work) {
    const ended = Promise.allSettled([work]).then(() => this.#held.delete(ended));
    this.#held.add(ended);
    return work;
  }

  /** Fires timers until none is left, which gives true, or until `ms` have passed. */
  async run(ms) {
    const end = this.#elapsed + ms;
    for (await this.#drain(); this.#timers.at(-1)?.at <= end; await this.#drain()) {
      const { at, callback } = this.#timers.pop();
      this.#elapsed = at;
      callback();
    }
    if (this.#timers.length > 0) this.#elapsed = end;
    return this.#timers.length === 0;
  }

  async #drain() {
    let turns = 0;
    do {
      if (++turns > MOST_TURNS) throw new Error('a hot loop: runs wake one another while no time passes');
      if (this.#held.size > 0) await Promise.all(this.#held);
      await setImmediate();
    } while (this.#held.size > 0 || process.getActiveResourcesInfo().includes('Immediate'));
  }
}

/** Numbers in [0, 1), by the generator known as mulberry32. */
export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** While `work` lasts, all jitter and every ID follow from the seed. One at a time, since both are global. */
export async function seeded(seed, work) {
  const random = randomFrom(seed);
  const randomBytes = (length) => Buffer.alloc(length).map(() => random() * 256);
  const randomUUID = () =>
    randomBytes(15)
      .toString('hex')
      .replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-8$4-');
  const real = { random: Math.random, randomBytes: crypto.randomBytes, randomUUID: crypto.randomUUID };
  const install = ({ random: numbers, ...ids }) => {
    Math.random = numbers;
    Object.assign(crypto, ids);
    syncBuiltinESMExports();
  };
  install({ random, randomBytes, randomUUID });
  try {
    return await work();
  } finally {
    install(real);
  }
}
