import { pause, systemClock } from '../../common/clock.ts';
import { messageOf } from '../../common/log.ts';
import { firstFew } from '../graph/looks.ts';
import type { Terminal } from '../shared/terminal.ts';

const POLL_MS = { first: 200, longest: 3000 };
const REMIND_MS = 15_000;

/** What a command that changes things tells its user, and how it waits. */
export interface Progress {
  say(text: string): void;
  done(text: string): void;
  /** Asks what is still awaited, until that is nothing. An error is awaited too, unless it is `Hopeless`. */
  until(awaited: () => Promise<string[]>): Promise<void>;
}

export class Hopeless extends Error {}

export function progressOn(out: Terminal, timeoutMs: number): Progress {
  const line = (lead: string, text: string) => out.print(out.wrap(out.paint(text), lead));
  const ofError = (error: unknown) => {
    if (error instanceof Hopeless) throw error;
    return [`Kubernetes, which says: ${messageOf(error)}`];
  };
  return {
    say: (text) => line('', text),
    done: (text) => line(out.paint('✓ ', 'green'), text),
    async until(awaited) {
      const began = systemClock.elapsed();
      let told = { text: '', at: began - REMIND_MS + POLL_MS.longest };
      for (let ms = POLL_MS.first; ; ms = Math.min(ms * 1.5, POLL_MS.longest)) {
        const left = await awaited().catch(ofError);
        if (left.length === 0) return;
        const [text, at] = [firstFew(left), systemClock.elapsed()];
        if (at - began > timeoutMs) {
          throw new Error(
            `The --timeout passed while waiting for ${text}.\nRun the command again to carry on from here.`,
          );
        }
        if (text !== told.text && at - told.at > REMIND_MS) {
          line(out.paint('○ ', 'yellow'), `Waiting for ${text}`);
          told = { text, at };
        }
        await pause(systemClock, ms);
      }
    },
  };
}
