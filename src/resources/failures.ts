import { outcomeOf, type Outcome } from '../engine/outcome.ts';
import { CloudError, isFault } from '../openstack/errors.ts';
import { INVALID } from './messages.ts';

/** What an error means for an object. Only what its own spec or credentials cause is terminal. */
export function cloudOutcomeOf(error: unknown): Outcome {
  if (!(error instanceof CloudError)) return outcomeOf(error);
  const { message, details } = error;
  if (isFault(error, 'invalid', 'unsupported', 'misconfigured')) {
    return { state: 'failed', reason: INVALID, message, retry: false };
  }
  return {
    state: 'failed',
    reason: 'TransientError',
    message,
    retry: true,
    notBeforeMs: details.retryAfterMs,
  };
}
