// What Cluster API's own manager would do between a manifest's being applied and our controllers' seeing it.
import {
  clusters,
  ipAddressClaims,
  machines,
  type IPAddressClaim,
  type Machine,
} from '../../../clusterapi/api/core.ts';
import {
  openStackClusters,
  openStackFloatingIPPools,
  openStackMachines,
} from '../../../clusterapi/api/kinds.ts';
import { CLUSTER_NAME } from '../../../clusterapi/family/labels.ts';
import { nameOf } from '../../../engine/cache.ts';
import { controlledBy, secrets, withMetadata, type Secret } from '../../../kube/objects.ts';
import type { Slot, ClusterCopy } from './cluster-copy.ts';

const OWNERS = new Map([
  [nameOf(openStackClusters), clusters],
  [nameOf(openStackMachines), machines],
]);

/** Gives an infrastructure object the owner that names it, and a Machine its bootstrap data. */
export async function playClusterApi(copy: ClusterCopy, slot: Slot): Promise<void> {
  const ownerKind = OWNERS.get(nameOf(slot.kind));
  const { object } = slot;
  if (!ownerKind || !object) return;
  const { namespace, name, labels, ownerReferences = [] } = object.metadata;
  const ownerSlot = (await copy.load(ownerKind, { namespace })).find((each) => {
    const candidate = each.object as Machine | undefined;
    const ref = candidate?.spec?.infrastructureRef;
    return candidate?.metadata.namespace === namespace && ref?.kind === object.kind && ref.name === name;
  });
  if (!ownerSlot) return;
  const owner = ownerSlot.object as Machine;
  if (!ownerReferences.some(({ kind }) => kind === owner.kind)) {
    const clusterName = ownerKind === machines ? owner.spec.clusterName : owner.metadata.name;
    const owned = {
      labels: { ...labels, [CLUSTER_NAME]: clusterName },
      ownerReferences: [...ownerReferences, controlledBy(owner)],
    };
    copy.put(slot, withMetadata(object, owned));
  }
  if (ownerKind !== machines || owner.spec.bootstrap.dataSecretName) return;
  const metadata = {
    namespace,
    name: `${owner.metadata.name}.planned-bootstrap`,
    resourceVersion: 'planned',
  };
  const data: Secret = { apiVersion: 'v1', kind: 'Secret', metadata, data: { value: '' } };
  copy.put(copy.slot(secrets, metadata), data);
  copy.put(ownerSlot, { ...owner, spec: { ...owner.spec, bootstrap: { dataSecretName: metadata.name } } });
}

/** The pool that would serve a claim, whether or not it is among the manifests. */
export async function poolsBehind(copy: ClusterCopy, { kind, object }: Slot): Promise<Slot[]> {
  if (!object || nameOf(kind) !== nameOf(ipAddressClaims)) return [];
  const { metadata, spec } = object as IPAddressClaim;
  const address = { namespace: metadata.namespace, name: spec.poolRef.name };
  return spec.poolRef.kind === openStackFloatingIPPools.kind
    ? copy.load(openStackFloatingIPPools, address)
    : [];
}
