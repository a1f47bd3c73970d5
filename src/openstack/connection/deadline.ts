import type { Clock } from '../../common/clock.ts';

/** Aborts one exchange when its time is up, or when its connection is closed. */
export class Deadline {
  readonly #clock: Clock;
  readonly #closed: AbortSignal;
  readonly #controller = new AbortController();
  readonly #onClosed = () => this.#controller.abort(this.#closed.reason);
  #cancelTimer: (() => void) | undefined;
  #ended = false;

  // Not AbortSignal.any: on Node 20 it leaks for as long as the longer-lived signal does.
  constructor(clock: Clock, closed: AbortSignal) {
    this.#clock = clock;
    this.#closed = closed;
    if (closed.aborted) this.#onClosed();
    else closed.addEventListener('abort', this.#onClosed);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Replaces the time that was left. `lacking` completes the message "no … in 60 s". */
  allow(ms: number, lacking: string): void {
    this.suspend();
    if (this.#ended) return;
    this.#cancelTimer = this.#clock.after(ms, () =>
      this.#controller.abort(new Error(`no ${lacking} in ${ms / 1000} s`)),
    );
  }

  suspend(): void {
    this.#cancelTimer?.();
  }

  end(): void {
    this.#ended = true;
    this.suspend();
    this.#closed.removeEventListener('abort', this.#onClosed);
  }
}

/** Gives up as soon as the signal aborts, even on work that is queued or still connecting and would not notice. */
export function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
