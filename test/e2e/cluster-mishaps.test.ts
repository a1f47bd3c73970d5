// What stands in the way of a cluster's building or deletion, and must not stop it.
import { describe, expect } from 'vitest';
import {
  openStackClusters,
  openStackFloatingIPPools,
  openStackMachines,
  openStackServers,
} from '../../src/clusterapi/api/kinds.ts';
import { finalizerOf } from '../../src/clusterapi/family/labels.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { namespaces, secrets } from '../../src/kube/objects.ts';
import { deleteObject, getObject } from '../../src/kube/verbs.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { trunks } from '../../src/openstack/services/trunks.ts';
import { failOver } from '../support/amphorae.ts';
import {
  applyCluster,
  applyMachine,
  identityOf,
  machineProvisioned,
  provisionCluster,
  removeCluster,
  removeMachine,
} from '../support/capi.ts';
import { remainsOf, untilCondition } from '../support/clusters.ts';
import { eventually } from '../support/eventually.ts';
import { hasCondition, WORKERS_ONLY } from '../support/machines.ts';
import { test } from '../support/world.ts';

describe.concurrent('a cluster', () => {
  test('does without what the cloud lacks, and goes though its load balancer is in ERROR', async ({
    createWorld,
  }) => {
    const world = await createWorld({
      simulator: { profile: 'no-tags' },
      operator: { observePeriodMs: 3000 },
    });
    const managedLoadBalancer = { provider: 'f5', flavor: 'huge' };
    await provisionCluster(world, 'c', { tags: ['fleet'], apiServer: { managedLoadBalancer } });
    await eventually(async () =>
      expect((await world.events('c')).map(({ reason }) => reason)).toEqual(
        expect.arrayContaining([
          'Octaviaprovidernotfound',
          'Octaviaflavornotfound',
          'Successfulassociatefloatingip',
        ]),
      ),
    );
    const { group: apiGroup, kind } = openStackFloatingIPPools;
    const spec = { identityRef: identityOf(world), reclaimPolicy: 'Delete' };
    await world.apply(openStackFloatingIPPools, 'pool', { spec });
    const machine = { trunk: true, floatingIPPoolRef: { apiGroup, kind, name: 'pool' } };
    await applyMachine(world, 'c', 'm', machine, { controlPlane: true });
    await hasCondition(world, 'm', 'APIServerIngressReady', { status: 'True' });

    // The amphora needs a port on each member's subnet, and this one has no address left.
    await world.manage('Network', 'full');
    await world.manage('Subnet', 'full', {
      networkRef: 'full',
      ipVersion: 4,
      cidr: '10.8.0.0/30',
      enableDHCP: false,
    });
    await world.manage('Port', 'last', { networkRef: 'full', addresses: [{ subnetRef: 'full' }] });
    await world.settled('Port', 'last');
    const [[pool], [balancer], [member]] = await Promise.all(
      ['Pool', 'LoadBalancer', 'Member'].map((each) => world.list(each)),
    );
    await world.manage('Member', 'fatal', {
      poolRef: `id:${pool.status.id}`,
      address: '10.8.0.2',
      port: 80,
      subnetRef: 'full',
    });
    await world.says('Member', 'fatal', /^Octavia has it in ERROR/);
    await failOver(world, balancer.status.id);
    await world.says('LoadBalancer', balancer.metadata.name, /^Octavia has it in ERROR/);

    await removeMachine(world, 'm');
    expect((await world.get('Member', member.metadata.name)).metadata.ownerReferences).toBeUndefined();
    // A load balancer takes along no member that an object of the user's still asks for.
    await world.delete('Member', 'fatal');
    await removeCluster(world, 'c');
    expect(await world.get('Member', member.metadata.name)).toBeUndefined();
  });

  test("deletes a machine with its node's own trunk, under credentials that are named late", async ({
    world,
  }) => {
    const { api, namespace: name } = world;
    const { cloudsYaml, cacert } = world.cloud.member;
    await world.secret('lapsing', { 'clouds.yaml': cloudsYaml, cacert });
    const identityRef = { ...identityOf(world), name: 'lapsing' };
    const { status } = await provisionCluster(world, 'c', { ...WORKERS_ONLY, identityRef });
    // A port that a server has cannot become a trunk's parent on every cloud, so the boot waits for its image.
    await applyMachine(world, 'c', name, { image: { imageRef: { name: 'late' } } });
    const made = await world.until(openStackMachines, name, (machine) =>
      expect(machine.status.resources.ports).toHaveLength(1),
    );
    const subport = await ports.create(api, { network_id: status.network.id });
    const sub_ports = [{ port_id: subport.id, segmentation_type: 'vlan', segmentation_id: 7 }];
    const trunk = await trunks.create(api, { port_id: made.status.resources.ports[0].id, sub_ports });
    await world.import('Image', 'late', { filter: { name: 'cirros' } });
    await machineProvisioned(world, name);

    await world.secret('lapsing', { 'clouds.yaml': 'clouds: {}' });
    await world.delete(openStackMachines, name);
    await hasCondition(world, name, 'Ready', { reason: 'InstanceDeleteFailed' });
    await world.patch(openStackClusters, 'c', { spec: { identityRef: identityOf(world) } });
    await world.gone(openStackMachines, name);
    expect([await trunks.get(api, trunk.id), await ports.get(api, subport.id)]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test.for([
    ['its namespace', false],
    ['its Secret, and then its namespace,', true],
  ])(
    'outlives a Secret that is created again, and leaves nothing when %s is deleted',
    async ([, secretFirst], { world }) => {
      const { client, namespace: name } = world;
      const { cloudsYaml, cacert } = world.cloud.member;
      await provisionCluster(world, 'c', { ...WORKERS_ONLY, enableExternalNetwork: false });
      await world.remove(secrets, 'member');
      await untilCondition(world, 'c', 'Ready', { message: 'Waiting for Secret/member to be created' });
      await world.secret('member', { 'clouds.yaml': cloudsYaml, cacert });
      await untilCondition(world, 'c', 'Ready', { status: 'True' });
      await eventually(async () => expect(await world.list(secrets)).toHaveLength(2));

      if (secretFirst) await world.remove(secrets, 'member');
      await deleteObject(client, namespaces, await getObject(client, namespaces, { name }));
      await world.gone(openStackClusters, 'c');
      await eventually(async () => expect(await world.list(secrets)).toEqual([]));
      expect(await remainsOf(world)).toEqual([]);
    },
  );

  test('and its machine can be corrected until something is made from the mistake', async ({ world }) => {
    const { namespace: name } = world;
    const spec = { ...WORKERS_ONLY, enableExternalNetwork: false };
    await applyCluster(world, 'c', { ...spec, managedSubnets: [{ cidr: '10.6.0.0/32' }] });
    await untilCondition(world, 'c', 'NetworkReady', { reason: 'SubnetCreateFailed' });
    // An edit is refused while an attempt to create is in flight.
    const corrected = { ...spec, managedSubnets: [{ cidr: '10.6.0.0/24' }] };
    await eventually(() => applyCluster(world, 'c', corrected));
    await provisionCluster(world, 'c', corrected);
    const allowedCIDRs = ['10.1.0.0/33'];
    await expect(
      world.patch(openStackClusters, 'c', { spec: { apiServer: { managedLoadBalancer: { allowedCIDRs } } } }),
    ).rejects.toThrow('"10.1.0.0/33" is not');

    await applyMachine(world, 'c', name, { flavor: { filter: { name: 'm1.smal' } }, sshKeyName: 'mykye' });
    await hasCondition(world, name, 'Ready', { message: expect.stringContaining('m1.smal') });
    await eventually(() => applyMachine(world, 'c', name, { sshKeyName: 'mykye' }));
    await hasCondition(world, name, 'Ready', { message: expect.stringContaining('mykye') });
    await eventually(() => applyMachine(world, 'c', name));
    await machineProvisioned(world, name);
    await expect(applyMachine(world, 'c', name, { sshKeyName: 'late' })).rejects.toThrow(
      'cannot be modified',
    );
  });

  test("names the way out when CAPO's objects go with their namespace", async ({ world }) => {
    const { api, client, namespace: name } = world;
    const network = await networks.create(api, { name });
    world.afterwards(() => networks.remove(api, network));
    const port = await ports.create(api, { name: `${name}-0`, network_id: network.id });
    world.afterwards(() => ports.remove(api, port));
    await world.operator.stop();
    const spec = {
      identityRef: identityOf(world),
      flavorID: '1',
      image: { filter: { name: 'cirros' } },
      sshKeyName: '',
      ports: [{ network: { id: network.id } }],
    };
    await world.apply(openStackServers, name, { spec }, { finalizers: [finalizerOf(openStackServers)] });
    await world.patch(secrets, 'member', { metadata: { finalizers: ['example.com/kept'] } });
    await deleteObject(client, namespaces, await getObject(client, namespaces, { name }));
    await world.delete(openStackServers, name);
    await world.operator.start();
    const saysWhy = (cause) =>
      world.until(openStackServers, name, (server) => {
        const { message } = conditionOf(server, 'InstanceReady');
        expect(message).toContain(cause);
        expect(message).toContain(`remove the finalizer ${finalizerOf(openStackServers)}`);
      });
    await saysWhy('because it is being terminated');
    await world.delete(secrets, 'member');
    await world.patch(secrets, 'member', { metadata: { finalizers: null } });
    await saysWhy('Waiting for Secret/member');
    await world.patch(openStackServers, name, { metadata: { finalizers: null } });
  });
});
