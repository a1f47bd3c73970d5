import { stringify } from 'yaml';
import type { ServiceType } from '../core/http.ts';
import { newHexId } from '../core/table.ts';
import { grantId, named, roleLadder, type Grant, type Store } from './store.ts';

const password = 'secret';
export const homeRegion = 'RegionOne';

/** User, project and role. */
const projectGrants = [
  ['admin', 'admin', 'admin'],
  ['admin', 'demo', 'admin'],
  ['admin', 'alt_demo', 'admin'],
  ['demo', 'demo', 'member'],
  ['alt_demo', 'alt_demo', 'member'],
  ['service', 'service', 'admin'],
  ['service', 'service', 'service'],
] as const;

export const catalog: Record<
  ServiceType,
  { name: string; type: string; path: string; takesProjectId?: boolean }
> = {
  identity: { name: 'keystone', type: 'identity', path: '/v3' },
  network: { name: 'neutron', type: 'network', path: '' },
  compute: { name: 'nova', type: 'compute', path: '/v2.1', takesProjectId: true },
  volume: { name: 'cinder', type: 'block-storage', path: '/v3', takesProjectId: true },
  image: { name: 'glance', type: 'image', path: '' },
  loadbalancer: { name: 'octavia', type: 'load-balancer', path: '' },
  keymanager: { name: 'barbican', type: 'key-manager', path: '' },
  dns: { name: 'designate', type: 'dns', path: '' },
  objectstore: { name: 'swift', type: 'object-store', path: '/v1/AUTH_$(project_id)s' },
  share: { name: 'manila', type: 'sharev2', path: '/v2', takesProjectId: true },
};

export function seedIdentities(store: Store) {
  const domain_id = 'default';
  store.domains.save({
    id: domain_id,
    name: 'Default',
    description: 'The default domain',
    enabled: true,
    tags: [],
    options: {},
  });
  for (const name of [...roleLadder, 'service']) {
    store.roles.save({
      id: newHexId(),
      name,
      domain_id: null,
      description: null,
      options: { immutable: true },
    });
  }
  for (const name of ['admin', 'service', 'demo', 'alt_demo']) {
    const common = { name, domain_id, enabled: true, options: {} };
    const id = name === 'admin' ? store.adminProjectId : newHexId();
    store.projects.save({ ...common, id, description: '', parent_id: domain_id, is_domain: false, tags: [] });
    store.passwords.set(
      store.users.save({ ...common, id: newHexId(), password_expires_at: null }).id,
      password,
    );
  }

  const idOf = (kind: 'users' | 'projects' | 'roles', name: string) =>
    named(store[kind], name)[0]?.id ?? name;
  const grant = (user: string, role: string, scope: Grant['scope'], scopeId: string) => {
    const ends = {
      scope,
      scopeId,
      actor: 'user' as const,
      actorId: idOf('users', user),
      roleId: idOf('roles', role),
    };
    store.grants.save({ ...ends, id: grantId(ends) });
  };
  for (const [user, project, role] of projectGrants) grant(user, role, 'project', idOf('projects', project));
  grant('admin', 'admin', 'domain', domain_id);
  grant('admin', 'admin', 'system', 'all');
}

export function register(store: Store, region_id: string, which: ServiceType, base: string) {
  const { name, type, path, takesProjectId } = catalog[which];
  const service =
    named(store.services, name)[0] ?? store.services.save({ id: newHexId(), name, type, enabled: true });
  const url = base + path + (takesProjectId && store.profile.projectIdsInCatalog ? '/$(project_id)s' : '');
  store.regions.save({ id: region_id, description: '', parent_region_id: null });
  for (const kind of ['public', 'internal']) {
    store.endpoints.save({
      id: newHexId(),
      service_id: service.id,
      interface: kind,
      url,
      region_id,
      region: region_id,
      enabled: true,
    });
  }
}

export function cloudsYaml(auth_url: string) {
  const cloud = (username: string, project_name?: string) => ({
    region_name: homeRegion,
    identity_api_version: '3',
    auth: {
      auth_url,
      username,
      password,
      user_domain_id: 'default',
      ...(project_name ? { project_name, project_domain_id: 'default' } : { system_scope: 'all' }),
    },
  });
  return stringify({
    clouds: {
      openstack: cloud('demo', 'demo'),
      'openstack-admin': cloud('admin', 'demo'),
      devstack: cloud('demo', 'demo'),
      'devstack-admin-demo': cloud('admin', 'demo'),
      'devstack-admin': cloud('admin', 'admin'),
      'devstack-alt': cloud('alt_demo', 'alt_demo'),
      'devstack-system-admin': cloud('admin'),
    },
  });
}
