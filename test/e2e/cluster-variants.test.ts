// An older Cluster API, and a network that is not the usual one.
import { expect } from 'vitest';
import { checkClusterApi } from '../../src/cli/cloud/doctor/cluster-api.ts';
import { clusters, ipAddressClaims, ipAddresses, machines } from '../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { customResourceDefinitions } from '../../src/engine/crd.ts';
import { controlledBy } from '../../src/kube/objects.ts';
import { deleteObject, getObject } from '../../src/kube/verbs.ts';
import { listeners } from '../../src/openstack/services/load-balancers.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { installClusterApi } from '../support/capi-crds.ts';
import {
  applyCluster,
  applyMachine,
  clusterProvisioned,
  identityOf,
  removeCluster,
  removeMachine,
  untilReady,
  v1beta1,
} from '../support/capi.ts';
import { startCluster } from '../support/cluster.ts';
import { untilCondition } from '../support/clusters.ts';
import { eventually } from '../support/eventually.ts';
import { hasCondition } from '../support/machines.ts';
import { applyPool, poolLists, poolRef } from '../support/pools.ts';
import { test } from '../support/world.ts';

test('Cluster API is refused before v1beta1, and served from then on', async ({
  createWorld,
  onTestFinished,
}) => {
  const { client, kubeconfig, stop } = await startCluster();
  onTestFinished(stop);
  const ancient = { ...clusters, version: 'v1alpha4' };
  await installClusterApi(client, [ancient]);
  expect(await checkClusterApi(client)).toMatchObject({
    state: 'error',
    message: expect.stringContaining('1.8'),
  });
  const world = await createWorld({ kubeconfig });
  const spec = { identityRef: identityOf(world), managedSubnets: [{ cidr: '10.6.0.0/24' }] };
  const ownedBy = (owner) => ({ ownerReferences: [controlledBy(owner)] });
  const path = `/apis/${ancient.group}/v1alpha4/namespaces/${world.namespace}/clusters`;
  const body = { apiVersion: `${ancient.group}/v1alpha4`, kind: 'Cluster', metadata: { name: 'old' } };
  await world.apply(
    openStackClusters,
    'old',
    { spec },
    ownedBy(await client.request({ method: 'POST', path, body })),
  );
  await untilCondition(world, 'old', 'Ready', { status: 'False', reason: 'UnsupportedClusterAPI' });
  await world.remove(openStackClusters, 'old');
  const crd = { name: `clusters.${clusters.group}` };
  await deleteObject(
    client,
    customResourceDefinitions,
    await getObject(client, customResourceDefinitions, crd),
  );
  await eventually(async () =>
    expect(await getObject(client, customResourceDefinitions, crd)).toBeUndefined(),
  );

  const [cluster, machine, claim, address] = [clusters, machines, ipAddressClaims, ipAddresses].map(v1beta1);
  await installClusterApi(client, [cluster, machine, claim, address]);
  expect(await checkClusterApi(client)).toMatchObject({ state: 'ok', message: 'installed, read as v1beta1' });
  const refTo = ({ group, kind }, name) => ({ apiVersion: `${group}/v1beta1`, kind, name });
  const owner = await world.apply(cluster, 'c', {
    spec: { infrastructureRef: refTo(openStackClusters, 'c') },
  });
  await world.apply(openStackClusters, 'c', { spec }, ownedBy(owner));
  await applyPool(world, 'p', { reclaimPolicy: 'Delete' });
  await world.secret('data', { value: '#cloud-config' });
  const machineSpec = {
    clusterName: 'c',
    bootstrap: { dataSecretName: 'data' },
    infrastructureRef: refTo(openStackMachines, 'm'),
  };
  const instance = {
    flavor: { filter: { name: 'm1.tiny' } },
    image: { filter: { name: 'cirros' } },
    floatingIPPoolRef: poolRef('p'),
  };
  await world.apply(
    openStackMachines,
    'm',
    { spec: instance },
    ownedBy(await world.apply(machine, 'm', { spec: machineSpec })),
  );
  await untilReady(world, openStackMachines, 'm');
  const [{ metadata }] = await world.list(address);
  expect(metadata.ownerReferences[0].apiVersion).toBe(`${claim.group}/v1beta1`);

  await world.patch(cluster, 'c', { spec: { paused: true } });
  await hasCondition(world, 'm', 'Paused', { status: 'True', reason: 'Paused' });
  await untilCondition(world, 'c', 'Paused', { status: 'True' });
  await world.patch(cluster, 'c', { spec: { paused: false } });
  await hasCondition(world, 'm', 'Paused', { status: 'False', reason: 'NotPaused' });

  await world.delete(openStackClusters, 'c');
  await world.remove(openStackMachines, 'm');
  await poolLists(world, 'p', {});
  expect([await world.list(claim), await world.list(address)]).toEqual([[], []]);
});

test('a cluster on a dual-stack network has an IPv6 endpoint on a port of its choice', async ({ world }) => {
  await world.manage('Network', 'dual', { name: world.namespace });
  await world.manage('Subnet', 'v4', { networkRef: 'dual', ipVersion: 4, cidr: '10.7.0.0/24' });
  await world.manage('Subnet', 'v6', { networkRef: 'dual', ipVersion: 6, cidr: 'fd00:7::/64' });
  const ids = await Promise.all(
    ['v4', 'v6'].map(async (name) => (await world.settled('Subnet', name)).status.id),
  );
  const managedLoadBalancer = { allowedCIDRs: ['2001:db8::/32', '192.0.2.0/24'] };
  await applyCluster(world, 'c', {
    subnets: ids.map((id) => ({ id })),
    enableExternalNetwork: false,
    managedSecurityGroups: {},
    apiServer: { enableFloatingIP: false, fixedIP: 'fd00:7::99', port: 7443, managedLoadBalancer },
  });
  const built = await clusterProvisioned(world, 'c');
  expect(built.spec.controlPlaneEndpoint).toEqual({ host: 'fd00:7::99', port: 7443 });
  expect(conditionOf(built, 'APIEndpointReady').message).toContain('192.0.2.0/24');
  const { apiServerManagedLoadBalancer: balancer, controlPlaneSecurityGroup: group } = built.status;
  const [listener] = await listeners.list(world.api, { loadbalancer_id: balancer.id });
  expect([listener.protocol_port, new Set(listener.allowed_cidrs)]).toEqual([
    7443,
    new Set(['2001:db8::/32', 'fd00:7::/64']),
  ]);
  const { security_group_rules: rules } = await securityGroups.get(world.api, group.id);
  const sixes = rules.filter(({ ethertype, direction }) => ethertype === 'IPv6' && direction === 'ingress');
  expect(new Set(sixes.map((rule) => rule.port_range_min))).toEqual(new Set([7443, 2379, 10250]));
  expect(sixes.filter((rule) => !rule.remote_group_id && !rule.remote_ip_prefix)).toEqual([]);

  await applyMachine(world, 'c', 'm', {}, { controlPlane: true });
  await hasCondition(world, 'm', 'APIServerIngressReady', { status: 'True' });
  const [member] = await world.list('Member');
  expect(member.spec.resource).toMatchObject({ address: expect.stringMatching(/^fd00:7:/), port: 7443 });
  await removeMachine(world, 'm');
  await removeCluster(world, 'c');
});
