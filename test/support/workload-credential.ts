// The parts that a ClusterResourceSet and a cloud controller play in a rotation, in a stand-in workload cluster.
import { timestamp } from '../../src/common/clock.ts';
import { readYaml } from '../../src/common/yaml.ts';
import { secrets, secretText } from '../../src/kube/objects.ts';

const nowIn = (world) => timestamp(world.time?.now() ?? Date.now());

function put(workload, object) {
  const isOther = ({ kind, metadata }) => kind !== object.kind || metadata.name !== object.metadata.name;
  workload.objects = [...workload.objects.filter(isOther), object];
}

/** Applies what the cluster's Secret for a ClusterResourceSet holds. */
export async function deliver(world, workload, clusterName) {
  const set = await world.get(secrets, `${clusterName}-workload-credential-resources`);
  const [{ value: secret }] = readYaml(secretText(set, 'cloud-config.yaml'), 'the resource set');
  secret.metadata.managedFields = [{ time: nowIn(world), fieldsV1: { 'f:data': {} } }];
  put(workload, secret);
}

/** Starts a pod that mounts the Secret, in the place of any of its name. */
export function startPod(world, workload, name, { creationTimestamp = nowIn(world), ...fields } = {}) {
  put(workload, {
    kind: 'Pod',
    metadata: { namespace: 'kube-system', name, creationTimestamp },
    spec: { volumes: [{ name: 'config', secret: { secretName: 'cloud-config' } }] },
    ...fields,
  });
}
