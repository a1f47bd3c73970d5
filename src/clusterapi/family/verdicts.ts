// How a parent words its conditions, and writes its status.
import type { Cause } from '../../causes/index.ts';
import { withConditions, type Condition, type Statement } from '../../engine/conditions.ts';
import type { Context } from '../../engine/controller.ts';
import { causesOf, describe, waiting, type Outcome } from '../../engine/outcome.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { hasFailed } from './problems.ts';

export const AUTHENTICATED = 'OpenStackAuthenticationSucceeded';
/** Never `InvalidConfiguration`, for which Cluster API would give the object up: what has this can be put right. */
export const OPENSTACK_ERROR = 'OpenStackError';

/** A condition's status, reason and message, with the causes that the message tells of. */
export type Verdict = Omit<Statement, 'type'> & { causes?: readonly Cause[] };

/** By the type of condition. One with no verdict stays as it was. */
export type Verdicts = Record<string, Verdict | undefined>;

export const READY: Verdict = { status: true, reason: 'Ready' };
export const DELETING: Verdict = { status: false, reason: 'Deleting' };

export function notYet(reason: string, why: Outcome | Cause): Verdict {
  const problem = 'code' in why ? waiting([why]) : why;
  return { status: false, reason, message: describe(problem), causes: causesOf(problem) };
}

/** Ready unless there is a problem, whose reason depends on whether it is a failure or a wait. */
export function verdictOn(problem: Outcome | undefined, ifFailed: string, ifWaiting: string): Verdict {
  return problem ? notYet(hasFailed(problem) ? ifFailed : ifWaiting, problem) : READY;
}

export function statementsOf(verdicts: Verdicts): Statement[] {
  return Object.entries(verdicts).flatMap(([type, verdict]) => (verdict ? [{ ...verdict, type }] : []));
}

export function report<Status extends { conditions?: Condition[] }>(
  ctx: Context<KubeObject & { status?: Status }>,
  status: Status,
  verdicts: Verdicts,
): Promise<void> {
  // The conditions of Cluster API's own v1beta1 have no room for a generation.
  const generation = ctx.self.apiVersion.endsWith('/v1beta1') ? undefined : ctx.self.metadata.generation;
  const conditions = withConditions(status.conditions, statementsOf(verdicts), {
    generation,
    now: ctx.clock.now(),
  });
  return ctx.writeStatus({ ...status, conditions });
}
