import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { created, fail, noContent, ok, type Call, type Routes } from '../core/http.ts';
import { omit, text, unwrap } from '../core/input.ts';
import { equalityMatcher } from '../core/listing.ts';
import { newHexId } from '../core/table.ts';
import { micros, parseTime } from '../core/timeline.ts';
import { withLink } from './entities.ts';
import {
  authorize,
  deny,
  effectiveRoles,
  listBody,
  named,
  type AccessRule,
  type ApplicationCredential,
  type Store,
} from './store.ts';

const schema = z.object({
  name: text.min(1),
  description: z.string().nullish(),
  secret: z.string().nullish(),
  expires_at: z.string().nullish(),
  unrestricted: z.boolean().optional(),
  roles: z.array(z.strictObject({ id: z.string(), name: z.string() }).partial()).nullish(),
  access_rules: z
    .array(
      z.strictObject({
        service: z.string(),
        path: z.string().max(225).startsWith('/'),
        method: z.enum(['POST', 'GET', 'HEAD', 'PATCH', 'PUT', 'DELETE']),
      }),
    )
    .nullish(),
});

export const credentialView = (credential: ApplicationCredential) => ({
  id: credential.id,
  ...omit(credential, ['secret']),
});

/** A user's credentials share their equal rules, which outlive them. */
function accessRule({ accessRules }: Store, userId: string, asked: Omit<AccessRule, 'id'>): AccessRule {
  const known = accessRules
    .all()
    .find(
      (rule) =>
        rule.userId === userId &&
        (['service', 'method', 'path'] as const).every((key) => rule[key] === asked[key]),
    );
  return { id: (known ?? accessRules.save({ id: newHexId(), userId, ...asked })).id, ...asked };
}

function refuseRestricted({ caller }: Call) {
  if (caller.restricted) {
    fail(
      403,
      "Using method 'application_credential' is not allowed for managing additional application credentials.",
    );
  }
}

function expiry(store: Store, given: string) {
  const time = parseTime(given);
  if (Number.isNaN(time)) fail(400, 'Timestamp not in expected format.');
  if (time < store.time.now()) fail(400, "The 'expires_at' must not be before now.");
  return micros(time);
}

function create(store: Store, call: Call, userId: string) {
  const { projectId } = call.caller;
  if (userId !== call.caller.userId) deny('create_application_credential');
  refuseRestricted(call);
  const input = unwrap(call.body, 'application_credential', schema);
  const held = effectiveRoles(store, userId, projectId);
  const roles = (input.roles ?? []).map(({ id, name }) => {
    const role = store.roles.get(id ?? named(store.roles, name)[0]?.id ?? name ?? '');
    return held.includes(role)
      ? role
      : fail(
          400,
          `Invalid application credential: Could not find role assignment with role: ${role.id}, user or group: ${userId}, project, domain, or system: ${projectId}.`,
        );
  });
  if (named(store.credentials, input.name).some((other) => other.user_id === userId)) {
    fail(
      409,
      `Conflict occurred attempting to store application_credential - Duplicate entry found with name ${input.name}.`,
    );
  }
  return store.credentials.save({
    id: newHexId(),
    name: input.name,
    description: input.description ?? null,
    user_id: userId,
    project_id: projectId,
    system: null,
    expires_at: input.expires_at ? expiry(store, input.expires_at) : null,
    unrestricted: input.unrestricted ?? null,
    roles: roles.length > 0 ? roles : held,
    secret: input.secret || randomBytes(64).toString('base64url'),
    ...(input.access_rules?.length && {
      access_rules: input.access_rules.map((rule) => accessRule(store, userId, rule)),
    }),
  });
}

export function credentialRoutes(store: Store): Routes {
  const collection = 'application_credentials';
  const path = `/v3/users/*/${collection}`;
  const view = (call: Call, row: ApplicationCredential) => withLink(call, collection, credentialView(row));
  const find = (call: Call, action: string, userId: string, id: string) => {
    authorize(call, `${action}_application_credential`, userId === call.caller.userId);
    return store.credentials.get(id, (row) => row.user_id === userId);
  };
  return {
    [`POST ${path}`]: (call, userId) =>
      created({ application_credential: withLink(call, collection, create(store, call, userId)) }),
    [`GET ${path}`]: (call, userId) => {
      authorize(call, `list_${collection}`, userId === call.caller.userId);
      const rows = store.credentials
        .all()
        .filter((row) => row.user_id === userId)
        .filter(equalityMatcher(call.query, ['name']));
      return ok(
        listBody(
          call,
          collection,
          rows.map((row) => view(call, row)),
        ),
      );
    },
    [`GET ${path}/*`]: (call, userId, id) =>
      ok({ application_credential: view(call, find(call, 'get', userId, id)) }),
    'GET /v3/users/*/access_rules': (call, userId) => {
      if (userId !== call.caller.userId) deny('list_access_rules');
      const rules = store.accessRules.all().filter((rule) => rule.userId === userId);
      return ok(
        listBody(
          call,
          'access_rules',
          rules.map((rule) => withLink(call, 'access_rules', { id: rule.id, ...omit(rule, ['userId']) })),
        ),
      );
    },
    'DELETE /v3/users/*/access_rules/*': (call, userId, id) => {
      if (userId !== call.caller.userId) deny('delete_access_rule');
      const rule = store.accessRules.get(id, (row) => row.userId === userId);
      if (
        store.credentials.all().some(({ access_rules = [] }) => access_rules.some((used) => used.id === id))
      ) {
        fail(
          403,
          'You are not authorized to perform the requested action: May not delete access rule in use.',
        );
      }
      store.accessRules.delete(rule);
      return noContent;
    },
    [`DELETE ${path}/*`]: (call, userId, id) => {
      refuseRestricted(call);
      store.credentials.delete(find(call, 'delete', userId, id));
      return noContent;
    },
  };
}
