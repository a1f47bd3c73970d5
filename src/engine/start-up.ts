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
  readonly #requestsUnderWay: () => number;

  /** `requestsUnderWay` counts those to Kubernetes. */
  constructor(clock: Clock, requestsUnderWay: () => number) {
    this.#clock = clock;
    this.#requestsUnderWay = requestsUnderWay;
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
      let cancel: () => void;
      const wait = () => {
        // Where it is the API server that is behind, more runs would only lengthen its queue.
        cancel = this.#clock.after(PLACE_MS, () =>
          this.#requestsUnderWay() > PLACES / 2 ? wait() : leave(),
        );
      };
      wait();
      const done = () => leave(cancel());
      working.then(done, done);
    });
  }
}
