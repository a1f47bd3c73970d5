// The story of docs/getting-started.md, on a real cloud and in a real terminal. Each command is one that the page shows.
import { randomUUID } from 'node:crypto';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse } from 'yaml';
import { readYaml, writeYaml } from '../../src/common/yaml.ts';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { endpoints, services } from '../../src/openstack/services/keystone.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import { inventory } from '../../src/resources/survey/inventory.ts';
import { loopbackConnector, realCloud, startCloud } from '../support/cloud.ts';
import { eventually } from '../support/eventually.ts';
import { ownProject } from '../support/own-project.ts';
import { installProvider } from '../support/tofu.ts';
import { testWithUser } from '../support/user.ts';

const test = testWithUser();
const PAGE = readFileSync('docs/getting-started.md', 'utf8');
/** A conda environment with opentofu and terraform-provider-openstack. */
const { TOFU_PREFIX } = process.env;

function installTofu({ home, env }) {
  Object.assign(env, installProvider(TOFU_PREFIX, home));
  env.PATH = join(TOFU_PREFIX, 'bin') + delimiter + process.env.PATH;
}

/** That old provider knows Cinder only as `volumev3`. Returns the way to take the name out of the catalog again. */
async function aliasCinder(adminApi) {
  const [cinder] = await services.find(adminApi, { type: 'block-storage' });
  const [{ url, region_id }] = await endpoints.find(adminApi, { service_id: cinder.id, interface: 'public' });
  const alias = await services.create(adminApi, { name: 'cinder-for-tofu', type: 'volumev3' });
  await endpoints.create(adminApi, { service_id: alias.id, interface: 'public', url, region_id });
  return () => services.remove(adminApi, alias);
}

test('a stack goes from OpenTofu to Moorage, is changed there, and is taken down', async ({
  user,
  expect,
  skip,
  onTestFinished,
}) => {
  skip(!realCloud || !TOFU_PREFIX, 'it needs the lab, and TOFU_PREFIX');
  const connect = loopbackConnector('moorage-test');
  const cloud = await startCloud();
  const adminApi = connect(parseCredentials(cloud.admin));
  const { cloudsYaml, remove } = await ownProject(adminApi, cloud.member, `story-${randomUUID()}`);
  const api = connect(parseCredentials({ ...cloud.member, cloudsYaml }));
  onTestFinished(() => remove().finally(() => [api, adminApi].forEach((each) => each.close())));
  onTestFinished(await aliasCinder(adminApi));
  user.write(
    'clouds.yaml',
    writeYaml([{ clouds: { mine: parse(cloudsYaml).clouds[cloud.member.cloudName] } }]),
  );
  user.env.OS_CLOUD = 'mine';
  installTofu(user);
  cpSync('examples/from-terraform', user.home, { recursive: true });

  function enter(line) {
    expect(PAGE).toContain(line);
    return user.enter(line);
  }
  async function finish(command, code = 0) {
    const ended = await command.ended;
    expect(ended.code, ended.stdout).toBe(code);
    return ended.stdout;
  }
  const file = join(user.home, 'shop.yaml');
  const edit = (change) =>
    user.write(
      'shop.yaml',
      writeYaml(change(readYaml(readFileSync(file, 'utf8'), file).map(({ value }) => value))),
    );
  const setFlavor = (flavorRef) =>
    edit((objects) => {
      const { spec } = objects.find(({ kind }) => kind === 'Server');
      Object.assign(spec, {
        resource: { ...spec.resource, flavorRef },
        managedOptions: { allowDisruption: ['Resize'] },
      });
      return objects;
    });
  const server = async () => servers.get(api, (await servers.find(api, { name: 'web' }))[0].id);
  const { projectId } = await api.scope();
  async function census() {
    const kinds = resourceKinds.filter(({ kind }) =>
      /^(Network|Subnet|Port|SecurityGroup|Server|Volume|LoadBalancer|Pool|Member)$/.test(kind),
    );
    const all = await Promise.all(
      kinds.map(({ definition }) => inventory(api, definition.collection, projectId)),
    );
    return kinds.flatMap(({ kind }, n) =>
      all[n].flatMap(({ name }) => (name === 'default' ? [] : `${kind}/${name}`)),
    );
  }

  await finish(user.enter('tofu init && tofu apply -auto-approve'));
  const built = await census();
  await finish(enter('moorage import --from-state terraform.tfstate --removed-to removed.tf > shop.yaml'));
  expect(await finish(enter('moorage validate -f shop.yaml'))).toContain('10 objects, 0 errors');
  expect(await finish(enter('moorage plan -f shop.yaml'), 2)).toContain('Plan: 10 to adopt.');
  await finish(enter('moorage up -f shop.yaml --os-cloud mine --exit-when-ready'));
  expect(await finish(enter('moorage plan -f shop.yaml'))).toContain('No change: 10 unchanged.');
  rmSync(join(user.home, 'shop.tf'));
  await finish(user.enter('tofu apply -auto-approve'));
  expect((await finish(user.enter('tofu state list'))).trim()).toBe('');
  expect(await census()).toEqual(built);

  const first = await server();
  const up = enter('moorage up -f shop.yaml --os-cloud mine');
  await up.says('10 of 10 objects available');
  setFlavor('name:m1.smal');
  await up.says('Did you mean name:m1.small?');
  expect(await finish(enter('moorage why server/web'))).toContain('spec.resource.flavorRef of Server/web');
  setFlavor('name:m1.small');
  await up.says('Go on? [y/N]');
  up.type('y\n');
  await eventually(
    async () =>
      expect(await server()).toMatchObject({
        id: first.id,
        status: 'ACTIVE',
        flavor: { original_name: 'm1.small' },
      }),
    { timeout: 240_000 },
  );
  up.type('\x03');
  await finish(up);

  edit((objects) => objects.filter(({ metadata }) => metadata.name !== 'backend-1'));
  const change = enter('moorage up -f shop.yaml --replace server/web --prune --exit-when-ready');
  await change.says('Go on? [y/N]');
  expect(change.stdout).toMatch(/replace Server\/web[^]*volumes are kept[^]*delete Member\/backend-1/);
  change.type('y\n');
  await finish(change);
  const second = await server();
  expect(second.id).not.toBe(first.id);
  expect(await volumes.find(api, { name: 'data' })).toMatchObject([
    { id: first['os-extended-volumes:volumes_attached'][0].id, attachments: [{ server_id: second.id }] },
  ]);
  expect((await census()).sort()).toEqual(built.filter((label) => label !== 'Member/backend-1').sort());

  const down = enter('moorage down');
  await down.says('[y/N]');
  down.type('y\n');
  await finish(down);
  expect(await census()).toEqual([]);
});
