// Which errors are terminal. v1beta1 shows these, and only these, in `failureReason` and `failureMessage`, and
// Cluster API then gives the machine or cluster up for good.

/** The reason of a False `Ready` condition when the spec can never work as it is. */
export const INVALID_CONFIGURATION = 'InvalidConfiguration';

/** The `failureReason` for the reason of a False `Ready` condition, if that is terminal. */
export function failureReasonOf(reason: unknown, provisioned: boolean): string | undefined {
  switch (reason) {
    case INVALID_CONFIGURATION:
    case 'InvalidMachineSpec':
      return INVALID_CONFIGURATION;
    case 'InstanceDeleted':
      return 'UpdateError';
    case 'InstanceStateError':
      // A server that has run can come back from ERROR, after a failed migration for one.
      return provisioned ? undefined : 'CreateError';
    default:
      return undefined;
  }
}
