import { backoff, pause, type Clock } from '../../common/clock.ts';
import { ensure } from '../../common/collections.ts';
import { Limiters } from '../../common/limiter.ts';
import { CloudError } from '../errors.ts';

const UPLOADS_AT_ONCE = 4;
/** A request waits out a shorter hold, and is refused during a longer one so that its caller can do other work. */
const LONGEST_WAIT_MS = 5000;

export interface Turn {
  /** The service that is asked: see `Endpoint.base`. */
  endpoint: string;
  upload: boolean;
  /** Other credentials may be waiting for the answer, so it does not queue behind the asker's own requests. */
  shared: boolean;
  /** A sweep's many requests take turns with the rest. */
  isSweep: boolean;
}

type Limiting = <T>(work: () => Promise<T>) => Promise<T>;

/**
 * How many requests may be under way at once. The bounds follow the host that is dialled, not the cloud that a Secret
 * claims it for. No one service or set of credentials gets all of a host's places, so one that hangs leaves room.
 */
export class Bounds {
  readonly #credentialsAtService: Limiters;
  readonly #credentials: Limiters;
  readonly #services: Limiters;
  readonly #hosts: Limiters;
  readonly #uploads: Limiters;

  constructor(concurrency: number) {
    const share = (fraction: number) => new Limiters(Math.max(1, Math.floor(concurrency * fraction)));
    this.#credentialsAtService = share(3 / 4);
    this.#credentials = share(7 / 8);
    this.#services = share(7 / 8);
    this.#hosts = share(1);
    this.#uploads = new Limiters(Math.min(UPLOADS_AT_ONCE, concurrency));
  }

  /** The two queues that a request passes: that of its credentials, then the one in which credentials take turns. */
  queuesFor(lane: string, { endpoint, upload, shared, isSweep }: Turn): { own: Limiting; common: Limiting } {
    const host = new URL(endpoint).origin;
    return {
      own: (work) =>
        upload || shared
          ? work()
          : this.#credentialsAtService.run(`${lane} ${endpoint}`, String(isSweep), work),
      common: (work) => {
        if (upload) return this.#uploads.run(host, lane, work);
        // A thousand checks of tokens count as one asker, so that a sign-in does not wait for them all.
        const asker = shared && isSweep ? 'checks' : lane;
        const atHost = () => this.#services.run(endpoint, asker, () => this.#hosts.run(host, asker, work));
        return shared ? atHost() : this.#credentials.run(lane, endpoint, atHost);
      },
    };
  }
}

interface Hold {
  until: number;
  refusals: number;
}

interface Answer {
  status: number;
  retryAfterMs?: number;
}

/** Decides when a request of one set of credentials may go: when it is its turn, and no pause has been asked for. */
export class Gate {
  readonly #bounds: Bounds;
  readonly #lane: string;
  readonly #clock: Clock;
  readonly #closed: AbortSignal;
  /** By endpoint. Rate limits are often for one project, so no other credentials are held back. */
  readonly #holds = new Map<string, Hold>();

  constructor(bounds: Bounds, lane: string, clock: Clock, closed: AbortSignal) {
    this.#bounds = bounds;
    this.#lane = lane;
    this.#clock = clock;
    this.#closed = closed;
  }

  pass<Reply extends Answer>(turn: Turn, send: () => Promise<Reply>): Promise<Reply> {
    const hold = ensure(this.#holds, turn.endpoint, () => ({ until: -Infinity, refusals: 0 }));
    const { own, common } = this.#bounds.queuesFor(this.#lane, turn);
    return own(async () => {
      await this.#waitOut(hold, turn.endpoint);
      return common(async () => {
        this.#closed.throwIfAborted();
        const sentAt = this.#clock.elapsed();
        const reply = await send();
        this.#note(hold, reply, sentAt);
        return reply;
      });
    });
  }

  async #waitOut(hold: Hold, endpoint: string): Promise<void> {
    const left = () => Math.ceil(hold.until - this.#clock.elapsed());
    while (left() > 0 && !this.#closed.aborted) {
      if (left() > LONGEST_WAIT_MS) {
        throw new CloudError('throttled', `${endpoint} asked for a pause in requests`, {
          retryAfterMs: left(),
        });
      }
      await pause(this.#clock, left(), this.#closed);
    }
  }

  #note(hold: Hold, reply: Answer, sentAt: number): void {
    // What was already on its way when the hold began says nothing about whether the hold helped.
    const afterHold = sentAt >= hold.until;
    const refused = reply.status === 429 || reply.status === 503;
    if (afterHold) hold.refusals = refused ? hold.refusals + 1 : 0;
    if (!refused) return;
    const ms = reply.retryAfterMs ?? backoff(Math.max(hold.refusals, 1), 250, LONGEST_WAIT_MS - 1);
    hold.until = Math.max(hold.until, this.#clock.elapsed() + ms);
  }
}
