import type { Api } from '../api.ts';
import { requireAddressable } from '../chosen-ids.ts';
import { byId, rest, type Collection, type Resource } from '../collection.ts';
import { CloudError } from '../errors.ts';
import { NOVA } from './nova.ts';

/** Nova knows a key pair by its name, among those of one user. That is its `id` here. */
export interface KeyPair extends Resource {
  name: string;
  public_key: string;
  fingerprint: string;
  type?: string;
}

const endpoint = { service: 'compute', path: ['os-keypairs'], microversion: NOVA } as const;
const base = rest<KeyPair>({ ...endpoint, noun: 'key pair', one: 'keypair', many: 'keypairs' });

/** Only what a list shows too. */
function keyed({ name, public_key, fingerprint, type }: KeyPair): KeyPair {
  return { id: name, name, public_key, fingerprint, type };
}

async function listAll(api: Api): Promise<KeyPair[]> {
  return (await api.list<{ keypair: KeyPair }>(endpoint, 'keypairs')).map(({ keypair }) => keyed(keypair));
}

export const keyPairs: Collection<KeyPair> = {
  ...base,
  hasChosenIds: true,
  isPerUser: true,
  uniqueNames: true,
  find: listAll,
  gather: async (api) => byId(await listAll(api)),

  async get(api, name) {
    const found = await base.get(api, name);
    return found && keyed(found);
  },

  async create(api, keypair) {
    requireAddressable(base.noun, keypair.name);
    // An object's name may have a dot, which Nova takes only since this version.
    const request = {
      ...endpoint,
      method: 'POST',
      microversion: { want: '2.92' },
      body: { keypair },
    } as const;
    return keyed((await api.request<{ keypair: KeyPair }>(request)).keypair);
  },

  update(_, { name }) {
    const message = `Nova cannot change key pair ${name}: restore the spec, or delete the object and create it again`;
    return Promise.reject(new CloudError('invalid', message));
  },
};
