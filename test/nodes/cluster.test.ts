// The life of a real cluster. Cluster API and Moorage run in pods on one guest, and the lab boots the others.
import { readdirSync } from 'node:fs';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { cloudControllerPods, loadCloudController } from './cloud-controller.ts';
import { clusterctl, installProviders, prepareProviders } from './clusterctl.ts';
import { clusterNamed, holds, nameOf } from './kubectl.ts';
import { expectApiThroughout, expectWebhooksThroughout } from './load.ts';
import { lab, linesOf, note, until } from './programs.ts';
import { dropped } from './security-groups.ts';
import { isRunning, startSingleNode } from './single-node.ts';
import { createWorkload, credentials, openstack, resources, untilMachines } from './workload.ts';

const management = clusterNamed('management');
const workload = clusterNamed('demo');
const WORKERS = 'machinedeployment/demo-md-0';

/** The security groups at the address of each server that there has been. */
const groupsAt = new Map();

async function machines(count, { gone = [], managedBy = management } = {}) {
  const found = await untilMachines(managedBy, workload, count, gone);
  for (const { serverId, address } of found) {
    const [port] = await openstack('GET', `network/ports?device_id=${serverId}`);
    groupsAt.set(address, port.security_groups);
  }
  return found;
}

/** Copies a machine template with another flavor, and returns the reference to the copy. */
async function largerTemplate(name) {
  const { apiVersion, kind, spec } = await management.get(`openstackmachinetemplate/${name}`);
  spec.template.spec.flavor.filter.name = 'm1.large';
  await management.apply([{ apiVersion, kind, metadata: { name: `${name}-large` }, spec }]);
  return { infrastructureRef: { name: `${name}-large` } };
}

const flavorOf = ({ node }) => node.metadata.labels['node.kubernetes.io/instance-type'];

async function groupSizes() {
  const groups = await openstack('GET', 'compute/os-server-groups');
  return groups.map(({ members }) => members.length).sort((a, b) => a - b);
}

/** Every image has BusyBox. */
function podOn({ node }, name, script) {
  const container = { name, image: 'registry.k8s.io/pause:3.10.1', command: ['sh', '-c', script] };
  const spec = { nodeName: nameOf(node), containers: [container], terminationGracePeriodSeconds: 0 };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels: { name } }, spec };
}

async function deleteCluster(name) {
  await management.kubectl('delete', `cluster/${name}`, '--timeout=15m');
  expect(await resources()).toEqual([]);
  await until(async () => {
    expect((await management.list('openstack')).map(nameOf)).toEqual([]);
    // A network's namespace goes after its guests.
    expect(
      readdirSync('/run/netns').filter((each) => each.startsWith(`${process.env.GUEST_NETWORK}-`)),
    ).toEqual([]);
  });
}

beforeAll(async () => {
  if (await isRunning('management')) return;
  await prepareProviders();
  await loadCloudController();
  await installProviders(await startSingleNode('management'));
});

beforeEach(({ onTestFailed }) =>
  onTestFailed(async () => {
    for (const cluster of [management, workload]) {
      for (const kinds of ['pods', 'nodes', 'machines', 'openstack'])
        console.log(
          await cluster.kubectl('get', kinds, '--all-namespaces', '--request-timeout=10s').catch(String),
        );
    }
  }),
);

test('1. a control plane and a worker become Ready Nodes, whose pods reach each other', async () => {
  await createWorkload(management, 'demo', ['--control-plane-machine-count=1', '--worker-machine-count=1']);
  const [controlPlane, worker] = await machines(2);
  const output = await openstack('POST', `compute/servers/${worker.serverId}/action`, {
    'os-getConsoleOutput': {},
  });
  expect(output).toContain('This node has joined the cluster');

  const service = { selector: { name: 'server' }, type: 'NodePort', ports: [{ port: 80, nodePort: 30080 }] };
  await workload.apply([
    podOn(worker, 'server', 'echo hello >/dev/shm/index.html && httpd -f -h /dev/shm'),
    podOn(controlPlane, 'client', 'sleep 3600'),
    { apiVersion: 'v1', kind: 'Service', metadata: { name: 'server' }, spec: service },
  ]);
  for (const host of ['server.default.svc.cluster.local', `${worker.address}:30080`]) {
    const fetch = () => workload.kubectl('exec', 'client', '--', 'wget', '-qO-', `http://${host}`);
    expect(await until(fetch)).toBe('hello\n');
  }
  expect(await workload.kubectl('exec', 'server', '--', 'sed', '', '/dev/shm/index.html')).toBe('hello\n');
  await workload.kubectl('delete', 'pod/client', 'pod/server', 'service/server');
});

test('2a. the workers scale, and roll to a new template', async () => {
  await management.kubectl('scale', WORKERS, '--replicas=2');
  await machines(3);
  await management.kubectl('scale', WORKERS, '--replicas=1');
  const [, former] = await machines(2);

  await management.patch(WORKERS, { spec: { template: { spec: await largerTemplate('demo-md-0') } } });
  const [, worker] = await machines(2, { gone: [former] });
  expect([former, worker].map(flavorOf)).toEqual(['m1.medium', 'm1.large']);
});

test('2b. the control plane rolls behind the load balancer, and the API answers throughout', async () => {
  const [former] = await machines(2);
  await expectApiThroughout(workload, "the control plane's roll", async () => {
    const machineTemplate = { spec: await largerTemplate('demo-control-plane') };
    await management.patch('kubeadmcontrolplane/demo-control-plane', { spec: { machineTemplate } });
    await machines(2, { gone: [former] });
  });
  const [controlPlane] = await machines(2);
  expect(flavorOf(controlPlane)).toBe('m1.large');
  const [pool] = await openstack('GET', 'loadbalancer/pools');
  const members = await openstack('GET', `loadbalancer/pools/${pool.id}/members`);
  expect(members.map(({ address }) => address)).toEqual([controlPlane.address]);
});

test('3. a MachineHealthCheck replaces a worker whose server was deleted by hand', async () => {
  const [, worker] = await machines(2);
  const selector = { matchLabels: { 'cluster.x-k8s.io/deployment-name': 'demo-md-0' } };
  const checks = { unhealthyNodeConditions: [{ type: 'Ready', status: 'Unknown', timeoutSeconds: 120 }] };
  const spec = { clusterName: 'demo', selector, checks };
  await management.apply([
    {
      apiVersion: 'cluster.x-k8s.io/v1beta2',
      kind: 'MachineHealthCheck',
      metadata: { name: 'workers' },
      spec,
    },
  ]);
  await openstack('DELETE', `compute/servers/${worker.serverId}`);
  await machines(2, { gone: [worker] });
  expect(await openstack('GET', `network/ports?fixed_ips=ip_address=${worker.address}`)).toEqual([]);
});

test('4a. moved into the cluster, Moorage and Cluster API add a worker to it', async () => {
  await installProviders(workload);
  const before = await resources();
  const own = async (cluster) => (await cluster.get('secret/demo-workload-credential')).data;
  const credential = await own(management);
  await clusterctl(management, ['move', `--to-kubeconfig=${workload.kubeconfig}`]);
  expect(await management.list('clusters,openstack')).toEqual([]);
  await machines(2, { managedBy: workload });
  expect(await resources()).toEqual(before);

  await workload.kubectl('scale', WORKERS, '--replicas=2');
  await machines(3, { managedBy: workload });
  expect(await own(workload)).toEqual(credential);
  expect(await groupSizes()).toEqual([1, 2]);
});

test('4b. it is moved back', async () => {
  const before = await resources();
  await clusterctl(workload, ['move', `--to-kubeconfig=${management.kubeconfig}`]);
  expect(await workload.list('clusters,openstack')).toEqual([]);
  await machines(3);
  expect(await resources()).toEqual(before);
});

test("draining a node with one of Moorage's pods fails no request", async () => {
  const hosts = async () =>
    (await workload.list('pods', '--namespace=capo-system')).map(({ spec }) => spec.nodeName);
  const [node] = await hosts();
  await expectWebhooksThroughout(workload, 'drain', async () => {
    await workload.kubectl('drain', node, '--ignore-daemonsets', '--timeout=10m');
    await workload.untilDeployed();
  });
  expect(await hosts()).not.toContain(node);
});

test('the security groups admit every connection that the nodes used', async () => {
  await machines(3);
  const { status } = await management.get('openstackcluster/demo');
  const seen = linesOf(await lab('connections', status.network.id)).map((line) => JSON.parse(line));
  const rules = await openstack('GET', 'network/security-group-rules');
  const inward = seen.filter(({ to }) => groupsAt.has(to));
  const services = [...new Set(inward.map(({ protocol, port }) => `${protocol}/${port}`))];
  note(`${seen.length} kinds of connection were seen; nodes took ${services.join(', ')}`);
  expect(services).toEqual(
    expect.arrayContaining(['tcp/6443', 'tcp/10250', 'tcp/2380', 'tcp/30080', 'udp/4789']),
  );
  expect(dropped(seen, rules, groupsAt)).toEqual([]);

  const withoutKubelet = rules.filter((rule) => rule.port_range_min !== 10250);
  expect(dropped(seen, withoutKubelet, groupsAt)).toEqual(inward.filter(({ port }) => port === 10250));
});

/** Gives the Service `web` these ports, and waits until its load balancer serves the last. */
async function serve(...ports) {
  const spec = {
    type: 'LoadBalancer',
    selector: { name: 'web' },
    ports: ports.map((port) => ({ name: `port-${port}`, port, targetPort: 80 })),
  };
  await workload.apply([{ apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec }]);
  await until(async () => {
    const [{ ip }] = (await workload.get('service/web')).status.loadBalancer.ingress;
    const reply = await fetch(`http://${ip}:${ports.at(-1)}`, { signal: AbortSignal.timeout(10_000) });
    expect(await reply.text()).toBe('hello\n');
  });
  note(`the Service's load balancer serves port ${ports.at(-1)}`);
}

test('5a. the cloud controller makes a load balancer, and goes on while its credential is rotated', async () => {
  const [, worker] = await machines((await management.list('machines')).length);
  await workload.apply([podOn(worker, 'web', 'echo hello >/dev/shm/index.html && httpd -f -h /dev/shm')]);
  await serve(80);
  const infrastructure = () => management.get('openstackcluster/demo');
  const { id: old } = (await infrastructure()).status.workloadCredential;
  expect(await credentials()).toEqual([old]);

  const workloadCredential = { rotateAfter: new Date().toISOString() };
  await management.patch('openstackcluster/demo', { spec: { workloadCredential } });
  const [pod] = await cloudControllerPods(workload);
  await until(async () =>
    expect(conditionOf(await infrastructure(), 'OldCredentialsRevoked').message).toContain(nameOf(pod)),
  );
  note('the new credential is delivered');
  await serve(80, 81);
  expect(await credentials()).toContain(old);

  await workload.kubectl(
    'rollout',
    'restart',
    '--namespace=kube-system',
    'daemonset/openstack-cloud-controller-manager',
  );
  await until(async () => expect(holds(await infrastructure(), 'OldCredentialsRevoked')).toBe(true));
  const { id } = (await infrastructure()).status.workloadCredential;
  expect(id).not.toBe(old);
  expect(await credentials()).toEqual([id]);
  note('the old credential is revoked');
  await serve(80, 81, 82);
});

test('5b. deleting the cluster, with its Service, leaves the project empty and no guest running', async () => {
  expect(await openstack('GET', 'loadbalancer/loadbalancers')).toHaveLength(2);
  await deleteCluster('demo');
  expect(
    (await management.list('secrets')).map(nameOf).filter((name) => name.includes('credential')),
  ).toEqual([]);
});

test("without a load balancer, the API is reached at the control plane's floating IP", async () => {
  await createWorkload(management, 'small', ['--flavor=without-lb', '--worker-machine-count=1']);
  const [controlPlane] = await untilMachines(management, clusterNamed('small'), 2);
  const { host } = (await management.get('cluster/small')).spec.controlPlaneEndpoint;
  expect(await openstack('GET', 'network/floatingips')).toMatchObject([
    { floating_ip_address: host, fixed_ip_address: controlPlane.address },
  ]);
  expect(await openstack('GET', 'loadbalancer/loadbalancers')).toEqual([]);
  await deleteCluster('small');
});

test('a ClusterClass makes a cluster, and changes it with no machine replaced', async () => {
  await createWorkload(management, 'classy', ['--flavor=topology', '--worker-machine-count=1']);
  const serverIds = async () =>
    (await untilMachines(management, clusterNamed('classy'), 2)).map(({ serverId }) => serverId);
  const before = await serverIds();
  expect(await groupSizes()).toEqual([1, 1]);
  expect(await credentials()).toHaveLength(1);

  const { variables } = (await management.get('cluster/classy')).spec.topology;
  const { value: nameservers } = variables.find(({ name }) => name === 'dnsNameservers');
  nameservers.push('10.6.0.2');
  await management.patch('cluster/classy', { spec: { topology: { variables } } });
  await until(async () => {
    const subnets = await openstack('GET', 'network/subnets?cidr=10.6.0.0/24');
    expect(subnets).toMatchObject([{ dns_nameservers: nameservers }]);
    expect(holds(await management.get('cluster/classy'), 'TopologyReconciled')).toBe(true);
  });
  expect(await serverIds()).toEqual(before);
  await deleteCluster('classy');
});
