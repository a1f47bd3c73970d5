import { describe, expect } from 'vitest';

import { ids, nowhere } from './client.ts';
import { expectRefusals, reaches, test, unique } from './cloud.ts';

describe.concurrent('Neutron', () => {
  test('networks refuse unknown, read-only and privileged attributes', async ({ member, admin, make }) => {
    const cases = [
      [{ colour: 'red' }, /^400.*Unrecognized attribute\(s\) 'colour'/],
      [{ tags: ['a'] }, /^400.*'tags' not allowed in POST/],
      [{ description: 'x'.repeat(256) }, /^400.*exceeds maximum length of 255/],
      [{ mtu: 9000 }, /^400.*maximum is 1442/],
      [{ dns_domain: 'example' }, /^400.*not a FQDN/],
      [{ project_id: admin.projectId }, /^400.*requires admin/],
      [{ shared: true }, /^403.*PolicyNotAuthorized/],
      [{ availability_zone_hints: ['moon'] }, /^404.*AvailabilityZoneNotFound/],
    ];
    await expectRefusals((network) => member.refusal('POST', 'network/networks', { network }), cases);
    const { id } = await make('network/networks', {
      network: { shared: false, description: 'é'.repeat(255) },
    });
    expect(await member.refusal('PUT', `network/networks/${id}`, { network: { shared: false } })).toMatch(
      /^403/,
    );
    expect(await member.get(`network/networks/${id}`)).not.toHaveProperty('provider:network_type');
    expect(await admin.get(`network/networks/${id}`)).toMatchObject({
      'provider:network_type': 'geneve',
      mtu: 1442,
      status: 'ACTIVE',
    });
    const foreign = await make('network/networks', { network: {} }, admin);
    expect(await member.refusal('GET', `network/networks/${foreign.id}`)).toMatch(/^404.*NetworkNotFound/);
  });

  test('lists filter, project and page', async ({ member, make, subnet }) => {
    const ports = ['a', 'b', 'c'].map((description) => ({ network_id: subnet.network_id, description }));
    const [a, b, c] = await make('network/ports', { ports });
    await member.ok('PUT', `network/ports/${a.id}/tags`, { tags: ['x', 'y'] });
    await member.ok('PUT', `network/ports/${b.id}/tags/y`);
    const expectations = {
      [`id=${a.id}&id=${c.id}&id=${nowhere}`]: [a, c],
      'description=b&description=c': [b, c],
      'description=A': [a],
      'tags=x,y': [a],
      'tags-any=x,y': [a, b],
      'not-tags=x,y': [b, c],
      'not-tags-any=x,y': [c],
      'device_id=': [a, b, c],
      [`fixed_ips=ip_address%3D${b.fixed_ips[0].ip_address}`]: [b],
    };
    for (const [query, rows] of Object.entries(expectations))
      expect(ids(await member.get(`network/ports?${query}`)), query).toEqual(ids(rows));
    expect(await member.get(`network/ports?id=${a.id}&fields=tags&fields=status`)).toEqual([
      { tags: ['x', 'y'], status: 'DOWN' },
    ]);
    expect(await member.refusal('GET', 'network/ports?colour=red')).toMatch(
      /^400.*invalid attribute for filtering/,
    );
    expect(await member.refusal('GET', `network/ports?${`id=${nowhere}&`.repeat(210)}`)).toMatch(
      /^400.*Request Line is too large/,
    );

    const { body } = await member.call('GET', 'network/ports?limit=2');
    const next = new URL(body.ports_links.find(({ rel }) => rel === 'next').href);
    expect([...body.ports, ...(await member.get(`network/ports${next.search}`))].map(({ id }) => id)).toEqual(
      ids([a, b, c]),
    );
  });

  test('subnets work out their gateways and pools', async ({ member, make, subnet, port }) => {
    expect(subnet).toMatchObject({
      gateway_ip: '10.0.0.1',
      allocation_pools: [{ start: '10.0.0.2', end: '10.0.0.254' }],
      enable_dhcp: true,
    });
    const like = (attributes) => ({
      subnet: { network_id: subnet.network_id, ip_version: 4, cidr: '10.1.0.0/24', ...attributes },
    });
    const cases = [
      [{ cidr: '10.0.0.0/16' }, /^400.*overlaps with another subnet/],
      [
        { allocation_pools: [{ start: '10.1.0.1', end: '10.1.0.9' }] },
        /^409.*GatewayConflictWithAllocationPools/,
      ],
      [{ allocation_pools: [{ start: '10.2.0.2', end: '10.2.0.9' }] }, /^400.*OutOfBoundsAllocationPool/],
      [{ ipv6_ra_mode: 'slaac' }, /^400/],
    ];
    await expectRefusals((attributes) => member.refusal('POST', 'network/subnets', like(attributes)), cases);
    const slaac = await make(
      'network/subnets',
      like({ ip_version: 6, cidr: 'fd00::/64', ipv6_address_mode: 'slaac', ipv6_ra_mode: 'slaac' }),
    );
    expect(slaac).toMatchObject({
      gateway_ip: 'fd00::',
      allocation_pools: [{ start: 'fd00::1', end: 'fd00::ffff:ffff:ffff:ffff' }],
    });
    expect((await port({ mac_address: 'fa:16:3e:81:ca:c7' })).fixed_ips).toContainEqual({
      subnet_id: slaac.id,
      ip_address: 'fd00::f816:3eff:fe81:cac7',
    });

    const tiny = await make('network/subnets', like({ cidr: '10.3.0.0/30' }));
    const request = { network_id: subnet.network_id, fixed_ips: [{ subnet_id: tiny.id }] };
    expect((await port(request)).fixed_ips).toContainEqual({ subnet_id: tiny.id, ip_address: '10.3.0.2' });
    expect(await member.refusal('POST', 'network/ports', { port: request })).toMatch(
      /^409.*IpAddressGenerationFailure/,
    );
    expect(await member.refusal('DELETE', `network/subnets/${tiny.id}`)).toMatch(/^409.*SubnetInUse/);
    expect(await member.refusal('DELETE', `network/networks/${subnet.network_id}`)).toMatch(
      /^409.*NetworkInUse/,
    );
  });

  test('ports guard their addresses, security and binding', async ({ member, admin, port }) => {
    const first = await port();
    const { network_id, fixed_ips, mac_address, security_groups } = first;
    const cases = [
      [{ fixed_ips }, /^409.*IpAddressAlreadyAllocated/],
      [{ fixed_ips: [{ ip_address: '10.9.9.9' }] }, /^400.*InvalidIpForNetwork/],
      [{ mac_address }, /^409.*MacAddressInUse/],
      [{ security_groups: [nowhere] }, /^404.*SecurityGroupNotFound/],
      [{ port_security_enabled: false, security_groups }, /^400.*PortSecurityAndIPRequired/],
      [
        { port_security_enabled: false, allowed_address_pairs: [{ ip_address: '10.0.0.9' }] },
        /^409.*AddressPairAndPortSecurityRequired/,
      ],
      [{ 'binding:host_id': 'host' }, /^403/],
    ];
    await expectRefusals(
      (attributes) =>
        member.refusal('POST', 'network/ports', {
          ports: [{ network_id }, { network_id, ...attributes }],
        }),
      cases,
    );
    expect(ids(await member.get('network/ports'))).toEqual([first.id]);
    expect(
      await admin.refusal('POST', 'network/ports', { port: { network_id, 'binding:profile': { a: 1 } } }),
    ).toMatch(/^403/);

    const path = `network/ports/${first.id}`;
    expect(await member.refusal('PUT', path, { port: { port_security_enabled: false } })).toMatch(
      /^409.*PortSecurityPortHasSecurityGroup/,
    );
    expect(
      await member.refusal('PUT', path, { port: { name: 'x' } }, { 'if-match': 'revision_number=99' }),
    ).toMatch(/^412/);
    const paired = await member.ok('PUT', path, {
      port: { allowed_address_pairs: [{ ip_address: '10.0.0.9' }] },
    });
    expect(paired.allowed_address_pairs).toEqual([{ ip_address: '10.0.0.9', mac_address }]);
    await admin.ok('PUT', path, { port: { 'binding:host_id': 'host' } });
    expect(await reaches(member, path, { status: 'ACTIVE' })).not.toHaveProperty('binding:host_id');
  });

  test('rules are normalized, and equivalent ones conflict', async ({ member, make }) => {
    const group = await make('network/security-groups', { security_group: { name: 'web' } });
    expect(group.security_group_rules).toMatchObject([{ direction: 'egress' }, { direction: 'egress' }]);
    const rule = (attributes) => ({ security_group_id: group.id, direction: 'ingress', ...attributes });
    const security_group_rules = [
      rule({ protocol: 'tcp', port_range_min: 1, port_range_max: 65_535, remote_ip_prefix: '10.0.0.1/8' }),
      rule({ protocol: 'icmpv6', ethertype: 'IPv6' }),
    ];
    expect(await member.ok('POST', 'network/security-group-rules', { security_group_rules })).toMatchObject([
      { port_range_min: null, remote_ip_prefix: '10.0.0.1/8', normalized_cidr: '10.0.0.0/8' },
      { protocol: 'ipv6-icmp' },
    ]);
    const cases = [
      [{ direction: 'egress', remote_ip_prefix: '0.0.0.0/0' }, /^409.*SecurityGroupRuleExists/],
      [{ protocol: '6', remote_ip_prefix: '10.0.0.1/8' }, /^409.*SecurityGroupRuleExists/],
      [{ port_range_min: 1, port_range_max: 2 }, /^400.*ProtocolRequiredWithPorts/],
      [{ remote_ip_prefix: '::/0' }, /^400.*ParameterConflict/],
    ];
    await expectRefusals(
      (attributes) =>
        member.refusal('POST', 'network/security-group-rules', {
          security_group_rule: rule(attributes),
        }),
      cases,
    );

    const [standard] = await member.get('network/security-groups?name=default');
    expect(await member.refusal('DELETE', `network/security-groups/${standard.id}`)).toMatch(
      /^409.*CannotRemoveDefault/,
    );
    const mixed = [rule({ protocol: 'udp' }), rule({ protocol: 'udp', security_group_id: standard.id })];
    expect(
      await member.refusal('POST', 'network/security-group-rules', { security_group_rules: mixed }),
    ).toMatch(/^400.*NotSingleGroupRules/);
    await member.ok('POST', 'network/security-group-rules', {
      security_group_rule: rule({ security_group_id: standard.id, remote_group_id: group.id }),
    });
    await member.ok('DELETE', `network/security-groups/${group.id}`);
    expect((await member.get(`network/security-groups/${standard.id}`)).security_group_rules).toHaveLength(4);
  });

  test('a floating IP needs a router, and then holds it in place', async ({
    member,
    make,
    defer,
    subnet,
    port,
  }) => {
    const [{ id: outside }] = await member.get('network/networks?router:external=true&name=public');
    const router = await make('network/routers', {
      router: { external_gateway_info: { network_id: outside } },
    });
    const path = `network/routers/${router.id}`;
    const ends = { subnet_id: subnet.id };
    defer(() => member.call('PUT', `${path}/remove_router_interface`, ends));
    const target = await port();
    const floatingip = { floating_network_id: outside, port_id: target.id };
    expect(await member.refusal('POST', 'network/floatingips', { floatingip })).toMatch(
      /^404.*ExternalGatewayForFloatingIPNotFound/,
    );
    expect(await member.refusal('PUT', `${path}/remove_router_interface`, ends)).toMatch(
      /^404.*RouterInterfaceNotFoundForSubnet/,
    );

    const { port_id } = await member.ok('PUT', `${path}/add_router_interface`, ends);
    await reaches(member, `network/ports/${port_id}`, {
      status: 'ACTIVE',
      device_owner: 'network:router_interface',
      fixed_ips: [{ ip_address: '10.0.0.1' }],
    });
    expect(ids(await member.get(`network/ports?device_id=${router.id}`))).toEqual([port_id]);
    const ip = await make('network/floatingips', { floatingip });
    expect(ip).toMatchObject({ status: 'DOWN', router_id: router.id });
    expect((await member.get(`network/floatingips/${ip.id}`)).status).toBe('ACTIVE');

    const cases = [
      ['PUT', `${path}/add_router_interface`, ends, /^400.*already has a port on subnet/],
      ['PUT', `${path}/remove_router_interface`, ends, /^409.*RouterInterfaceInUseByFloatingIP/],
      ['PUT', path, { router: { external_gateway_info: {} } }, /^409.*GatewayInUseByFloatingIp/],
      [
        'PUT',
        path,
        { router: { routes: [{ destination: '10.8.0.0/16', nexthop: '10.9.0.1' }] } },
        /^400.*InvalidRoutes/,
      ],
      ['DELETE', path, undefined, /^409.*RouterInUse/],
      ['DELETE', `network/ports/${port_id}`, undefined, /^409.*ServicePortInUse/],
      ['POST', 'network/floatingips', { floatingip }, /^409.*FloatingIPPortAlreadyAssociated/],
    ];
    for (const [method, where, body, expected] of cases)
      expect(await member.refusal(method, where, body)).toMatch(expected);
    await member.ok('DELETE', `network/ports/${target.id}`);
    await reaches(member, `network/floatingips/${ip.id}`, { port_id: null, status: 'DOWN' });
  });

  test('a trunk holds its parent and its subports', async ({ member, make, port }) => {
    const [parent, child] = [await port(), await port()];
    const { id } = await make('network/trunks', { trunk: { port_id: parent.id } });
    const sub_ports = [{ port_id: child.id, segmentation_type: 'vlan', segmentation_id: 4 }];
    expect(await member.ok('PUT', `network/trunks/${id}/add_subports`, { sub_ports })).toMatchObject({
      id,
      sub_ports,
    });
    expect((await member.get(`network/ports/${parent.id}`)).trunk_details).toMatchObject({
      trunk_id: id,
      sub_ports,
    });
    expect(await member.refusal('DELETE', `network/ports/${parent.id}`)).toMatch(
      /^409.*PortInUseAsTrunkParent/,
    );
    expect(await member.refusal('DELETE', `network/ports/${child.id}`)).toMatch(/^409.*PortInUseAsSubPort/);
    await member.ok('PUT', `network/trunks/${id}`, { trunk: { admin_state_up: false } });
    expect(await member.refusal('PUT', `network/trunks/${id}/remove_subports`, { sub_ports })).toMatch(
      /^409.*TrunkDisabled/,
    );
    expect(await member.refusal('DELETE', `network/trunks/${id}`)).toMatch(/^409.*TrunkDisabled/);
    await member.ok('PUT', `network/trunks/${id}`, { trunk: { admin_state_up: true } });
  });

  test('a port takes a QoS policy that its project can see, and holds it', async ({
    member,
    admin,
    make,
    port,
  }) => {
    const policies = 'network/qos/policies';
    expect(await member.refusal('POST', policies, { policy: { name: 'mine' } })).toMatch(
      /^403.*create_policy/,
    );
    const name = unique();
    const hidden = await make(policies, { policy: { name } }, admin);
    const own = await make(policies, { policy: { name, project_id: member.projectId } }, admin);
    expect(ids(await member.get(`${policies}?name=${name}`))).toEqual([own.id]);
    const { id, qos_policy_id } = await port({ qos_policy_id: own.id });
    expect(qos_policy_id).toBe(own.id);
    expect(
      await member.refusal('PUT', `network/ports/${id}`, { port: { qos_policy_id: hidden.id } }),
    ).toMatch(/^404.*QosPolicyNotFound/);
    expect(await admin.refusal('DELETE', `${policies}/${own.id}`)).toMatch(/^409.*QosPolicyInUse/);
  });

  test('a shared address scope stays shared', async ({ admin, make }) => {
    const { id } = await make(
      'network/address-scopes',
      { address_scope: { ip_version: 4, shared: true } },
      admin,
    );
    expect(
      await admin.refusal('PUT', `network/address-scopes/${id}`, { address_scope: { shared: false } }),
    ).toMatch(/^400.*can't be unshared/);
  });

  test('quota is a 409 until it is raised', async ({ member, admin, make }) => {
    const path = `network/quotas/${member.projectId}`;
    await admin.ok('PUT', path, { quota: { network: 1 } });
    await make('network/networks', { network: {} });
    expect(await member.refusal('POST', 'network/networks', { network: {} })).toMatch(/^409.*OverQuota/);
    expect((await member.get(`${path}/details`)).network).toEqual({ limit: 1, used: 1, reserved: 0 });
    expect(await member.refusal('DELETE', path)).toMatch(/^403/);
    await admin.ok('DELETE', path);
    await make('network/networks', { network: {} });
  });

  test("a router's interface needs no port quota", async ({ member, admin, make, subnet, defer }) => {
    const path = `network/quotas/${member.projectId}`;
    await admin.ok('PUT', path, { quota: { port: 0, force: true } });
    defer(() => admin.ok('DELETE', path));
    const { id } = await make('network/routers', { router: {} });
    for (const action of ['add', 'remove'])
      await member.ok('PUT', `network/routers/${id}/${action}_router_interface`, { subnet_id: subnet.id });
  });

  test('a refusal by policy names every rule that applied', async ({ member, subnet }) => {
    const port = {
      network_id: subnet.network_id,
      'binding:host_id': 'host',
      'binding:vnic_type': 'normal',
      allowed_address_pairs: [{ ip_address: '10.0.0.9' }],
    };
    const pairs = 'rule:create_port:allowed_address_pairs';
    expect(await member.refusal('POST', 'network/ports', { port })).toContain(
      `"((rule:create_port and (${pairs} and (${pairs}:ip_address))) and rule:create_port:binding:host_id) is disallowed by policy"`,
    );
  });

  test('Manila shows a share network by microversion', async ({ member, make, subnet }) => {
    const ends = { neutron_net_id: subnet.network_id, neutron_subnet_id: subnet.id };
    const { id } = await make('share/share-networks', { share_network: { name: 'files', ...ends } });
    expect(await member.get(`share/share-networks/${id}`)).toMatchObject(ends);
    expect(await member.get('share/share-networks/detail?name=files 2.51')).toMatchObject([
      { share_network_subnets: [ends] },
    ]);
    expect(
      await member.ok('PUT', `share/share-networks/${id}`, { share_network: { description: 'new' } }),
    ).toMatchObject({ description: 'new' });
  });
});
