import { failure, outcomeOf, type Outcome } from '../engine/outcome.ts';
import { CloudError, type Fault } from '../openstack/errors.ts';

const CODES = {
  unreachable: 'CloudUnreachable',
  throttled: 'Throttled',
  unauthorized: 'CredentialsRefused',
  forbidden: 'Forbidden',
  quota: 'QuotaExceeded',
  conflict: 'CloudConflict',
  missing: 'CloudConflict',
  invalid: 'CloudRefused',
  unsupported: 'Unsupported',
  misconfigured: 'CredentialsUnusable',
} as const satisfies Record<Fault, string>;

/** What an error means for an object. Only what its own spec or credentials cause is terminal. */
export function cloudOutcomeOf(error: unknown): Outcome {
  if (!(error instanceof CloudError)) return outcomeOf(error);
  const { fault, message: said, details } = error;
  const failed = failure({ code: details.particular ?? CODES[fault], said, requestID: details.requestId });
  return failed.retry ? { ...failed, notBeforeMs: details.retryAfterMs } : failed;
}
