import { z } from 'zod';
import { causeList } from '../../../engine/published-causes.ts';
import { listBy } from '../../../engine/schema.ts';
import { cleanupStatus } from './cleanup.ts';
import {
  conditions,
  correctableFields,
  deprecated,
  flag,
  initialization,
  optional,
  required,
  string,
  stringMap,
  stringSet,
} from './fields.ts';
import { instanceParts } from './instance.ts';
import { workloadCredentialStatus } from './workload-credential.ts';

const named = { id: required('Its ID.'), name: required('Its name.') };
const securityGroup = z.object(named);

/** The cluster's resources. `strings` is a set in v1beta2, and a plain list in v1beta1. */
export function clusterResources(strings: z.ZodArray<z.ZodString>) {
  const tagged = { ...named, tags: optional(strings, 'Its tags.') };
  const subnet = z.object({ ...tagged, cidr: required('Its address range.') });
  const network = z.object({ ...tagged, subnets: optional(z.array(subnet), 'The subnets in use.') });
  const loadBalancer = z.object({
    ...tagged,
    ip: required('Its floating IP, or empty if it has none.'),
    internalIP: required('Its virtual IP.'),
    additionalIPs: optional(z.array(z.string()), 'Its virtual IP in the other IP version, with `dualStack`.'),
    allowedCIDRs: optional(strings, 'Who may connect.'),
    loadBalancerNetwork: optional(network, 'The network of the virtual IP.'),
  });
  return {
    network: optional(network, 'The network of machines that name no other.'),
    externalNetwork: optional(z.object(tagged), 'The network for floating IPs and the gateway.'),
    router: optional(
      z.object({ ...tagged, ips: optional(strings, 'Its external addresses.') }),
      'The router.',
    ),
    apiServerManagedLoadBalancer: optional(loadBalancer, 'The load balancer of the Kubernetes API.'),
    controlPlaneSecurityGroup: optional(securityGroup, 'The managed group of the control plane.'),
    workerSecurityGroup: optional(securityGroup, 'The managed group of the workers.'),
    bastionSecurityGroup: optional(securityGroup, 'The managed group of the bastion.'),
    cleanup: optional(cleanupStatus, 'What the workload cluster has made in the cloud, as of the last look.'),
    workloadCredential: workloadCredentialStatus,
  };
}

export const bastionStatus = z.object({
  id: string('The ID of its server.'),
  name: string('The name of its server.'),
  state: string('The status that Nova gives the server.'),
  sshKeyName: string('Its key pair.'),
  ip: string("Its address on the cluster's network."),
  floatingIP: string('Its floating IP.'),
  ...instanceParts,
});

export const failureDomain = z.object({
  name: required('The name of the zone.'),
  controlPlane: flag('Whether the control plane may use it.'),
  attributes: optional(stringMap, 'Further facts about it.'),
});

export const clusterStatus = z.object({
  conditions,
  causes: causeList,
  initialization,
  correctableFields,
  ...clusterResources(stringSet),
  bastion: optional(bastionStatus, 'The bastion.'),
  failureDomains: optional(listBy(['name'], failureDomain), 'The zones that machines can be spread over.'),
  deprecated,
});
