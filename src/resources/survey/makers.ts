// The tools that keep resources of their own in a project, known by what they write on them.
import type { Resource } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';

const MAKERS: Record<string, { name?: RegExp; description: RegExp; metadata?: RegExp }> = {
  CAPO: {
    name: /^k8s-clusterapi-cluster-|^k8s-cluster-.+-secgroup-(controlplane|worker|bastion)$/,
    description:
      /^(Created by cluster-api-provider-openstack|Cluster API managed group|(Root volume|Additional block device) for )/,
  },
  'the cloud controller manager': {
    name: /^(kube_service_|kube_ingress_|lb-sg-)/,
    description:
      /^(Floating IP for )?Kubernetes (external service|[Ii]ngress) | Service LoadBalancer in cluster /,
  },
  'Cinder CSI': {
    description: /^Created by OpenStack Cinder CSI driver/,
    metadata: /^cinder\.csi\.openstack\.org\//,
  },
};

export function makerOf(resource: Resource): string | undefined {
  if (markOf(resource)) return 'Moorage';
  return Object.entries(MAKERS).find(
    ([, { name, description, metadata }]) =>
      name?.test(resource.name ?? '') ||
      description.test(resource.description ?? '') ||
      Object.keys(resource.metadata ?? {}).some((key) => metadata?.test(key)),
  )?.[0];
}
