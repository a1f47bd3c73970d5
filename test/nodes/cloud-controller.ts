// The OpenStack cloud controller manager, from its own manifests.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ELECTION_FLAGS } from './elections.ts';
import { loadProgram } from './images.ts';
import { objectsIn, ofKind, specOf } from './programs.ts';

const FILES = [
  'cloud-controller-manager-roles.yaml',
  'cloud-controller-manager-role-bindings.yaml',
  'openstack-cloud-controller-manager-ds.yaml',
];

function manifests() {
  const folder = join(process.env.CLOUD_PROVIDER_SOURCE, 'manifests/controller-manager');
  const objects = FILES.flatMap((name) => objectsIn(readFileSync(join(folder, name), 'utf8')));
  return {
    objects: objects.flatMap((each) => each.items ?? each),
    pod: ofKind(objects, 'DaemonSet')[0].spec.template.spec,
  };
}

export function loadCloudController() {
  const [{ image, args }] = manifests().pod.containers;
  // In the guests' base, /bin is a link to /usr/bin.
  return loadProgram(image, 'openstack-cloud-controller-manager', join('usr', args[0]));
}

/** Its pod waits for the Secret `cloud-config`. */
export function installCloudController(cluster) {
  const { objects, pod } = manifests();
  pod.nodeSelector = { 'node-role.kubernetes.io/control-plane': '' }; // As kubeadm writes it.
  pod.containers[0].args.push(...ELECTION_FLAGS);
  return cluster.apply(objects);
}

export async function cloudControllerPods(cluster) {
  return cluster.list(
    'pods',
    '--namespace=kube-system',
    '--selector=k8s-app=openstack-cloud-controller-manager',
  );
}

/** Adds to a cluster's objects what the manual shows for a credential of its own. */
export function addOwnCredential(objects, name) {
  const [, shown] = /^## Give a cluster its own credential$.*?^```yaml\n(.*?)^```/ms.exec(
    readFileSync('docs/cluster-api.md', 'utf8'),
  );
  const [infrastructure, resourceSet] = objectsIn(shown.replaceAll('demo', name));
  specOf(objects, 'OpenStackCluster').workloadCredential = infrastructure.spec.workloadCredential;
  ofKind(objects, 'Cluster')[0].metadata.labels = resourceSet.spec.clusterSelector.matchLabels;
  objects.push(resourceSet);
}
