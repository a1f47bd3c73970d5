// A start-up finds every object at once, and a run that is under way takes several times its object's memory. So the
// first runs take turns at a number of places.
import type { Clock } from '../common/clock.ts';
import { ensure } from '../common/collections.ts';
import { Limiter } from '../common/limiter.ts';

const PLACES = 512;
/**
 * A run gives its place up if fewer than this many have ended in this time, so that a cloud which hangs only slows the rest.
 * Where the cloud is merely busy, more runs would only lengthen its queue.
 */
const STALLED = { ended: 64, ms: 3000 };
/** So does each run of a lane that has this many under way, none of which has ended in that time. */
const MANY_IN_A_LANE = 32;

export class StartUp {
  readonly #places = new Limiter(PLACES);
  readonly #clock: Clock;
  readonly #lanes = new Map<string, { underWay: number; ended: number }>();
  #ended = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  run(turn: string, lane: string, work: () => Promise<void>): Promise<void> {
    return new Promise((follow) => {
      void this.#places.run(turn, () => {
        const working = work();
        follow(working);
        return this.#untilDoneOrStalled(lane, working);
      });
    });
  }

  #untilDoneOrStalled(key: string, working: Promise<void>): Promise<void> {
    const lane = ensure(this.#lanes, key, () => ({ underWay: 0, ended: 0 }));
    lane.underWay++;
    return new Promise((leave) => {
      let cancel: () => void;
      const wait = (inAll: number, inLane: number) => {
        cancel = this.#clock.after(STALLED.ms, () => {
          const laneHangs = lane.underWay >= MANY_IN_A_LANE && lane.ended === inLane;
          if (laneHangs || this.#ended - inAll < STALLED.ended) leave();
          else wait(this.#ended, lane.ended);
        });
      };
      wait(this.#ended, lane.ended);
      const done = () => {
        this.#ended++;
        lane.ended++;
        if (--lane.underWay === 0) this.#lanes.delete(key);
        leave(cancel());
      };
      working.then(done, done);
    });
  }
}
