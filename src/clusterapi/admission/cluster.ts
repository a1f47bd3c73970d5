import { isBefore, isCidr, isWithin } from '../../common/ip.ts';
import { sameJson } from '../../common/json.ts';
import type { ManagedSubnet, OpenStackClusterSpec, OpenStackClusterStatus } from '../api/kinds.ts';
import { changedFields } from './changes.ts';
import { ruleFaults } from './group-rules.ts';
import { bastionFaults } from './instance.ts';
import { each, refuseEmpty, refuseIf } from './refusals.ts';
import * as check from './values.ts';

const RULE_LISTS = [
  'clusterNodesSecurityGroupRules',
  'controlPlaneNodesSecurityGroupRules',
  'workerNodesSecurityGroupRules',
] as const;

export function clusterFaults(spec: OpenStackClusterSpec, at = 'spec'): string[] {
  const { managedSecurityGroups: groups, apiServer = {}, bastion } = spec;
  const balancer = apiServer.managedLoadBalancer?.enabled ? apiServer.managedLoadBalancer : undefined;
  const inBalancer = `${at}.apiServer.managedLoadBalancer`;
  return [
    ...RULE_LISTS.flatMap((list) => each(groups?.[list], `${at}.managedSecurityGroups.${list}`, ruleFaults)),
    ...each(spec.managedSubnets, `${at}.managedSubnets`, subnetFaults),
    ...check.between(68, 9216)(spec.managedNetwork?.mtu || undefined, `${at}.managedNetwork.mtu`),
    ...each(
      spec.managedRouter?.externalIPs,
      `${at}.managedRouter.externalIPs`,
      ({ subnet, fixedIP }, item) => [
        ...check.subnetParam(subnet, `${item}.subnet`),
        ...check.address(fixedIP, `${item}.fixedIP`),
      ],
    ),
    ...each(spec.subnets, `${at}.subnets`, check.subnetParam),
    ...check.subnetParam(spec.primarySubnet, `${at}.primarySubnet`),
    ...check.address(apiServer.floatingIP, `${at}.apiServer.floatingIP`),
    // Without a load balancer it is only the endpoint's host, which may be a name.
    ...check.address(balancer && apiServer.fixedIP, `${at}.apiServer.fixedIP`),
    ...each(balancer?.allowedCIDRs, `${inBalancer}.allowedCIDRs`, (range, item) => [
      ...refuseEmpty(range, item),
      ...check.addressOrCidr(range, item),
    ]),
    ...each(balancer?.additionalPorts, `${inBalancer}.additionalPorts`, port),
    ...each(balancer?.subnets, `${inBalancer}.subnets`, check.subnetParam),
    ...port(spec.controlPlaneEndpoint?.port || undefined, `${at}.controlPlaneEndpoint.port`),
    // A cluster's tags go on its servers too.
    ...check.tags(spec.tags, `${at}.tags`, 'Nova'),
    ...(bastion?.enabled && bastion.spec ? bastionFaults(bastion.spec, `${at}.bastion.spec`) : []),
  ];
}

const port = check.between(1, 65535);

function subnetFaults({ cidr, dnsNameservers = [], allocationPools }: ManagedSubnet, at: string): string[] {
  const member = (address: string, field: string) => {
    const faults = [...refuseEmpty(address, field), ...check.address(address, field)];
    const isOutside = faults.length === 0 && cidr && isCidr(cidr) && !isWithin(address, cidr);
    return [...faults, ...refuseIf(isOutside, field, `${address} is not in ${cidr}`)];
  };
  return [
    ...refuseEmpty(cidr, `${at}.cidr`),
    ...check.cidr(cidr, `${at}.cidr`),
    ...check.atMost(16, 'items')(dnsNameservers, `${at}.dnsNameservers`),
    ...each(dnsNameservers, `${at}.dnsNameservers`, (server, item) => [
      ...refuseEmpty(server, item),
      ...check.address(server, item),
    ]),
    ...refuseIf(
      new Set(dnsNameservers).size < dnsNameservers.length,
      `${at}.dnsNameservers`,
      'names a server twice',
    ),
    ...each(allocationPools, `${at}.allocationPools`, ({ start, end }, pool) => {
      const faults = [...member(start, `${pool}.start`), ...member(end, `${pool}.end`)];
      return faults.length > 0
        ? faults
        : refuseIf(isBefore(end, start), `${pool}.end`, `${end} comes before ${start}`);
    }),
  ];
}

const ALWAYS_MUTABLE = [
  'identityRef',
  'bastion',
  'managedSecurityGroups',
  'managedSubnets.*.dnsNameservers',
  'apiServer.managedLoadBalancer.allowedCIDRs',
  'apiServer.managedLoadBalancer.monitor',
  'controlPlaneAvailabilityZones',
  'controlPlaneOmitAvailabilityZone',
  'primarySubnet',
  'cleanup',
  'workloadCredential',
];

export function clusterChanges(
  before: OpenStackClusterSpec,
  after: OpenStackClusterSpec,
  status: OpenStackClusterStatus = {},
): string[] {
  const mutable = [
    ...ALWAYS_MUTABLE,
    ...filledIn(before),
    ...pinned(before, after, status),
    ...(status.correctableFields ?? []),
  ];
  return [
    ...refuseIf(
      before.bastion?.enabled && !after.bastion,
      'spec.bastion',
      'cannot be removed before disabling it',
    ),
    ...refuseIf(
      before.managedSecurityGroups && !after.managedSecurityGroups,
      'spec.managedSecurityGroups',
      'cannot be removed',
    ),
    ...changedFields(before, after, mutable).map((field) => `${field}: cannot be modified`),
  ];
}

/** What may be given late, once: a hosted control plane learns its endpoint after the cluster is created. */
function filledIn({ controlPlaneEndpoint, apiServer }: OpenStackClusterSpec): string[] {
  const fixed = apiServer?.enableFloatingIP === false;
  return where({
    controlPlaneEndpoint: !controlPlaneEndpoint?.host,
    'controlPlaneEndpoint.port': !controlPlaneEndpoint?.port,
    'apiServer.fixedIP': fixed && !apiServer.fixedIP,
    'apiServer.port': fixed && apiServer.port === undefined,
  });
}

/** What may be rewritten to name, exactly, the resource that the cluster uses already. */
function pinned(
  before: OpenStackClusterSpec,
  after: OpenStackClusterSpec,
  status: OpenStackClusterStatus,
): string[] {
  const { network, apiServerManagedLoadBalancer: loadBalancer } = status;
  const { subnets: oldSubnets = [] } = before;
  const { subnets = [] } = after;
  const sameSubnets = subnets.every((subnet, index) => {
    const old = oldSubnets[index];
    const inUse = network?.subnets?.find(({ id }) => id === subnet.id);
    return sameJson(old, subnet) || (inUse && old?.filter && (old.filter.name ?? inUse.name) === inUse.name);
  });
  return where({
    'apiServer.floatingIP': loadBalancer?.ip === (after.apiServer?.floatingIP ?? ''),
    network: Boolean(before.network && network && after.network?.id === network.id),
    subnets: sameSubnets && subnets.length === oldSubnets.length,
  });
}

function where(paths: Record<string, boolean>): string[] {
  return Object.keys(paths).filter((path) => paths[path]);
}
