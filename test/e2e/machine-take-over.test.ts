import { describe, expect } from 'vitest';
import { openStackClusters, openStackMachines, openStackServers } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { flavors } from '../../src/openstack/services/flavors.ts';
import { images } from '../../src/openstack/services/images.ts';
import { members } from '../../src/openstack/services/members.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { trunks } from '../../src/openstack/services/trunks.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { findExactly } from '../../src/openstack/searches.ts';
import {
  applyMachine,
  identityOf,
  machineProvisioned,
  oldConditions,
  pauseCluster,
  provisionCluster,
  removeMachine,
  serverConditions,
  v1beta1,
} from '../support/capi.ts';
import { eventually } from '../support/eventually.ts';
import { hasCondition, remainsOf, WORKERS_ONLY } from '../support/machines.ts';
import { test } from '../support/world.ts';

const description = 'Created by cluster-api-provider-openstack cluster c';
const conditions = oldConditions('Ready', 'InstanceReady');
const [{ lastTransitionTime }] = conditions;
/** What a resource keeps from an earlier installation, after a spell back under CAPO. */
const [owner, object] = ['0'.repeat(12), '1'.repeat(20)];
const formerMark = `moorage-${owner}-${object}`;
const formerMetadata = { 'moorage:owner': owner, 'moorage:object': object };
const idOf = (created) => created.id ?? created;

/** A machine with a trunk and a root volume, as far as CAPO got. What it has `recorded` is in status too. */
async function leaveAsCapo(world, cluster, name, { booted, recorded, controlPlane = false }) {
  const { api } = world;
  const [[{ id: imageID }], [{ id: flavorID }]] = await Promise.all([
    findExactly(api, images, { name: 'cirros' }),
    findExactly(api, flavors, { name: 'm1.tiny' }),
  ]);
  const networkID = cluster.status.network.id;
  const group = cluster.status[controlPlane ? 'controlPlaneSecurityGroup' : 'workerSecurityGroup'].id;
  const labels = { name: `${name}-0`, description };
  const port = await ports.create(api, { ...labels, network_id: networkID, security_groups: [group] });
  await trunks.create(api, { ...labels, port_id: port.id });
  const root = { name: `${name}-root`, description: `Root volume for ${name}`, size: 1, imageRef: imageID };
  const uuid = idOf(await volumes.create(api, { ...root, metadata: controlPlane ? formerMetadata : {} }));
  await eventually(async () => expect((await volumes.get(api, uuid)).status).toBe('available'));
  const device = {
    uuid,
    source_type: 'volume',
    destination_type: 'volume',
    boot_index: 0,
    delete_on_termination: true,
  };
  const boot = {
    name,
    flavorRef: flavorID,
    networks: [{ port: port.id }],
    block_device_mapping_v2: [device],
  };
  const instanceID = booted ? idOf(await servers.create(api, boot)) : undefined;
  if (booted)
    await eventually(async () => expect((await servers.get(api, instanceID)).status).toBe('ACTIVE'));

  const shared = {
    trunk: true,
    rootVolume: { sizeGiB: 1 },
    image: { filter: { name: recorded ? 'since-deleted' : 'cirros' } },
  };
  const providerID = recorded ? `openstack:///${instanceID}` : undefined;
  const metadata = { finalizers: ['openstackmachine.infrastructure.cluster.x-k8s.io'] };
  const machine = await applyMachine(world, 'c', name, { ...shared, providerID }, { metadata, controlPlane });
  const spec = {
    ...shared,
    identityRef: identityOf(world),
    flavor: 'm1.tiny',
    sshKeyName: '',
    userDataRef: { name: `${name}-bootstrap` },
    ports: [{ network: { id: networkID }, securityGroups: [{ id: group }] }],
  };
  await world.apply(
    openStackServers,
    name,
    { spec },
    {
      labels: { 'cluster.x-k8s.io/cluster-name': 'c' },
      finalizers: ['openstackserver.infrastructure.cluster.x-k8s.io'],
      ownerReferences: [
        { apiVersion: machine.apiVersion, kind: machine.kind, name, uid: machine.metadata.uid },
      ],
    },
  );
  const resolved = {
    imageID,
    flavorID,
    ports: [{ ...labels, networkID, securityGroups: [group], trunk: true }],
  };
  const running = {
    ready: true,
    instanceID,
    instanceState: 'ACTIVE',
    resources: { ports: [{ id: port.id }] },
    conditions: serverConditions,
  };
  await world.patch(openStackServers, name, { status: { resolved, ...(recorded && running) } }, 'status');
  const address = port.fixed_ips[0].ip_address;
  const status = {
    ready: true,
    instanceID,
    initialization: { provisioned: true },
    addresses: [
      { type: 'InternalIP', address },
      { type: 'InternalDNS', address: name },
    ],
    conditions: [...conditions, ...(controlPlane ? oldConditions('APIServerIngressReadyCondition') : [])],
  };
  if (recorded) await world.patch(v1beta1(openStackMachines), name, { status }, 'status');
  return { instanceID, portID: port.id, address };
}

/** Nova sets a server's metadata with a POST, and that is where its mark goes. */
function createdOrDeleted({ operator }) {
  const changes = operator.changes.filter(
    ({ method, path }) => method !== 'PUT' && !path.includes('metadata'),
  );
  return changes.map(({ method, path }) => `${method} ${path.join('/')}`);
}

describe.concurrent('taking over', () => {
  test('keeps what CAPO made, finishes what it began, and deletes what it was about to', async ({
    world,
  }) => {
    const { api, namespace, operator } = world;
    const [whole, unrecorded, half, doomed] = ['whole', 'unrecorded', 'half', 'doomed'].map(
      (role) => `${namespace}-${role}`,
    );
    const cluster = await provisionCluster(world, 'c', { apiServer: { managedLoadBalancer: {} } });
    await operator.stop();
    const left = await Promise.all([
      leaveAsCapo(world, cluster, whole, { booted: true, recorded: true, controlPlane: true }),
      leaveAsCapo(world, cluster, unrecorded, { booted: true }),
      leaveAsCapo(world, cluster, half, {}),
      leaveAsCapo(world, cluster, doomed, { booted: true, recorded: true }),
    ]);
    const [pool] = await world.list('Pool');
    const backend = {
      name: `${pool.spec.resource.name}-${whole}`,
      address: left[0].address,
      protocol_port: 6443,
    };
    await members.create(api, { ...backend, pool_id: pool.status.id, tags: [formerMark] });
    await world.delete(openStackMachines, doomed);
    const doomedParts = (await remainsOf(world, doomed)).length;
    operator.calls.length = 0;
    await operator.start();

    const machines = await Promise.all(
      [whole, unrecorded, half].map((name) => machineProvisioned(world, name)),
    );
    await hasCondition(world, whole, 'APIServerIngressReady', { status: 'True' });
    await world.gone(openStackMachines, doomed);
    expect(machines.map(({ status }) => status.resources.ports)).toEqual(
      left.slice(0, 3).map(({ portID: id }) => [{ id }]),
    );
    expect(machines.slice(0, 2).map(({ status }) => status.instanceID)).toEqual([
      left[0].instanceID,
      left[1].instanceID,
    ]);
    expect(conditionOf(await world.get(openStackMachines, whole), 'Ready')).toMatchObject({
      lastTransitionTime,
    });
    expect([doomedParts, await remainsOf(world, doomed)]).toEqual([4, []]);
    // Nova deletes the doomed machine's volume itself, as CAPO asked it to.
    expect(
      createdOrDeleted(world)
        .filter((call) => !call.startsWith('DELETE volumes'))
        .toSorted(),
    ).toEqual([
      `DELETE ports/${left[3].portID}`,
      `DELETE servers/${left[3].instanceID}`,
      expect.stringMatching(/^DELETE trunks/),
      'POST servers',
    ]);
    expect(await remainsOf(world, namespace)).toHaveLength(12);
    const updates = operator.changes.filter(({ method }) => method === 'PUT').map(({ body }) => body);
    expect(JSON.stringify(updates)).not.toMatch(/"(name|description|security_groups)"/);

    // Where something else manages the cluster, its pools are known only by their names.
    const manage = (by) =>
      world.patch(openStackClusters, 'c', {
        metadata: { annotations: { 'cluster.x-k8s.io/managed-by': by } },
      });
    await manage('others');
    await applyMachine(world, 'c', `${namespace}-new`, {}, { controlPlane: true });
    await hasCondition(world, `${namespace}-new`, 'APIServerIngressReady', { status: 'True' });
    expect(await members.find(api, { pool_id: pool.status.id })).toHaveLength(2);
    await removeMachine(world, `${namespace}-new`);
    await manage(null);

    await Promise.all([whole, unrecorded, half].map((name) => removeMachine(world, name)));
    expect(await remainsOf(world, namespace)).toEqual([]);
    expect(await members.find(api, { pool_id: pool.status.id })).toEqual([]);
  });

  test('from a copy without status keeps the IDs, though a filter now matches otherwise', async ({
    world,
  }) => {
    const { namespace: name, operator } = world;
    await world.manage('SecurityGroup', 'first', { name });
    await provisionCluster(world, 'c', WORKERS_ONLY);
    await applyMachine(world, 'c', name, { securityGroups: [{ filter: { name } }] });
    const before = await machineProvisioned(world, name);
    await world.manage('SecurityGroup', 'namesake', { name });
    await world.settled('SecurityGroup', 'namesake');

    await pauseCluster(world, 'c');
    await operator.restart();
    for (const kind of [openStackMachines, openStackServers, 'Server', 'Port']) {
      for (const { metadata } of await world.list(kind))
        await world.patch(kind, metadata.name, { status: null }, 'status');
    }
    operator.calls.length = 0;
    await pauseCluster(world, 'c', false);
    const after = await machineProvisioned(world, name);
    expect({ ...after.status, conditions: [] }).toEqual({ ...before.status, conditions: [] });
    expect(operator.changes).toEqual([]);
  });
});
