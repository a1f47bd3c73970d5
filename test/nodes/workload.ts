// A cluster that Cluster API and Moorage make on the lab, from the shipped templates.
import { expect } from 'vitest';
import { findUserCloud } from '../../src/openstack/connection/user-cloud.ts';
import { connectTo } from '../fidelity/client.ts';
import { addOwnCredential, installCloudController } from './cloud-controller.ts';
import { clusterctl } from './clusterctl.ts';
import { ELECTION_ARGS } from './elections.ts';
import { clusterNamed, holds, nameOf } from './kubectl.ts';
import { note, objectsIn, ofKind, specOf, until, write } from './programs.ts';
import { KUBERNETES_VERSION } from './single-node.ts';

const cloudName = process.env.OS_CLOUD;
const { cloudsYaml } = findUserCloud(cloudName, process.env);

/** A request to OpenStack, made by hand. It signs in each time, since a run can outlast a token. */
export async function openstack(method, target, body?) {
  const { ok } = await connectTo(cloudsYaml, cloudName);
  return ok(method, target, body);
}

/** All that guests need changed: their pod network is VXLAN and not Calico's, and their host may be starved. */
function adaptToGuests(objects) {
  const groups = specOf(objects, 'OpenStackCluster').managedSecurityGroups;
  const vxlan = {
    name: 'vxlan',
    description: 'Pods',
    protocol: 'udp',
    portRangeMin: 4789,
    portRangeMax: 4789,
  };
  groups.clusterNodesSecurityGroupRules = [{ ...groups.clusterNodesSecurityGroupRules[0], ...vxlan }];
  const { clusterConfiguration } = specOf(objects, 'KubeadmControlPlane').kubeadmConfigSpec;
  clusterConfiguration.controllerManager.extraArgs.push(...ELECTION_ARGS);
  clusterConfiguration.scheduler = { extraArgs: ELECTION_ARGS };
}

/** Follows docs/cluster-api.md, from `clusterctl generate cluster` to the cloud controller. */
export async function createWorkload(management, name, flags) {
  const [{ id: externalNetworkId }] = await openstack('GET', 'network/networks?name=public');
  const generate = ['generate', 'cluster', name, `--kubernetes-version=${KUBERNETES_VERSION}`, ...flags];
  const objects = objectsIn(
    await clusterctl(management, generate, {
      OPENSTACK_CLOUD: cloudName,
      OPENSTACK_CLOUD_YAML_B64: btoa(cloudsYaml),
      OPENSTACK_EXTERNAL_NETWORK_ID: externalNetworkId,
      OPENSTACK_DNS_NAMESERVERS: '10.6.0.1',
      OPENSTACK_FAILURE_DOMAIN: 'nova',
      OPENSTACK_IMAGE_NAME: 'guest',
      OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR: 'm1.medium',
      OPENSTACK_NODE_MACHINE_FLAVOR: 'm1.medium',
    }),
  );
  adaptToGuests(objects);
  addOwnCredential(objects, name);
  for (const { spec } of ofKind(objects, 'OpenStackMachineTemplate'))
    spec.template.spec.serverGroup ??= { policy: 'soft-anti-affinity' };
  await management.apply(objects);

  await until(async () =>
    expect(holds(await management.get(`cluster/${name}`), 'ControlPlaneInitialized')).toBe(true),
  );
  note(`the API of ${name} answers`);
  write(`${name}.kubeconfig`, await clusterctl(management, ['get', 'kubeconfig', name]));
  await installCloudController(clusterNamed(name));
}

/**
 * Waits until there are `count` Machines, none of them among `gone`, and as many Nodes and servers, which all agree.
 * Returns them, with the control plane first.
 */
export function untilMachines(management, workload, count, gone = []) {
  return until(async () => {
    const machines = await management.list('machines');
    const states = machines.map((each) =>
      holds(each, 'Ready') ? 'Ready' : `${nameOf(each)}: ${each.status?.phase}`,
    );
    expect(states).toEqual(Array(count).fill('Ready'));
    expect(machines.map(nameOf).filter((name) => gone.some((each) => each.name === name))).toEqual([]);
    const nodes = await workload.list('nodes');
    const servers = await openstack('GET', 'compute/servers/detail');
    expect([nodes.length, servers.length]).toEqual([count, count]);

    const found = machines.map(({ metadata, spec, status }) => {
      const node = nodes.find((each) => each.spec.providerID === spec.providerID);
      const server = servers.find(({ id }) => spec.providerID === `openstack:///${id}`);
      expect(status.nodeRef.name).toBe(nameOf(node));
      expect(holds(node, 'Ready')).toBe(true);
      // Only the cloud controller gives a Node these.
      const [[{ addr: address }]] = Object.values(server.addresses);
      expect(node.status.addresses).toContainEqual({ type: 'InternalIP', address });
      expect(node.metadata.labels['topology.kubernetes.io/zone']).toBe('nova');
      const isWorker = !('cluster.x-k8s.io/control-plane' in metadata.labels);
      return { name: metadata.name, isWorker, node, serverId: server.id, address };
    });
    note(`${found.map(({ name }) => name).join(', ')}: Ready`);
    return found.sort((a, b) => a.isWorker - b.isWorker);
  });
}

/** The IDs of the user's application credentials. */
export async function credentials() {
  const { get, token } = await connectTo(cloudsYaml, cloudName);
  return (await get(`identity/users/${token.user.id}/application_credentials`)).map(({ id }) => id);
}

const COLLECTIONS = [
  'compute/servers',
  'compute/os-server-groups',
  'volume/volumes',
  'loadbalancer/loadbalancers',
  ...['networks', 'subnets', 'routers', 'ports', 'floatingips', 'security-groups'].map(
    (name) => `network/${name}`,
  ),
];

/** What the project holds, but for the external network and the group that Neutron gives everybody. */
export async function resources() {
  const found = (await credentials()).map((id) => `identity/application_credentials/${id}`);
  for (const collection of COLLECTIONS) {
    const own = (await openstack('GET', collection)).filter(({ name }) => !/^(public|default$)/.test(name));
    found.push(...own.map(({ id }) => `${collection}/${id}`));
  }
  return found.sort((a, b) => a.localeCompare(b));
}
