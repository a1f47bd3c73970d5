import { pause, type Clock } from '../common/clock.ts';
import { messageOf, type Log } from '../common/log.ts';
import type { KubeClient } from '../kube/client.ts';

/** What each part of the operator works with. It ends when the signal aborts. */
export interface Surroundings {
  client: KubeClient;
  clock: Clock;
  log: Log;
  signal: AbortSignal;
}

/** Does a chore again and again, starting after one period. A failure is logged once, until another replaces it. */
export async function repeat(
  { clock, log, signal }: Surroundings,
  { periodMs, failure }: { periodMs: number; failure: string },
  chore: () => Promise<void>,
): Promise<void> {
  let told: string | undefined;
  for (await pause(clock, periodMs, signal); !signal.aborted; await pause(clock, periodMs, signal)) {
    const error = await chore().then(() => undefined, messageOf);
    if (error !== undefined && error !== told && !signal.aborted) log.warn({ error }, failure);
    told = error;
  }
}
