// A start-up finds every object at once, and a run that is under way takes several times its object's memory. So the
// first runs take turns at a number of places.
import type { Clock } from '../common/clock.ts';
import { Limiter } from '../common/limiter.ts';

const PLACES = 512;
/**
 * A run gives its place up if fewer than this many have ended in this time, so that a cloud which hangs only slows the rest.
 * Where the cloud is merely busy, more runs would only lengthen its queue.
 */
const STALLED = { ended: 64, ms: 3000 };

export class StartUp {
  readonly #places = new Limiter(PLACES);
  readonly #clock: Clock;
  #ended = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  run(turn: string, work: () => Promise<void>): Promise<void> {
    return new Promise((follow) => {
      void this.#places.run(turn, () => {
        const working = work();
        follow(working);
        return this.#untilDoneOrStalled(working);
      });
    });
  }

  #untilDoneOrStalled(working: Promise<void>): Promise<void> {
    return new Promise((leave) => {
      let cancel: () => void;
      const wait = (before: number) => {
        cancel = this.#clock.after(STALLED.ms, () =>
          this.#ended - before < STALLED.ended ? leave() : wait(this.#ended),
        );
      };
      wait(this.#ended);
      const done = () => {
        this.#ended++;
        leave(cancel());
      };
      working.then(done, done);
    });
  }
}
