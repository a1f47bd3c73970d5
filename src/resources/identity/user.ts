import { z } from 'zod';
import { editOnly, rule } from '../../engine/schema.ts';
import { users } from '../../openstack/services/keystone.ts';
import { description, filterName, name, timeOf } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, secretRef } from '../refs.ts';
import {
  attributesInDomain,
  domainRef,
  enabled,
  enabledAttribute,
  filterDomainRef,
  keystoneId,
  seenEnabled,
  statusInDomain,
  wantedInDomain,
} from './fields.ts';

export const user = defineResource({
  kind: 'User',
  description: 'A Keystone user.',
  collection: users,

  spec: rule(
    z.object({
      name,
      description,
      domainRef,
      defaultProjectRef: editOnly(ref('Project'))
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
  attributes: {
    ...attributesInDomain,
    default_project_id: {
      from: 'defaultProjectRef',
      unset: null,
      actual: (found) => found.default_project_id ?? null,
    },
    enabled: enabledAttribute,
  },

  importing: {
    filter: z.object({ name: filterName, domainRef: filterDomainRef }),
    wanted: wantedInDomain,
    id: keystoneId,
  },

  status: (seen) => ({
    ...statusInDomain,
    defaultProjectID: seen.text(
      'default_project_id',
      'The project that the user signs in to when none is named.',
    ),
    enabled: seenEnabled,
    passwordExpiresAt: seen.text(
      (found) => timeOf(found.password_expires_at),
      'When the password expires, if it does.',
    ),
    appliedPasswordRef: seen.text(
      (_, env) => env.sentSecrets[0],
      'The Secret from which the password was last set.',
    ),
  }),

  changes: {
    writeOnly: {
      attributes: (spec) => ({ password: spec.passwordRef?.value.toString() }),
      inheritedFrom: 'appliedPasswordRef',
    },
  },
  deletion: {
    goesWith: { Domain: 'domainID' },
  },
});
