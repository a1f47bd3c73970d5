import { defined, isList } from '../../common/json.ts';
import { NO_REASON } from '../../engine/conditions.ts';
import { failureReasonOf } from '../api/failure.ts';
import { recordsIn, type Fields } from '../api/paths.ts';

const STATUSES: unknown[] = ['True', 'False'];

/** v1beta2 wants one condition of each type, each with a reason and a message, and has no severity. */
export function conditionsToV1beta2(conditions: unknown): unknown {
  if (!isList(conditions)) return conditions;
  const all = recordsIn(conditions);
  return all
    .filter((condition) => condition === all.find(({ type }) => type === condition.type))
    .map((condition) =>
      defined({
        ...condition,
        status: STATUSES.includes(condition.status) ? condition.status : 'Unknown',
        reason: condition.reason || NO_REASON,
        message: condition.message ?? '',
        severity: undefined,
      }),
    );
}

export function conditionsToV1beta1(conditions: unknown, provisioned: boolean): unknown {
  if (!isList(conditions)) return conditions;
  return recordsIn(conditions).map((condition) =>
    defined({
      ...condition,
      reason: condition.reason || undefined,
      message: condition.message || undefined,
      severity: condition.status === 'False' ? severityOf(condition.reason, provisioned) : undefined,
    }),
  );
}

function severityOf(reason: unknown, provisioned: boolean): string {
  if (failureReasonOf(reason, provisioned)) return 'Error';
  return typeof reason === 'string' && /Failed|Error|Unable/.test(reason) ? 'Warning' : 'Info';
}

/** The v1beta1 failure fields, if the `Ready` condition tells of a terminal error. */
export function failureIn(conditions: unknown, provisioned: boolean): Fields {
  const unready = recordsIn(conditions).find(({ type, status }) => type === 'Ready' && status === 'False');
  const failureReason = failureReasonOf(unready?.reason, provisioned);
  return failureReason ? { failureReason, failureMessage: unready?.message || unready?.reason } : {};
}
