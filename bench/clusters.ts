// Cluster API's part, played alike for Moorage and CAPO: the objects that it makes, and what its manager copies.
import { clusters, machines } from '../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../src/clusterapi/api/kinds.ts';
import { CLUSTER_NAME } from '../src/clusterapi/family/labels.ts';
import { apiVersionOf, controlledBy } from '../src/kube/objects.ts';
import { replaceStatus } from '../src/kube/verbs.ts';
import { CREDENTIALS, FLAVOR, IMAGE, times } from './workloads.ts';

const isReady = (object) => object?.status?.ready ?? object?.status?.initialization?.provisioned;

/** Resolves when the cluster and its machines are ready. One is of the control plane, and has the floating IP. */
export async function clusterUp(space, name, size, secretName = CREDENTIALS.secretName, version = 'v1beta1') {
  const labels = { [CLUSTER_NAME]: name };

  async function pair(core, infrastructure, metadata, coreSpec, spec) {
    const infrastructureRef = {
      apiGroup: infrastructure.group,
      kind: infrastructure.kind,
      name: metadata.name,
    };
    const object = (kind, more) => ({ apiVersion: apiVersionOf(kind), kind: kind.kind, metadata, ...more });
    const owner = await space.create(object(core, { spec: { ...coreSpec, infrastructureRef } }));
    const owned = { metadata: { ...metadata, ownerReferences: [controlledBy(owner)] }, spec };
    await space.create(object({ ...infrastructure, version }, owned));
    const stored = { ...infrastructure, version: space.providerVersion };
    return { owner, ready: space.until(stored, metadata.name, isReady) };
  }

  const cluster = await pair(
    clusters,
    openStackClusters,
    { name, labels },
    {},
    {
      identityRef: { name: secretName, cloudName: CREDENTIALS.cloudName },
      managedSubnets: [{ cidr: '10.6.0.0/24' }],
      managedSecurityGroups: {},
    },
  );
  await cluster.ready;
  await replaceStatus(space.client, clusters, cluster.owner, {
    initialization: { infrastructureProvisioned: true },
  });

  async function machineUp(n) {
    const metadata = {
      name: `${name}-${n}`,
      labels: { ...labels, ...(n === 0 && { 'cluster.x-k8s.io/control-plane': '' }) },
    };
    await space.secret(metadata.name, { value: '#cloud-config\n' });
    const coreSpec = { clusterName: name, bootstrap: { dataSecretName: metadata.name } };
    const spec = {
      flavor: version === 'v1beta1' ? FLAVOR : { filter: { name: FLAVOR } },
      image: { filter: { name: IMAGE } },
    };
    await (
      await pair(machines, openStackMachines, metadata, coreSpec, spec)
    ).ready;
  }
  await Promise.all(times(size, machineUp));
}
