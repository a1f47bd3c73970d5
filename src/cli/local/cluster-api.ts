// No manager of Cluster API runs under `up`. This is the least that lets its manifests be applied.
import { clusters, ipAddressClaims, ipAddresses, machines, type Cluster } from '../../clusterapi/api/core.ts';
import { INFRASTRUCTURE_GROUP, openStackClusters, openStackMachines } from '../../clusterapi/api/kinds.ts';
import { CLUSTER_NAME } from '../../clusterapi/family/labels.ts';
import { groupBy, unique } from '../../common/collections.ts';
import { customResourceDefinitions } from '../../engine/crd.ts';
import type { KubeClient } from '../../kube/client.ts';
import { controlledBy, withMetadata, type Kind } from '../../kube/objects.ts';
import { editObject, getObject, listObjects } from '../../kube/verbs.ts';
import { relatedKinds } from '../shared/kinds.ts';
import type { Manifest } from '../shared/manifests.ts';

const VERSIONS = ['v1beta2', 'v1beta1'];
const READ_BY_OPERATOR = [clusters, machines, ipAddresses, ipAddressClaims];

/** CRDs that take any fields, for those of Cluster API's kinds that are used and are not served. */
export async function standInCrds(client: KubeClient, manifests: readonly Manifest[]): Promise<Manifest[]> {
  const used = manifests.flatMap(({ object: { apiVersion, kind } }) => {
    const [group = '', version = ''] = apiVersion.split('/');
    return /(^|\.)cluster\.x-k8s\.io$/.test(group) ? [{ group, version, kind }] : [];
  });
  if (used.length === 0) return [];
  const served = await relatedKinds(client);
  const lacking = [...READ_BY_OPERATOR, ...used].filter(
    ({ group, kind }) =>
      group !== INFRASTRUCTURE_GROUP && !served.some((each) => each.group === group && each.kind === kind),
  );
  return [...groupBy(lacking, ({ group, kind }) => `${kind}/${group}`)].map(([name, uses]) => {
    const [kind = '', group = ''] = name.split('/');
    const plural = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
    const versions = unique([...VERSIONS, ...uses.map(({ version }) => version)]).map((version, n) => ({
      name: version,
      served: true,
      storage: n === 0,
      subresources: { status: {} },
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    }));
    const object = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: customResourceDefinitions.kind,
      metadata: { name: `${plural}.${group}` },
      spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
    };
    return { object, where: () => `the stand-in for ${kind}` };
  });
}

/** The manager's first step: a Cluster or a Machine becomes the owner of the infrastructure that it names. */
export async function linkInfrastructure(client: KubeClient): Promise<void> {
  type Owner = Pick<Cluster, 'apiVersion' | 'kind' | 'metadata'> & {
    spec?: Cluster['spec'] & { clusterName?: string };
  };
  const pairs: [Kind<Owner>, Kind][] = [
    [clusters, openStackClusters],
    [machines, openStackMachines],
  ];
  const served = await relatedKinds(client);
  for (const [ownerKind, kind] of pairs.filter(([owner]) =>
    served.some((each) => each.kind === owner.kind),
  )) {
    for (const owner of (await listObjects(client, ownerKind)).items) {
      const { infrastructureRef: ref, clusterName = owner.metadata.name } = owner.spec ?? {};
      const address = { namespace: owner.metadata.namespace, name: ref?.name ?? '' };
      const owned = ref?.kind === kind.kind && ref.name ? await getObject(client, kind, address) : undefined;
      if (!owned || owned.metadata.ownerReferences?.length) continue;
      await editObject(client, kind, owned, (now) => {
        const labels = { ...now.metadata.labels, [CLUSTER_NAME]: clusterName };
        return withMetadata(now, { labels, ownerReferences: [controlledBy(owner)] });
      });
    }
  }
}
