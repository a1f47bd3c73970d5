// The OpenStack cloud controller manager, from its own manifests.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ELECTION_FLAGS } from './elections.ts';
import { loadProgram } from './images.ts';
import { objectsIn, ofKind } from './programs.ts';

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

/** It signs in as `cloudName` of `cloudsYaml`, and gives Services their addresses on the external network. */
export function installCloudController(cluster, { cloudsYaml, cloudName, externalNetworkId }) {
  const { objects, pod } = manifests();
  pod.nodeSelector = { 'node-role.kubernetes.io/control-plane': '' }; // As kubeadm writes it.
  pod.containers[0].args.push(...ELECTION_FLAGS);
  const settings = `[Global]
use-clouds = true
clouds-file = /etc/config/clouds.yaml
cloud = ${cloudName}

[LoadBalancer]
floating-network-id = ${externalNetworkId}

[Metadata]
# The lab has no metadata service.
search-order = configDrive
`;
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: 'kube-system', name: 'cloud-config' },
    stringData: { 'cloud.conf': settings, 'clouds.yaml': cloudsYaml },
  };
  return cluster.apply([secret, ...objects]);
}
