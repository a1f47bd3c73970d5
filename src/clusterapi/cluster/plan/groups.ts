// The managed security groups, with the rules that Kubernetes itself needs and those that the spec adds.
import type { z } from 'zod';
import { canonicalCidr, ipVersionOf } from '../../../common/ip.ts';
import type { ruleSchema } from '../../../resources/network/security-group-rules.ts';
import type { ManagedGroupName, SecurityGroupRuleSpec } from '../../api/kinds.ts';
import { byId, isUnseen } from '../../family/index.ts';
import { GROUP_DESCRIPTION } from '../names.ts';
import { apiPortOf, groupsOf, loadBalancerOf, servedPortsOf } from '../spec.ts';
import { childIn, nameOf, roles, type Inputs } from '../state.ts';
import { endpointHost } from './endpoint.ts';
import { impossible, later, neutronTags, step, type Step } from './step.ts';
import { managedRanges } from './subnets.ts';

type Rule = z.input<typeof ruleSchema>;
type Remote = Pick<Rule, 'ethertype' | 'remoteGroupRef' | 'remoteIPPrefix'>;

/** Neutron gives these to every new group. With no description they match its own, which can then stay. */
const EGRESS: Rule[] = [
  { direction: 'egress', ethertype: 'IPv4' },
  { direction: 'egress', ethertype: 'IPv6' },
];

function ingress(description: string, from: Remote): Rule {
  return { description, direction: 'ingress', ...from };
}

function tcp(description: string, from: Remote[], min: number, max = min): Rule[] {
  return from.map((each) => ({ ...ingress(description, each), protocol: 'tcp', portRange: { min, max } }));
}

function subnetsOf(inputs: Inputs): Remote[] {
  return (inputs.found.network?.subnets?.map(({ cidr }) => cidr) ?? managedRanges(inputs)).map((cidr) => ({
    ethertype: `IPv${ipVersionOf(cidr)}`,
    remoteIPPrefix: canonicalCidr(cidr),
  }));
}

const isIPv6 = ({ ethertype }: Remote) => ethertype === 'IPv6';

/** In IPv4, which a machine may have on another network, and in IPv6 if the cluster's network has that. */
function membersOf(inputs: Inputs, ...groups: ManagedGroupName[]): Remote[] {
  const ethertypes = subnetsOf(inputs).some(isIPv6) ? (['IPv4', 'IPv6'] as const) : (['IPv4'] as const);
  return ethertypes.flatMap((ethertype) =>
    groups.map((group) => ({ ethertype, remoteGroupRef: nameOf(inputs, roles.group(group)) })),
  );
}

/** IPv6 addresses may be public, so the world gets in by IPv6 only where that is the way to the cluster. */
function clientsOf(inputs: Inputs, group: ManagedGroupName): Remote[] {
  const { internalIP, allowedCIDRs } = inputs.status.apiServerManagedLoadBalancer ?? {};
  const isEndpointIPv6 =
    loadBalancerOf(inputs.spec)?.dualStack || ipVersionOf(internalIP || endpointHost(inputs) || '') === 6;
  // A client that reached a machine directly would get round the load balancer's limit.
  const isLimited =
    group === 'controlplane' && (allowedCIDRs !== undefined || (!internalIP && loadBalancerOf(inputs.spec)));
  if (isEndpointIPv6 && !isLimited) return [{ ethertype: 'IPv4' }, { ethertype: 'IPv6' }];
  const own =
    group === 'bastion' ? [] : [...subnetsOf(inputs), ...membersOf(inputs, 'controlplane', 'worker')];
  return [{ ethertype: 'IPv4' }, ...own.filter(isIPv6)];
}

/** Who may come in by IPv6 follows from the load balancer, of which a move leaves nothing known for a moment. */
function areClientsUnknown(inputs: Inputs, group: ManagedGroupName): boolean {
  const balancer = childIn(inputs, roles.loadBalancer);
  const { vipAddress = '', additionalVIPs } = balancer?.spec.resource ?? {};
  const hasIPv6 =
    additionalVIPs !== undefined || ipVersionOf(vipAddress) === 6 || subnetsOf(inputs).some(isIPv6);
  const isUnknown = !inputs.status.apiServerManagedLoadBalancer && isUnseen(balancer);
  return group !== 'worker' && hasIPv6 && isUnknown && childIn(inputs, roles.group(group)) !== undefined;
}

function builtInRules(inputs: Inputs, group: ManagedGroupName): Rule[] {
  if (group === 'bastion') return tcp('SSH', clientsOf(inputs, group), 22);
  const { spec } = inputs;
  const nodes = membersOf(inputs, 'controlplane', 'worker');
  const allowsAll = spec.managedSecurityGroups?.allowAllInClusterTraffic;
  const common = [
    ...(allowsAll
      ? nodes.map((from) => ingress('In-cluster Ingress', from))
      : tcp('Kubelet API', nodes, 10250)),
    ...(spec.bastion?.enabled ? tcp('SSH', membersOf(inputs, 'bastion'), 22) : []),
  ];
  if (group === 'worker') {
    const nodePorts = tcp('Node Port Services', [...subnetsOf(inputs), ...nodes], 30000, 32767);
    return [...nodePorts.flatMap((rule) => [rule, { ...rule, protocol: 'udp' }]), ...common];
  }
  const isAdditional = (port: number) => port !== apiPortOf(spec) && loadBalancerOf(spec);
  return [
    ...servedPortsOf(spec).flatMap((port) =>
      tcp(isAdditional(port) ? 'Additional port' : 'Kubernetes API', clientsOf(inputs, group), port),
    ),
    ...(allowsAll ? [] : tcp('Etcd', membersOf(inputs, group), 2379, 2380)),
    ...common,
  ];
}

function askedRules({ spec }: Inputs, group: ManagedGroupName): SecurityGroupRuleSpec[] {
  if (group === 'bastion') return [];
  const asked = spec.managedSecurityGroups;
  const own =
    group === 'worker' ? asked?.workerNodesSecurityGroupRules : asked?.controlPlaneNodesSecurityGroupRules;
  return [...(own ?? []), ...(asked?.clusterNodesSecurityGroupRules ?? [])];
}

/** A rule that names no IP version follows its protocol, its range, or the cluster's own groups. */
function remotesOf(inputs: Inputs, group: ManagedGroupName, rule: SecurityGroupRuleSpec): Remote[] {
  const { remoteManagedGroups: groups = [], remoteGroupID: id, remoteIPPrefix: prefix, protocol = '' } = rule;
  const needsIPv6 = /^(ipv6-.*|icmpv6|58)$/i.test(protocol);
  const ethertype = rule.etherType ?? (`IPv${needsIPv6 ? 6 : ipVersionOf(prefix ?? '')}` as const);
  const own = id === 'self' ? [group] : groups;
  // ICMP's types have other numbers in IPv6.
  const suitsBoth = !rule.etherType && !needsIPv6 && !(/^(icmp|1)$/i.test(protocol) && rule.portRangeMin);
  if (own.length > 0 && suitsBoth) return membersOf(inputs, ...own);
  if (own.length > 0)
    return own.map((each) => ({ ethertype, remoteGroupRef: nameOf(inputs, roles.group(each)) }));
  if (id) return [{ ethertype, remoteGroupRef: byId(id) }];
  return [{ ethertype, remoteIPPrefix: prefix ? canonicalCidr(prefix) : undefined }];
}

function trafficOf(rule: SecurityGroupRuleSpec): Omit<Rule, keyof Remote> {
  const { portRangeMin: min, portRangeMax: max } = rule;
  return {
    description: rule.description || undefined,
    direction: rule.direction,
    protocol: rule.protocol?.toLowerCase() || undefined,
    portRange: min || max ? { min, max: max || undefined } : undefined,
  };
}

export function groupSteps(inputs: Inputs): Step[] {
  const groups = groupsOf(inputs.spec);
  return groups.map((group) => {
    const asked = askedRules(inputs, group);
    const dangling = asked.find((rule) =>
      rule.remoteManagedGroups?.some((remote) => !groups.includes(remote)),
    );
    if (dangling) {
      const message = `the rule "${dangling.name}" names the bastion's group, but the bastion is not enabled`;
      return impossible(inputs, roles.group(group), message);
    }
    if (areClientsUnknown(inputs, group)) return later(inputs, roles.group(group), 'the load balancer');
    const added = asked.flatMap((rule) =>
      remotesOf(inputs, group, rule).map((remote) => ({ ...trafficOf(rule), ...remote })),
    );
    const rules = [...EGRESS, ...builtInRules(inputs, group), ...added];
    const resource = {
      name: inputs.names.group(group),
      description: GROUP_DESCRIPTION,
      tags: neutronTags(inputs),
      rules,
    };
    return step(inputs, roles.group(group), { resource }, { foreignItems: 'remove' });
  });
}
