import { fail, noContent, ok, type Call, type Handler, type Routes } from '../core/http.ts';
import { withLink } from './entities.ts';
import { authorize, effectiveRoles, grantId, listBody, type Grant, type Store } from './store.ts';

function grantRoutes(store: Store, scope: Grant['scope'], actor: Grant['actor']): Routes {
  const path = `/v3/${scope === 'system' ? scope : `${scope}s/*`}/${actor}s/*/roles`;

  /** Hands a handler the grant that the path describes, whether or not it exists. */
  const about =
    (action: string, handle: (grant: Grant, call: Call) => ReturnType<Handler>): Handler =>
    (call, ...segments) => {
      authorize(call, action);
      const [scopeId = '', actorId = '', roleId = ''] = scope === 'system' ? ['all', ...segments] : segments;
      if (roleId) store.roles.get(roleId);
      store[`${actor}s`].get(actorId);
      if (scope !== 'system') store[`${scope}s`].get(scopeId);
      const ends = { scope, scopeId, actor, actorId, roleId };
      return handle({ ...ends, id: grantId(ends) }, call);
    };

  const existing = ({ id, roleId, actorId, scopeId }: Grant) =>
    store.grants.find(id) ??
    fail(
      404,
      `Could not find role assignment with role: ${roleId}, user or group: ${actorId}, project, domain, or system: ${scopeId}.`,
    );

  return {
    [`GET ${path}`]: about('list_grants', ({ actorId, scopeId }, call) => {
      const grants = store.grants.by('actor', actorId).filter((grant) => grant.scopeId === scopeId);
      return ok(
        listBody(
          call,
          'roles',
          grants.map(({ roleId }) => withLink(call, 'roles', store.roles.get(roleId))),
        ),
      );
    }),
    [`PUT ${path}/*`]: about('create_grant', (grant) => {
      const { domain_id } = store.roles.get(grant.roleId);
      if (domain_id && scope === 'project' && store.projects.get(grant.scopeId).domain_id !== domain_id) {
        fail(
          403,
          `Project ${grant.scopeId} must be in the same domain as the role ${grant.roleId} being assigned.`,
        );
      }
      store.grants.save(grant);
      return noContent;
    }),
    [`GET ${path}/*`]: about('check_grant', (grant) => existing(grant) && noContent),
    [`DELETE ${path}/*`]: about('revoke_grant', (grant) => {
      store.grants.delete(existing(grant));
      return noContent;
    }),
  };
}

export function assignmentView(
  { scope, scopeId, actor, actorId, roleId }: Grant,
  describe = (_kind: string, id: string): object => ({ id }),
) {
  return {
    scope: { [scope]: scope === 'system' ? { all: true } : describe(scope, scopeId) },
    [actor]: describe(actor, actorId),
    role: describe('role', roleId),
  };
}

function listAssignments(store: Store, call: Call) {
  authorize(call, 'list_role_assignments');
  const given = [...call.query].filter(([key]) => /^(user|group|role|scope)\./.test(key));
  const matches = (grant: Grant) => {
    const ends = {
      [`${grant.actor}.id`]: grant.actorId,
      'role.id': grant.roleId,
      [grant.scope === 'system' ? 'scope.system' : `scope.${grant.scope}.id`]: grant.scopeId,
    };
    return given.every(([key, value]) => ends[key] === value);
  };
  const withName = (_kind: string, id: string): object => {
    const row = [store.users, store.groups, store.projects, store.domains, store.roles]
      .map((table) => table.find(id))
      .find(Boolean);
    return { id, name: row?.name, ...(row?.domain_id && { domain: withName('domain', row.domain_id) }) };
  };
  const views = store.grants
    .all()
    .filter(matches)
    .map((grant) => ({
      ...assignmentView(grant, call.query.has('include_names') ? withName : undefined),
      links: { assignment: `${call.base}/v3/${grant.id}` },
    }));
  return ok(listBody(call, 'role_assignments', views));
}

function membershipRoutes(store: Store): Routes {
  const { memberships, users, groups, projects } = store;
  const membership = (call: Call, action: string, groupId: string, userId: string) => {
    authorize(call, action);
    return { id: `${groups.get(groupId).id}/${users.get(userId).id}`, groupId, userId };
  };
  const projectsOf = (call: Call, userId: string) => {
    authorize(call, 'list_user_projects', userId === call.caller.userId);
    const rows = projects.all().filter(({ id }) => effectiveRoles(store, userId, id).length > 0);
    return ok(
      listBody(
        call,
        'projects',
        rows.map((row) => withLink(call, 'projects', row)),
      ),
    );
  };
  return {
    'PUT /v3/groups/*/users/*': (call, groupId, userId) => {
      memberships.save(membership(call, 'add_user_to_group', groupId, userId));
      return noContent;
    },
    'GET /v3/groups/*/users/*': (call, groupId, userId) =>
      memberships.get(membership(call, 'check_user_in_group', groupId, userId).id) && noContent,
    'DELETE /v3/groups/*/users/*': (call, groupId, userId) => {
      memberships.delete(memberships.get(membership(call, 'remove_user_from_group', groupId, userId).id));
      return noContent;
    },
    'GET /v3/groups/*/users': (call, groupId) => {
      authorize(call, 'list_users_in_group');
      const rows = users.all().filter(({ id }) => memberships.find(`${groups.get(groupId).id}/${id}`));
      return ok(
        listBody(
          call,
          'users',
          rows.map((row) => withLink(call, 'users', row)),
        ),
      );
    },
    'GET /v3/users/*/projects': projectsOf,
    'GET /v3/auth/projects': (call) => projectsOf(call, call.caller.userId),
  };
}

export const assignmentRoutes = (store: Store): Routes =>
  (['project', 'domain', 'system'] as const).reduce<Routes>(
    (routes, scope) => ({
      ...routes,
      ...grantRoutes(store, scope, 'user'),
      ...grantRoutes(store, scope, 'group'),
    }),
    { ...membershipRoutes(store), 'GET /v3/role_assignments': (call) => listAssignments(store, call) },
  );
