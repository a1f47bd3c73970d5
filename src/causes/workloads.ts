// What holds up the work that concerns a workload cluster: reading its API, and its own credential.
import type { Entries } from './entry.ts';

export const WORKLOADS = {
  WorkloadAPIFailed: {
    outlook: 'retrying',
    says: 'Cannot read the API of the workload cluster: {said}',
    means: 'It did not answer within five seconds, or answered with an error.',
    next: "See that the operator can reach the cluster's endpoint.",
  },
  KubeconfigUnusable: {
    outlook: 'failed',
    says: 'Secret/{secretName} cannot be used to read the workload cluster: {problem}',
    means:
      'Moorage takes an https server in a network that it may dial, and a certificate or a token that is in the Secret itself.',
    next: 'Correct Secret/{secretName}, or the networks that the operator may dial.',
  },
} as const satisfies Entries;
