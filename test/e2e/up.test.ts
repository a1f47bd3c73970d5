// `moorage up`, `down` and `simulate`, as a user runs them. Each `up` and `down` starts a control plane of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findBinaries } from '../../src/local/binaries.ts';
import { readClouds } from '../../src/openstack/connection/clouds-file.ts';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { loopbackConnector, startCloud } from '../support/cloud.ts';
import { eventually } from '../support/eventually.ts';
import { testWithUser } from '../support/user.ts';

const EXAMPLE = ['-f', 'examples/web-server'];

const test = testWithUser();

const CLUSTER = `
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: { name: demo, namespace: team }
spec: { infrastructureRef: { kind: OpenStackCluster, name: demo } }
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: { name: workers, namespace: team }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata: { name: demo, namespace: team }
spec:
  identityRef: { name: production, cloudName: production }
  managedSubnets: [{ cidr: 10.6.0.0/24 }]
---
apiVersion: v1
kind: Secret
metadata: { name: production, namespace: team }
stringData: { clouds.yaml: not for the simulator }
`;

const spare = (networkRef) => `
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Port
metadata: { name: spare }
spec:
  cloudCredentialsRef: { secretName: other, cloudName: other }
  resource: { networkRef: ${networkRef} }
`;

/** With a key that has nothing after it. */
const LAN = spare('web')
  .replace('Port', 'Network')
  .replace('spare', 'lan')
  .replace('networkRef: web', 'tags: ');

const idOf = (label, text) => new RegExp(`✓ ${label} +Available +(\\S+)`).exec(text)[1];

test('up builds the example and a cluster on the simulator, and keeps nothing', async ({ user, expect }) => {
  const cluster = user.write('cluster.yaml', CLUSTER);
  const { code, stdout, stderr } = await user.run('up', ...EXAMPLE, '-f', cluster, '--exit-when-ready');
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/^The cloud is a simulator/);
  expect(stdout).toContain(`${cluster}:18: Secret/production is replaced`);
  expect(stdout).toMatch(/^✓ Server\/web +Available +[\da-f-]{36} +10\.0\.1\.\d+$/m);
  expect(stdout).toMatch(/^· Cluster\/demo\n└─ ✓ OpenStackCluster\/demo +Available/m);
  expect(stdout).not.toContain('\x1b');
  expect(readdirSync(user.env.TMPDIR)).toEqual([]);
  expect(existsSync(join(user.home, 'moorage'))).toBe(false);
});

test('up carries on where it failed, and down deletes it all, with no garbage collector', async ({
  user,
  expect,
  onTestFinished,
}) => {
  const { simulator, member } = await startCloud();
  const api = loopbackConnector('moorage-test')(parseCredentials(member));
  onTestFinished(() => (api.close(), simulator?.close()));
  user.write('clouds.yaml', member.cloudsYaml);
  if (member.cacert) user.env.OS_CACERT = user.write('ca.pem', member.cacert);
  const { etcd, apiServer } = await findBinaries({ env: process.env });
  symlinkSync(etcd, join(user.home, 'etcd'));
  symlinkSync(apiServer, join(user.home, 'kube-apiserver'));
  user.env.KUBEBUILDER_ASSETS = user.home;
  const up = ['up', '--os-cloud', member.cloudName];
  const directory = join(user.home, 'moorage', `cloud-${member.cloudName}`);
  const kept = () => JSON.parse(readFileSync(join(directory, 'state.json'), 'utf8'));

  const failed = await user.run(
    ...up,
    ...EXAMPLE,
    '-f',
    user.write('spare.yaml', spare('lan')),
    '--exit-when-ready',
  );
  expect(failed.stderr).toBe(
    'error: gave up on Port/spare → Network/lan: Network/lan does not exist in the namespace default.\n',
  );
  expect(failed.code).toBe(1);
  const state = kept();
  expect(state).toEqual({ format: 1, ownerId: expect.any(String), place: expect.any(Object) });
  expect(statSync(directory).mode & 0o777).toBe(0o700);

  const second = user.start(...up, '-f', user.write('lan.yaml', LAN));
  await second.says('11 of 11 objects available');
  expect(idOf('Server/web', second.stdout)).toBe(idOf('Server/web', failed.stdout));
  expect(kept()).toEqual(state);
  expect(await user.run(...up)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already running'),
  });

  expect(await user.run('down')).toMatchObject({ code: 0, stderr: '' });
  expect(await second.ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('moorage down asked'),
  });
  const path = ['networks', idOf('Network/web', second.stdout)];
  await expect(api.request({ service: 'network', method: 'GET', path })).rejects.toMatchObject({
    fault: 'missing',
  });
  if (simulator) await eventually(() => expect(simulator.inventory()).toEqual({}));
  expect(readdirSync(join(user.home, 'moorage'))).toEqual([]);
  expect(await user.run('down')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('nothing to delete'),
  });
});

test('after an unfinished down, up waits and builds again, and another project is never used', async ({
  user,
  expect,
  onTestFinished,
}) => {
  const { simulator, member, admin } = await startCloud();
  const api = loopbackConnector('moorage-test')(parseCredentials(member));
  onTestFinished(() => (api.close(), simulator?.close()));
  const leadTo = ({ cloudsYaml, cloudName }) => {
    const entry = readClouds(cloudsYaml, 'clouds.yaml').get(cloudName);
    user.write('clouds.yaml', JSON.stringify({ clouds: { mine: entry } }));
  };
  if (member.cacert) user.env.OS_CACERT = user.write('ca.pem', member.cacert);
  const up = ['up', '--os-cloud', 'mine', '-f', user.write('lan.yaml', LAN)];
  leadTo(member);
  const former = idOf('Network/lan', (await user.run(...up, '--exit-when-ready')).stdout);
  const port = await ports.create(api, { network_id: former });
  expect(await user.run('down', '--timeout', '3s')).toMatchObject({ code: 1 });

  const again = user.start(...up);
  await again.says('are being deleted');
  await ports.remove(api, port);
  await again.says('1 of 1 object available');
  const latter = idOf('Network/lan', again.stdout);
  expect(latter).not.toBe(former);
  again.signal('SIGINT');
  await again.ended;

  leadTo({ ...admin, cloudsYaml: admin.cloudsYaml.replaceAll(/project_name: .*/g, 'project_name: admin') });
  const refused = await user.run(...up, '--exit-when-ready');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('now leads to') });
  expect(await user.run('down')).toMatchObject({ code: 0, stdout: expect.stringContaining('were kept') });
  expect(await networks.get(api, latter)).toBeUndefined();
});

test('without state.json or its objects, down deletes all or says what is left', async ({
  user,
  expect,
  onTestFinished,
}) => {
  const { simulator, member } = await startCloud();
  const api = loopbackConnector('moorage-test')(parseCredentials(member));
  onTestFinished(() => (api.close(), simulator?.close()));
  user.write('clouds.yaml', member.cloudsYaml);
  if (member.cacert) user.env.OS_CACERT = user.write('ca.pem', member.cacert);
  const directory = join(user.home, 'moorage', `cloud-${member.cloudName}`);
  const file = join(directory, 'state.json');
  async function up(name) {
    const manifest = user.write('lan.yaml', LAN.replace('name: lan', `name: ${name}`));
    const { stdout } = await user.run(
      'up',
      '--os-cloud',
      member.cloudName,
      '-f',
      manifest,
      '--exit-when-ready',
    );
    return idOf(`Network/${name}`, stdout);
  }

  const forgotten = await up('forgotten');
  const state = readFileSync(file, 'utf8');
  rmSync(join(directory, 'kubernetes'), { recursive: true });
  expect(await user.run('down')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('lost its objects'),
  });
  const kept = await up('kept');
  writeFileSync(file, '{"form');
  expect(await up('kept')).toBe(kept);
  expect(readFileSync(file, 'utf8')).toBe(state);

  rmSync(file);
  expect(await user.run('down')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`network delete ${forgotten}`),
    stderr: expect.stringContaining('still has 1 resource'),
  });
  expect(await networks.get(api, kept)).toBeUndefined();
  await networks.remove(api, await networks.get(api, forgotten));
  expect(await user.run('down')).toMatchObject({ code: 0, stdout: expect.stringContaining('is deleted') });
  expect(existsSync(directory)).toBe(false);
});

test('a command whose reader has gone does not report success', async ({ user, expect }) => {
  const child = spawn(process.execPath, [user.program.path, 'crds']);
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([141, null]);
});

test('Ctrl-C, even twice and while starting, leaves nothing behind', async ({ user, expect }) => {
  const up = user.start('up', '--exit-when-ready');
  await up.says('Starting kube-apiserver');
  up.signal('SIGINT');
  up.signal('SIGINT');
  expect(await up.ended).toMatchObject({ code: 130, stderr: '' });
  expect(readdirSync(user.env.TMPDIR)).toEqual([]);
});

test('simulate serves a cloud, and up refuses a bad way into it before it starts anything', async ({
  user,
  expect,
}) => {
  const file = join(user.home, 'simulated.yaml');
  const simulate = user.start('simulate', '--clouds-file', file);
  await simulate.says(`OS_CLIENT_CONFIG_FILE=${file}`);
  user.write('clouds.yaml', readFileSync(file, 'utf8').replaceAll('password: secret', 'password: wrong'));
  const refusal = (pattern) => ({ code: 1, stderr: expect.stringMatching(pattern) });
  expect(await user.run('up', '--os-cloud', 'openstack')).toMatchObject(refusal(/Keystone answered 401/));
  expect(await user.run('up', '--os-cloud', 'other')).toMatchObject(refusal(/has no cloud "other"/));
  expect(await user.run('simulate', '--clouds-file', file)).toMatchObject(refusal(/must name a new file/));
  expect(existsSync(join(user.home, 'moorage'))).toBe(false);
  simulate.signal('SIGINT');
  expect(await simulate.ended).toMatchObject({ code: 0 });
  expect(existsSync(file)).toBe(false);
});
