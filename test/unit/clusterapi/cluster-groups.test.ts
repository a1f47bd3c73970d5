import { describe, expect, test } from 'vitest';
import { roles } from '../../../src/clusterapi/cluster/state.ts';
import { balanced, bastion, look, managed, settled } from './cluster-fixtures.ts';

describe('the security groups', () => {
  const rulesOf = (spec, group, around?) =>
    look({ ...managed, ...spec }, around).steps[`${group}-group`].spec.resource.rules.map((rule) => {
      const remote = rule.remoteIPPrefix ?? rule.remoteGroupRef?.replace(/^infra-x7-|-group-.*/g, '');
      const range = rule.portRange && `${rule.portRange.min}-${rule.portRange.max ?? ''}`;
      return [rule.direction, rule.ethertype, rule.protocol, range, remote].filter(Boolean).join(' ');
    });

  test('let through what Kubernetes needs', () => {
    const spec = { ...balanced({ additionalPorts: [8132] }), managedSecurityGroups: {}, bastion };
    const egress = ['egress IPv4', 'egress IPv6'];
    const common = ['10250-10250 controlplane', '10250-10250 worker', '22-22 bastion'];
    const tcp = (rules) => rules.map((rule) => `ingress IPv4 tcp ${rule}`);
    const nodePorts = ['10.6.0.0/24', 'controlplane', 'worker'].flatMap((from) =>
      ['tcp', 'udp'].map((protocol) => `ingress IPv4 ${protocol} 30000-32767 ${from}`),
    );
    expect(rulesOf(spec, 'controlplane')).toEqual([
      ...egress,
      ...tcp(['6443-6443', '8132-8132', '2379-2380 controlplane', ...common]),
    ]);
    expect(rulesOf(spec, 'worker')).toEqual([...egress, ...nodePorts, ...tcp(common)]);
    expect(rulesOf(spec, 'bastion')).toEqual([...egress, ...tcp(['22-22'])]);
  });

  test('take further rules as users spell them', () => {
    const rule = (name, more) => ({ name, direction: 'ingress', ...more });
    const managedSecurityGroups = {
      allowAllInClusterTraffic: true,
      controlPlaneNodesSecurityGroupRules: [
        rule('ping', { protocol: 'ICMP', portRangeMin: 8, portRangeMax: 0, remoteIPPrefix: '192.0.2.1' }),
        rule('six', { remoteIPPrefix: '2001:db8::/32' }),
      ],
      workerNodesSecurityGroupRules: [rule('not here', { protocol: 'udp' })],
      clusterNodesSecurityGroupRules: [
        rule('own', { protocol: '4', remoteGroupID: 'self' }),
        rule('id', { remoteGroupID: 'g' }),
      ],
    };
    expect(rulesOf({ managedSecurityGroups }, 'controlplane').slice(3)).toEqual([
      'ingress IPv4 controlplane',
      'ingress IPv4 worker',
      'ingress IPv4 icmp 8- 192.0.2.1/32',
      'ingress IPv6 2001:db8::/32',
      'ingress IPv4 4 controlplane',
      'ingress IPv4 id:g',
    ]);
  });

  test.each([
    [{ apiServer: { port: 7443 } }, [7443]],
    [{ apiServer: { ...balanced({ additionalPorts: [8132] }).apiServer, port: 7443 } }, [7443, 8132]],
    [{ ...balanced(), controlPlaneEndpoint: { host: 'api.example', port: 443 } }, [443]],
    [{ apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.9', port: 7443 } }, [6443, 7443]],
    [
      { apiServer: { enableFloatingIP: false }, controlPlaneEndpoint: { host: 'lb.example', port: 443 } },
      [6443],
    ],
  ])('of %j open %j to the world', (spec, ports) => {
    const open = rulesOf({ ...spec, managedSecurityGroups: {} }, 'controlplane').filter(
      (rule) => /\d$/.test(rule) && rule.startsWith('ingress'),
    );
    expect(open).toEqual(ports.map((port) => `ingress IPv4 tcp ${port}-${port}`));
  });

  describe('on a dual-stack network', () => {
    const subnets = [
      { id: 'six', cidr: '2001:db8::/64' },
      { id: 'four', cidr: '10.6.0.0/24' },
    ];
    const found = { network: { id: 'net', subnets } };
    const bgp = {
      name: 'bgp',
      direction: 'ingress',
      protocol: 'tcp',
      portRangeMin: 179,
      remoteManagedGroups: ['worker'],
    };
    const spec = {
      managedSubnets: undefined,
      bastion,
      managedSecurityGroups: { clusterNodesSecurityGroupRules: [bgp] },
    };
    const ipv6RulesOf = (more, children = []) =>
      ['controlplane', 'worker', 'bastion']
        .flatMap((group) => rulesOf({ ...spec, ...more }, group, { found, children }))
        .filter((rule) => rule.startsWith('ingress IPv6'))
        .map((rule) => rule.slice('ingress IPv6 '.length));
    const toTheWorld = (rules) => rules.filter((rule) => /^\w+ [\d-]+$/.test(rule));
    const internal = (more) => ({ apiServer: { ...balanced(more).apiServer, enableFloatingIP: false } });
    const onIPv6 = [roles.loadBalancer, settled('lb', { provider: 'amphora', vipAddress: '2001:db8::5' })];

    test('let the nodes reach each other by IPv6, and nobody else', () => {
      const rules = ipv6RulesOf(balanced());
      expect(rules).toEqual(
        expect.arrayContaining([
          'tcp 6443-6443 worker',
          'tcp 2379-2380 controlplane',
          'tcp 10250-10250 controlplane',
          'udp 30000-32767 2001:db8::/64',
          'tcp 22-22 bastion',
          'tcp 179- worker',
        ]),
      );
      expect(toTheWorld(rules)).toEqual([]);
    });

    test('let the world in by IPv6 where the endpoint is, but not round allowedCIDRs', () => {
      const fixed = { apiServer: { enableFloatingIP: false, fixedIP: '2001:db8::9' } };
      expect(toTheWorld(ipv6RulesOf(fixed))).toEqual(['tcp 6443-6443', 'tcp 22-22']);
      expect(toTheWorld(ipv6RulesOf(internal(), [onIPv6]))).toEqual(['tcp 6443-6443', 'tcp 22-22']);
      expect(toTheWorld(ipv6RulesOf(internal({ allowedCIDRs: ['2001:db8:1::/48'] }), [onIPv6]))).toEqual([
        'tcp 22-22',
      ]);
    });

    test('go with a load balancer whose subnet and ranges suit its address', () => {
      const stepsOf = (more, children = []) => look({ ...spec, ...more }, { found, children }).steps;
      expect(stepsOf({ apiServer: balanced().apiServer }).api.spec.resource.vipSubnetRef).toBe('id:four');
      expect(stepsOf(internal()).api.spec.resource.vipSubnetRef).toBe('id:six');
      const asked = { spec: { resource: { vipAddress: '10.6.0.9', vipSubnetRef: 'id:four' } } };
      expect(stepsOf(internal(), [[roles.loadBalancer, asked]]).api.replaces).toBe(false);
      const limited = stepsOf(internal({ allowedCIDRs: ['2001:db8:1::/48', '192.0.2.0/24'] }), [onIPv6]);
      expect(limited['api-listener-6443'].spec.resource.allowedCIDRs).toEqual([
        '2001:db8:1::/48',
        '2001:db8::/64',
      ]);
    });
  });

  test('refuse a rule about a bastion that is not enabled', () => {
    const workerNodesSecurityGroupRules = [
      { name: 'ssh', direction: 'ingress', remoteManagedGroups: ['bastion'] },
    ];
    const { steps, conditions } = look({
      ...managed,
      managedSecurityGroups: { workerNodesSecurityGroupRules },
    });
    expect(steps['worker-group'].spec).toBeUndefined();
    expect(conditions.SecurityGroupsReady).toMatchObject({
      reason: 'SecurityGroupCreateFailed',
      message: expect.stringContaining('"ssh"'),
    });
  });
});
