// `moorage migrate` on a cluster of its own, there and back. Each test goes on from the one before.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { apply } from '../../src/cli/migrate/apply.ts';
import { check } from '../../src/cli/migrate/check.ts';
import { isOurs, kindOf, objectsOf, readCrds } from '../../src/cli/migrate/crds.ts';
import { capoWebhooks, deploymentsOf, operatorOf, scale } from '../../src/cli/migrate/peers.ts';
import { Hopeless } from '../../src/cli/migrate/progress.ts';
import { revert } from '../../src/cli/migrate/revert.ts';
import { terminalOf } from '../../src/cli/shared/terminal.ts';
import { openStackClusters, openStackServers } from '../../src/clusterapi/api/kinds.ts';
import { customResourceDefinitions } from '../../src/engine/crd.ts';
import { loadKubeConfig } from '../../src/kube/config.ts';
import { secrets } from '../../src/kube/objects.ts';
import { pathOf } from '../../src/kube/verbs.ts';
import { readClouds } from '../../src/openstack/connection/clouds-file.ts';
import { images } from '../../src/openstack/services/images.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { installApis } from '../../src/operator/apis.ts';
import { v1beta1 } from '../support/capi.ts';
import { installClusterApi } from '../support/capi-crds.ts';
import { leaveClusterAsCapoDoes } from '../support/capo-cluster.ts';
import { startBareCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { startKubelet } from '../support/kubelet.ts';
import { leaveAsOrc, leaveStackAsOrcDoes } from '../support/orc.ts';
import { installPeers } from '../support/peers.ts';
import { buildProgram } from '../support/replica.ts';
import { World } from '../support/world.ts';

const IMAGE = 'moorage.invalid/moorage:1';
/** Nothing here restarts an operator that loses its Lease on a busy machine. */
const PATIENT_LEASE = ['--leader-elect-lease-duration=5m', '--leader-elect-renew-deadline=4m'];
let site, client, program, world, stopKubelet, crdsBefore, cloudBefore, directory;

beforeAll(async () => {
  [site, program] = await Promise.all([startBareCluster(), buildProgram()]);
  ({ client } = site);
  directory = join(site.directory, 'copy');
  const [peers] = await Promise.all([
    installPeers(client, ['--sync-period', '15m']),
    installClusterApi(client),
  ]);
  world = await World.create({ kubeconfig: site.kubeconfig, simulator: {} });
  await world.operator.stop();
  const kube = await loadKubeConfig({ KUBECONFIG: site.kubeconfig });
  async function moorage({ args }) {
    const flags = args.slice(1).filter((flag) => !/bind-address|webhook/.test(flag));
    const replica = await program.run(kube, [
      ...flags,
      ...PATIENT_LEASE,
      '--webhook-url=https://127.0.0.1:0',
    ]);
    return () => replica.kill('SIGTERM');
  }
  stopKubelet = startKubelet(client, { ...peers, [IMAGE]: moorage });

  const [{ id }] = await images.find(world.api, { name: 'cirros' });
  await leaveAsOrc(world, 'Image', 'disk', { managementPolicy: 'unmanaged', import: { id } }, { id });
  await Promise.all([leaveStackAsOrcDoes(world, 'disk', id), leaveClusterAsCapoDoes(world, 'old')]);
  await networks.update(world.api, (await world.get('Network', 'web')).status, { description: 'by hand' });
  const path = `${pathOf(customResourceDefinitions, { name: `openstackclusters.${openStackClusters.group}` })}/status`;
  const body = { status: { storedVersions: ['v1alpha7', 'v1beta1'] } };
  await client.request({ method: 'PATCH', path, contentType: 'application/merge-patch+json', body });
  await site.plane.startControllerManager();
  [crdsBefore, cloudBefore] = [await peerCrds(), inCloud()];
});

afterAll(async () => {
  await stopKubelet?.();
  await Promise.all([program?.close(), world?.client.close(), world?.simulator.close()]);
  await site?.stop();
});

const inCloud = () =>
  Object.entries(world.simulator.inventory())
    .flatMap(([kind, all]) => all.map(({ id }) => `${kind} ${id}`))
    .sort((a, b) => a.localeCompare(b));
const replicas = async () =>
  Object.fromEntries(
    (await deploymentsOf(client, 'ORC', 'CAPO', 'Moorage')).map((each) => [
      operatorOf(each),
      each.spec.replicas,
    ]),
  );

const journal = (path = join(directory, 'journal.json')) =>
  existsSync(path) ? readFileSync(path, 'utf8') : '';

async function peerCrds() {
  const crds = (await readCrds(client)).filter((crd) => !isOurs(crd));
  return crds.map(({ metadata: { labels, annotations }, spec }) => ({ labels, annotations, spec }));
}

async function run(command, flags = {}, through = client) {
  let out = '';
  const terminal = terminalOf({ write: (text) => Boolean((out += text)) }, {});
  const cluster = { client: through, server: site.plane.url };
  const all = { directory, timeout: 240_000, ...flags };
  const result = await command(cluster, all, { env: {}, out: terminal, err: terminal }).then(
    (code) => ({ code }),
    ({ message }) => ({ error: message }),
  );
  return { ...result, out };
}

/** Cuts the command off inside each of its steps, first early and then ever later, until it gets through. */
async function runInterrupted(command, flags) {
  for (let allowed = 1, cuts = 0, last = ''; ; cuts++) {
    let writes = 0;
    async function request(asked) {
      const isWrite = asked.method !== 'GET' && !asked.query?.dryRun && !asked.body?.dryRun;
      if (writes >= allowed) throw new Hopeless('cut off');
      if (isWrite) writes++;
      return client.request(asked);
    }
    const ended = await run(command, flags, { ...client, request });
    if (ended.error !== 'cut off') return { ...ended, cuts };
    const now = journal();
    [allowed, last] = [now === last ? allowed * 4 : 1, now];
  }
}

test('check says what would be adopted, what has drifted, and what stands in the way', async () => {
  await leaveAsOrc(world, 'Network', 'novel', { resource: { novelty: 'yes' } });
  const [entry] = readClouds(world.cloud.member.cloudsYaml, 'clouds.yaml').values();
  const clouds = { [world.member.cloudName]: { ...entry, interface: 'internal' } };
  await world.secret('inside', { 'clouds.yaml': JSON.stringify({ clouds }) });
  await world.patch('Network', 'novel', { spec: { cloudCredentialsRef: { secretName: 'inside' } } });

  const { code, out } = await run(check);
  expect(out).toMatch(/^✓ adopt .*1 LoadBalancer.*1 OpenStackCluster.*2 Server.*1 Volume/m);
  expect(out).toMatch(/^✓ import +1 Flavor, 1 Image, 1 Network$/m);
  expect(out).toMatch(/^✗ fields +Network\/\w+\/novel: spec.resource.novelty would be dropped$/m);
  expect(out).toMatch(
    /^! endpoints .*Secret\/\w+\/inside: Moorage will use the internal endpoints, where the peers use the public/m,
  );
  expect(out).toMatch(/^· flags +Moorage needs --sync-period=15m$/m);
  expect(out.match(/^✗/gm), out).toHaveLength(1);
  expect(code).toBe(1);
  expect((await run(apply, { image: IMAGE })).error).toMatch(/^Nothing was changed/);

  await world.patch('Network', 'novel', { metadata: { finalizers: null } });
  await world.remove('Network', 'novel');
  expect(await run(check)).toMatchObject({
    code: 0,
    out: expect.stringMatching(/description is "by hand", not "Mine"/),
  });
});

test('an image that the cluster cannot run stops nothing', async () => {
  expect((await run(apply, { image: 'moorage.invalid/typo' })).error).toMatch(
    /cannot run .*typo: no such image/,
  );
  expect((await run(revert)).error).toMatch(/has no copy/);
  expect(await replicas()).toEqual({ ORC: 1, CAPO: 1 });
  expect(await peerCrds()).toEqual(crdsBefore);
});

test('apply switches, however often it is interrupted', async () => {
  const { code, out, cuts, error } = await runInterrupted(apply, { image: IMAGE });
  expect({ code, error }).toEqual({ code: 0 });
  expect(cuts).toBeGreaterThan(3);
  expect(out).toMatch(/Every object kept its ID: .*1 OpenStackCluster, 1 OpenStackServer.*1 Server/);
  expect([await replicas(), await peerCrds(), await capoWebhooks(client)]).toEqual([
    { ORC: 0, CAPO: 0, Moorage: 2 },
    [],
    [],
  ]);
  expect(JSON.stringify(await readCrds(client))).not.toContain('inject-ca-from');
  expect((await world.get('Network', 'web')).status.drift).toMatchObject([{ field: 'description' }]);
  expect(inCloud()).toEqual(cloudBefore);
  expect(await run(apply, { image: IMAGE })).toMatchObject({ code: 0 });
});

test('revert refuses to strand what only Moorage knows', async () => {
  await world.manage('Port', 'ours', { networkRef: 'name:web' }, { managedOptions: { onLoss: 'recreate' } });
  await world.manage('Pool', 'ours', { loadBalancerRef: 'none', protocol: 'TCP', algorithm: 'ROUND_ROBIN' });
  const { out, error } = await run(revert);
  expect(error).toMatch(/^Nothing was changed/);
  expect(out.split('\n').filter(Boolean).sort()).toEqual([
    expect.stringMatching(/Port\/\w+\/ours: spec.managedOptions.onLoss would be dropped/),
    expect.stringMatching(/Pool\/\w+\/ours: ORC or CAPO would not look after this kind/),
    expect.stringMatching(/Port\/\w+\/ours: ORC knows no id: or name: reference/),
  ]);
  await world.settled('Port', 'ours');
  for (const kind of ['Port', 'Pool']) await world.remove(kind, 'ours');
});

test('revert goes back, however often it is interrupted', async () => {
  const { code, out, cuts, error } = await runInterrupted(revert, {});
  expect({ code, error }).toEqual({ code: 0 });
  expect(cuts).toBeGreaterThan(3);
  expect(out).toMatch(/Every object kept its ID: .*1 OpenStackCluster, 1 OpenStackServer.*1 Server/);
  expect([await replicas(), await peerCrds()]).toEqual([{ ORC: 1, CAPO: 1, Moorage: 0 }, crdsBefore]);
  expect(await capoWebhooks(client)).toHaveLength(1);
  const managed = (await securityGroups.list(world.api)).filter(({ name }) => name.includes('secgroup'));
  expect(managed.map(({ tags }) => tags)).toEqual([[], [], []]);

  const objects = await objectsOf(client, [secrets, ...(await readCrds(client)).map((crd) => kindOf(crd))]);
  expect(
    objects.filter(({ metadata }) =>
      /moorage\.dev\/|infrastructure.cluster.x-k8s.io\/v1beta2/.test(JSON.stringify(metadata)),
    ),
  ).toEqual([]);
  expect((await world.get(secrets, 'member')).metadata.finalizers).toBeUndefined();
  expect(await world.list(openStackServers)).toHaveLength(1);
  const stored = await client.request({
    method: 'GET',
    path: pathOf(v1beta1(openStackClusters), { namespace: world.namespace, name: 'old' }),
  });
  expect(JSON.stringify(stored.metadata.managedFields)).not.toContain('v1beta2');
  expect(stored.metadata.managedFields).toContainEqual(expect.objectContaining({ operation: 'Apply' }));
  expect(inCloud()).toEqual(cloudBefore);
});

test('apply --no-install waits for an installation by other means, and switches a second time', async () => {
  const applying = run(apply, { install: false });
  await eventually(async () => expect(await capoWebhooks(client)).toEqual([]));
  await eventually(() => expect(journal()).toContain('"stop"'));
  await installApis(client);
  for (const deployment of await deploymentsOf(client, 'Moorage')) await scale(client, deployment, 1);
  const { code, error, out } = await applying;
  expect({ code, error }).toEqual({ code: 0 });
  expect(out).toMatch(/Install Moorage now, .* with --sync-period=15m\.[^]*Every object kept its ID/);
  expect(inCloud()).toEqual(cloudBefore);
});
