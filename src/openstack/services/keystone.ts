// Keystone's collections. It has no filter by ID, so each resource is looked at by itself.
import { rest, toQuery, type Resource, type RestCollection } from '../collection.ts';
import { afterDescription, insteadOfDescription, inTags, type Slot } from '../marks.ts';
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
  region_id?: string | null;
}

const MAX_TAGS = 80;
const MAX_ROLE_DESCRIPTION = 255;

/** `filters` are the attributes that it can list by. A description is never one, since it may end in a mark. */
function keystone<W extends KeystoneResource>(noun: string, filters: readonly string[]): RestCollection<W> {
  const many = `${noun}s`;
  const base = rest<W>({ noun, service: 'identity', path: [many], one: noun, many, updateMethod: 'PATCH' });
  const suffix = afterDescription();
  return {
    ...base,
    find: (api, wanted) => base.list(api, { ...toQuery(wanted, filters), ...tagQuery(wanted) }),
    marking: { atCreation: [suffix], afterwards: () => [suffix], search: (api) => base.list(api) },
  };
}

/** What has a name that is unique in its domain. Its mark counts only there, as others' do in their project. */
function inDomain<W extends KeystoneResource>(
  noun: string,
  slots: readonly Slot[] = [afterDescription()],
): RestCollection<W> {
  const base = keystone<W>(noun, ['name', 'domain_id']);
  return {
    ...base,
    uniqueNames: true,
    homeOf: ({ domain_id }, scope) =>
      typeof domain_id === 'string' ? domain_id : (scope.domainId ?? 'default'),
    projectOf: (resource) => resource.domain_id ?? '',
    marking: {
      atCreation: [...slots, insteadOfDescription],
      afterwards: () => slots,
      search: (api, _, domain) => base.list(api, { domain_id: domain || undefined }),
    },
  };
}

export const domains: RestCollection<KeystoneResource> = {
  ...keystone('domain', ['name', 'enabled']),
  uniqueNames: true,
};
export const projects = inDomain('project', [inTags(MAX_TAGS), afterDescription()]);
export const users = inDomain<User>('user');
export const groups = inDomain('group');
export const services = keystone<CatalogService>('service', ['name', 'type']);
export const endpoints = keystone<CatalogEndpoint>('endpoint', ['service_id', 'interface', 'region_id']);

export const roles: RestCollection<KeystoneResource> = {
  ...inDomain('role', [afterDescription(MAX_ROLE_DESCRIPTION)]),
  // A role without a domain is global.
  homeOf: ({ domain_id }) => (typeof domain_id === 'string' ? domain_id : ''),
};
