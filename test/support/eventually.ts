import { setTimeout } from 'node:timers/promises';

/** Only a failing test waits this long, so it is generous: real clouds and busy machines are slow. */
export const PATIENCE_MS = process.env.OS_CLOUD ? 240_000 : 90_000;

/** Tries until `check` stops throwing, and returns its result. Past the deadline, its last error is thrown. */
export async function eventually(check, { timeout = PATIENCE_MS, interval = 75 } = {}) {
  const deadline = performance.now() + timeout;
  for (let delay = interval; ; delay = Math.min(delay * 1.2, Math.max(interval, 500))) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await setTimeout(delay);
  }
}
