import { constants } from 'node:os';

export interface Lifetime {
  /** Aborts when the command is to end. */
  signal: AbortSignal;
  /** Runs at the end, last first. */
  defer: (cleanUp: () => unknown) => void;
  /** Ends the command from outside its flow: with an exit code, or with an error. */
  end: (how: number | Error) => void;
}

/**
 * Runs a command that lasts, and exits with its code. A signal ends it wherever it has got to, so it must be safe
 * to abandon. A second signal skips the cleaning up. Unless it `staysUp`, being interrupted is no success.
 */
export async function runUntilInterrupted(
  { staysUp }: { staysUp: boolean },
  command: (lifetime: Lifetime) => Promise<number>,
): Promise<never> {
  const ending = new AbortController();
  const { signal } = ending;
  const cleanUps: (() => unknown)[] = [];
  const ended = new Promise((resolve) => signal.addEventListener('abort', resolve));
  const end = (how: number | Error) => ending.abort(how);

  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    const code = staysUp ? 0 : 128 + constants.signals[name];
    process.on(name, () => {
      if (signal.aborted) process.exit(code);
      // The terminal has echoed ^C, and the prompt should not follow on that line.
      if (name === 'SIGINT' && process.stdout.isTTY) process.stdout.write('\n');
      end(code);
    });
  }
  command({ signal, end, defer: (cleanUp) => void cleanUps.unshift(cleanUp) }).then(end, end);
  await ended;
  for (const cleanUp of cleanUps.slice()) await cleanUp();
  if (typeof signal.reason !== 'number') throw signal.reason;
  process.exit(signal.reason);
}
