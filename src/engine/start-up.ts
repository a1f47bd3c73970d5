// A start-up finds every object at once, and a run that is under way takes several times its object's memory. So the
// first runs take turns at a number of places.
import type { Clock } from '../common/clock.ts';
import { Limiter } from '../common/limiter.ts';

const PLACES = 512;
/** A run that is slower gives its place up, so that a cloud which hangs only slows the rest. */
const PLACE_MS = 3000;

export class StartUp {
  readonly #places = new Limiter(PLACES);
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  run(turn: string, work: () => Promise<void>): Promise<void> {
    return new Promise((follow) => {
      void this.#places.run(turn, () => {
        const working = work();
        follow(working);
        return this.#untilDoneOrSlow(working);
      });
    });
  }

  #untilDoneOrSlow(working: Promise<void>): Promise<void> {
    return new Promise((leave) => {
      const cancel = this.#clock.after(PLACE_MS, leave);
      const done = () => leave(cancel());
      working.then(done, done);
    });
  }
}
