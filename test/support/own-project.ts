import { parse } from 'yaml';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { isFault } from '../../src/openstack/errors.ts';
import { projects, roles } from '../../src/openstack/services/keystone.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import { inventory } from '../../src/resources/survey/inventory.ts';
import { loopbackConnector } from './cloud.ts';

/** A new project for the member, and its clouds.yaml for that. */
export async function ownProject(adminApi, member, name) {
  const api = loopbackConnector('moorage-test')(parseCredentials(member));
  const { userId } = await api.scope().finally(() => api.close());
  const project = await projects.create(adminApi, { name, domain_id: 'default' });
  const [role] = await roles.find(adminApi, { name: 'member' });
  const path = ['projects', project.id, 'users', userId, 'roles', role.id];
  await adminApi.request({ service: 'identity', method: 'PUT', path });
  const entry = parse(member.cloudsYaml).clouds[member.cloudName];
  const auth = { ...entry.auth, project_name: name };
  return {
    cloudsYaml: JSON.stringify({ clouds: { [member.cloudName]: { ...entry, auth } } }),
    remove: async () => {
      for (const group of await securityGroups.list(adminApi, { project_id: project.id }))
        await securityGroups.remove(adminApi, group);
      await projects.remove(adminApi, project);
    },
  };
}

/** All that a project has, as `Kind/name`, but for what it is born with. */
export async function contentsOf(api) {
  const { projectId } = await api.scope();
  const lists = resourceKinds.map(async ({ kind, definition: { collection, commands } }) => {
    // Rules go with their group, and the default group has some.
    if (!commands.existing || kind === 'SecurityGroupRule') return [];
    const all = await inventory(api, collection, projectId).catch((error) =>
      isFault(error, 'unsupported', 'forbidden') ? [] : Promise.reject(error),
    );
    return all.flatMap(({ name = '' }) => (name === 'default' ? [] : `${kind}/${name}`));
  });
  return (await Promise.all(lists)).flat().sort();
}

/** Takes a world's member to a new project, whose quota no other test draws on. Call it before anything is made. */
export async function moveToOwnProject(world) {
  const { member } = world.cloud;
  const { cloudsYaml, remove } = await ownProject(world.adminApi, member, world.namespace);
  world.afterwards(remove);
  member.cloudsYaml = cloudsYaml;
  await world.secret('member', { 'clouds.yaml': member.cloudsYaml, cacert: member.cacert });
  world.api.close();
  world.api = loopbackConnector('moorage-test')(parseCredentials(member));
}

export async function setQuota(world, service, limits) {
  const { projectId } = await world.api.scope();
  const [path, key] = service === 'network' ? ['quotas', 'quota'] : ['os-quota-sets', 'quota_set'];
  await world.adminApi.request({ service, method: 'PUT', path: [path, projectId], body: { [key]: limits } });
}
