import { parse } from 'yaml';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { projects, roles } from '../../src/openstack/services/keystone.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { loopbackConnector } from './cloud.ts';

/** Takes a world's member to a new project, whose quota no other test draws on. Call it before anything is made. */
export async function moveToOwnProject(world) {
  const { adminApi, namespace: name } = world;
  const project = await projects.create(adminApi, { name, domain_id: 'default' });
  const [role] = await roles.find(adminApi, { name: 'member' });
  const path = ['projects', project.id, 'users', (await world.api.scope()).userId, 'roles', role.id];
  await adminApi.request({ service: 'identity', method: 'PUT', path });
  world.afterwards(async () => {
    for (const group of await securityGroups.list(adminApi, { project_id: project.id }))
      await securityGroups.remove(adminApi, group);
    await projects.remove(adminApi, project);
  });

  const { member } = world.cloud;
  const entry = parse(member.cloudsYaml).clouds[member.cloudName];
  const auth = { ...entry.auth, project_name: name };
  member.cloudsYaml = JSON.stringify({ clouds: { [member.cloudName]: { ...entry, auth } } });
  await world.secret('member', { 'clouds.yaml': member.cloudsYaml, cacert: member.cacert });
  world.api.close();
  world.api = loopbackConnector('moorage-test')(parseCredentials(member));
}

export async function setQuota(world, service, limits) {
  const { projectId } = await world.api.scope();
  const [path, key] = service === 'network' ? ['quotas', 'quota'] : ['os-quota-sets', 'quota_set'];
  await world.adminApi.request({ service, method: 'PUT', path: [path, projectId], body: { [key]: limits } });
}
