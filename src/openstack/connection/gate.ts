import { backoff, pause, type Clock } from '../../common/clock.ts';
import { Limiter } from '../../common/limiter.ts';
import { CloudError } from '../errors.ts';

const UPLOADS_AT_ONCE = 4;
/** A request waits out a shorter hold, and is refused during a longer one so that its caller can do other work. */
const LONGEST_WAIT_MS = 5000;

export interface Turn {
  /** The service that is asked: see `Endpoint.base`. */
  endpoint: string;
  /** Lanes take turns. */
  lane: string;
  upload: boolean;
  closed: AbortSignal;
}

interface EndpointState {
  limiter: Limiter;
  heldUntil: number;
  refusals: number;
}

/** Decides when a request may go to one cloud: how many at once, whose turn it is, and when to hold back. */
export class Gate {
  readonly #clock: Clock;
  readonly #requests: Limiter;
  readonly #uploads: Limiter;
  /** Less than the whole, so that one service that hangs leaves room for the others. */
  readonly #perEndpoint: number;
  readonly #endpoints = new Map<string, EndpointState>();

  constructor(clock: Clock, concurrency: number) {
    this.#clock = clock;
    this.#requests = new Limiter(concurrency);
    this.#uploads = new Limiter(Math.min(UPLOADS_AT_ONCE, concurrency));
    this.#perEndpoint = Math.max(1, Math.floor(concurrency * 0.75));
  }

  pass<Reply extends { status: number; retryAfterMs?: number }>(
    { endpoint, lane, upload, closed }: Turn,
    send: () => Promise<Reply>,
  ): Promise<Reply> {
    const state = this.#stateOf(endpoint);
    const sendAndNote = async () => {
      closed.throwIfAborted();
      const sentAt = this.#clock.elapsed();
      const reply = await send();
      this.#note(state, reply, sentAt);
      return reply;
    };
    return (upload ? this.#uploads : state.limiter).run(lane, async () => {
      await this.#waitOutHold(state, endpoint, closed);
      return upload ? sendAndNote() : this.#requests.run(lane, sendAndNote);
    });
  }

  #stateOf(endpoint: string): EndpointState {
    const state = this.#endpoints.get(endpoint) ?? {
      limiter: new Limiter(this.#perEndpoint),
      heldUntil: -Infinity,
      refusals: 0,
    };
    this.#endpoints.set(endpoint, state);
    return state;
  }

  async #waitOutHold(state: EndpointState, endpoint: string, closed: AbortSignal): Promise<void> {
    const left = () => Math.ceil(state.heldUntil - this.#clock.elapsed());
    while (left() > 0 && !closed.aborted) {
      if (left() > LONGEST_WAIT_MS) {
        throw new CloudError('throttled', `${endpoint} asked for a pause in requests`, {
          retryAfterMs: left(),
        });
      }
      await pause(this.#clock, left(), closed);
    }
  }

  #note(state: EndpointState, reply: { status: number; retryAfterMs?: number }, sentAt: number): void {
    // What was already on its way when the hold began says nothing about whether the hold helped.
    const afterHold = sentAt >= state.heldUntil;
    const refused = reply.status === 429 || reply.status === 503;
    if (afterHold) state.refusals = refused ? state.refusals + 1 : 0;
    if (!refused) return;
    const hold = reply.retryAfterMs ?? backoff(Math.max(state.refusals, 1), 250, LONGEST_WAIT_MS - 1);
    state.heldUntil = Math.max(state.heldUntil, this.#clock.elapsed() + hold);
  }
}
