import { z } from 'zod';
import { sortBy } from '../../common/collections.ts';
import { dateTime, immutable, text } from '../../engine/schema.ts';
import { applicationCredentials } from '../../openstack/services/application-credentials.ts';
import { services } from '../../openstack/services/keystone.ts';
import type { Env } from '../definition.ts';
import { diff } from '../diff.ts';
import { description, filterName, name, seen, timeOf } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref, secretRef, type Ref } from '../refs.ts';
import { keystoneId } from './fields.ts';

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
  importId: keystoneId,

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
      accessRules: z.array(accessRule).max(256).optional().describe('The only calls that it may make.'),
      secretRef: secretRef('value').describe(
        'A Secret with the key `value`, which is read once, at creation.',
      ),
      unrestricted: z.boolean().optional().describe('Whether it may create other credentials and trusts.'),
      expiresAt: dateTime().optional().describe('When it stops working. By default it never does.'),
    }),
  ),
  create: async (spec, env) => ({
    user_id: spec.userRef.id,
    name: spec.name,
    description: spec.description,
    secret: spec.secretRef.value.toString(),
    unrestricted: spec.unrestricted,
    expires_at: inUtc(spec.expiresAt),
    roles: spec.roleRefs?.map(({ id }) => ({ id })),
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
  conflicts(spec, found) {
    const asked = {
      name: spec.name,
      description: spec.description ?? '',
      unrestricted: spec.unrestricted ?? false,
      expires_at: inUtc(spec.expiresAt) ?? '',
      access_rules: spec.accessRules?.map(({ method, path }) => ({ method, path })) ?? [],
    };
    return diff({}, asked, { access_rules: [], ...found, expires_at: timeOf(found.expires_at) ?? '' });
  },

  filter: z
    .object({
      userRef: ref('User').describe('Matches a credential of this user.'),
      name: filterName,
      description: text(0, 1024).optional().describe('Matches this description exactly.'),
    })
    .meta({ minProperties: 2 }),
  wanted: (filter) => ({ user_id: filter.userRef.id, name: filter.name, description: filter.description }),

  status: z.object({
    name: seen.text("The name, which is unique among its user's."),
    description: seen.text('The description.'),
    projectID: seen.text('The project in which it acts.'),
    unrestricted: seen.flag('Whether it may create other credentials and trusts.'),
    expiresAt: seen.time('When it stops working.'),
    roles: seen.list('Its roles.', {
      id: seen.text("The role's ID."),
      name: seen.text("The role's name."),
      domainID: seen.text("The role's domain, unless it is global."),
    }),
    accessRules: seen.list('The only calls that it may make.', {
      id: seen.text("The rule's ID."),
      service: seen.text('The type of the service.'),
      method: seen.text('The HTTP method.'),
      path: seen.text('The path.'),
    }),
  }),
  observed: (found) => ({
    name: found.name,
    description: found.description,
    projectID: found.project_id,
    unrestricted: found.unrestricted,
    expiresAt: timeOf(found.expires_at),
    roles: sortBy(found.roles, (role) => role.name).map((role) => ({
      id: role.id,
      name: role.name,
      domainID: role.domain_id,
    })),
    accessRules: sortBy(found.access_rules ?? [], ({ id }) => id).map(({ id, service, method, path }) => ({
      id,
      service,
      method,
      path,
    })),
  }),
  statusId: (found) => found.own_id,

  newborn: () => ({ roles: [], access_rules: [] }),
  deletion: (found) => [['application credential delete', found.own_id]],
});
