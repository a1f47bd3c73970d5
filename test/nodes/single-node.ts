// A cluster of one guest, which stands where a user would have kind.
import { stringify } from 'yaml';
import { writeYaml } from '../../src/common/yaml.ts';
import { clusterNamed } from './kubectl.ts';
import { guest, linesOf, note, write } from './programs.ts';

export const KUBERNETES_VERSION = 'v1.34.3';
const ADDRESS = '198.18.0.2';

function userData() {
  const apiVersion = 'kubeadm.k8s.io/v1beta4';
  const alone = { extraArgs: [{ name: 'leader-elect', value: 'false' }] };
  const configuration = writeYaml([
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      kubernetesVersion: KUBERNETES_VERSION,
      networking: { podSubnet: '192.168.0.0/16' },
      controllerManager: alone,
      scheduler: alone,
    },
    {
      apiVersion,
      kind: 'InitConfiguration',
      nodeRegistration: { taints: [] },
      skipPhases: ['addon/coredns'],
    },
  ]);
  const files = [{ path: '/run/kubeadm.yaml', content: configuration }];
  return `#cloud-config\n${stringify({ write_files: files, runcmd: ['kubeadm init --config /run/kubeadm.yaml'] })}`;
}

export const isRunning = async (name) => linesOf(await guest('list')).includes(name);

export async function startSingleNode(name) {
  await guest('start', name, ADDRESS, write(`${name}.user-data`, userData()));
  await guest('wait', name);
  write(`${name}.kubeconfig`, await guest('exec', name, 'cat', '/etc/kubernetes/admin.conf'));
  note(`the guest ${name} is a cluster`);
  return clusterNamed(name);
}
