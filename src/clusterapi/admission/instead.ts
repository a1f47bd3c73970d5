// Why each of a cluster's frozen fields is frozen, and what to do instead.

const NEW_CLUSTER = 'create a new cluster';
const ENDPOINT = `the endpoint is in the cluster's certificates and kubeconfigs: for another, ${NEW_CLUSTER}`;
const BALANCER = 'apiServer.managedLoadBalancer';

/** By path, without indexes. A field that is not here has the advice of the nearest that holds it. */
const ADVICE: Record<string, string> = {
  managedSubnets: `subnets can only be appended, to a cluster that has some, since machines keep their addresses: to move new machines off one, give another its failureDomains or name another in primarySubnet`,
  'managedSubnets.allocationPools':
    'pools can only grow, since machines may have their addresses, and a subnet without any uses all of its range: widen a pool, add one, or append another subnet',
  ...Object.fromEntries(
    ['cidr', 'subnetPool', 'prefixLength', 'ipv6AddressMode'].map((field) => [
      `managedSubnets.${field}`,
      'Neutron cannot change this on a subnet: keep the order of the list, and append another subnet',
    ]),
  ),
  network: `a port cannot move to another network: name that in a new machine template's ports, or ${NEW_CLUSTER}`,
  subnets:
    'subnets can only be appended, to a list that has some: to put new machines on one alone, name it in primarySubnet',
  router: `the cluster's floating IPs depend on its router: for another, ${NEW_CLUSTER}`,
  'managedRouter.externalIPs':
    'a change breaks every connection out of the cluster: have an admin run `openstack router set --external-gateway NETWORK --fixed-ip …`, and then write here what status.router.ips shows',
  externalNetwork: `floating IPs cannot move to another network: ${NEW_CLUSTER}`,
  enableExternalNetwork: `it decides whether the cluster has a router and floating IPs: attach a router of your own to its subnets, or ${NEW_CLUSTER}`,
  controlPlaneEndpoint: ENDPOINT,
  apiServer: ENDPOINT,
  'apiServer.port': `${ENDPOINT}, or add a port to ${BALANCER}.additionalPorts`,
  [`${BALANCER}.enabled`]: `the endpoint would be cut off while it moved: ${NEW_CLUSTER}`,
  [BALANCER]: `Octavia cannot change this on a load balancer: put a LoadBalancer of your own in front of the control plane, or ${NEW_CLUSTER}`,
};

export function refusalToChange(field: string): string {
  const steps = field
    .replace(/\[\d+\]/g, '')
    .split('.')
    .slice(1);
  const advice = steps.map((_, n) => ADVICE[steps.slice(0, n + 1).join('.')]).findLast(Boolean);
  return `${field}: cannot be modified: ${advice ?? NEW_CLUSTER}`;
}
