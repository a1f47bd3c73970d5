// How the cloud controller and the Cinder CSI driver write what they make. The cluster's name in it proves nothing,
// since it is often just `kubernetes`.
import type { Resource } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';

export const CSI_DRIVER = 'cinder.csi.openstack.org';

/** The Service that a load balancer was made for, as `namespace/name`. One that a Service only borrows gets a tag alone. */
export function serviceBehind(balancer: Resource): string | undefined {
  if (markOf(balancer) || !balancer.name?.startsWith('kube_service_')) return undefined;
  return /^Kubernetes external service (\S+\/\S+) from cluster /.exec(balancer.description ?? '')?.[1];
}

export function isAddressFor(ip: Resource, balancer: Resource): boolean {
  return !markOf(ip) && ip.description === `Floating IP for ${balancer.description}`;
}

export function groupNameFor({ uid, namespace, name }: { uid?: string; namespace?: string; name: string }) {
  return `lb-sg-${uid}-${namespace}-${name}`.slice(0, 255);
}

export function isServiceGroup(group: Resource): boolean {
  const isDescribed = /^Security Group for \S+\/\S+ Service LoadBalancer in cluster /.test(
    group.description ?? '',
  );
  return !markOf(group) && isDescribed && (group.name ?? '').startsWith('lb-sg-');
}

/** Of a volume or a snapshot. */
export function isMadeByCsi(resource: Resource): boolean {
  return (
    !markOf(resource) &&
    resource.description === 'Created by OpenStack Cinder CSI driver' &&
    resource.metadata?.[`${CSI_DRIVER}/cluster`] !== undefined
  );
}

/** By our own tag or property, or by the property that Azimuth's janitor heeds. */
export function isMarkedToKeep({ tags, metadata = {} }: Resource): boolean {
  const properties = ['moorage-keep', 'janitor.capi.azimuth-cloud.com/keep'];
  return (
    Boolean(tags?.includes('moorage-keep')) ||
    properties.some((key) => metadata[key]?.toLowerCase() === 'true')
  );
}
