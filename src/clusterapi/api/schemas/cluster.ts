import { z } from 'zod';
import { int32, listBy, rule, setOf, text } from '../../../engine/schema.ts';
import { cleanup } from './cleanup.ts';
import {
  flag,
  integer,
  notEmpty,
  optional,
  required,
  string,
  stringList,
  stringMap,
  stringSet,
} from './fields.ts';
import { machineSpec } from './machine.ts';
import { identityRef, networkParam, routerParam, subnetParam, subnetPoolParam } from './params.ts';
import { workloadCredential } from './workload-credential.ts';

const managedSubnet = z.object({
  cidr: string('The range of the subnet, IPv4 or IPv6. Without it, `subnetPool` chooses.'),
  subnetPool: optional(subnetPoolParam, 'The Neutron subnet pool that the range comes from.'),
  prefixLength: optional(
    z.int().min(1).max(128),
    "The size of a range that the subnet pool chooses. By default the pool's.",
  ),
  ipv6AddressMode: optional(
    z.enum(['slaac', 'dhcpv6-stateless', 'dhcpv6-stateful']),
    'How machines learn their IPv6 addresses. The router advertises the same. By default it advertises nothing.',
  ),
  failureDomains: optional(
    stringSet,
    'New machines in these failure domains get their address of this IP version here. Can be changed.',
  ),
  dnsNameservers: optional(stringList, 'The name servers that DHCP hands out. Can be changed.'),
  allocationPools: optional(
    z.array(z.object({ start: required('The first address.'), end: required('The last address.') })),
    'The parts of the range that Neutron picks addresses from. By default all of it. They can grow.',
  ),
});

export const managedNetwork = z.object({
  mtu: integer("The MTU of the network. By default the cloud's. Can be changed."),
  enablePortSecurity: flag('Whether new ports on the network have port security by default. Can be changed.'),
});

const externalIP = z.object({
  subnet: subnetParam.describe('A subnet of the external network.'),
  fixedIP: string('The address on that subnet. By default Neutron picks one.'),
});

export const managedRouter = z.object({
  name: string("The name of the router. By default the network's. Can be changed."),
  externalIPs: optional(z.array(externalIP), "The addresses of the router's gateway."),
});

const monitor = z.object({
  delay: optional(z.int().min(0), 'Seconds between probes.'),
  timeout: optional(z.int().min(0), 'Seconds that a probe may take.'),
  maxRetries: optional(z.int().min(0).max(10), 'Good probes in a row that bring a member in.'),
  maxRetriesDown: optional(z.int().min(1).max(10), 'Failed probes in a row that take a member out.'),
});

const loadBalancer = z.object({
  enabled: z.boolean().default(true).describe('False is the same as asking for no load balancer.'),
  additionalPorts: optional(
    setOf(z.int()),
    'Further TCP ports to forward to the control plane. Can be changed.',
  ),
  dualStack: flag('Give it a second virtual IP, on the first subnet of the other IP version.'),
  allowedCIDRs: optional(
    stringSet,
    "Who may connect, besides the cluster's own addresses. By default anyone.",
  ),
  provider: string("The Octavia provider. By default the cloud's."),
  flavor: string('The name of an Octavia flavor.'),
  availabilityZone: string('The Octavia zone of the load balancer.'),
  network: optional(networkParam, "The network of the virtual IP. By default the cluster's."),
  subnets: optional(
    z.array(subnetParam),
    'Subnets of that network. The virtual IP is on the first that suits it.',
  ),
  monitor: optional(monitor, 'How members are probed. Can be changed.'),
});

export const apiServer = z.object({
  port: optional(z.int().min(0).max(65535), 'The port of the endpoint. By default 6443.'),
  enableFloatingIP: flag('Whether the endpoint is a floating IP. By default it is.'),
  floatingIP: string('The floating IP of the endpoint. By default a new one is allocated.'),
  fixedIP: string(
    "The load balancer's virtual IP. With no load balancer and no floating IP, an address that you manage.",
  ),
  managedLoadBalancer: optional(loadBalancer, 'Put an Octavia load balancer in front of the control plane.'),
});

export const managedGroupName = z.enum(['bastion', 'controlplane', 'worker']);

export function securityGroupRules(groups: z.ZodArray<typeof managedGroupName>) {
  const groupRule = z.object({
    name: required('Tells this rule from the others.'),
    description: string('The description of the rule.'),
    direction: z.enum(['ingress', 'egress']).describe('Whether it allows traffic in or out.'),
    etherType: optional(
      z.enum(['IPv4', 'IPv6']),
      "The IP version. By default that of `remoteIPPrefix`, or between the cluster's groups each that its network has.",
    ),
    protocol: string('The IP protocol, by name or number. By default any.'),
    portRangeMin: integer('The first port, or the ICMP type.'),
    portRangeMax: integer('The last port, or the ICMP code.'),
    remoteGroupID: string('The other end is this security group. Give at most one of the remote fields.'),
    remoteIPPrefix: string('The other end is in this CIDR.'),
    remoteManagedGroups: optional(groups, "The other end is one of the cluster's own groups."),
  });
  const rules = listBy(['name'], groupRule);
  return {
    clusterNodesSecurityGroupRules: optional(rules, 'Further rules for control plane and workers alike.'),
    controlPlaneNodesSecurityGroupRules: optional(rules, 'Further rules for the control plane.'),
    workerNodesSecurityGroupRules: optional(rules, 'Further rules for workers.'),
  };
}

export const managedSecurityGroups = z.object({
  allowAllInClusterTraffic: z
    .boolean()
    .default(false)
    .describe('Whether nodes reach each other on any port.'),
  ...securityGroupRules(setOf(managedGroupName)),
});

export function bastionOf<Spec extends z.ZodType>(spec: Spec) {
  const bastion = z.object({
    enabled: z.boolean().default(true).describe('Set it to false before you remove the bastion.'),
    spec: optional(spec, 'The server of the bastion. A change replaces it.'),
    availabilityZone: string('The zone of the bastion.'),
    floatingIP: optional(z.string().meta({ format: 'ipv4' }), 'Its floating IP. By default a new one.'),
  });
  return optional(
    rule(bastion, '!self.enabled || has(self.spec)', 'spec is required if bastion is enabled'),
    'A server through which to reach the nodes by SSH.',
  );
}

export const clusterFields = {
  identityRef: identityRef.describe('The credentials for the cluster, and for machines that name none.'),
  managedSubnets: optional(
    z.array(managedSubnet).max(32),
    'Create a network with these subnets, and a router unless `router` names one. More can be appended.',
  ),
  managedNetwork: optional(
    rule(
      managedNetwork,
      'self == null || has(self.mtu) || has(self.enablePortSecurity)',
      'managedNetwork must not be empty if set',
    ),
    'Settings for the network, if the cluster creates it.',
  ),
  managedRouter: optional(
    rule(managedRouter, 'has(self.externalIPs) || has(self.name)', 'managedRouter must not be empty if set'),
    'Settings for the router, if the cluster creates it.',
  ),
  network: optional(networkParam, 'An existing network to use when there are no `managedSubnets`.'),
  subnets: optional(
    z.array(subnetParam),
    'Existing subnets to use. By default all those of `network`. More can be appended.',
  ),
  primarySubnet: optional(
    subnetParam,
    'The subnet for new nodes and the load balancer. By default the first.',
  ),
  router: optional(routerParam, 'An existing router to use in place of a new one.'),
  externalNetwork: optional(
    networkParam,
    'The network for floating IPs and the gateway. Needed if the cloud has more than one.',
  ),
  enableExternalNetwork: flag('Whether the cluster has an external network. By default it has.'),
  apiServer: optional(apiServer, 'How the Kubernetes API is reached.'),
  controlPlaneEndpoint: optional(
    z.object({
      host: optional(text(0, 512), 'Its name or address.'),
      port: optional(int32(), 'Its port.'),
    }),
    'Where the Kubernetes API is reached. Filled in if left out, and fixed once it has a host.',
  ),
  controlPlaneAvailabilityZones: optional(
    stringSet,
    'The zones that the control plane may use. By default all.',
  ),
  controlPlaneOmitAvailabilityZone: flag('Leave the placing of the control plane to Nova.'),
  managedSecurityGroups: optional(
    managedSecurityGroups,
    'Create security groups for the nodes. `{}` allows what Kubernetes itself needs, but no CNI.',
  ),
  bastion: bastionOf(machineSpec),
  cleanup: optional(
    cleanup,
    'What becomes of the things that the workload cluster made, when it is deleted. Can be changed.',
  ),
  workloadCredential,
  tags: optional(stringSet, 'Tags for everything that the cluster creates. Can be changed.'),
};

const NO_EXTERNAL_NETWORK = 'has(self.enableExternalNetwork) && !self.enableExternalNetwork';

export const clusterSpec = rule(
  rule(
    z.object(clusterFields),
    `${NO_EXTERNAL_NETWORK} ? !has(self.bastion) || !has(self.bastion.floatingIP) : true`,
    'bastion floating IP cannot be set when enableExternalNetwork is false',
  ),
  `${NO_EXTERNAL_NETWORK} ? has(self.apiServer) && has(self.apiServer.enableFloatingIP) && !self.apiServer.enableFloatingIP : true`,
  'apiServer.enableFloatingIP cannot be true when enableExternalNetwork is false',
);

export function clusterTemplateOf<Spec extends z.ZodType, More extends z.ZodRawShape>(
  spec: Spec,
  more: More,
) {
  return z.object({
    template: z
      .object({ ...more, spec: spec.describe('The spec of each cluster. Cannot be changed.') })
      .describe('What clusters are made from.'),
  });
}

export const clusterTemplateSpec = clusterTemplateOf(clusterSpec, {
  metadata: optional(
    notEmpty(
      z.object({
        labels: optional(stringMap, 'Labels to put on it.'),
        annotations: optional(stringMap, 'Annotations to put on it.'),
      }),
    ),
    'The metadata of each OpenStackCluster.',
  ),
});
