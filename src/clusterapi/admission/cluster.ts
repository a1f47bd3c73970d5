import { sameJson } from '../../common/json.ts';
import type { OpenStackClusterSpec, OpenStackClusterStatus } from '../api/kinds.ts';
import { namesGateway } from '../cluster/spec.ts';
import { changedFields } from './changes.ts';
import { ruleFaults } from './group-rules.ts';
import { bastionFaults } from './instance.ts';
import { refusalToChange } from './instead.ts';
import { each, refuseEmpty, refuseIf } from './refusals.ts';
import { managedSubnetFaults, poolsHaveGrown } from './subnets.ts';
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
    ...managedSubnetFaults(spec, at),
    ...check.between(68, 9216)(spec.managedNetwork?.mtu || undefined, `${at}.managedNetwork.mtu`),
    ...routerNameFaults(spec, `${at}.managedRouter.name`),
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

function routerNameFaults(spec: OpenStackClusterSpec, at: string): string[] {
  const { name } = spec.managedRouter ?? {};
  const makesNone = spec.router ?? (!spec.managedSubnets?.length || spec.enableExternalNetwork === false);
  return [
    ...check.shortText(name, at),
    ...check.nameOfResource(name, at),
    ...refuseIf(name && makesNone, at, 'has no effect, since this cluster makes no router'),
  ];
}

const ALWAYS_MUTABLE = [
  'identityRef',
  'bastion',
  'managedSecurityGroups',
  'managedSubnets.*.dnsNameservers',
  'managedSubnets.*.failureDomains',
  'managedNetwork',
  'managedRouter.name',
  'tags',
  'apiServer.managedLoadBalancer.additionalPorts',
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
    ...grown(before, after),
    ...(status.correctableFields ?? []),
  ];
  return [
    ...refuseIf(
      before.bastion?.enabled && !after.bastion,
      'spec.bastion',
      'cannot be removed before disabling it: set enabled to false first',
    ),
    ...refuseIf(
      before.managedSecurityGroups && !after.managedSecurityGroups,
      'spec.managedSecurityGroups',
      'cannot be removed, since machines are in its groups: to stop limiting traffic, add rules that allow it',
    ),
    ...changedFields(settledPart(before, before, status), settledPart(after, before, status), mutable).map(
      refusalToChange,
    ),
  ];
}

/** A spec with only as many subnets as are in use. Those that follow them can be appended, corrected and removed. */
function settledPart(
  spec: OpenStackClusterSpec,
  { managedSubnets: managed = [], subnets: borrowed = [] }: OpenStackClusterSpec,
  { correctableFields = [], network }: OpenStackClusterStatus,
): OpenStackClusterSpec {
  if (managed.length > 0) {
    const inUse = managed.findLastIndex((_, n) => !correctableFields.includes(`managedSubnets.${n}`)) + 1;
    return { ...spec, managedSubnets: spec.managedSubnets?.slice(0, inUse) };
  }
  const inUse = Math.min(borrowed.length, network?.subnets?.length ?? Infinity);
  return inUse > 0 ? { ...spec, subnets: spec.subnets?.slice(0, inUse) } : spec;
}

function grown(before: OpenStackClusterSpec, after: OpenStackClusterSpec): string[] {
  return (before.managedSubnets ?? []).flatMap((subnet, n) =>
    poolsHaveGrown(subnet, after.managedSubnets?.[n] ?? {}) ? `managedSubnets.${n}.allocationPools` : [],
  );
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
  const { network, router, externalNetwork, apiServerManagedLoadBalancer: loadBalancer } = status;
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
    router: Boolean(before.router && router && after.router?.id === router.id),
    externalNetwork: Boolean(externalNetwork && after.externalNetwork?.id === externalNetwork.id),
    'managedRouter.externalIPs':
      Boolean(before.managedRouter?.externalIPs?.some(({ fixedIP }) => fixedIP)) &&
      namesGateway(after, router?.ips),
    subnets: sameSubnets && subnets.length === oldSubnets.length,
  });
}

function where(paths: Record<string, boolean>): string[] {
  return Object.keys(paths).filter((path) => paths[path]);
}
