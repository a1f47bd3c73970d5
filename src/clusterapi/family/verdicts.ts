// How a parent words its conditions.
import type { Statement } from '../../engine/conditions.ts';

export const AUTHENTICATED = 'OpenStackAuthenticationSucceeded';

/** A condition's status, reason and message. */
export type Verdict = Omit<Statement, 'type'>;

export const READY: Verdict = { status: true, reason: 'Ready' };

export const DELETING: Verdict = { status: false, reason: 'Deleting' };

export function notYet(reason: string, message?: string): Verdict {
  return { status: false, reason, message };
}

/** A condition with no verdict stays as it was. */
export function statementsOf(verdicts: Record<string, Verdict | undefined>): Statement[] {
  return Object.entries(verdicts).flatMap(([type, verdict]) => (verdict ? [{ ...verdict, type }] : []));
}
