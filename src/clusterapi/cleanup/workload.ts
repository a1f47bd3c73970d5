// What a workload cluster says of the things that it has made in the cloud.
import { z } from 'zod';
import type { Kind } from '../../kube/objects.ts';
import type { WorkloadApi } from '../workload-api.ts';
import { CSI_DRIVER, groupNameFor } from './signatures.ts';

const text = z.string().optional();
const metadata = z.object({
  name: z.string(),
  namespace: text,
  uid: text,
  creationTimestamp: text,
  annotations: z.record(z.string(), z.string()).default({}),
});

const service = z.object({ metadata, spec: z.object({ type: text, loadBalancerIP: text }) });
const node = z.object({ spec: z.object({ podCIDRs: z.array(z.string()).default([]) }) });
const persistentVolume = z.object({
  metadata,
  spec: z.object({
    persistentVolumeReclaimPolicy: text,
    csi: z.object({ driver: text, volumeHandle: text }).optional(),
  }),
});
const snapshotHandle = z.object({ snapshotHandle: text }).optional();
const snapshotContent = z.object({
  spec: z.object({ deletionPolicy: text, source: snapshotHandle }),
  status: snapshotHandle,
});

const kindIn = (group: string, kind: string): Kind => ({
  group,
  version: 'v1',
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: kind === 'Service',
});
const definitions = kindIn('apiextensions.k8s.io', 'CustomResourceDefinition');
const contents = kindIn('snapshot.storage.k8s.io', 'VolumeSnapshotContent');

export type Workload = Awaited<ReturnType<typeof readWorkload>>;

/** Nodes are many, so they are read only where the Cluster does not give the pods' ranges. */
export async function readWorkload(api: WorkloadApi, wants: { nodes: boolean; snapshots: boolean }) {
  const list = async <T>(kind: Kind, shape: z.ZodType<T>) => z.array(shape).parse(await api.list(kind));
  const services = await list(kindIn('', 'Service'), service);
  const volumes = await list(kindIn('', 'PersistentVolume'), persistentVolume);
  const nodes = wants.nodes ? await list(kindIn('', 'Node'), node) : [];
  const hasSnapshots =
    wants.snapshots && (await api.get(definitions, `${contents.plural}.${contents.group}`));
  const snapshots = hasSnapshots ? await list(contents, snapshotContent) : [];
  return {
    services: services.filter(({ spec }) => spec.type === 'LoadBalancer').map(serviceFacts),
    volumes: volumes.filter(({ spec }) => spec.csi?.driver === CSI_DRIVER).map(volumeFacts),
    retainedSnapshotIds: snapshots
      .filter(({ spec }) => spec.deletionPolicy !== 'Delete')
      .flatMap(({ spec, status }) => status?.snapshotHandle ?? spec.source?.snapshotHandle ?? []),
    podRanges: nodes.flatMap(({ spec }) => spec.podCIDRs),
  };
}

function serviceFacts({ metadata: meta, spec }: z.output<typeof service>) {
  return {
    name: `${meta.namespace}/${meta.name}`,
    createdAt: meta.creationTimestamp,
    groupName: groupNameFor(meta),
    loadBalancerId: meta.annotations['loadbalancer.openstack.org/load-balancer-id'],
    // The cloud controller takes only `true`. Another letter case still shows what its user wanted.
    keepsAddress: meta.annotations['loadbalancer.openstack.org/keep-floatingip']?.toLowerCase() === 'true',
    askedAddress: spec.loadBalancerIP,
  };
}

function volumeFacts({ metadata: meta, spec }: z.output<typeof persistentVolume>) {
  return {
    name: meta.name,
    id: spec.csi?.volumeHandle ?? '',
    isProvisioned: meta.annotations['pv.kubernetes.io/provisioned-by'] === CSI_DRIVER,
    isRetained: spec.persistentVolumeReclaimPolicy !== 'Delete',
  };
}
