import { expect } from 'vitest';
import { clusters, machines } from '../../src/clusterapi/api/core.ts';
import {
  openStackClusterIdentities,
  openStackClusters,
  openStackServers,
} from '../../src/clusterapi/api/kinds.ts';
import { PARENT_FINALIZER } from '../../src/clusterapi/family/labels.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { namespaces } from '../../src/kube/objects.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import {
  healthMonitors,
  listeners,
  loadBalancers,
  pools,
} from '../../src/openstack/services/load-balancers.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../src/openstack/services/routers.ts';
import { securityGroupRules, securityGroups } from '../../src/openstack/services/security-groups.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import {
  applyCluster,
  clusterProvisioned,
  pauseCluster,
  provisionCluster,
  removeCluster,
  v1beta1,
} from '../support/capi.ts';
import { externalNetworkId, remainsOf, untilCondition } from '../support/clusters.ts';
import { eventually } from '../support/eventually.ts';
import { foreign } from '../support/topology.ts';
import { test } from '../support/world.ts';

const bastionOf = (flavor) => ({ spec: { flavor, image: { filter: { name: 'cirros' } } } });

test('a v1beta1 cluster with a load balancer and a bastion is built, changed and deleted', async ({
  world,
}) => {
  const { api, namespace } = world;
  const kind = v1beta1(openStackClusters);
  const cloudName = `k8s-clusterapi-cluster-${namespace}-demo`;
  const spec = {
    externalNetwork: { id: await externalNetworkId(world) },
    managedSubnets: [{ cidr: '10.6.0.0/24', dnsNameservers: ['192.0.2.53'] }],
    networkMTU: 1400,
    tags: [namespace],
    managedSecurityGroups: {
      allNodesSecurityGroupRules: [
        {
          name: 'bgp',
          direction: 'ingress',
          etherType: 'IPv4',
          protocol: 'tcp',
          portRangeMin: 179,
          portRangeMax: 179,
          remoteManagedGroups: ['controlplane', 'worker'],
        },
      ],
    },
    apiServerLoadBalancer: { enabled: true, additionalPorts: [8132], allowedCIDRs: ['198.51.100.7'] },
    bastion: bastionOf('m1.tiny'),
  };
  await applyCluster(world, 'demo', spec, { kind });
  await clusterProvisioned(world, 'demo');
  await untilCondition(world, 'demo', 'BastionReady', { status: 'True' });

  const { status, spec: published } = await world.get(kind, 'demo');
  const { apiServerLoadBalancer: balancer, bastion, router } = status;
  expect(published.controlPlaneEndpoint).toEqual({ host: balancer.ip, port: 6443 });
  expect(status).toMatchObject({
    ready: true,
    network: { name: cloudName, tags: [namespace], subnets: [{ name: cloudName, cidr: '10.6.0.0/24' }] },
    router: { name: cloudName, ips: expect.arrayContaining([expect.stringMatching(/^\d+\./)]) },
    apiServerLoadBalancer: { name: `${cloudName}-kubeapi`, loadBalancerNetwork: { id: status.network.id } },
    workerSecurityGroup: { name: `k8s-cluster-${namespace}-demo-secgroup-worker` },
    bastion: { name: 'demo-bastion', state: 'ACTIVE', ip: expect.stringMatching(/^10\.6\.0\./) },
    failureDomains: { nova: { controlPlane: true } },
  });
  expect(await networks.get(api, status.network.id)).toMatchObject({ mtu: 1400 });
  const addressed = async (floating_ip_address) => (await floatingIps.list(api, { floating_ip_address }))[0];
  expect(await addressed(balancer.ip)).toMatchObject({
    fixed_ip_address: balancer.internalIP,
    description: `Created by cluster-api-provider-openstack cluster ${namespace}-demo`,
  });
  expect(await addressed(bastion.floatingIP)).toMatchObject({ fixed_ip_address: bastion.ip });
  const rulesFrom = async (group, remote) =>
    (await securityGroups.get(api, group.id)).security_group_rules
      .filter((rule) => rule.remote_group_id === remote.id)
      .map((rule) => rule.port_range_min)
      .sort((a, b) => a - b);
  expect(await rulesFrom(status.controlPlaneSecurityGroup, status.workerSecurityGroup)).toEqual([179, 10250]);
  expect(await rulesFrom(status.workerSecurityGroup, status.bastionSecurityGroup)).toEqual([22]);
  const allows = (...more) =>
    eventually(async () => {
      const own = ['10.6.0.0/24', ...router.ips.filter((ip) => !ip.includes(':')).map((ip) => `${ip}/32`)];
      const found = await listeners.list(api, { loadbalancer_id: balancer.id });
      const expected = new Set([...own, ...more.map((ip) => `${ip}/32`)]);
      expect(Object.fromEntries(found.map((each) => [each.name, new Set(each.allowed_cidrs)]))).toEqual({
        [`${cloudName}-kubeapi-6443`]: expected,
        [`${cloudName}-kubeapi-8132`]: expected,
      });
    });
  await allows('198.51.100.7', bastion.ip, bastion.floatingIP);
  expect(
    (await world.events('demo')).map(({ reason, involvedObject }) => [reason, involvedObject.apiVersion]),
  ).toContainEqual(['Successfulcreatenetwork', 'infrastructure.cluster.x-k8s.io/v1beta1']);

  await applyCluster(world, 'demo', { ...spec, bastion: bastionOf('m1.smal') }, { kind });
  const mistaken = await untilCondition(world, 'demo', 'BastionReady', {
    status: 'False',
    message: expect.stringMatching(/^The bastion stays .*m1\.smal/),
  });
  expect([mistaken.status.bastion.id, (await servers.get(api, bastion.id)).status]).toEqual([
    bastion.id,
    'ACTIVE',
  ]);

  // A new bastion keeps the address of the old.
  spec.bastion = bastionOf('m1.small');
  spec.managedSubnets[0].dnsNameservers = ['192.0.2.54'];
  Object.assign(spec.apiServerLoadBalancer, { allowedCIDRs: ['198.51.100.8'], monitor: { delay: 20 } });
  await applyCluster(world, 'demo', spec, { kind });
  const changed = await untilCondition(world, 'demo', 'BastionReady', { status: 'True' });
  expect(changed.status.bastion.id).not.toBe(bastion.id);
  expect(await servers.get(api, bastion.id)).toBeUndefined();
  expect(await addressed(bastion.floatingIP)).toMatchObject({ fixed_ip_address: changed.status.bastion.ip });
  await clusterProvisioned(world, 'demo');
  expect((await subnets.get(api, status.network.subnets[0].id)).dns_nameservers).toEqual(['192.0.2.54']);
  const [pool] = await pools.list(api, { name: `${cloudName}-kubeapi-6443` });
  expect(await healthMonitors.get(api, pool.healthmonitor_id)).toMatchObject({ delay: 20, max_retries: 5 });

  await applyCluster(world, 'demo', { ...spec, bastion: { enabled: false } }, { kind });
  await eventually(async () =>
    expect(await securityGroups.get(api, status.bastionSecurityGroup.id)).toBeUndefined(),
  );
  await clusterProvisioned(world, 'demo');
  await world.until(kind, 'demo', ({ status: now }) =>
    expect([now.bastion, now.bastionSecurityGroup]).toEqual([undefined, undefined]),
  );
  expect(await world.list(openStackServers)).toEqual([]);
  expect(await addressed(bastion.floatingIP)).toBeUndefined();
  await allows('198.51.100.8');

  // The workload cluster's listener goes with the load balancer, and nothing goes before the Machines.
  await eventually(() =>
    listeners.create(api, { loadbalancer_id: balancer.id, protocol: 'TCP', protocol_port: 80 }),
  );
  await world.apply(machines, 'last', {}, { labels: { 'cluster.x-k8s.io/cluster-name': 'demo' } });
  await world.delete(openStackClusters, 'demo');
  await untilCondition(world, 'demo', 'Ready', { message: 'Waiting for Machine/last to be deleted' });
  expect(await addressed(balancer.ip)).toMatchObject({ fixed_ip_address: balancer.internalIP });
  await world.delete(machines, 'last');
  await world.gone(openStackClusters, 'demo');
  expect(await remainsOf(world)).toEqual([]);
  expect(await loadBalancers.get(api, balancer.id)).toBeUndefined();
});

test('what clusters borrow is left as it was, however they reach their API', async ({ world }) => {
  const { api, namespace: name } = world;
  const floating_network_id = await externalNetworkId(world);
  const network = await foreign(world, networks, { name: `lent-${name}` });
  const subnetOf = (cidr) => foreign(world, subnets, { network_id: network.id, ip_version: 4, cidr });
  const [first, second] = [await subnetOf('10.8.0.0/24'), await subnetOf('10.9.0.0/24')];
  const router = await foreign(world, routers, {
    external_gateway_info: { network_id: floating_network_id },
  });
  const joined = { router_id: router.id, subnet_id: second.id };
  await routerInterfaces.create(api, joined);
  world.afterwards(() => routerInterfaces.remove(api, joined));
  const [address, spare] = await Promise.all(
    [1, 2].map(() => foreign(world, floatingIps, { floating_network_id })),
  );

  const common = { externalNetwork: { id: floating_network_id }, router: { id: router.id } };
  const onLent = { ...common, network: { filter: { name: network.name } } };
  const isolated = { enableExternalNetwork: false, subnets: [{ id: first.id }] };
  const specs = {
    balanced: {
      ...onLent,
      primarySubnet: { filter: { cidr: second.cidr } },
      apiServer: { floatingIP: address.floating_ip_address, port: 443, managedLoadBalancer: {} },
    },
    floating: {
      ...common,
      managedSubnets: [{ cidr: '10.6.0.0/24' }],
      apiServer: { floatingIP: spare.floating_ip_address },
    },
    internal: {
      ...isolated,
      apiServer: { enableFloatingIP: false, fixedIP: '10.8.0.77', managedLoadBalancer: {} },
    },
    fixed: { ...isolated, apiServer: { enableFloatingIP: false, fixedIP: '10.8.0.9' } },
    hosted: { ...onLent, apiServer: { enableFloatingIP: false } },
  };
  const names = Object.keys(specs);
  await Promise.all(names.map((each) => applyCluster(world, each, specs[each])));
  await untilCondition(world, 'hosted', 'APIEndpointReady', {
    status: 'False',
    reason: 'APIEndpointConfigFailed',
  });
  expect((await world.get(v1beta1(openStackClusters), 'hosted')).status.failureReason).toBeUndefined();
  await world.patch(openStackClusters, 'hosted', {
    spec: { controlPlaneEndpoint: { host: 'api.example', port: 30443 } },
  });

  const built = await Promise.all(names.map((each) => clusterProvisioned(world, each)));
  expect(built.map(({ spec: { controlPlaneEndpoint: at } }) => `${at.host}:${at.port}`)).toEqual([
    `${address.floating_ip_address}:443`,
    `${spare.floating_ip_address}:6443`,
    '10.8.0.77:6443',
    '10.8.0.9:6443',
    'api.example:30443',
  ]);
  const [balanced, floating, internal] = built.map(({ status }) => status);
  expect(new Set(balanced.network.subnets.map(({ id }) => id))).toEqual(new Set([first.id, second.id]));
  expect((await floatingIps.get(api, address.id)).fixed_ip_address).toMatch(/^10\.9\.0\./);
  expect(await routerInterfaces.get(api, `${router.id}/${floating.network.subnets[0].id}`)).toBeDefined();
  expect(internal).toMatchObject({ network: { id: network.id }, apiServerManagedLoadBalancer: { ip: '' } });
  expect(internal.externalNetwork).toBeUndefined();

  await Promise.all(names.map((each) => removeCluster(world, each)));
  expect(await remainsOf(world)).toEqual([]);
  const untouched = { description: '', tags: [] };
  expect(await networks.get(api, network.id)).toMatchObject(untouched);
  expect(await subnets.get(api, first.id)).toMatchObject(untouched);
  expect(await routers.get(api, router.id)).toMatchObject(untouched);
  expect(await routerInterfaces.get(api, `${router.id}/${second.id}`)).toBeDefined();
  for (const { id } of [address, spare])
    expect(await floatingIps.get(api, id)).toMatchObject({ ...untouched, port_id: null });
});

test('a cluster is repaired unless it is paused, and makes nothing anew for a lost status', async ({
  createWorld,
}) => {
  const world = await createWorld({ operator: { syncPeriodMs: 1000 } });
  const { api, operator } = world;
  const externalNetwork = { id: await externalNetworkId(world) };
  await applyCluster(
    world,
    'other',
    { externalNetwork, managedSubnets: [{ cidr: '10.7.0.0/24' }] },
    {
      metadata: { annotations: { 'cluster.x-k8s.io/managed-by': 'somebody' } },
    },
  );
  const { status, spec } = await provisionCluster(world, 'demo', { externalNetwork });
  const groupId = status.workerSecurityGroup.id;
  const rules = async () => (await securityGroups.get(api, groupId)).security_group_rules;
  const portsOpen = async () => (await rules()).map((rule) => rule.port_range_min ?? 0).sort((a, b) => a - b);
  const proper = await portsOpen();
  const ends = { router_id: status.router.id, subnet_id: status.network.subnets[0].id };

  await pauseCluster(world, 'demo');
  await world.until(openStackClusters, 'demo', ({ status }) =>
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Paused', status: 'True' })),
  );
  await operator.restart();
  const before = operator.calls.length;
  await securityGroupRules.remove(
    api,
    (await rules()).find((rule) => rule.port_range_min === 10250),
  );
  const telnet = { direction: 'ingress', protocol: 'tcp', port_range_min: 23, port_range_max: 23 };
  await securityGroupRules.create(api, { ...telnet, security_group_id: groupId });
  await routerInterfaces.remove(api, ends);
  await networks.update(api, status.network, { tags: ['theirs'] });
  await world.patch(openStackClusters, 'demo', { status: null }, 'status');
  await operator.engine.synced();
  await eventually(() => expect(operator.engine.backlog).toBe(0));
  expect(operator.calls.slice(before)).toEqual([]);
  expect((await world.get(openStackClusters, 'demo')).status?.network).toBeUndefined();

  await pauseCluster(world, 'demo', false);
  await eventually(async () => {
    expect(await portsOpen()).toEqual(proper);
    expect(
      (await ports.list(api, { device_id: ends.router_id })).flatMap((port) => port.fixed_ips),
    ).toContainEqual({
      subnet_id: ends.subnet_id,
      ip_address: '10.6.0.1',
    });
  });
  const restored = await clusterProvisioned(world, 'demo');
  expect(restored.spec.controlPlaneEndpoint).toEqual(spec.controlPlaneEndpoint);
  await world.until(openStackClusters, 'demo', ({ status: now }) =>
    expect(now).toMatchObject({ router: status.router, network: { ...status.network, tags: ['theirs'] } }),
  );
  const created = operator.calls.slice(before).filter(({ method }) => method === 'POST');
  expect(created.map(({ path }) => path.join('/'))).toEqual(['security-group-rules']);

  const other = await world.get(openStackClusters, 'other');
  expect([other.status, other.metadata.finalizers]).toEqual([undefined, undefined]);
  await removeCluster(world, 'demo');
  expect(await remainsOf(world)).toEqual([]);
});

test('a ClusterIdentity serves a namespace once its selector allows it', async ({ world }) => {
  const { namespace } = world;
  await world.apply(openStackClusterIdentities, namespace, {
    spec: {
      secretRef: { namespace, name: 'member' },
      namespaceSelector: { matchLabels: { team: namespace } },
    },
  });
  const identityRef = { type: 'ClusterIdentity', name: namespace, cloudName: world.member.cloudName };
  const apiServer = { enableFloatingIP: false, fixedIP: '10.6.0.9' };
  const managedSubnets = [{ cidr: '10.6.0.0/24' }];
  await applyCluster(world, 'demo', { identityRef, managedSubnets, enableExternalNetwork: false, apiServer });
  const refused = await untilCondition(world, 'demo', 'OpenStackAuthenticationSucceeded', {
    reason: 'OpenStackAuthenticationFailed',
    message: `OpenStackClusterIdentity/${namespace} does not allow the namespace ${namespace}`,
  });
  expect(conditionOf(refused, 'Ready').status).toBe('False');
  expect(world.operator.calls).toEqual([]);

  await world.apply(namespaces, namespace, {}, { labels: { team: namespace } });
  const { status } = await clusterProvisioned(world, 'demo');
  expect(status.router).toBeUndefined();
  expect(await networks.get(world.api, status.network.id)).toBeDefined();

  // The garbage collector deletes what a Cluster owned.
  await world.delete(clusters, 'demo');
  await world.gone(openStackClusters, 'demo');
  expect(await remainsOf(world)).toEqual([]);
  await world.remove(openStackClusterIdentities, namespace);
});

test('a cluster that is deleted while its subnet is being joined to its router leaves nothing', async ({
  world,
}) => {
  const asked = new Promise((resolve) => {
    world.operator.onCall = async ({ path }, proceed) => {
      const reply = await proceed();
      if (path.at(-1) !== 'add_router_interface') return reply;
      await world.delete(openStackClusters, 'demo');
      await eventually(async () =>
        expect((await world.list('RouterInterface'))[0].metadata.finalizers).not.toContain(PARENT_FINALIZER),
      );
      resolve();
      return reply;
    };
  });
  const externalNetwork = { id: await externalNetworkId(world) };
  await applyCluster(world, 'demo', { externalNetwork, managedSubnets: [{ cidr: '10.6.0.0/24' }] });
  await asked;
  await world.gone(openStackClusters, 'demo');
  expect(await remainsOf(world)).toEqual([]);
});
