import { fail, type Call } from '../core/http.ts';
import type { World } from '../core/service.ts';
import { Table } from '../core/table.ts';

export interface Entity {
  id: string;
  name?: string;
  enabled?: boolean;
  domain_id?: string | null;
  tags?: string[];
  url?: string;
  /** Keystone stores attributes that it does not know. */
  [attribute: string]: unknown;
}

export interface Grant {
  id: string;
  scope: 'project' | 'domain' | 'system';
  scopeId: string;
  actor: 'user' | 'group';
  actorId: string;
  roleId: string;
}

export interface ApplicationCredential extends Entity {
  user_id: string;
  project_id: string;
  secret: string;
  expires_at: string | null;
  unrestricted: boolean | null;
  roles: Entity[];
  access_rules?: AccessRule[];
}

export type AccessRule = Record<'id' | 'service' | 'method' | 'path', string>;

export interface Token {
  userId: string;
  scope?: Pick<Grant, 'scope' | 'scopeId'>;
  credential?: ApplicationCredential;
  methods: string[];
  issuedAt: number;
  expiresAt: number;
}

const missing = (kind: string) => (id: string) => fail(404, `Could not find ${kind}: ${id}.`);

const entities = <Row extends Entity>(kind: string) =>
  new Table<Row>(missing(kind), { name: (row) => row.name?.toLowerCase() ?? null });

export function createStore(world: World) {
  return {
    ...world,
    domains: entities('domain'),
    projects: entities('project'),
    users: entities('user'),
    groups: entities('group'),
    roles: entities('role'),
    regions: entities('region'),
    services: entities('service'),
    endpoints: entities('endpoint'),
    credentials: entities<ApplicationCredential>('Application Credential'),
    accessRules: new Table<AccessRule & { userId: string }>(missing('Access Rule')),
    grants: new Table<Grant>(missing('role assignment'), { actor: (grant) => grant.actorId }),
    memberships: new Table<{ id: string; userId: string; groupId: string }>(missing('membership'), {
      user: (membership) => membership.userId,
    }),
    registeredLimits: new Table<Entity>((id) => fail(404, `Could not find registered limit for ${id}.`)),
    limits: new Table<Entity>((id) => fail(404, `Could not find limit for ${id}.`)),
    /** What `/v3/credentials` holds, such as EC2 keys. */
    blobs: entities('credential'),
    passwords: new Map<string, string>(),
    tokens: new Map<string, Token>(),
  };
}

export type Store = ReturnType<typeof createStore>;

export const named = <Row extends Entity>(table: Table<Row>, name = '') =>
  table.by('name', name.toLowerCase());

export const grantId = ({ scope, scopeId, actor, actorId, roleId }: Omit<Grant, 'id'>) =>
  `${scope === 'system' ? scope : `${scope}s/${scopeId}`}/${actor}s/${actorId}/roles/${roleId}`;

/** Each of these roles implies those after it. */
export const roleLadder = ['admin', 'manager', 'member', 'reader'];

/** The roles that a user holds on a scope: directly, through groups, or by implication. */
export function effectiveRoles(store: Store, userId: string, scopeId: string) {
  const granted = [userId, ...store.memberships.by('user', userId).map(({ groupId }) => groupId)]
    .flatMap((actorId) => store.grants.by('actor', actorId))
    .filter((grant) => grant.scopeId === scopeId)
    .map((grant) => store.roles.get(grant.roleId));
  return withImplied(store, granted);
}

export function withImplied(store: Store, roles: Entity[]) {
  const implied = roles.flatMap(({ name = '' }) =>
    roleLadder.includes(name) ? roleLadder.slice(roleLadder.indexOf(name)) : [],
  );
  return [...new Set([...roles, ...implied.flatMap((name) => named(store.roles, name))])].filter(
    (role) => !role.domain_id,
  );
}

export const deny = (action: string) =>
  fail(403, `You are not authorized to perform the requested action: identity:${action}.`);

export function authorize({ caller }: Call, action: string, allowedAnyway = false) {
  if (!caller.admin && !allowedAnyway) deny(action);
}

export const listBody = (call: Call, key: string, items: unknown[]) => ({
  [key]: items,
  links: { next: null, self: call.base + call.path, previous: null },
});
