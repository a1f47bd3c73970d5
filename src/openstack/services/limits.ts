// Keystone's unified limits: a default for each resource of a service, and a project's or a domain's own.
import { rest, toQuery, type Resource, type RestCollection } from '../collection.ts';
import { CloudError } from '../errors.ts';
import { afterDescription } from '../marks.ts';

export interface Limited extends Resource {
  service_id: string;
  resource_name: string;
  region_id: string | null;
}

export interface RegisteredLimit extends Limited {
  default_limit: number;
}

export interface Limit extends Limited {
  resource_limit: number;
  project_id: string | null;
  domain_id: string | null;
}

function limitsOf<W extends Limited>(one: string): RestCollection<W> {
  const [noun, many] = [one.replace('_', ' '), `${one}s`];
  const base = rest<W>({ noun, service: 'identity', path: [many], one, many, updateMethod: 'PATCH' });
  const suffix = afterDescription();
  return {
    ...base,
    find: (api, wanted) => base.list(api, toQuery(wanted, ['service_id', 'resource_name'])),
    // Keystone creates them only in lists.
    async create(api, attributes) {
      const reply = await base.call<Record<string, W[]>>(api, 'POST', [], { [many]: [attributes] });
      return reply[many]?.[0] as W;
    },
    marking: { atCreation: [suffix], afterwards: () => [suffix], search: (api) => base.list(api) },
  };
}

export const registeredLimits = limitsOf<RegisteredLimit>('registered_limit');

const base = limitsOf<Limit>('limit');

export const limits: RestCollection<Limit> = {
  ...base,
  // Keystone passes over empty text and zero in an update, and says nothing.
  async update(api, current, changes) {
    const description = changes.description === '' ? ' ' : changes.description;
    const reply = await base.update(api, current, { ...changes, description });
    if (changes.resource_limit !== 0 || reply?.resource_limit === 0) return reply;
    throw new CloudError(
      'invalid',
      'Keystone cannot change a limit to 0, though it can create one: delete the object and create it again',
    );
  },
};
