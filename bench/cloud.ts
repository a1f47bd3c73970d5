// The cloud under measurement, behind the proxy. Each trial has a project of its own.
import { randomBytes } from 'node:crypto';
import { readYaml } from '../src/common/yaml.ts';
import { parseCredentials } from '../src/openstack/connection/credentials.ts';
import { findUserCloud } from '../src/openstack/connection/user-cloud.ts';
import { startSimulator } from '../src/simulator/index.ts';
import { loopbackConnector } from '../test/support/cloud.ts';
import { clearProject, client } from './floor.ts';
import { startProxy } from './proxy.ts';

export const CLOUD_NAME = 'openstack';

const connect = (cloudsYaml, cloudName = CLOUD_NAME) =>
  loopbackConnector('moorage-bench')(parseCredentials({ cloudsYaml, cloudName }));

/** `adminCloud` names an administrator in the user's clouds.yaml. Without it, this is a simulator. */
export async function openCloud(adminCloud, pace = 'realistic') {
  const simulator = adminCloud ? undefined : await startSimulator({ pace });
  const { cloudsYaml } = simulator ?? findUserCloud(adminCloud, process.env);
  const cloudName = adminCloud ?? 'openstack-admin';
  const admin = connect(cloudsYaml, cloudName);
  const keystone = client(admin, 'identity');
  const { auth, region_name } = readYaml(cloudsYaml, 'clouds.yaml')[0].value.clouds[cloudName];
  const urls = [auth.auth_url, ...(await keystone.list('endpoints')).map(({ url }) => url)];
  const proxy = await startProxy(new Set(urls.map((url) => new URL(url).origin)));
  const fileOf = (entry, more = {}) =>
    JSON.stringify({
      clouds: { [CLOUD_NAME]: { region_name, auth: { auth_url: auth.auth_url, ...entry }, ...more } },
    });

  async function newProject() {
    const name = `bench-${randomBytes(4).toString('hex')}`;
    const password = randomBytes(12).toString('hex');
    const project = await keystone.create('project', { name, domain_id: 'default' });
    const user = await keystone.create('user', { name, password, domain_id: 'default' });
    const [role] = await keystone.list('roles', { name: 'member' });
    await keystone.call('PUT', ['projects', project.id, 'users', user.id, 'roles', role.id]);
    const direct = fileOf({ username: name, password, user_domain_id: 'default', project_id: project.id });
    const api = connect(direct);
    // Neutron makes a project's default group at its first use, which is no contender's doing.
    const neutron = client(api, 'network');
    const [defaultGroup] = await neutron.list('security_groups', { project_id: project.id });
    return {
      name,
      /** Its requests pass the proxy by. */
      api,
      cloudsYaml: proxy.disguise(direct),
      connect: () => connect(proxy.disguise(direct)),
      async newApplicationCredential(label) {
        const path = ['users', user.id, 'application_credentials'];
        const reply = await client(api, 'identity').call('POST', path, {
          application_credential: { name: label },
        });
        const { id, secret } = reply.application_credential;
        const entry = { application_credential_id: id, application_credential_secret: secret };
        return proxy.disguise(fileOf(entry, { auth_type: 'v3applicationcredential' }));
      },
      async remove() {
        if (!simulator) {
          await clearProject(api);
          await client(admin, 'network').remove('security_groups', defaultGroup);
          await keystone.remove('users', user);
          await keystone.remove('projects', project);
        }
        api.close();
      },
    };
  }

  return {
    requests: proxy.requests,
    newProject,
    async close() {
      admin.close();
      await proxy.close();
      await simulator?.close();
    },
  };
}
