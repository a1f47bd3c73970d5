// A cluster as CAPO leaves it: its resources in the cloud, made call by call, and its objects.
import { expect } from 'vitest';
import { openStackClusters, openStackServers } from '../../src/clusterapi/api/kinds.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { flavors } from '../../src/openstack/services/flavors.ts';
import { images } from '../../src/openstack/services/images.ts';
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
import { applyCluster, identityOf, oldConditions, serverConditions, v1beta1 } from './capi.ts';
import { externalNetworkId } from './clusters.ts';
import { eventually } from './eventually.ts';

const CIDR = '10.6.0.0/24';
const named = ({ id, name }) => ({ id, name });

async function makeGroups(api, cluster) {
  const [controlPlane, worker, bastion] = await Promise.all(
    ['controlplane', 'worker', 'bastion'].map((role) =>
      securityGroups.create(api, {
        name: `k8s-cluster-${cluster}-secgroup-${role}`,
        description: 'Cluster API managed group',
      }),
    ),
  );
  const nodePorts = ['tcp', 'udp'].flatMap((protocol) =>
    [CIDR, worker, controlPlane].map((from) => [worker, 'Node Port Services', from, 30000, 32767, protocol]),
  );
  const rules = [
    [controlPlane, 'Kubernetes API', undefined, 6443],
    [controlPlane, 'Etcd', controlPlane, 2379, 2380],
    ...[controlPlane, worker].flatMap((group) => [
      [group, 'Kubelet API', controlPlane, 10250],
      [group, 'Kubelet API', worker, 10250],
      [group, 'SSH', bastion, 22],
    ]),
    ...nodePorts,
    [bastion, 'SSH', undefined, 22],
  ];
  for (const [group, description, from, min, max = min, protocol = 'tcp'] of rules) {
    const remote = typeof from === 'string' ? { remote_ip_prefix: from } : { remote_group_id: from?.id };
    const traffic = {
      direction: 'ingress',
      ethertype: 'IPv4',
      protocol,
      port_range_min: min,
      port_range_max: max,
    };
    await securityGroupRules.create(api, { security_group_id: group.id, description, ...traffic, ...remote });
  }
  return { controlPlane, worker, bastion };
}

async function makeLoadBalancer(api, name, description, subnet) {
  const { id } = await loadBalancers.create(api, { name, description, vip_subnet_id: subnet.id });
  const atRest = () =>
    eventually(async () => {
      const balancer = await loadBalancers.get(api, id);
      expect(balancer.provisioning_status).toBe('ACTIVE');
      return balancer;
    });
  const inTurn = (collection, attributes) =>
    atRest().then(() => collection.create(api, { name: `${name}-6443`, ...attributes }));
  const listener = await inTurn(listeners, { loadbalancer_id: id, protocol: 'TCP', protocol_port: 6443 });
  const pool = await inTurn(pools, {
    listener_id: listener.id,
    protocol: 'TCP',
    lb_algorithm: 'ROUND_ROBIN',
  });
  await inTurn(healthMonitors, {
    pool_id: pool.id,
    type: 'TCP',
    delay: 10,
    timeout: 5,
    max_retries: 5,
    max_retries_down: 3,
  });
  return atRest();
}

async function makeBastion(api, cluster, network, group) {
  const name = `${cluster}-bastion`;
  const port = await ports.create(api, {
    name: `${name}-0`,
    description: `Created by cluster-api-provider-openstack cluster ${cluster}`,
    network_id: network.id,
    security_groups: [group.id],
  });
  const [image] = await images.find(api, { name: 'cirros' });
  const flavor = (await flavors.find(api, { name: 'm1.tiny' })).find((each) => each.name === 'm1.tiny');
  const server = { name, imageRef: image.id, flavorRef: flavor.id, networks: [{ port: port.id }] };
  const {
    server: { id },
  } = await api.request({ service: 'compute', method: 'POST', path: ['servers'], body: { server } });
  await eventually(async () => expect((await servers.get(api, id)).status).toBe('ACTIVE'));
  return { id, port, imageID: image.id, flavorID: flavor.id };
}

/** With a load balancer, a bastion, and two ports that failed boots leaked. The operator must not be running. */
export async function leaveClusterAsCapoDoes(world, name) {
  const { api } = world;
  const cluster = `${world.namespace}-${name}`;
  const cloudName = `k8s-clusterapi-cluster-${cluster}`;
  const description = `Created by cluster-api-provider-openstack cluster ${cluster}`;
  const externalId = await externalNetworkId(world);
  const network = await networks.create(api, { name: cloudName });
  const subnet = await subnets.create(api, {
    name: cloudName,
    description,
    network_id: network.id,
    ip_version: 4,
    cidr: CIDR,
  });
  const router = await routers.create(api, {
    name: cloudName,
    description,
    external_gateway_info: { network_id: externalId },
  });
  await routerInterfaces.create(api, { router_id: router.id, subnet_id: subnet.id });
  const groups = await makeGroups(api, cluster);
  const [balancer, bastion, ...leaked] = await Promise.all([
    makeLoadBalancer(api, `${cloudName}-kubeapi`, description, subnet),
    makeBastion(api, name, network, groups.bastion),
    ports.create(api, {
      name: `${name}-md-0-abcde-0`,
      description,
      network_id: network.id,
      security_groups: [groups.worker.id],
    }),
    ports.create(api, { name: `${name}-md-0-fghij-0`, network_id: network.id }),
  ]);
  const addressOn = async (port_id) =>
    (await floatingIps.create(api, { floating_network_id: externalId, description, port_id }))
      .floating_ip_address;
  const [ip, floatingIP] = await Promise.all([balancer.vip_port_id, bastion.port.id].map(addressOn));

  const kind = v1beta1(openStackClusters);
  const machineSpec = { flavor: 'm1.tiny', image: { filter: { name: 'cirros' } } };
  const spec = {
    externalNetwork: { id: externalId },
    managedSubnets: [{ cidr: CIDR }],
    managedSecurityGroups: {},
    apiServerLoadBalancer: { enabled: true },
    controlPlaneEndpoint: { host: ip, port: 6443 },
    bastion: { enabled: true, spec: machineSpec },
  };
  const finalizers = ['openstackcluster.infrastructure.cluster.x-k8s.io'];
  const { apiVersion, metadata } = await applyCluster(world, name, spec, { kind, metadata: { finalizers } });
  const networkStatus = { ...named(network), subnets: [{ ...named(subnet), cidr: CIDR }] };
  const [{ ip_address: bastionIp }] = bastion.port.fixed_ips;
  const status = {
    ready: true,
    initialization: { provisioned: true },
    network: networkStatus,
    externalNetwork: named(await networks.get(api, externalId)),
    router: {
      ...named(router),
      ips: router.external_gateway_info.external_fixed_ips.map((each) => each.ip_address),
    },
    apiServerLoadBalancer: {
      ...named(balancer),
      ip,
      internalIP: balancer.vip_address,
      loadBalancerNetwork: networkStatus,
    },
    controlPlaneSecurityGroup: named(groups.controlPlane),
    workerSecurityGroup: named(groups.worker),
    bastionSecurityGroup: named(groups.bastion),
    bastion: { id: bastion.id, name: `${name}-bastion`, state: 'ACTIVE', ip: bastionIp, floatingIP },
    failureDomains: { nova: { controlPlane: true } },
  };
  const conditions = oldConditions(
    'Ready',
    'APIEndpointReady',
    'NetworkReady',
    'RouterReady',
    'SecurityGroupsReady',
  );
  await world.patch(kind, name, { status: { ...status, conditions } }, 'status');

  const port = { network: { id: network.id }, securityGroups: [{ id: groups.bastion.id }] };
  await world.apply(
    openStackServers,
    `${name}-bastion`,
    { spec: { ...machineSpec, identityRef: identityOf(world), sshKeyName: '', ports: [port] } },
    {
      labels: metadata.labels,
      ownerReferences: [{ apiVersion, kind: kind.kind, name, uid: metadata.uid }],
      finalizers: ['openstackserver.infrastructure.cluster.x-k8s.io'],
    },
  );
  const resolvedPort = {
    name: bastion.port.name,
    description: bastion.port.description,
    networkID: network.id,
    securityGroups: [groups.bastion.id],
  };
  const serverStatus = {
    ready: true,
    instanceID: bastion.id,
    instanceState: 'ACTIVE',
    conditions: serverConditions,
    resolved: { imageID: bastion.imageID, flavorID: bastion.flavorID, ports: [resolvedPort] },
    resources: { ports: [{ id: bastion.port.id }] },
  };
  await world.patch(openStackServers, `${name}-bastion`, { status: serverStatus }, 'status');
  return { status, leaked };
}
