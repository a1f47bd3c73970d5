import { describe, expect } from 'vitest';
import { clusters, ipAddressClaims, ipAddresses, machines } from '../../src/clusterapi/api/core.ts';
import {
  openStackFloatingIPPools as pools,
  openStackMachineTemplates as templates,
} from '../../src/clusterapi/api/kinds.ts';
import { finalizerOf } from '../../src/clusterapi/family/labels.ts';
import { ADDRESS_FINALIZER, ipAddressFor } from '../../src/clusterapi/pool/objects.ts';
import { POOL_READY } from '../../src/clusterapi/pool/status.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { namespaces } from '../../src/kube/objects.ts';
import { createObject, deleteObject, getObject } from '../../src/kube/verbs.ts';
import { markOf } from '../../src/openstack/marks.ts';
import { floatingIps, reassign } from '../../src/openstack/services/floating-ips.ts';
import { images } from '../../src/openstack/services/images.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { floatingIp } from '../../src/resources/network/floating-ip.ts';
import {
  applyMachine,
  machineProvisioned,
  pauseCluster,
  provisionCluster,
  removeMachine,
} from '../support/capi.ts';
import { installClusterApi } from '../support/capi-crds.ts';
import { externalNetworkId } from '../support/clusters.ts';
import { eventually } from '../support/eventually.ts';
import { hasCondition, WORKERS_ONLY } from '../support/machines.ts';
import { move, worldBeside } from '../support/move.ts';
import { applyClaim, applyPool, boundAddress, claimSays, poolLists, poolRef } from '../support/pools.ts';
import { foreign } from '../support/topology.ts';
import { test } from '../support/world.ts';

/** In no cloud's range. */
const NO_SUCH_ADDRESS = '198.18.0.1';

const BARE = { ...WORKERS_ONLY, managedSecurityGroups: undefined };

async function foreignIp(world, attributes = {}) {
  return foreign(world, floatingIps, { floating_network_id: await externalNetworkId(world), ...attributes });
}

const ipAt = async ({ api }, floating_ip_address) =>
  (await floatingIps.list(api, { floating_ip_address }))[0];

/** The operator's creations and deletions of floating IPs. */
function comingsAndGoings({ changes }) {
  const ofIps = changes.filter(({ method, path }) => path[0] === 'floatingips' && method !== 'PUT');
  return ofIps.filter(({ path }) => !path.includes('tags')).map(({ method }) => method);
}

function removeLater(world, ip) {
  world.afterwards(() => floatingIps.remove(world.api, ip));
}

describe.concurrent('a floating IP pool', () => {
  test('lends what it borrowed first, stops at maxIPs, and follows both policies', async ({ world }) => {
    const { api, operator } = world;
    const lent = await foreignIp(world);
    const borrowed = lent.floating_ip_address;
    const elsewhere = { poolRef: { apiGroup: 'ipam.example.com', kind: pools.kind, name: 'p' } };
    await world.apply(ipAddressClaims, 'theirs', { spec: elsewhere });
    await world.apply(clusters, 'asleep', { spec: { paused: true } });
    await applyClaim(world, 'paused', 'p', 'asleep');
    await applyClaim(world, 'a', 'p');
    await claimSays(world, 'a', {
      reason: 'PoolNotReady',
      message: 'Waiting for OpenStackFloatingIPPool/p to be created',
    });

    const failed = [NO_SUCH_ADDRESS];
    const spec = { maxIPs: 2, preAllocatedFloatingIPs: [NO_SUCH_ADDRESS, borrowed] };
    await applyPool(world, 'p', { ...spec, reclaimPolicy: 'Retain' });
    expect(await boundAddress(world, 'a')).toBe(borrowed);
    const { metadata } = await world.get(ipAddressClaims, 'a');
    expect(await world.get(ipAddresses, 'a')).toMatchObject({
      metadata: {
        finalizers: [ADDRESS_FINALIZER],
        ownerReferences: [
          { kind: 'IPAddressClaim', uid: metadata.uid, controller: true, blockOwnerDeletion: true },
          { kind: pools.kind, name: 'p', controller: false, blockOwnerDeletion: true },
        ],
      },
      spec: { prefix: 32, claimRef: { name: 'a' }, poolRef: poolRef('p') },
    });

    // The reply to the allocation is lost.
    const crashed = operator.crashAfter(({ method }) => method === 'POST');
    await applyClaim(world, 'b', 'p');
    await crashed;
    await applyClaim(world, 'c', 'p');
    await operator.start();
    const own = await boundAddress(world, 'b');
    await claimSays(world, 'c', { reason: 'PoolExhausted', message: expect.stringContaining('maxIPs is 2') });
    const pool = await poolLists(world, 'p', { claimed: [borrowed, own], failed });
    expect(conditionOf(pool, POOL_READY)).toMatchObject({ status: 'False', reason: 'MaxIPsReached' });
    expect(pool.status.floatingIPNetwork.id).toBe(lent.floating_network_id);

    await world.remove(ipAddressClaims, 'b');
    expect(await boundAddress(world, 'c')).toBe(own);
    expect(comingsAndGoings(operator)).toEqual(['POST']);

    const { id } = await ipAt(world, own);
    await applyPool(world, 'p', { ...spec, reclaimPolicy: 'Delete' });
    await Promise.all(['a', 'c'].map((name) => world.remove(ipAddressClaims, name)));
    await poolLists(world, 'p', { available: [borrowed], failed });
    expect(await floatingIps.get(api, id)).toBeUndefined();
    for (const name of ['theirs', 'paused'])
      expect((await world.get(ipAddressClaims, name)).status).toBeUndefined();

    // A second pool that borrows the same address cannot lend it too.
    await pauseCluster(world, 'asleep', false);
    expect(await boundAddress(world, 'paused')).toBe(borrowed);
    await applyPool(world, 'q', { preAllocatedFloatingIPs: [borrowed], reclaimPolicy: 'Retain' });
    await applyClaim(world, 'd', 'q');
    const retained = await ipAt(world, await boundAddress(world, 'd'));
    removeLater(world, retained);
    expect(retained.id).not.toBe(lent.id);

    await world.delete(pools, 'q');
    await world.until(pools, 'q', (going) =>
      expect(conditionOf(going, POOL_READY).message).toBe('Waiting for IPAddressClaim/d to be deleted'),
    );
    await world.remove(ipAddressClaims, 'd');
    await world.gone(pools, 'q');
    expect(markOf(await floatingIps.get(api, retained.id))).toBeUndefined();
    expect(operator.changes.filter(({ path }) => path.includes(lent.id))).toEqual([]);
  });

  test('gives a crowd one address each, though the replies to its writes are lost', async ({ world }) => {
    const { operator, client, namespace } = world;
    const names = ['a', 'b', 'c', 'd', 'e'];
    let writes = 0;
    operator.onKubeCall = async ({ method, path }, proceed) => {
      const reply = await proceed();
      const isPools = method === 'POST' ? /(ipaddresses|floatingips)$/.test(path) : path.endsWith('pools/p');
      if (isPools && ++writes % 2 === 0 && writes < 16) throw new Error('the reply was lost');
      return reply;
    };
    await applyPool(world, 'p', { reclaimPolicy: 'Delete' });
    await Promise.all(names.map((name) => applyClaim(world, name, 'p')));
    const claimed = await Promise.all(names.map((name) => boundAddress(world, name)));
    expect(new Set(claimed).size).toBe(names.length);
    await poolLists(world, 'p', { claimed });
    expect(comingsAndGoings(operator)).toEqual(names.map(() => 'POST'));

    operator.onKubeCall = undefined;
    await deleteObject(client, namespaces, await getObject(client, namespaces, { name: namespace }));
    await world.gone(pools, 'p');
    expect(comingsAndGoings(operator).slice(names.length)).toEqual(names.map(() => 'DELETE'));
  });

  test('takes over from CAPO, and replaces an address that has vanished', async ({ world }) => {
    const { api, operator } = world;
    await operator.stop();
    const description = 'Created by cluster-api-provider-openstack OpenStackFloatingIPPool p';
    const ips = await Promise.all(
      [{ description }, { description }, {}, {}].map((each) => foreignIp(world, each)),
    );
    const [held, spare, borrowed, formerlyBorrowed] = ips.map((ip) => ip.floating_ip_address);
    const spec = { reclaimPolicy: 'Delete', preAllocatedFloatingIPs: [borrowed] };
    await applyPool(world, 'p', spec, { finalizers: [finalizerOf(pools)] });
    const status = { claimedIPs: [held], availableIPs: [spare, borrowed, formerlyBorrowed] };
    await world.patch(pools, 'p', { status }, 'status');
    const issued = await createObject(
      world.client,
      ipAddresses,
      ipAddressFor(await applyClaim(world, 'a', 'p'), held, await world.get(pools, 'p')),
    );
    await world.patch(ipAddressClaims, 'a', { status: { addressRef: { name: 'a' } } }, 'status');

    await operator.start();
    await poolLists(world, 'p', { claimed: [held], available: [borrowed, spare] });
    const marks = () =>
      Promise.all(ips.map(async ({ id }) => markOf(await floatingIps.get(api, id)) !== undefined));
    await eventually(async () => expect(await marks()).toEqual([true, true, false, false]));
    expect(await boundAddress(world, 'a')).toBe(held);
    expect(await world.get(ipAddresses, 'a')).toEqual(issued);
    expect(comingsAndGoings(operator)).toEqual([]);
    const statuses = operator.kubeCalls.filter(({ path }) => path.endsWith('pools/p/status'));
    for (const { body } of statuses) expect(body.at(-1).value.claimedIPs).toEqual([held]);

    await floatingIps.remove(api, ips[1]);
    await Promise.all(['b', 'c'].map((name) => applyClaim(world, name, 'p')));
    const later = await Promise.all(['b', 'c'].map((name) => boundAddress(world, name)));
    expect(later).toContain(borrowed);
    await poolLists(world, 'p', { claimed: [held, ...later] });
    await world.clear();
    expect(comingsAndGoings(operator)).toEqual(['POST', 'DELETE', 'DELETE']);
    expect(await floatingIps.get(api, ips[0].id)).toBeUndefined();
  });

  test('serves a machine as soon as it exists, and takes back nothing that is on a port', async ({
    world,
  }) => {
    const { api, namespace: name } = world;
    const { status } = await provisionCluster(world, 'c', {
      ...BARE,
      externalNetwork: { id: await externalNetworkId(world) },
    });
    await applyMachine(world, 'c', name, { floatingIPPoolRef: poolRef('p') });
    const message = expect.stringContaining('Waiting for OpenStackFloatingIPPool/p to be created');
    await hasCondition(world, name, 'FloatingAddressFromPoolReady', { message });
    await applyPool(world, 'p', { reclaimPolicy: 'Delete' });
    await applyClaim(world, 'by-hand', 'p');
    const machine = await machineProvisioned(world, name);
    const address = await boundAddress(world, `${name}-floating-ip-address`);
    expect(machine.status.addresses).toContainEqual({ type: 'ExternalIP', address });

    const ip = await ipAt(world, await boundAddress(world, 'by-hand'));
    await world.manage('Port', 'user', {
      networkRef: `id:${status.network.id}`,
      addresses: [{ ip: '10.6.0.77' }],
    });
    const port_id = (await world.settled('Port', 'user')).status.id;
    await floatingIps.update(api, ip, { port_id });
    await world.remove(ipAddressClaims, 'by-hand');
    await removeMachine(world, name);
    await poolLists(world, 'p', { claimed: [ip.floating_ip_address] });
    expect(conditionOf(await world.get(pools, 'p'), POOL_READY).message).toContain(
      `released by port ${port_id}`,
    );
    await reassign(api, ip.id, port_id, { port_id: null });
    await poolLists(world, 'p', {});
    expect(comingsAndGoings(world.operator)).toEqual(['POST', 'POST', 'DELETE', 'DELETE']);
  });

  test('is moved, to where the IPAM kinds come late, with nothing created or deleted', async ({
    createWorld,
    onTestFinished,
  }) => {
    const source = await createWorld();
    const target = await worldBeside(source, onTestFinished, [clusters, machines]);
    const { client } = target;
    await installClusterApi(client, [ipAddressClaims, ipAddresses]);
    const borrowed = (await foreignIp(source)).floating_ip_address;
    await source.apply(clusters, 'c', { spec: {} });
    const spec = { preAllocatedFloatingIPs: [borrowed] };
    await applyPool(source, 'p', { ...spec, reclaimPolicy: 'Retain' });
    const claims = { a: 'c', b: 'c', clusterless: undefined, gone: undefined };
    const addresses = [];
    for (const [name, cluster] of Object.entries(claims)) {
      await applyClaim(source, name, 'p', cluster);
      addresses.push(await boundAddress(source, name));
    }
    const claimed = addresses.slice(0, 3);
    await source.remove(ipAddressClaims, 'gone');
    await poolLists(source, 'p', { claimed, available: [addresses[3]] });
    await applyPool(source, 'p', { ...spec, reclaimPolicy: 'Delete' });
    await pauseCluster(source, 'c');
    await Promise.all(
      (await source.list(floatingIp)).map(({ metadata }) => source.settled(floatingIp, metadata.name)),
    );
    const before = comingsAndGoings(source.operator);

    // Each pool sees every step, and the claims come before the children that have their addresses.
    await move(source, target, [clusters, pools, ipAddressClaims, floatingIp, ipAddresses]);
    await pauseCluster(target, 'c', false);
    await poolLists(target, 'p', { claimed, available: [addresses[3]] });
    for (const [n, name] of ['a', 'b', 'clusterless'].entries())
      expect(await boundAddress(target, name)).toBe(claimed[n]);
    expect(comingsAndGoings(source.operator)).toEqual(before);
    expect(comingsAndGoings(target.operator)).toEqual([]);
    for (const name of ['a', 'b', 'clusterless']) await target.remove(ipAddressClaims, name);
    await target.remove(pools, 'p');
    expect(comingsAndGoings(target.operator)).toEqual(['DELETE', 'DELETE', 'DELETE']);
  });
});

test('a machine template tells its capacity, and passes its address pairs on', async ({ world }) => {
  const { namespace: name } = world;
  await provisionCluster(world, 'c', { ...BARE, enableExternalNetwork: false });
  const flavor = { name, ram: 1536, vcpus: 2, disk: 1, ephemeral: 2 };
  await world.manage('Flavor', 'f', flavor, { cloudCredentialsRef: world.admin });
  const { apiVersion, kind, metadata } = await world.get(clusters, 'c');
  const ownerReferences = [{ apiVersion, kind, name: 'c', uid: metadata.uid }];
  const applyTemplate = (allowedAddressPairs) => {
    const spec = {
      flavor: { filter: { name } },
      image: { filter: { name } },
      ports: [{ allowedAddressPairs }],
    };
    return world.apply(templates, 't', { spec: { template: { spec } } }, { ownerReferences });
  };
  await applyTemplate(undefined);
  const capacity = { cpu: '2', memory: '1536Mi', storage: '1Gi', 'ephemeral-storage': '2Gi' };
  await world.until(templates, 't', ({ status }) => expect(status.capacity).toEqual(capacity));
  await foreign(world, images, { name, os_type: 'linux', architecture: 'aarch64' });
  await world.until(templates, 't', ({ status }) =>
    expect(status.nodeInfo).toEqual({ operatingSystem: 'linux', architecture: 'arm64' }),
  );

  const cloned = {
    labels: { 'cluster.x-k8s.io/set-name': 'workers' },
    annotations: { 'cluster.x-k8s.io/cloned-from-name': 't' },
  };
  await applyMachine(world, 'c', name, { ports: [{}] }, { metadata: cloned });
  const [{ id }] = (await machineProvisioned(world, name)).status.resources.ports;
  await applyTemplate([{ ipAddress: '10.6.0.200' }]);
  await eventually(async () =>
    expect((await ports.get(world.api, id)).allowed_address_pairs).toMatchObject([
      { ip_address: '10.6.0.200' },
    ]),
  );
});
