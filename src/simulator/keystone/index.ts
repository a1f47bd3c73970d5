import { STATUS_CODES } from 'node:http';
import { ok, type Call, type Fault } from '../core/http.ts';
import { explainAsJsonSchema } from '../core/input.ts';
import type { Service } from '../core/service.ts';
import { assignmentRoutes, assignmentView } from './assignments.ts';
import { blobRoutes } from './blobs.ts';
import { credentialRoutes, credentialView } from './credentials.ts';
import { entityRoutes } from './entities.ts';
import { limitRoutes } from './limits.ts';
import type { Store } from './store.ts';
import { issueToken, tokenRoutes } from './tokens.ts';

const version = ({ base }: Call) => ({
  id: 'v3.14',
  status: 'stable',
  updated: '2020-04-07T00:00:00Z',
  links: [{ rel: 'self', href: `${base}/v3/` }],
  'media-types': [{ base: 'application/json', type: 'application/vnd.openstack.identity-v3+json' }],
});

/** Also the body of every service's 401, which comes from Keystone's middleware. */
export const keystoneError = ({ status, message }: Fault) => ({
  error: { code: status, message, title: STATUS_CODES[status] },
});

export const keystone = (store: Store): Service => ({
  open: {
    'GET ': (call) => ({ status: 300, body: { versions: { values: [version(call)] } } }),
    'GET /v3': (call) => ok({ version: version(call) }),
    'POST /v3/auth/tokens': (call) => issueToken(store, call),
  },
  routes: {
    ...tokenRoutes(store),
    ...entityRoutes(store),
    ...assignmentRoutes(store),
    ...credentialRoutes(store),
    ...blobRoutes(store),
    ...limitRoutes(store),
  },
  explain: explainAsJsonSchema,
  errorBody: keystoneError,
  inventory: () => ({
    domains: store.domains.all(),
    projects: store.projects.all(),
    users: store.users.all(),
    groups: store.groups.all(),
    roles: store.roles.all(),
    regions: store.regions.all(),
    services: store.services.all(),
    endpoints: store.endpoints.all(),
    application_credentials: store.credentials.all().map(credentialView),
    registered_limits: store.registeredLimits.all(),
    limits: store.limits.all(),
    credentials: store.blobs.all().map(({ id, user_id, project_id }) => ({ id, user_id, project_id })),
    group_memberships: store.memberships.all().map((membership) => ({ ...membership })),
    access_rules: store.accessRules.all().map((rule) => ({ ...rule })),
    role_assignments: store.grants.all().map((grant) => ({ id: grant.id, ...assignmentView(grant) })),
  }),
});
