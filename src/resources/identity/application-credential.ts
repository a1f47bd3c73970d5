import { z } from 'zod';
import { sortBy, unlessEmpty } from '../../common/collections.ts';
import { dateTime, immutable, text } from '../../engine/schema.ts';
import { applicationCredentials } from '../../openstack/services/application-credentials.ts';
import { services } from '../../openstack/services/keystone.ts';
import { mismatch } from '../attributes.ts';
import type { Env } from '../env.ts';
import { description, filterName, name, timeOf } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, secretRef, type Ref } from '../refs.ts';
import { describedAttributes, keystoneId } from './fields.ts';

const accessRule = z
  .object({
    serviceRef: ref('Service').optional().describe('The service that may be called.'),
    method: z
      .enum(['CONNECT', 'DELETE', 'GET', 'HEAD', 'OPTIONS', 'PATCH', 'POST', 'PUT', 'TRACE'])
      .optional()
      .describe('The HTTP method that may be used.'),
    path: text(0, 1024)
      .optional()
      .describe('The path that may be called. `*` is one segment, and `**` many.'),
  })
  .meta({ minProperties: 1 });

/** From the object where there is one: only an admin may ask Keystone about a service. */
async function typeOf(service: Ref, env: Env): Promise<unknown> {
  return service.observed?.type ?? (await env.read(services, service.id))?.type;
}

/** Keystone has whole seconds, in UTC. */
const inUtc = (time: string | undefined) => timeOf(time && new Date(time).toISOString());

export const applicationCredential = defineResource({
  kind: 'ApplicationCredential',
  description: 'A Keystone application credential. It cannot be changed: to rotate its secret, make another.',
  collection: applicationCredentials,

  spec: immutable(
    z.object({
      name,
      description,
      userRef: ref('User').describe('Its user. Keystone lets users create credentials only for themselves.'),
      roleRefs: z
        .array(ref('Role'))
        .max(256)
        .optional()
        .describe("Its roles. By default it has all of the user's."),
      roleNames: z
        .array(text(1, 255))
        .max(256)
        .optional()
        .describe('Further roles, by name. Unlike `roleRefs`, these need no right to read roles.'),
      accessRules: z.array(accessRule).max(256).optional().describe('The only calls that it may make.'),
      secretRef: secretRef('value').describe(
        'A Secret with the key `value`, which is read once, at creation.',
      ),
      unrestricted: z.boolean().optional().describe('Whether it may create other credentials and trusts.'),
      expiresAt: dateTime().optional().describe('When it stops working. By default it never does.'),
    }),
  ),
  attributes: {
    user_id: 'userRef',
    ...describedAttributes,
    unrestricted: { from: 'unrestricted', unset: false },
    expires_at: {
      from: 'expiresAt',
      value: (spec) => inUtc(spec.expiresAt),
      unset: null,
      actual: (found) => timeOf(found.expires_at) ?? null,
    },
  },

  importing: {
    filter: z
      .object({
        userRef: ref('User').describe('Matches a credential of this user.'),
        name: filterName,
        description: text(0, 1024).optional().describe('Matches this description exactly.'),
      })
      .meta({ minProperties: 2 }),
    wanted: (filter) => ({ user_id: filter.userRef.id, name: filter.name, description: filter.description }),
    id: keystoneId,
  },

  status: (seen) => ({
    name: seen.text('name', "The name, which is unique among its user's."),
    description: seen.text('description', 'The description.'),
    userID: seen.text('user_id', 'Its user.'),
    projectID: seen.text('project_id', 'The project in which it acts.'),
    unrestricted: seen.flag('unrestricted', 'Whether it may create other credentials and trusts.'),
    expiresAt: seen.time('expires_at', 'When it stops working.'),
    roles: seen.list(
      (found) => sortBy(found.roles, (role) => role.name),
      'Its roles.',
      (role) => ({
        id: role.text('id', "The role's ID."),
        name: role.text('name', "The role's name."),
        domainID: role.text('domain_id', "The role's domain, unless it is global."),
      }),
    ),
    accessRules: seen.list(
      (found) => sortBy(found.access_rules ?? [], ({ id }) => id),
      'The only calls that it may make.',
      (allowed) => ({
        id: allowed.text('id', "The rule's ID."),
        service: allowed.text('service', 'The type of the service.'),
        method: allowed.text('method', 'The HTTP method.'),
        path: allowed.text('path', 'The path.'),
      }),
    ),
  }),

  state: {
    id: (found) => found.own_id,
  },
  creation: {
    request: async (spec, env) => ({
      secret: spec.secretRef.value.toString(),
      roles: unlessEmpty([
        ...(spec.roleRefs ?? []).map(({ id }) => ({ id })),
        ...(spec.roleNames ?? []).map((role) => ({ name: role })),
      ]),
      access_rules:
        spec.accessRules &&
        (await Promise.all(
          spec.accessRules.map(async ({ serviceRef, ...call }) => ({
            ...call,
            service: serviceRef && (await typeOf(serviceRef, env)),
          })),
        )),
    }),
    namesake: (spec) => ({ user_id: spec.userRef.id, name: spec.name }),
    compare({ accessRules = [], roleRefs = [], roleNames = [] }, found) {
      const calls = accessRules.map(({ method, path }) => ({ method, path }));
      // Keystone adds the roles that those asked for imply.
      const lacking = roleRefs.flatMap(({ knownId }) =>
        knownId === undefined || found.roles.some(({ id }) => id === knownId) ? [] : knownId,
      );
      return [
        ...mismatch('accessRules', {
          field: 'access_rules',
          desired: calls,
          actual: found.access_rules ?? [],
        }),
        ...lacking.flatMap((id) => mismatch('roleRefs', { field: 'roles', desired: id, actual: null })),
        ...roleNames
          .filter((role) => !found.roles.some((held) => held.name.toLowerCase() === role.toLowerCase()))
          .flatMap((role) => mismatch('roleNames', { field: 'roles', desired: role, actual: null })),
      ];
    },
  },
  deletion: {
    goesWith: { User: 'userID', Project: 'projectID', Role: 'roles' },
  },

  commands: {
    predict: () => ({ roles: [], access_rules: [] }),
    deletion: (found) => [['application credential delete', found.own_id]],
  },
});
