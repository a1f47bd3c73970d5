import { describe, expect } from 'vitest';
import { clusters, ipAddressClaims, ipAddresses, machines } from '../../src/clusterapi/api/core.ts';
import { openStackMachines, openStackServers } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { namespaces } from '../../src/kube/objects.ts';
import { deleteObject, getObject } from '../../src/kube/verbs.ts';
import { withoutMark } from '../../src/openstack/marks.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { members } from '../../src/openstack/services/members.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { attachPort } from '../../src/openstack/services/server-actions.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { applyMachine, machineProvisioned, provisionCluster, removeMachine } from '../support/capi.ts';
import { installClusterApi } from '../support/capi-crds.ts';
import { startCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { deletions, hasCondition, remainsOf, WORKERS_ONLY } from '../support/machines.ts';
import { test } from '../support/world.ts';

const internal = (address) => ({ type: 'InternalIP', address });

describe.concurrent('a machine', () => {
  test('has all that its spec asks for, shows every address, and goes in order', async ({ world }) => {
    const { api, namespace } = world;
    const name = `${namespace}-m`;
    const extra = `a-${namespace}`;
    await world.manage('Network', 'extra', { name: extra });
    await world.manage('Subnet', 'v6', { networkRef: 'extra', ipVersion: 6, cidr: 'fd00:7::/64' });
    await world.manage('Subnet', 'v4', { networkRef: 'extra', ipVersion: 4, cidr: '10.7.0.0/24' });
    await world.manage('ServerGroup', 'apart', { name: namespace, policy: 'soft-anti-affinity' });
    const flavor = { name: namespace, ram: 64, vcpus: 1, disk: 1, ephemeral: 1 };
    await world.manage('Flavor', 'roomy', flavor, { cloudCredentialsRef: world.admin });
    const cluster = await provisionCluster(world, 'c', { ...WORKERS_ONLY, tags: ['fleet'] });
    const v6 = (await world.settled('Subnet', 'v6')).status.id;
    const spec = (allowedAddressPairs) => ({
      flavor: { filter: { name: namespace } },
      image: { imageRef: { name: 'late' } },
      tags: ['node'],
      serverMetadata: [{ key: 'role', value: 'worker' }],
      configDrive: true,
      serverGroup: { filter: { name: namespace } },
      schedulerHintAdditionalProperties: [{ name: 'rack', value: { type: 'Number', number: 7 } }],
      rootVolume: { sizeGiB: 1, availabilityZone: { from: 'Machine' } },
      additionalBlockDevices: [
        { name: 'etcd', sizeGiB: 1, storage: { type: 'Volume' } },
        { name: 'scratch', sizeGiB: 1, storage: { type: 'Local' } },
      ],
      ports: [
        { trunk: true, fixedIPs: [{ ipAddress: '10.6.0.50' }], allowedAddressPairs },
        {
          nameSuffix: 'storage',
          enablePortSecurity: false,
          fixedIPs: [
            { subnet: { id: v6 }, ipAddress: 'fd00:7::50' },
            { subnet: { filter: { cidr: '10.7.0.0/24' } }, ipAddress: '10.7.0.50' },
          ],
        },
      ],
    });
    await applyMachine(world, 'c', name, spec([{ ipAddress: '10.6.0.200' }]), { failureDomain: 'nova' });

    // The ports exist, and are in status, while there is no image to boot.
    await world.until(openStackMachines, name, (machine) => {
      expect(machine.status.resources.ports).toHaveLength(2);
      expect(conditionOf(machine, 'InstanceReady').message).toBe('Waiting for Image/late to be created');
    });
    await world.import('Image', 'late', { filter: { name: 'cirros' } });
    const {
      spec: { providerID },
      status,
    } = await machineProvisioned(world, name);
    expect(providerID).toBe(`openstack:///${status.instanceID}`);
    const fixed = ['10.7.0.50', 'fd00:7::50', '10.6.0.50'].map(internal);
    expect(status.addresses).toEqual([...fixed, { type: 'InternalDNS', address: name }]);

    const server = await servers.get(api, status.instanceID);
    expect(server).toMatchObject({ name, image: '', config_drive: 'True', metadata: { role: 'worker' } });
    expect(withoutMark(server).tags.toSorted()).toEqual(['fleet', 'node']);
    expect(server.server_groups).toEqual([status.resolved.serverGroupID]);
    const boot = world.operator.changes.find(({ path }) => path.join() === 'servers').body;
    expect(boot['os:scheduler_hints'].rack).toBe(7);
    expect(boot.server.user_data).toBe(btoa('#cloud-config\n'));
    expect(boot.server.block_device_mapping_v2).toMatchObject([
      { source_type: 'volume', boot_index: 0 },
      { source_type: 'volume', tag: 'etcd' },
      { source_type: 'blank', tag: 'scratch', volume_size: 1 },
    ]);
    expect(await remainsOf(world, name)).toEqual([
      `server ${name}`,
      `trunk ${name}-0`,
      `port ${name}-0`,
      `port ${name}-storage`,
      `volume ${name}-etcd`,
      `volume ${name}-root`,
    ]);
    const first = await ports.get(api, status.resources.ports[0].id);
    expect(first).toMatchObject({
      description: 'Created by cluster-api-provider-openstack cluster c',
      security_groups: [cluster.status.workerSecurityGroup.id],
    });

    // The workload cluster adds a port and an address pair. Both outlast a change of the spec and a restart.
    const network_id = cluster.status.network.id;
    const added = await ports.create(api, { network_id, fixed_ips: [{ ip_address: '10.6.0.9' }] });
    await attachPort(api, server, added.id);
    const pairs = [...first.allowed_address_pairs, { ip_address: '10.244.0.0/24' }];
    await ports.update(api, first, { allowed_address_pairs: pairs });
    await world.operator.restart();
    await applyMachine(world, 'c', name, spec([{ ipAddress: '10.6.0.201' }]), { failureDomain: 'nova' });
    await eventually(async () => {
      const now = (await ports.get(api, first.id)).allowed_address_pairs.map(({ ip_address }) => ip_address);
      expect(now.toSorted()).toEqual(['10.244.0.0/24', '10.6.0.201']);
    });
    await world.until(openStackMachines, name, (machine) => {
      expect(machine.status.addresses.slice(0, -1)).toEqual([...fixed, internal('10.6.0.9')]);
    });
    const events = (await world.events(name)).filter(({ reason }) => reason === 'Successfulcreateserver');
    expect(events).toMatchObject([
      { involvedObject: { apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1' } },
    ]);

    // Foreground deletion asks every child to go at once.
    await world.client.request({
      method: 'DELETE',
      path: `/apis/infrastructure.cluster.x-k8s.io/v1beta2/namespaces/${namespace}/openstackmachines/${name}`,
      body: { propagationPolicy: 'Foreground' },
    });
    await world.gone(openStackMachines, name);
    expect(deletions(world)[0]).toBe('servers');
    expect(deletions(world).indexOf('trunks')).toBeLessThan(deletions(world).lastIndexOf('ports'));
    expect(await remainsOf(world, name)).toEqual([]);
    await ports.remove(api, added);
  });

  test('says which port is stuck or why the boot failed, leaks nothing, and is never re-created', async ({
    world,
  }) => {
    const [stuck, failed, lost] = ['stuck', 'failed', 'lost'].map((role) => `${world.namespace}-${role}`);
    const serverGroup = { filter: { name: world.namespace } };
    await world.manage('ServerGroup', 'apart', { name: world.namespace, policy: 'anti-affinity' });
    await applyMachine(world, 'c', lost, { serverGroup }, { bootstrap: false });
    await hasCondition(world, lost, 'InstanceReady', { reason: 'WaitingForClusterInfrastructure' });
    await provisionCluster(world, 'c', WORKERS_ONLY);
    await hasCondition(world, lost, 'InstanceReady', { reason: 'WaitingForBootstrapData' });
    await applyMachine(world, 'c', lost, { serverGroup }, { failureDomain: 'nova' });
    await applyMachine(world, 'c', stuck, { ports: [{}, { fixedIPs: [{ ipAddress: '192.0.2.1' }] }] });
    const { instanceID } = (await machineProvisioned(world, lost)).status;
    // The zone has one host, so Nova takes this request and then fails.
    await applyMachine(
      world,
      'c',
      failed,
      { serverGroup, rootVolume: { sizeGiB: 1 } },
      { failureDomain: 'nova' },
    );

    const message = expect.stringMatching(/^Port\/.*-stuck-port-1-\w+: .*192\.0\.2\.1/);
    await hasCondition(world, stuck, 'Ready', { status: 'False', reason: 'PortCreateFailed', message });
    await world.until(openStackMachines, stuck, ({ status }) =>
      expect(status.resources.ports).toHaveLength(1),
    );
    const fault = { reason: 'InstanceStateError', message: expect.stringContaining('No valid host') };
    const { status } = await hasCondition(world, failed, 'Ready', fault);
    expect(status).toMatchObject({ instanceState: 'ERROR', resources: { ports: [{}] } });
    expect(status.initialization).toBeUndefined();

    await servers.remove(world.api, { id: instanceID });
    await eventually(async () => expect(await servers.get(world.api, instanceID)).toBeUndefined());
    await world.operator.restart({ defaultResyncMs: 1000 });
    const deleted = {
      status: 'False',
      reason: 'InstanceDeleted',
      message: 'The server was unexpectedly deleted',
    };
    const after = await hasCondition(world, lost, 'Ready', deleted);
    expect(after.status).toMatchObject({ instanceID, initialization: { provisioned: true } });

    await Promise.all([stuck, failed, lost].map((name) => removeMachine(world, name)));
    expect(await remainsOf(world, world.namespace)).toEqual([]);
    expect(world.operator.changes.filter(({ path }) => path.join() === 'servers')).toHaveLength(2);
  });

  test('goes on as soon as its claim is bound, and settles the address before the server goes', async ({
    createWorld,
    onTestFinished,
  }) => {
    // A control plane of its own, on which the IPAM kinds come late.
    const { client, kubeconfig, stop } = await startCluster();
    onTestFinished(stop);
    await installClusterApi(client, [clusters, machines]);
    const world = await createWorld({ kubeconfig });
    const { api, namespace: name } = world;
    const claim = `${name}-floating-ip-address`;
    await world.manage('Network', 'unrouted', { name: `a-${name}` });
    await world.manage('Subnet', 'unrouted', { networkRef: 'unrouted', ipVersion: 4, cidr: '10.7.0.0/24' });
    const { status } = await provisionCluster(world, 'c', WORKERS_ONLY);
    const ip = await floatingIps.create(api, { floating_network_id: status.externalNetwork.id });
    world.afterwards(() => floatingIps.remove(api, ip));
    const poolRef = { apiGroup: 'ipam.example.com', kind: 'SomePool', name: 'pool' };
    await world.settled('Subnet', 'unrouted');
    const spec = { floatingIPPoolRef: poolRef, ports: [{ network: { filter: { name: `a-${name}` } } }, {}] };
    await applyMachine(world, 'c', name, spec);
    const awaits = (message) =>
      hasCondition(world, name, 'FloatingAddressFromPoolReady', {
        reason: 'WaitingForIPAMProvider',
        message,
      });
    await awaits("Waiting for Cluster API's CRD ipaddressclaims.ipam.cluster.x-k8s.io to be installed");
    await installClusterApi(client, [ipAddressClaims, ipAddresses]);
    await awaits(`Waiting for IPAddressClaim/${claim} to be given an address by SomePool/pool`);
    expect((await world.get(ipAddressClaims, claim)).spec).toEqual({ poolRef });

    const address = ip.floating_ip_address;
    await world.patch(ipAddressClaims, claim, { status: { addressRef: { name: 'lent' } } }, 'status');
    await world.apply(ipAddresses, 'lent', {
      spec: { address, prefix: 32, poolRef, claimRef: { name: claim } },
    });
    const machine = await machineProvisioned(world, name);
    expect(machine.status.addresses.slice(2, 3)).toEqual([{ type: 'ExternalIP', address }]);
    expect((await floatingIps.get(api, ip.id)).port_id).toBe(machine.status.resources.ports[1].id);

    let atServerDeletion;
    world.operator.onCall = async (request, proceed) => {
      if (request.method === 'DELETE' && request.path[0] === 'servers') {
        atServerDeletion = [
          (await floatingIps.get(api, ip.id)).port_id,
          await world.get(ipAddressClaims, claim),
        ];
      }
      return proceed();
    };
    await removeMachine(world, name);
    expect(atServerDeletion).toEqual([null, undefined]);
  });

  test('of the control plane takes up the API address when another gives it up', async ({ world }) => {
    const names = ['a', 'b', 'c'].map((each) => `${world.namespace}-${each}`);
    const { host } = (await provisionCluster(world, 'c')).spec.controlPlaneEndpoint;
    await Promise.all(names.map((name) => applyMachine(world, 'c', name, {}, { controlPlane: true })));
    const holderAmong = (some) =>
      eventually(async () => {
        const all = await Promise.all(some.map((name) => world.get(openStackMachines, name)));
        expect(all.map((each) => conditionOf(each, 'APIServerIngressReady')?.status)).toEqual(
          some.map(() => 'True'),
        );
        const holders = all.filter(({ status }) => status.addresses.some(({ address }) => address === host));
        expect(holders).toHaveLength(1);
        return holders[0].metadata.name;
      });
    const first = await holderAmong(names);
    await removeMachine(world, first);
    await holderAmong(names.filter((name) => name !== first));
    expect(deletions(world)).not.toContain('floatingips');
  });

  test("of the control plane joins the load balancer, and a namespace's deletion leaves nothing", async ({
    world,
  }) => {
    const { api, client, namespace: name } = world;
    await world.manage('Network', 'first', { name: `a-${name}` });
    await world.manage('Subnet', 'first', { networkRef: 'first', ipVersion: 4, cidr: '10.7.0.0/24' });
    const apiServer = { managedLoadBalancer: { additionalPorts: [8443] } };
    const cluster = await provisionCluster(world, 'c', { apiServer });
    await world.settled('Subnet', 'first');
    const spec = {
      ports: [{ network: { filter: { name: `a-${name}` } } }, { trunk: true }],
      rootVolume: { sizeGiB: 1 },
    };
    await applyMachine(world, 'c', name, spec, { controlPlane: true });
    const { status } = await hasCondition(world, name, 'APIServerIngressReady', { status: 'True' });
    const { address } = status.addresses[1];
    expect(address).toMatch(/^10\.6\./);
    for (const port of [6443, 8443]) {
      const found = await members.find(api, {
        name: `k8s-clusterapi-cluster-${name}-c-kubeapi-${port}-${name}`,
      });
      expect(found).toMatchObject([{ address, protocol_port: port }]);
    }

    const namespace = await getObject(client, namespaces, { name });
    await deleteObject(client, namespaces, namespace);
    await world.gone(openStackServers, name);
    await eventually(async () => expect(await networks.get(api, cluster.status.network.id)).toBeUndefined());
    expect(await remainsOf(world, name)).toEqual([]);
    const order = deletions(world).filter((what) => /members|servers|trunks/.test(what));
    expect([...new Set(order)]).toEqual(['members', 'servers', 'trunks']);
  });
});

test('a cluster of ten machines costs at most 130 requests', async ({ createWorld }) => {
  const world = await createWorld({ simulator: {} });
  await provisionCluster(world, 'c');
  const names = Array.from({ length: 10 }, (_, n) => `m${n}`);
  await Promise.all(names.map((name, n) => applyMachine(world, 'c', name, {}, { controlPlane: n < 3 })));
  await Promise.all(names.map((name) => machineProvisioned(world, name)));
  await hasCondition(world, 'm0', 'APIServerIngressReady', { status: 'True' });
  // The token and the discovery of versions and extensions are not among these.
  expect(world.operator.calls.length).toBeLessThanOrEqual(130 - 5);
});
