// Keystone's collections. It has no filter by ID, so each resource is looked at by itself.
import { rest, toQuery, type Resource, type RestCollection } from '../collection.ts';
import { afterDescription, insteadOfDescription, inTags } from '../marks.ts';
import { tagQuery } from '../searches.ts';

export interface KeystoneResource extends Resource {
  enabled?: boolean;
  /** Null for a global role. */
  domain_id?: string | null;
}

export interface User extends KeystoneResource {
  default_project_id?: string | null;
  password_expires_at?: string | null;
}

export interface CatalogService extends KeystoneResource {
  type: string;
}

export interface CatalogEndpoint extends KeystoneResource {
  service_id: string;
  interface: string;
  url: string;
}

const MAX_TAGS = 80;
const MAX_ROLE_DESCRIPTION = 255;

/** `filters` are the attributes that it can list by. A description is never one, since it may end in a mark. */
function keystone<W extends KeystoneResource>(
  noun: string,
  filters: readonly string[],
  maxDescription = Infinity,
): RestCollection<W> {
  const many = `${noun}s`;
  const base = rest<W>({ noun, service: 'identity', path: [many], one: noun, many, updateMethod: 'PATCH' });
  const suffix = afterDescription(maxDescription);
  return {
    ...base,
    find: (api, wanted) => base.list(api, { ...toQuery(wanted, filters), ...tagQuery(wanted) }),
    // A domain's roles, and the users and groups of a domain with its own backend, are listed only by domain.
    homeOf: ({ domain_id }) => (typeof domain_id === 'string' ? domain_id : ''),
    marking: {
      atCreation: [suffix, insteadOfDescription],
      afterwards: () => [suffix],
      search: (api, _, domain) => base.list(api, { domain_id: domain || undefined }),
    },
  };
}

const IN_DOMAIN = ['name', 'domain_id'];

export const domains = keystone('domain', ['name', 'enabled']);
export const users = keystone<User>('user', IN_DOMAIN);
export const groups = keystone('group', IN_DOMAIN);
export const roles = keystone('role', IN_DOMAIN, MAX_ROLE_DESCRIPTION);
export const services = keystone<CatalogService>('service', ['name', 'type']);
export const endpoints = keystone<CatalogEndpoint>('endpoint', ['service_id', 'interface']);

const inTagsOrDescription = [inTags(MAX_TAGS), afterDescription()];

export const projects: RestCollection<KeystoneResource> = {
  ...keystone('project', IN_DOMAIN),
  marking: {
    atCreation: inTagsOrDescription,
    afterwards: () => inTagsOrDescription,
    // Not by tag: a project whose tags are full has its mark in its description.
    search: (api, _, domain) => projects.list(api, { domain_id: domain || undefined }),
  },
};
