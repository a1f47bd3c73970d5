// A role assignment is only a relation. Its key is its path, such as `projects/<ID>/users/<ID>/roles/<ID>`.
import type { Api } from '../api.ts';
import { toQuery, type RelationCollection, type Resource } from '../collection.ts';
import { CloudError, unlessMissing } from '../errors.ts';

/** It has a role, a user or a group, and a project or a domain. */
type Ends = Partial<Record<'role' | 'user' | 'group' | 'project' | 'domain', string>>;
export type RoleAssignment = Resource & Ends;

type End = { id: string } | undefined;

interface Listed {
  role: End;
  user: End;
  group: End;
  scope: { project: End; domain: End; 'OS-INHERIT:inherited_to'?: string };
}

export function assignmentKey({ role, user, group, project, domain }: Ends): string {
  const scope = project ? `projects/${project}` : `domains/${domain}`;
  return `${scope}/${user ? `users/${user}` : `groups/${group}`}/roles/${role}`;
}

function fromKey(id: string): RoleAssignment {
  const [scopes, scope, actors, actor, , role] = id.split('/');
  return {
    id,
    role,
    [actors === 'users' ? 'user' : 'group']: actor,
    [scopes === 'projects' ? 'project' : 'domain']: scope,
  };
}

async function call(api: Api, method: 'GET' | 'PUT' | 'DELETE', key: string): Promise<RoleAssignment> {
  await api.request({ service: 'identity', method, path: key.split('/') });
  return fromKey(key);
}

export const roleAssignments: RelationCollection<RoleAssignment> = {
  noun: 'role assignment',
  idFromEnds: assignmentKey,
  get: (api, key) => unlessMissing(call(api, 'GET', key)),
  async find(api, wanted) {
    const query = toQuery({
      'role.id': wanted.role,
      'user.id': wanted.user,
      'group.id': wanted.group,
      'scope.project.id': wanted.project,
      'scope.domain.id': wanted.domain,
    });
    const path = ['role_assignments'];
    const listed = await api.list<Listed>({ service: 'identity', path, query }, 'role_assignments');
    // What is on the system, or is only for a scope's children to inherit, is another kind of thing.
    return listed
      .filter(({ scope }) => (scope.project ?? scope.domain) && !scope['OS-INHERIT:inherited_to'])
      .map(({ role, user, group, scope: { project, domain } }) =>
        assignmentKey({
          role: role?.id,
          user: user?.id,
          group: group?.id,
          project: project?.id,
          domain: domain?.id,
        }),
      )
      .map(fromKey);
  },
  create: (api, ends) => call(api, 'PUT', assignmentKey(ends)),
  update: () => Promise.reject(new CloudError('unsupported', 'a role assignment cannot be changed')),
  async remove(api, { id }) {
    await call(api, 'DELETE', id);
    return 'gone';
  },
};
