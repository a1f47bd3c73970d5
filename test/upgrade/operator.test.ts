// The release builds a stack and a cluster. This commit is then installed over it.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { silentLog } from '../../src/common/log.ts';
import { readYaml } from '../../src/common/yaml.ts';
import { unlessGone } from '../../src/kube/client.ts';
import { loadKubeConfig } from '../../src/kube/config.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { securityGroupRules } from '../../src/openstack/services/security-groups.ts';
import { installApis, untilWebhooksAnswer } from '../../src/operator/apis.ts';
import { servedKinds } from '../../src/operator/kinds.ts';
import { startOperator } from '../../src/operator/operator.ts';
import {
  applyMachine,
  machineProvisioned,
  provisionCluster,
  removeMachine,
  untilReady,
} from '../support/capi.ts';
import { installClusterApi } from '../support/capi-crds.ts';
import { startBareCluster } from '../support/cluster.ts';
import { untilCondition } from '../support/clusters.ts';
import { startCommand } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { applyClaim, applyPool, boundAddress, poolRef } from '../support/pools.ts';
import { buildProgram } from '../support/replica.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { World } from '../support/world.ts';
import { buildRelease, changesFromNow } from './release.ts';
import { UNSETTLED } from './unsettled.ts';

const OBSERVE_MS = 2000;
const WEBHOOKS = 'https://127.0.0.1:0';
const rule = (port) => ({
  direction: 'ingress',
  ethertype: 'IPv4',
  protocol: 'tcp',
  portRange: { min: port, max: port },
});
const server = (more) => serverOn(['web'], { volumes: [{ volumeRef: 'data' }], keypairRef: 'key', ...more });
const PUBLIC_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl';

const STACK = {
  'Router/out': { externalGateways: [{ networkRef: 'name:public' }], tags: ['a'] },
  'SecurityGroup/web': { rules: [rule(80)] },
  'Port/web': { networkRef: 'net', addresses: [{ subnetRef: 'net' }], securityGroupRefs: ['web'] },
  'FloatingIP/web': { floatingNetworkRef: 'name:public', portRef: 'web' },
  'Volume/data': { size: 1, metadata: [{ name: 'a', value: 'b' }] },
  'KeyPair/key': { publicKey: PUBLIC_KEY },
  'ServerGroup/apart': { policy: 'soft-anti-affinity' },
  'Server/web': server({ tags: ['a'], metadata: [{ key: 'a', value: 'b' }] }),
  'Network/drifted': { description: 'as written' },
  'Network/unseen': { description: 'as written' },
};
const EDITS = {
  'Router/out': { tags: ['b'] },
  'SecurityGroup/web': { rules: [rule(443)] },
  'Port/web': { description: 'edited' },
  'Volume/data': { description: 'edited' },
  'Server/web': { name: 'edited' },
  'Network/drifted': { description: 'edited' },
};
const CLUSTER = {
  apiServer: { managedLoadBalancer: { enabled: true } },
  bastion: { spec: { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } } },
};

let release, program, cluster, world, former, operator, ids, changes;
const waysOut = new Map();
/** How often this commit has finished a run for each object. */
const runs = new Map();

beforeAll(async () => {
  [release, program, cluster] = await Promise.all([buildRelease(), buildProgram(), startBareCluster()]);
});

afterAll(async () => {
  former?.signal('SIGKILL');
  await operator?.stop();
  await world?.simulator.close();
  await world?.client.close();
  await Promise.all([release?.close(), program?.close(), cluster?.stop()]);
});

/** The release lacks some kinds. */
const everything = async () =>
  (await Promise.all(servedKinds.map((kind) => unlessGone(world.list(kind))))).flatMap((all) => all ?? []);
const labelOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;
const parts = (label) => label.split('/');
const idOf = async (label) => (await world.get(...parts(label))).status.id;
const drifts = (label, field) =>
  world.until(...parts(label), ({ status }) => expect(status.drift).toMatchObject([{ field }]));

/** Each object, with what identifies it and its resource. */
async function identities() {
  const entry = (object) => [
    labelOf(object),
    [object.metadata.uid, object.status?.id ?? object.status?.instanceID],
  ];
  return Object.fromEntries((await everything()).map(entry));
}

async function explains({ object, cause: { at, outlook, summary, next = /\w/ } }) {
  const args = ['why', object, '-n', world.namespace, '-o', 'json', '--kubeconfig', cluster.kubeconfig];
  const { stdout, stderr } = await startCommand(program, args).ended;
  expect(stderr).toBe('');
  const [cause] = JSON.parse(stdout).causes;
  expect({ ...cause, at: cause.chain.at(-1).name }).toMatchObject({
    at,
    summary: expect.stringMatching(summary),
    next: expect.stringMatching(next),
    ...(outlook && { outlook }),
  });
}

// Each test goes on from the one before.
describe('an upgrade', () => {
  test('the release builds a stack, a cluster with a pool, and an object in each unsettled state', async () => {
    const { client, kubeconfig, plane } = cluster;
    const { stdout } = await startCommand(release, ['crds']).ended;
    await installApis(
      client,
      readYaml(stdout, 'crds').map(({ value }) => value),
    );
    await installClusterApi(client);
    world = await World.create({ kubeconfig, simulator: {} });
    await world.operator.stop();
    former = startCommand(release, [
      'run',
      `--kubeconfig=${kubeconfig}`,
      `--webhook-url=${WEBHOOKS}`,
      `--observe-period=${OBSERVE_MS}ms`,
      '--health-addr=0',
      '--allow-networks=127.0.0.0/8',
    ]);
    await former.says('"started"');
    await Promise.all([untilWebhooksAnswer(client), plane.startControllerManager()]);

    await networkWithPorts(world);
    await world.apply('RouterInterface', 'out', {
      spec: { type: 'Subnet', routerRef: 'out', subnetRef: 'net' },
    });
    await world.import('Network', 'public', { filter: { name: 'public' } });
    for (const [label, resource] of Object.entries(STACK)) await world.manage(...parts(label), resource);
    await applyPool(world, 'pool', { reclaimPolicy: 'Delete' });
    await provisionCluster(world, 'demo', CLUSTER);
    await applyMachine(world, 'demo', 'master', { rootVolume: { sizeGiB: 1 } }, { controlPlane: true });
    await applyMachine(world, 'demo', 'worker', { floatingIPPoolRef: poolRef('pool') });
    for (const name of ['master', 'worker']) await machineProvisioned(world, name);
    await untilCondition(world, 'demo', 'BastionReady', { status: 'True' });
    await eventually(async () => {
      for (const { kind, metadata } of await world.objects()) await world.settled(kind, metadata.name);
    });

    await Promise.all(UNSETTLED.map(async (each) => waysOut.set(each, await each.enter(world))));
    await networks.update(world.api, { id: await idOf('Network/drifted') }, { description: 'by hand' });
    const security_group_id = await idOf('SecurityGroup/web');
    await securityGroupRules.create(world.api, { security_group_id, direction: 'ingress', protocol: 'udp' });
    await drifts('Network/drifted', 'description');
    await drifts('SecurityGroup/web', 'rules');
    former.signal('SIGTERM');
    expect(await former.ended).toMatchObject({ code: 0 });
    await networks.update(world.api, { id: await idOf('Network/unseen') }, { description: 'by hand' });
    ids = await identities();
  });

  test.each(UNSETTLED)('why explains what the release left $state', explains);

  test('installing repairs nothing, and changes nothing in the cloud', async () => {
    changes = changesFromNow(world.simulator);
    await installApis(cluster.client);
    const count = ({ writesStatus }, object, run) =>
      run().finally(() => writesStatus && runs.set(labelOf(object), (runs.get(labelOf(object)) ?? 0) + 1));
    operator = await startOperator({
      kube: await loadKubeConfig({ KUBECONFIG: cluster.kubeconfig }),
      log: silentLog,
      observePeriodMs: OBSERVE_MS,
      allowNetworks: ['127.0.0.0/8'],
      webhooks: { url: WEBHOOKS },
      instruments: [{ around: count, onRequest() {} }],
    });
    await untilWebhooksAnswer(cluster.client);
    await eventually(() => expect(Object.keys(ids).filter((label) => !runs.has(label))).toEqual([]));

    // A first run may only rewrite a record, and a later one act on it. So each object is made to run again.
    for (const object of await everything()) {
      const before = runs.get(labelOf(object));
      const kind = servedKinds.find((each) => each.kind === object.kind);
      await world.patch(kind, object.metadata.name, { metadata: { annotations: { touched: 'yes' } } });
      await eventually(() => expect(runs.get(labelOf(object)), labelOf(object)).toBeGreaterThan(before), {
        interval: 10,
      });
    }
    await drifts('Network/unseen', 'description');
    await drifts('Network/drifted', 'description');
    await drifts('SecurityGroup/web', 'rules');
    for (const label of Object.keys(STACK)) await world.settled(...parts(label));
    for (const name of ['master', 'worker']) await untilReady(world, openStackMachines, name);
    await untilReady(world, openStackClusters, 'demo');
    expect(changes()).toEqual([]);
    expect(await identities()).toEqual(ids);
  });

  test.each(UNSETTLED)('why still explains what is $state', explains);

  test('nothing has changed in the cloud meanwhile', () => expect(changes()).toEqual([]));

  test.concurrent.each(UNSETTLED)('what was $state converges when its cause is removed', (each) =>
    waysOut.get(each)(),
  );

  test('the stack can be edited', async () => {
    for (const [label, edit] of Object.entries(EDITS)) {
      await world.manage(...parts(label), { ...STACK[label], ...edit });
      const { status } = await world.settled(...parts(label));
      expect(status.resource).toMatchObject(edit);
      expect(status.id).toBe(ids[label][1]);
    }
    await drifts('Network/unseen', 'description');
  });

  test('the cluster and the pool can be edited', async () => {
    const managedLoadBalancer = { enabled: true, allowedCIDRs: ['198.51.100.0/24'] };
    await world.patch(openStackClusters, 'demo', { spec: { apiServer: { managedLoadBalancer } } });
    await eventually(async () => {
      const [{ status }] = await world.list('Listener');
      expect(status.resource.allowedCIDRs).toContain('198.51.100.0/24');
    });
    await applyMachine(world, 'demo', 'second');
    await machineProvisioned(world, 'second');

    const lent = await boundAddress(world, 'worker-floating-ip-address');
    await applyClaim(world, 'extra', 'pool');
    expect(await boundAddress(world, 'extra')).not.toBe(lent);
    await removeMachine(world, 'worker');
    await eventually(async () =>
      expect(await floatingIps.list(world.api, { floating_ip_address: lent })).toEqual([]),
    );
  });

  test('all of it can be deleted', async () => {
    await world.clear();
    await eventually(() => expect(world.simulator.inventory()).toEqual({}));
  });
});
