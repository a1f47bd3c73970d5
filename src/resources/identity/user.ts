import { z } from 'zod';
import { immutable, rule } from '../../engine/schema.ts';
import { users } from '../../openstack/services/keystone.ts';
import { description, filterName, name, seen, timeOf } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, secretRef } from '../refs.ts';
import {
  domainRef,
  enabled,
  filterDomainRef,
  keystoneId,
  observedInDomain,
  seenEnabled,
  statusInDomain,
  wantedInDomain,
} from './fields.ts';

export const user = defineResource({
  kind: 'User',
  description: 'A Keystone user.',
  collection: users,
  importId: keystoneId,

  spec: rule(
    z.object({
      name,
      description,
      domainRef,
      defaultProjectRef: immutable(ref('Project'))
        .optional()
        .describe('The project that the user signs in to when none is named. This grants no role.'),
      enabled,
      passwordRef: secretRef('password')
        .optional()
        .describe(
          "A Secret with the key `password`. It is set again when it changes, which revokes the user's tokens.",
        ),
    }),
    '!has(oldSelf.passwordRef) || has(self.passwordRef)',
    'passwordRef may not be removed once set',
  ),
  create: (spec) => ({ domain_id: spec.domainRef?.id, default_project_id: spec.defaultProjectRef?.id }),
  desired: (spec) => ({ name: spec.name, description: spec.description, enabled: spec.enabled }),
  resets: { description: '', enabled: true },
  writeOnly: {
    attributes: (spec) => ({ password: spec.passwordRef?.value.toString() }),
    inherited: (status) => status.appliedPasswordRef,
  },

  filter: z.object({ name: filterName, domainRef: filterDomainRef }),
  wanted: wantedInDomain,

  status: z.object({
    ...statusInDomain,
    defaultProjectID: seen.text('The project that the user signs in to when none is named.'),
    enabled: seenEnabled,
    passwordExpiresAt: seen.text('When the password expires, if it does.'),
    appliedPasswordRef: seen.text('The Secret from which the password was last set.'),
  }),
  observed: (found, env) => ({
    ...observedInDomain(found),
    defaultProjectID: found.default_project_id,
    enabled: found.enabled,
    passwordExpiresAt: timeOf(found.password_expires_at),
    appliedPasswordRef: env.sentSecrets[0],
  }),
});
