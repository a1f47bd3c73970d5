// What holds up a cluster, a machine or a pool, beside what holds up its children.
import type { Entries } from './entry.ts';

export const CLUSTERS = {
  Paused: {
    outlook: 'stuck',
    says: 'Waiting to be unpaused',
    means: 'See [pause](cluster-api.md#pause).',
    next: 'Remove the annotation cluster.x-k8s.io/paused, or spec.paused of the Cluster.',
  },
  UnsupportedClusterAPI: {
    outlook: 'failed',
    reason: 'UnsupportedClusterAPI',
    says: 'Its {owner} is served only as {apiVersion}, which cannot be read: upgrade Cluster API to {oldest} or later',
    means:
      'Nothing is built or deleted, since a pause could not be seen. See [versions](cluster-api.md#versions).',
    next: 'Upgrade Cluster API to {oldest} or later.',
  },
  NoBootstrapData: {
    outlook: 'stuck',
    says: '{said}',
    means: 'The Machine names no Secret with user data yet.',
    next: "Cluster API's bootstrap provider must write it: see that it runs, and the Machine's conditions.",
  },
  PoolExhausted: {
    outlook: 'stuck',
    says: '{said}',
    means: 'The pool has as many addresses as it may have, and all are lent.',
    next: 'Raise spec.maxIPs of {it}, or delete a claim that holds one of its addresses.',
  },
  Unclassified: {
    outlook: 'working',
    says: '{said}',
    also: ['kind', 'name', 'requestID'],
    means: "The commands say this of a message that comes without causes, such as another controller's.",
  },
} as const satisfies Entries;
