import { z } from 'zod';
import { dateTime, rule, setOf, text } from '../../../engine/schema.ts';
import { optional, required, stringList } from './fields.ts';

const period = rule(
  text(1, 32),
  "self.matches('^([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$') && duration(self) >= duration('1m')",
  'must be a minute or more, in hours, minutes and seconds: 30 days are 720h',
);

export const workloadCredential = optional(
  z.object({
    rotateEvery: optional(period, 'How old a credential gets before another is made, such as `720h`.'),
    rotateAfter: optional(dateTime(), 'Once this time has come, a credential from before it is replaced.'),
    roles: optional(
      setOf(text(1, 255)).max(32),
      "The names of its roles. By default all that the cluster's identity has. A change makes a new credential.",
    ),
    extraConfig: optional(
      text(0, 16384),
      'Added to the end of `cloud.conf`, where it overrides what is above.',
    ),
  }),
  'Make an application credential for the cloud controller and the CSI driver, and Secrets that hold it. Can be changed.',
);

export const workloadCredentialStatus = optional(
  z.object({
    id: required('Its ID.'),
    issuedAt: dateTime().describe('When it was asked for.'),
    rotatesAt: optional(dateTime(), 'When the next is due.'),
    secretName: required('The Secret with `cloud.conf` and `clouds.yaml`.'),
    resourceSetSecretName: required('The Secret for a ClusterResourceSet to name.'),
    previousIDs: optional(stringList, 'Earlier credentials that have yet to be revoked.'),
  }),
  "The workload cluster's own credential.",
);
