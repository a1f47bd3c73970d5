import { INVALID } from '../causes/entry.ts';
import { entryOf, sentenceOf, type Cause } from '../causes/index.ts';
import { messageOf } from '../common/log.ts';

/** How a run ends. Waiting sets no timer: whatever is waited for has been read, and so will wake the object. */
export type Outcome =
  { state: 'done' } | { state: 'waiting'; causes: readonly Cause[]; message: string } | Failure;

export interface Failure {
  state: 'failed';
  causes: readonly Cause[];
  reason: string;
  message: string;
  retry: boolean;
  notBeforeMs?: number;
}

export const done: Outcome = { state: 'done' };

/** Waiting for all of these, or done if there are none. */
export function waiting(given: readonly Cause[]): Outcome {
  // Two fields may name one object, which is one wait.
  const distinct = new Map(given.toReversed().map((cause) => [sentenceOf(cause), cause]));
  const sentences = [...new Set(given.map(sentenceOf))];
  const causes = sentences.flatMap((sentence) => distinct.get(sentence) ?? []);
  return causes.length > 0 ? { state: 'waiting', causes, message: sentences.join('\n') } : done;
}

/** The first cause's entry gives the reason, and says whether to try again. */
export function failure(cause: Cause, ...more: Cause[]): Failure {
  const { outlook, reason = INVALID } = entryOf(cause);
  const retry = outlook === 'retrying';
  const causes = [cause, ...more];
  const message = causes.map(sentenceOf).join('\n');
  return { state: 'failed', causes, reason: retry ? 'TransientError' : reason, message, retry };
}

export function causesOf(outcome: Outcome): readonly Cause[] {
  return outcome.state === 'done' ? [] : outcome.causes;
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

export function waitFor(...causes: Cause[]): never {
  throw new Interruption(waiting(causes));
}

/** Fails as the cause's entry says: until something that was read changes, or until the next try. */
export function refuse(cause: Cause, ...more: Cause[]): never {
  throw new Interruption(failure(cause, ...more));
}

/** The object was changed or removed under a run. The run ends without a word, and another follows. */
export class Superseded extends Error {
  override readonly name = 'Superseded';
}

/** What nobody has classified is worth another try. */
export function outcomeOf(error: unknown): Outcome {
  if (error instanceof Superseded) throw error;
  if (error instanceof Interruption) return error.outcome;
  return failure({ code: 'Unexpected', said: messageOf(error) });
}

export function describe(outcome: Outcome): string {
  return outcome.state === 'done' ? '' : outcome.message;
}
