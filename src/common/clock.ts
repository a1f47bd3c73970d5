/** Time, injected so that tests can drive it. */
export interface Clock {
  /** Wall-clock milliseconds, for timestamps that others read. */
  now(): number;
  /** Milliseconds that never jump, for ages and deadlines. */
  elapsed(): number;
  /** Calls back once, and returns the function that cancels the call. */
  after(ms: number, callback: () => void): () => void;
}

/** Node fires a longer timeout at once. Waking early is harmless: callers check the time again. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(ms, callback) {
    // Node 24 prints a warning of a negative delay, which would be a line in the log that is not JSON.
    const timer = setTimeout(callback, Math.min(Math.max(ms, 0), LONGEST_TIMEOUT));
    return () => clearTimeout(timer);
  },
};

/** Resolves after `ms`, or as soon as one of the signals aborts. */
export function pause(clock: Clock, ms: number, ...signals: (AbortSignal | undefined)[]): Promise<void> {
  return new Promise((resolve) => {
    if (signals.some((signal) => signal?.aborted)) return resolve();
    const finish = () => {
      cancel();
      for (const signal of signals) signal?.removeEventListener('abort', finish);
      resolve();
    };
    const cancel = clock.after(ms, finish);
    for (const signal of signals) signal?.addEventListener('abort', finish);
  });
}

/** The delay after the nth failure in a row: doubling, capped, and jittered so that retries spread out. */
export function backoff(failures: number, first: number, cap: number): number {
  return Math.min(first * 2 ** (failures - 1), cap) * (0.75 + Math.random() / 4);
}

/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export function timestamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}
