// Stand-ins for Cluster API's CRDs. They take any content.
import { clusters, ipAddressClaims, ipAddresses, machines } from '../../src/clusterapi/api/core.ts';
import { customResourceDefinitions } from '../../src/engine/crd.ts';
import { applyObject, listObjects } from '../../src/kube/verbs.ts';
import { eventually } from './eventually.ts';

export function anythingGoes({ group, version, kind, plural }) {
  const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const served = { name: version, served: true, storage: true, subresources: { status: {} } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ ...served, schema: { openAPIV3Schema } }],
    },
  };
}

/** The shared control plane has all four from the start. */
export async function installClusterApi(client, kinds = [clusters, machines, ipAddressClaims, ipAddresses]) {
  await Promise.all(kinds.map((kind) => applyObject(client, customResourceDefinitions, anythingGoes(kind))));
  await eventually(() => Promise.all(kinds.map((kind) => listObjects(client, kind))));
}
