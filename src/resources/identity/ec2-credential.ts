import { z } from 'zod';
import { NOT_READY } from '../../causes/index.ts';
import { waitFor } from '../../engine/outcome.ts';
import { immutable, text } from '../../engine/schema.ts';
import { ec2Credentials, fingerprintOf, keysOf } from '../../openstack/services/ec2-credentials.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { keystoneId } from './fields.ts';

export const ec2Credential = defineResource({
  kind: 'EC2Credential',
  group: 'openstack.moorage.dev',
  description:
    'An access key and a secret key for the S3 API, written to a Secret. To rotate them, make another.',
  columns: [{ name: 'Secret', jsonPath: '.spec.resource.secretName', description: 'Where its keys are.' }],
  collection: ec2Credentials,

  spec: z.object({
    userRef: immutable(ref('User'))
      .optional()
      .describe("Its user, whom only an admin may choose. It defaults to the credentials' user."),
    projectRef: immutable(ref('Project'))
      .optional()
      .describe("The project in which it acts. It defaults to the credentials' project."),
    secretName: text(1, 253)
      .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/)
      .describe(
        'The Secret to make, with the keys `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`. It goes with this object, and so does one that was named earlier. One that was not made for this object is never written.',
      ),
  }),
  attributes: { user_id: 'userRef', project_id: 'projectRef' },

  importing: {
    filter: z.object({
      userRef: ref('User').optional().describe('Matches a credential of this user.'),
      projectRef: ref('Project').optional().describe('Matches a credential for this project.'),
      accessKey: text(1, 255).optional().describe('Matches this access key.'),
    }),
    wanted: (filter) => ({
      user_id: filter.userRef?.id,
      project_id: filter.projectRef?.id,
      access: filter.accessKey,
    }),
    id: keystoneId,
  },

  status: (seen) => ({
    userID: seen.text('user_id', 'Its user.'),
    projectID: seen.text('project_id', 'The project in which it acts.'),
    accessKey: seen.text('access', 'The access key, which names it and is no secret.'),
  }),

  state: {
    id: (found) => found.own_id,
  },
  creation: {
    async request(_, { api }) {
      const { userId, projectId } = await api.scope();
      return { user_id: userId, project_id: projectId || undefined };
    },
  },
  changes: {
    output: {
      secretName: (spec) => spec.secretName,
      isCurrent: (textOf, { fingerprint }) =>
        fingerprint ===
        fingerprintOf({ access: textOf('AWS_ACCESS_KEY_ID'), secret: textOf('AWS_SECRET_ACCESS_KEY') }),
      async contents({ id }, { api }) {
        const { access, secret } = (await keysOf(api, id)) ?? waitFor(NOT_READY);
        return { AWS_ACCESS_KEY_ID: access, AWS_SECRET_ACCESS_KEY: secret };
      },
    },
  },
  deletion: {
    goesWith: { User: 'userID', Project: 'projectID' },
  },

  commands: {
    predict: (_, unknown) => ({ own_id: unknown.id }),
    deletion: (found) => [['credential delete', found.own_id]],
  },
});
