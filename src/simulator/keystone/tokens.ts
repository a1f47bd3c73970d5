import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { fail, noContent, ok, type Call, type Caller, type CloudRequest, type Routes } from '../core/http.ts';
import { unwrap } from '../core/input.ts';
import type { Table } from '../core/table.ts';
import { micros, parseTime } from '../core/timeline.ts';
import { catalog as knownServices } from './seed.ts';
import {
  authorize,
  effectiveRoles,
  named,
  withImplied,
  type Entity,
  type Store,
  type Token,
} from './store.ts';

const lifetime = 3_600_000;

const byIdOrName = z.object({ id: z.string(), name: z.string() }).partial();
const inDomain = byIdOrName.extend({ domain: byIdOrName.optional() });
const authSchema = z.object({
  identity: z.object({
    methods: z.array(z.string()),
    password: z.object({ user: inDomain.extend({ password: z.string().optional() }) }).optional(),
    token: z.object({ id: z.string() }).optional(),
    application_credential: byIdOrName.extend({ secret: z.string(), user: inDomain.optional() }).optional(),
  }),
  scope: z
    .union([
      z.literal('unscoped'),
      z.object({ project: inDomain, domain: byIdOrName, system: z.object({ all: z.boolean() }) }).partial(),
    ])
    .optional(),
});
type Auth = z.infer<typeof authSchema>;

export const unauthorized = () => fail(401, 'The request you have made requires authentication.');

const expecting = (what: string, where: string) =>
  fail(
    400,
    `Expecting to find ${what} in ${where}. The server could not comply with the request since it is either malformed or otherwise incorrect. The client is assumed to be in error.`,
  );

const findDomain = ({ domains }: Store, { id, name }: z.infer<typeof byIdOrName>) =>
  (id ? domains.find(id) : named(domains, name)[0]) ?? unauthorized();

function lookUp(
  store: Store,
  table: Table<Entity>,
  kind: string,
  { id, name, domain }: z.infer<typeof inDomain>,
) {
  if (id) return table.find(id) ?? unauthorized();
  const domainId = findDomain(store, domain ?? expecting('domain', kind)).id;
  return named(table, name).find((row) => row.domain_id === domainId) ?? unauthorized();
}

function identify(store: Store, { methods, password, token, application_credential }: Auth['identity']) {
  const [method = ''] = methods;
  if (method === 'password') {
    const given = (password ?? expecting(method, 'identity')).user;
    const { id } = lookUp(store, store.users, 'user', given);
    return given.password && store.passwords.get(id) === given.password ? { userId: id } : unauthorized();
  }
  if (method === 'token') {
    const { userId, expiresAt, credential } = findToken(store, (token ?? expecting(method, 'identity')).id);
    return credential
      ? fail(403, 'Using an application credential token to create another token is not allowed.')
      : { userId, expiresAt };
  }
  if (method !== 'application_credential')
    return fail(401, 'Attempted to authenticate with an unsupported method.');
  const { id, name, user, secret } = application_credential ?? expecting(method, 'identity');
  const ownerId = id ? undefined : lookUp(store, store.users, 'user', user ?? expecting('user', method)).id;
  const credential = id
    ? store.credentials.get(id)
    : named(store.credentials, name).find((row) => row.user_id === ownerId);
  return credential?.secret === secret ? { userId: credential.user_id, credential } : unauthorized();
}

function chooseScope(
  store: Store,
  { scope }: Auth,
  { userId, credential }: Pick<Token, 'userId' | 'credential'>,
): Token['scope'] {
  if (credential) {
    if (scope)
      fail(
        401,
        'Error authenticating with application credential: Application credentials cannot request a scope.',
      );
    return { scope: 'project', scopeId: credential.project_id };
  }
  if (scope === 'unscoped') return undefined;
  if (scope?.project)
    return { scope: 'project', scopeId: lookUp(store, store.projects, 'project', scope.project).id };
  if (scope?.domain) return { scope: 'domain', scopeId: findDomain(store, scope.domain).id };
  if (scope?.system) return { scope: 'system', scopeId: 'all' };
  const scopeId = store.users.get(userId).default_project_id;
  const usable = typeof scopeId === 'string' && effectiveRoles(store, userId, scopeId).length > 0;
  return usable ? { scope: 'project', scopeId } : undefined;
}

function rolesOf(store: Store, { userId, scope, credential }: Token) {
  const held = scope ? effectiveRoles(store, userId, scope.scopeId) : [];
  return credential ? withImplied(store, credential.roles).filter((role) => held.includes(role)) : held;
}

/** A token lasts only as long as all that it rests on. */
function isValid(store: Store, token: Token) {
  const { scope, credential } = token;
  const active = (row?: Entity) =>
    row?.enabled && (!row.domain_id || store.domains.find(row.domain_id)?.enabled);
  return (
    token.expiresAt > store.time.now() &&
    active(store.users.find(token.userId)) &&
    (!credential || store.credentials.holds(credential)) &&
    (!scope || rolesOf(store, token).length > 0) &&
    (!scope || scope.scope === 'system' || active(store[`${scope.scope}s`].find(scope.scopeId)))
  );
}

function findToken(store: Store, id = '') {
  const token = store.tokens.get(id);
  return token && isValid(store, token) ? token : fail(404, 'Failed to validate token');
}

function catalog(store: Store, projectId?: string) {
  const projectPlaceholder = /[$%]\((project|tenant)_id\)s/;
  const usable = store.endpoints
    .all()
    .filter(({ enabled, url = '' }) => enabled && (projectId || !projectPlaceholder.test(url)));
  return store.services
    .all()
    .filter((service) => service.enabled)
    .map(({ id, type, name }) => ({
      id,
      type,
      name,
      endpoints: usable
        .filter((endpoint) => endpoint.service_id === id)
        .map((endpoint) => ({
          id: endpoint.id,
          interface: endpoint.interface,
          region_id: endpoint.region_id,
          region: endpoint.region_id,
          url: endpoint.url?.replace(projectPlaceholder, projectId ?? ''),
        })),
    }));
}

function tokenBody(store: Store, call: Call, token: Token) {
  const { scope, credential } = token;
  const brief = ({ id, name }: Entity) => ({ id, name });
  const withDomain = (row: Entity) => ({
    ...brief(row),
    domain: brief(store.domains.get(row.domain_id ?? '')),
  });
  const projectId = scope?.scope === 'project' ? scope.scopeId : undefined;
  return {
    token: {
      methods: token.methods,
      user: { ...withDomain(store.users.get(token.userId)), password_expires_at: null },
      audit_ids: [randomBytes(16).toString('base64url')],
      issued_at: `${micros(token.issuedAt)}Z`,
      expires_at: `${micros(token.expiresAt)}Z`,
      ...(projectId && { project: withDomain(store.projects.get(projectId)), is_domain: false }),
      ...(scope?.scope === 'domain' && { domain: brief(store.domains.get(scope.scopeId)) }),
      ...(scope?.scope === 'system' && { system: { all: true } }),
      ...(scope && { roles: rolesOf(store, token).map(brief) }),
      ...(scope && !call.query.has('nocatalog') && { catalog: catalog(store, projectId) }),
      ...(credential && {
        application_credential: {
          ...brief(credential),
          restricted: !credential.unrestricted,
          access_rules: credential.access_rules,
        },
      }),
    },
  };
}

export function issueToken(store: Store, call: Call) {
  const auth = unwrap(call.body, 'auth', authSchema);
  const who: Pick<Token, 'userId' | 'credential'> & { expiresAt?: number } = identify(store, auth.identity);
  const issuedAt = store.time.now();
  const credentialEnd = who.credential?.expires_at;
  const token: Token = {
    ...who,
    scope: chooseScope(store, auth, who),
    methods: auth.identity.methods,
    issuedAt,
    expiresAt: Math.min(
      who.expiresAt ?? issuedAt + lifetime,
      credentialEnd ? parseTime(credentialEnd) : Infinity,
    ),
  };
  if (!isValid(store, token)) unauthorized();
  const id = `gAAAAA${randomBytes(48).toString('base64url')}`;
  store.tokens.set(id, token);
  return { status: 201, headers: { 'x-subject-token': id }, body: tokenBody(store, call, token) };
}

/** In an access rule, `*` and `{name}` stand for one segment and `**` for any number. */
function ruleMatches(rule: string, path: string) {
  const pattern = rule.replaceAll(/\*\*|\*|\{\w*\}|[^\w/]/g, (part) =>
    part === '**' ? '.*' : part === '*' || part.length > 1 ? '[^/]+' : `\\${part}`,
  );
  return new RegExp(`^${pattern}$`).test(path);
}

export function authenticate(store: Store, request: CloudRequest): Caller {
  const token = store.tokens.get(request.headers['x-auth-token'] ?? '');
  if (!token || !isValid(store, token)) return unauthorized();
  const { userId, scope, credential } = token;
  const permitted = credential?.access_rules?.some(
    ({ service, method, path }) =>
      service === knownServices[request.service].type &&
      method === request.method &&
      ruleMatches(path, request.path),
  );
  if (permitted === false) unauthorized();
  const roles = rolesOf(store, token).map(({ name = '' }) => name);
  const projectId = scope?.scope === 'project' ? scope.scopeId : '';
  return {
    userId,
    projectId,
    domainId:
      scope?.scope === 'domain' ? scope.scopeId : (store.projects.find(projectId)?.domain_id ?? undefined),
    roles,
    admin: roles.includes('admin'),
    restricted: credential && !credential.unrestricted,
  };
}

export function tokenRoutes(store: Store): Routes {
  const subject = (call: Call, action: string) => {
    const id = call.headers['x-subject-token'] ?? '';
    const token = findToken(store, id);
    authorize(call, action, token.userId === call.caller.userId);
    return { id, token };
  };
  return {
    'GET /v3/auth/tokens': (call) => {
      const { id, token } = subject(call, 'validate_token');
      return { ...ok(tokenBody(store, call, token)), headers: { 'x-subject-token': id } };
    },
    'DELETE /v3/auth/tokens': (call) => {
      store.tokens.delete(subject(call, 'revoke_token').id);
      return noContent;
    },
    'GET /v3/auth/catalog': ({ caller }) => ok({ catalog: catalog(store, caller.projectId) }),
  };
}
