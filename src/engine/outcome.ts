import { messageOf } from '../common/log.ts';

/** How a run ends. Waiting sets no timer: whatever is waited for has been read, and so will wake the object. */
export type Outcome =
  | { state: 'done' }
  | { state: 'waiting'; on: readonly string[] }
  | { state: 'failed'; reason: string; message: string; retry: boolean; notBeforeMs?: number };

export const done: Outcome = { state: 'done' };

/** Waiting for all of these, or done if there are none. */
export function waiting(on: readonly string[]): Outcome {
  return on.length > 0 ? { state: 'waiting', on: [...new Set(on)] } : done;
}

/** Ends a run early, from any depth. */
export class Interruption extends Error {
  override readonly name = 'Interruption';
  readonly outcome: Outcome;

  constructor(outcome: Outcome) {
    super(describe(outcome));
    this.outcome = outcome;
  }
}

export function waitFor(...messages: string[]): never {
  throw new Interruption(waiting(messages));
}

/** Fails until something that was read changes. */
export function refuse(reason: string, message: string): never {
  throw new Interruption({ state: 'failed', reason, message, retry: false });
}

/** The object was changed or removed under a run. The run ends without a word, and another follows. */
export class Superseded extends Error {
  override readonly name = 'Superseded';
}

/** What nobody has classified is worth another try. */
export function outcomeOf(error: unknown): Outcome {
  if (error instanceof Superseded) throw error;
  if (error instanceof Interruption) return error.outcome;
  return { state: 'failed', reason: 'TransientError', message: messageOf(error), retry: true };
}

export function describe(outcome: Outcome): string {
  if (outcome.state === 'done') return '';
  return outcome.state === 'waiting' ? outcome.on.join('\n') : outcome.message;
}
