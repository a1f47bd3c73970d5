import { sameJson } from '../../common/json.ts';
import type { OpenStackClusterSpec, OpenStackClusterStatus } from '../api/kinds.ts';
import { changedFields } from './changes.ts';
import { instanceFaults } from './instance.ts';
import { each, refuseEmpty, refuseIf } from './refusals.ts';

const RULE_LISTS = [
  'clusterNodesSecurityGroupRules',
  'controlPlaneNodesSecurityGroupRules',
  'workerNodesSecurityGroupRules',
] as const;

export function clusterFaults(spec: OpenStackClusterSpec): string[] {
  const port = spec.controlPlaneEndpoint?.port ?? 0;
  return [
    ...RULE_LISTS.flatMap((list) =>
      each(spec.managedSecurityGroups?.[list], `spec.managedSecurityGroups.${list}`, (rule, at) =>
        refuseIf(
          [rule.remoteManagedGroups?.length, rule.remoteGroupID, rule.remoteIPPrefix].filter(Boolean).length >
            1,
          at,
          'only one of remoteManagedGroups, remoteGroupID, or remoteIPPrefix can be set',
        ),
      ),
    ),
    ...each(spec.managedSubnets, 'spec.managedSubnets', ({ cidr, allocationPools }, subnet) => [
      ...refuseEmpty(cidr, `${subnet}.cidr`),
      ...each(allocationPools, `${subnet}.allocationPools`, ({ start, end }, pool) => [
        ...refuseEmpty(start, `${pool}.start`),
        ...refuseEmpty(end, `${pool}.end`),
      ]),
    ]),
    ...refuseIf(port < 0 || port > 65535, 'spec.controlPlaneEndpoint.port', 'must be from 1 to 65535'),
    ...(spec.bastion?.enabled && spec.bastion.spec
      ? instanceFaults(spec.bastion.spec, 'spec.bastion.spec')
      : []),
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
];

export function clusterChanges(
  before: OpenStackClusterSpec,
  after: OpenStackClusterSpec,
  status: OpenStackClusterStatus = {},
): string[] {
  const mutable = [...ALWAYS_MUTABLE, ...filledIn(before), ...pinned(before, after, status)];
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
