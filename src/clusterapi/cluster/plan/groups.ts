// The managed security groups, with the rules that Kubernetes itself needs and those that the spec adds.
import type { z } from 'zod';
import { canonicalCidr } from '../../../common/ip.ts';
import type { ruleSchema } from '../../../resources/network/security-group-rules.ts';
import type { ManagedGroupName as Group, SecurityGroupRuleSpec } from '../../api/kinds.ts';
import { GROUP_DESCRIPTION } from '../names.ts';
import { nameOf, roles } from '../situation.ts';
import { API_PORT, groupsOf, loadBalancerOf } from '../wishes.ts';
import { ipVersionOf } from './network.ts';
import { byId, envelope, impossible, neutronTags, step, type Inputs, type Step } from './step.ts';

type Rule = z.input<typeof ruleSchema>;
type Remote = Pick<Rule, 'remoteGroupRef' | 'remoteIPPrefix'>;

/** Neutron gives these to every new group. With no description they match its own, which can then stay. */
const EGRESS: Rule[] = [
  { direction: 'egress', ethertype: 'IPv4' },
  { direction: 'egress', ethertype: 'IPv6' },
];

function ingress(description: string, from: Remote): Rule {
  return { description, direction: 'ingress', ethertype: 'IPv4', ...from };
}

function tcp(description: string, from: Remote, min: number, max = min): Rule {
  return { ...ingress(description, from), protocol: 'tcp', portRange: { min, max } };
}

function nodePorts(from: Remote): Rule[] {
  const rule = tcp('Node Port Services', from, 30000, 32767);
  return [rule, { ...rule, protocol: 'udp' }];
}

function memberOf(inputs: Inputs, group: Group): Remote {
  return { remoteGroupRef: nameOf(inputs, roles.group(group)) };
}

function builtInRules(inputs: Inputs, group: Group): Rule[] {
  if (group === 'bastion') return [tcp('SSH', {}, 22)];
  const { spec, found } = inputs;
  const nodes = [memberOf(inputs, 'controlplane'), memberOf(inputs, 'worker')];
  const allowsAll = spec.managedSecurityGroups?.allowAllInClusterTraffic;
  const common = [
    ...nodes.map((from) =>
      allowsAll ? ingress('In-cluster Ingress', from) : tcp('Kubelet API', from, 10250),
    ),
    ...(spec.bastion?.enabled ? [tcp('SSH', memberOf(inputs, 'bastion'), 22)] : []),
  ];
  if (group === 'worker') {
    const cidrs = (found.network?.subnets ?? spec.managedSubnets ?? []).map(({ cidr }) =>
      canonicalCidr(cidr),
    );
    const subnets = cidrs.filter((cidr) => ipVersionOf(cidr) === 4).map((cidr) => ({ remoteIPPrefix: cidr }));
    return [...[...subnets, ...nodes].flatMap(nodePorts), ...common];
  }
  return [
    tcp('Kubernetes API', {}, API_PORT),
    ...(loadBalancerOf(spec)?.additionalPorts ?? []).map((port) => tcp('Additional port', {}, port)),
    ...(allowsAll ? [] : [tcp('Etcd', memberOf(inputs, group), 2379, 2380)]),
    ...common,
  ];
}

function askedRules({ spec }: Inputs, group: Group): SecurityGroupRuleSpec[] {
  if (group === 'bastion') return [];
  const asked = spec.managedSecurityGroups;
  const own =
    group === 'worker' ? asked?.workerNodesSecurityGroupRules : asked?.controlPlaneNodesSecurityGroupRules;
  return [...(own ?? []), ...(asked?.clusterNodesSecurityGroupRules ?? [])];
}

function remotesOf(inputs: Inputs, group: Group, rule: SecurityGroupRuleSpec): Remote[] {
  const { remoteManagedGroups: groups, remoteGroupID: id, remoteIPPrefix: prefix } = rule;
  if (groups?.length) return groups.map((each) => memberOf(inputs, each));
  if (id) return [id === 'self' ? memberOf(inputs, group) : { remoteGroupRef: byId(id) }];
  return [prefix ? { remoteIPPrefix: canonicalCidr(prefix) } : {}];
}

function trafficOf(rule: SecurityGroupRuleSpec): Rule {
  const { portRangeMin: min, portRangeMax: max } = rule;
  return {
    description: rule.description || undefined,
    direction: rule.direction,
    ethertype: rule.etherType ?? `IPv${ipVersionOf(rule.remoteIPPrefix ?? '')}`,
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
    const added = asked.flatMap((rule) =>
      remotesOf(inputs, group, rule).map((remote) => ({ ...trafficOf(rule), ...remote })),
    );
    return step(inputs, roles.group(group), {
      ...envelope(inputs, { foreignItems: 'remove' }),
      resource: {
        name: inputs.names.group(group),
        description: GROUP_DESCRIPTION,
        tags: neutronTags(inputs),
        rules: [...EGRESS, ...builtInRules(inputs, group), ...added],
      },
    });
  });
}
