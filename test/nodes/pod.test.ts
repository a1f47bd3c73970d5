// The release's image and chart on a real kubelet.
import { beforeAll, expect, test } from 'vitest';
import { VERSION } from '../../src/operator/version.ts';
import { loadRelease } from './images.ts';
import { clusterNamed, nameOf } from './kubectl.ts';
import { expectWebhooksThroughout, WEBHOOK_REQUEST } from './load.ts';
import { pathTo, run, until, write } from './programs.ts';
import { isRunning, startSingleNode } from './single-node.ts';

const NAME = 'pod-test';
const CHART = pathTo(`release/moorage-chart-${VERSION}.tgz`);
const cluster = clusterNamed(NAME);
const helm = (namespace, ...args) =>
  run('helm', [`--kubeconfig=${cluster.kubeconfig}`, `--namespace=${namespace}`, ...args]);
const pods = () => cluster.list('pods', '--namespace=first');
const post = (path, body) =>
  cluster.kubectl('create', '--raw', path, '--filename', write('request.json', JSON.stringify(body)));

async function install(namespace, ...flags) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await cluster.apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } }]);
  await helm(namespace, 'install', 'moorage', CHART, ...flags);
  await cluster.untilDeployed();
  await until(() => post(`${WEBHOOK_REQUEST.path}?dryRun=All`, WEBHOOK_REQUEST.body));
}

beforeAll(async () => {
  if (await isRunning(NAME)) return;
  await loadRelease(pathTo('release'));
  await startSingleNode(NAME);
});

test('two replicas run under the restricted profile, and one of them reconciles', async () => {
  await install('first');
  const exec = ['exec', '--namespace=first', 'deployment/moorage', '--', '/nodejs/bin/node'];
  expect(await cluster.kubectl(...exec, '--print', 'process.getuid()')).toBe('65532\n');
  expect(await pods()).toHaveLength(2);

  const spec = { cloudCredentialsRef: { secretName: 'absent', cloudName: 'none' }, resource: {} };
  const apiVersion = 'openstack.k-orc.cloud/v1alpha1';
  await cluster.apply([{ apiVersion, kind: 'Network', metadata: { name: 'waiting' }, spec }]);
  await until(async () => {
    const { status } = await cluster.get('networks.openstack.k-orc.cloud/waiting');
    expect(status.conditions[0].message).toContain('absent');
  });
});

test('a helm upgrade that replaces both pods fails no request', async () => {
  const before = (await pods()).map(nameOf);
  await expectWebhooksThroughout(cluster, 'helm upgrade', async () => {
    await helm('first', 'upgrade', 'moorage', CHART, '--set=args[0]=--observe-period=2m');
    await cluster.untilDeployed();
  });
  expect((await pods()).filter((pod) => before.includes(nameOf(pod)))).toEqual([]);
});

test("an eviction, which is a drain's way to stop a pod, fails no request", async () => {
  const [name] = (await pods()).map(nameOf);
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } };
  await expectWebhooksThroughout(cluster, 'eviction', async () => {
    await post(`/api/v1/namespaces/first/pods/${name}/eviction`, eviction);
    await cluster.untilDeployed();
  });
  expect((await pods()).map(nameOf)).not.toContain(name);
});

test('an uninstall leaves no key, and another namespace can take the CRDs over', async () => {
  const secrets = async () => (await cluster.list('secrets', '--namespace=first')).map(nameOf);
  expect(await secrets()).toContain('moorage-webhook');
  await helm('first', 'uninstall', 'moorage');
  await install('second', '--take-ownership');
  await until(async () => expect(await secrets()).toEqual([]));
});
