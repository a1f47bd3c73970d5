import { describe, expect } from 'vitest';
import { expectRefusals, test } from './cloud.ts';

describe.concurrent('Neutron', () => {
  test('a subnet pool merges its prefixes, and lets them only grow', async ({ member, make }) => {
    const scope = await make('network/address-scopes', { address_scope: { name: 's', ip_version: 4 } });
    const pool = await make('network/subnetpools', {
      subnetpool: { name: 'p', prefixes: ['10.4.0.0/24', '10.4.1.0/24'], address_scope_id: scope.id },
    });
    expect(pool).toMatchObject({ prefixes: ['10.4.0.0/23'], min_prefixlen: '8', revision_number: 0 });
    await expectRefusals(
      (subnetpool) => member.refusal('PUT', `network/subnetpools/${pool.id}`, { subnetpool }),
      [
        [{ prefixes: ['10.4.0.0/24'] }, /^400.*IllegalSubnetPoolPrefixUpdate/],
        [{ default_prefixlen: 4 }, /^400.*IllegalSubnetPoolPrefixBounds/],
        [{ shared: true }, /^400.*read-only/],
      ],
    );
    expect(await member.refusal('DELETE', `network/address-scopes/${scope.id}`)).toMatch(
      /^409.*AddressScopeInUse/,
    );
  });

  test('a network shows one segment as its own, and several as a list', async ({ admin, make }) => {
    const vxlan = (id) => ({ 'provider:network_type': 'vxlan', 'provider:segmentation_id': id });
    const first = 100_000 + Math.floor(Math.random() * 1_000_000);
    const on = (...ids) => make('network/networks', { network: { segments: ids.map(vxlan) } }, admin);
    const [one, two] = [await on(first), await on(first + 1, first + 2)];
    expect([one.segments, two['provider:network_type']]).toEqual([undefined, undefined]);
    expect(one).toMatchObject(vxlan(first));
    expect(two.segments).toMatchObject([vxlan(first + 1), vxlan(first + 2)]);
  });

  test('a QoS policy has one rule of a type and direction, and stays while it is used', async ({
    admin,
    member,
    make,
  }) => {
    const { id } = await make('network/qos/policies', { policy: { project_id: member.projectId } }, admin);
    const policy = `network/qos/policies/${id}`;
    const add = (type, values) =>
      admin.refusal('POST', `${policy}/${type}_rules`, { [`${type}_rule`]: values });
    expect(await add('bandwidth_limit', { max_kbps: 100 })).toMatch(/^201/);
    expect(await add('bandwidth_limit', { max_kbps: 200 })).toMatch(/^409.*QoSRulesConflict/);
    expect(await add('minimum_bandwidth', { min_kbps: 101 })).toMatch(/^409.*QoSRuleParameterConflict/);
    expect(await add('dscp_marking', { dscp_mark: 9 })).toMatch(/^400/);
    expect((await member.get(policy)).rules).toMatchObject([
      { type: 'bandwidth_limit', direction: 'egress', max_kbps: 100, max_burst_kbps: 0 },
    ]);
    expect(await admin.refusal('PUT', `${policy}/tags`, { tags: ['a'] })).toMatch(/^4/);
    await admin.ok('PUT', `network/policies/${id}/tags`, { tags: ['a'] });
    await make('network/networks', { network: { qos_policy_id: id } });
    expect(await admin.refusal('DELETE', policy)).toMatch(/^409.*QosPolicyInUse.*network/);
  });

  test('an RBAC policy shows a network to one project, and stays while that uses it', async ({
    admin,
    member,
    make,
  }) => {
    const { id: object_id } = await make('network/networks', { network: {} }, admin);
    const network = `network/networks/${object_id}`;
    expect(await member.refusal('GET', network)).toMatch(/^404/);
    const rbac_policy = {
      object_type: 'network',
      object_id,
      action: 'access_as_shared',
      target_tenant: member.projectId,
    };
    const { id } = await make('network/rbac-policies', { rbac_policy }, admin);
    expect([(await member.get(network)).shared, (await admin.get(network)).shared]).toEqual([true, false]);
    expect(await admin.get(`network/rbac-policies?object_id=${object_id}`)).toMatchObject([rbac_policy]);
    expect(await admin.refusal('POST', 'network/rbac-policies', { rbac_policy })).toMatch(
      /^409.*DuplicateRbacPolicy/,
    );
    await make('network/ports', { port: { network_id: object_id } });
    expect(await admin.refusal('DELETE', `network/rbac-policies/${id}`)).toMatch(/^409.*RbacPolicyInUse/);
  });

  test('a port forwarding needs a router, and goes with its port, and keeps its address', async ({
    member,
    make,
    defer,
    subnet,
    port,
  }) => {
    const [outside] = await member.get('network/networks?name=public');
    const router = await make('network/routers', {
      router: { external_gateway_info: { network_id: outside.id } },
    });
    const plug = (verb) =>
      member.refusal('PUT', `network/routers/${router.id}/${verb}_router_interface`, {
        subnet_id: subnet.id,
      });
    defer(() => plug('remove'));
    const [a, b] = [await port(), await port()];
    const ip = await make('network/floatingips', { floatingip: { floating_network_id: outside.id } });
    const address = `network/floatingips/${ip.id}`;
    const forward = ({ id, fixed_ips }, external_port) =>
      member.refusal('POST', `${address}/port_forwardings`, {
        port_forwarding: {
          protocol: 'tcp',
          external_port,
          internal_port: 22,
          internal_port_id: id,
          internal_ip_address: fixed_ips[0].ip_address,
        },
      });
    expect(await forward(a, 1)).toMatch(/^400.*is not reachable/);
    await plug('add');
    expect(await forward(a, 1)).toMatch(/^201/);
    expect(await forward(b, 1)).toMatch(/^400.*port collision/);
    expect(await member.get(address)).toMatchObject({ router_id: router.id, port_id: null, status: 'DOWN' });
    expect(await plug('remove')).toMatch(/^409.*RouterInterfaceInUseByFloatingIP/);
    await member.ok('DELETE', `network/ports/${a.id}`);
    expect(await member.get(address)).toMatchObject({ router_id: null, port_forwardings: [] });
    expect(await forward(b, 1)).toMatch(/^201/);
    expect(await member.refusal('DELETE', address)).toMatch(/^409.*FipInUseByPortForwarding/);
    await member.ok('DELETE', `network/ports/${b.id}`);
  });
});
