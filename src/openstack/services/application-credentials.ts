// An application credential is reached only through its user, so its key is `<user ID>/<its own ID>`.
import type { Api, Query } from '../api.ts';
import { rest, toQuery, type Collection, type Resource } from '../collection.ts';
import { CloudError, isFault } from '../errors.ts';
import { users } from './keystone.ts';
import { markedPerUser } from './user-credentials.ts';

export interface ApplicationCredential extends Resource {
  /** The ID as Keystone knows it. */
  own_id: string;
  user_id: string;
  project_id?: string | null;
  unrestricted: boolean;
  expires_at: string | null;
  roles: { id: string; name: string; domain_id?: string | null }[];
  access_rules?: { id: string; path: string; method: string; service: string }[];
}

/** The reply to a create repeats the secret. */
type Reply = Omit<ApplicationCredential, 'own_id' | 'user_id' | 'unrestricted'> & {
  user_id?: string;
  unrestricted: boolean | null;
  secret?: string;
};

const noun = 'application credential';

function ofUser(user: string) {
  const [one, many] = ['application_credential', 'application_credentials'];
  return rest<Reply>({ noun, service: 'identity', path: ['users', user, many], one, many });
}

function keyed(user: string, whole: Reply): ApplicationCredential {
  const { secret: _secret, user_id = user, ...reply } = whole;
  return {
    ...reply,
    id: `${user_id}/${reply.id}`,
    own_id: reply.id,
    user_id,
    unrestricted: Boolean(reply.unrestricted),
  };
}

async function list(api: Api, user: string, query?: Query) {
  return (await ofUser(user).list(api, query)).map((reply) => keyed(user, reply));
}

async function get(api: Api, user: string, id: string) {
  const reply = await ofUser(user).get(api, id);
  return reply && keyed(user, reply);
}

function unlessForbidden<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => (isFault(error, 'forbidden') ? undefined : Promise.reject(error)));
}

/** With only its own ID to go by, it is most likely ours. Otherwise every user that we can see is asked. */
async function locate(api: Api, id: string) {
  const own = await unlessForbidden(get(api, (await api.scope()).userId, id));
  if (own) return own;
  for (const user of (await unlessForbidden(users.list(api))) ?? []) {
    const found = await unlessForbidden(get(api, user.id, id));
    if (found) return found;
  }
  return undefined;
}

export const applicationCredentials: Collection<ApplicationCredential> = {
  noun,
  uniqueNames: true,
  get(api, key) {
    const [user = '', id] = key.split('/');
    return id === undefined ? locate(api, key) : get(api, user, id);
  },
  async find(api, wanted) {
    const user = typeof wanted.user_id === 'string' ? wanted.user_id : (await api.scope()).userId;
    return list(api, user, toQuery(wanted, ['name']));
  },
  async create(api, { user_id, ...attributes }) {
    const user = String(user_id);
    return keyed(user, (await ofUser(user).create(api, attributes)) as Reply);
  },
  update: () => Promise.reject(new CloudError('unsupported', `an ${noun} cannot be changed`)),
  async remove(api, credential) {
    const { user_id, own_id, access_rules = [] } = credential;
    await ofUser(user_id).remove(api, { ...credential, id: own_id });
    // Keystone keeps access rules for ever. It refuses to delete one that another credential shares.
    await Promise.allSettled(
      access_rules.map(({ id }) => users.call(api, 'DELETE', [user_id, 'access_rules', id])),
    );
    return 'gone';
  },
  ...markedPerUser(list),
};
