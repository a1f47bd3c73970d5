import { describe, expect } from 'vitest';
import { ids, nowhere } from './client.ts';
import { expectRefusals, test } from './cloud.ts';

const slaac = { ip_version: 6, ipv6_address_mode: 'slaac', ipv6_ra_mode: 'slaac' };
const subnetsOf = (port) => ids(port.fixed_ips.map(({ subnet_id }) => ({ id: subnet_id })));

describe.concurrent('Neutron', () => {
  test('a subnet pool gives out ranges until it has none', async ({ member, make }) => {
    const pool = await make('network/subnetpools', { subnetpool: { name: 'p', prefixes: ['fd00:1::/63'] } });
    expect(pool.ip_version).toBe(6);
    const { id: network_id } = await make('network/networks', { network: {} });
    const pooled = { network_id, ip_version: 6, subnetpool_id: pool.id };
    expect(await make('network/subnets', { subnet: pooled })).toMatchObject({
      cidr: 'fd00:1::/64',
      gateway_ip: 'fd00:1::1',
      subnetpool_id: pool.id,
    });
    await expectRefusals(
      (more) => member.refusal('POST', 'network/subnets', { subnet: { ...pooled, ...more } }),
      [
        [{ subnetpool_id: nowhere }, /^404.*SubnetPoolNotFound/],
        [{ ip_version: 4 }, /^400.*IPv4 subnet from IPv6 subnet pool/],
        [{ prefixlen: 56 }, /^400.*minimum allowed prefix is 64/],
        [{ prefixlen: 64, cidr: 'fd00:1:0:1::/64' }, /^400.*must not be supplied together/],
        [{ allocation_pools: [{ start: 'fd00:1:0:1::5', end: 'fd00:1:0:1::9' }] }, /^400.*only for specific/],
        [{ cidr: 'fd00:1::/64' }, /^500.*SubnetAllocationError.*Cannot allocate requested subnet/],
        [{ cidr: 'fd00:2::/64', subnetpool_id: undefined }, /^400.*NetworkSubnetPoolAffinityError/],
      ],
    );
    expect(await make('network/subnets', { subnet: { ...pooled, cidr: 'fd00:1:0:1::/64' } })).toMatchObject({
      gateway_ip: 'fd00:1:0:1::',
    });
    expect(await member.refusal('POST', 'network/subnets', { subnet: pooled })).toMatch(
      /^500.*SubnetAllocationError.*Insufficient prefix space/,
    );
    expect(await member.refusal('DELETE', `network/subnetpools/${pool.id}`)).toMatch(/^400.*existing alloc/);
  });

  test('a port is on every SLAAC subnet, which needs an MTU of 1280', async ({
    member,
    make,
    subnet,
    port,
  }) => {
    const { network_id } = subnet;
    const fixed_ips = [{ subnet_id: subnet.id }];
    const earlier = await port({ fixed_ips });
    const added = await make('network/subnets', { subnet: { network_id, cidr: 'fd00:3::/64', ...slaac } });
    const both = ids([subnet, added]);
    expect(subnetsOf(await member.get(`network/ports/${earlier.id}`))).toEqual(both);
    expect(subnetsOf(await port({ fixed_ips }))).toEqual(both);
    expect(await member.refusal('PUT', `network/networks/${network_id}`, { network: { mtu: 1279 } })).toMatch(
      /^409.*NetworkMTUSubnetConflict.*1280/,
    );
  });

  test("a network's IPv6 subnets share one port of a router", async ({ member, make }) => {
    const { id: network_id } = await make('network/networks', { network: {} });
    const on = (cidr) => make('network/subnets', { subnet: { network_id, cidr, ...slaac } });
    const [a, b] = [await on('fd00:4::/64'), await on('fd00:5::/64')];
    const router = await make('network/routers', { router: {} });
    const act = (verb, { id }) =>
      member.ok('PUT', `network/routers/${router.id}/${verb}_router_interface`, { subnet_id: id });
    const { port_id } = await act('add', a);
    expect(await act('add', b)).toMatchObject({ port_id });
    await act('remove', a);
    expect(subnetsOf(await member.get(`network/ports/${port_id}`))).toEqual([b.id]);
    await act('remove', b);
    expect(await member.refusal('GET', `network/ports/${port_id}`)).toMatch(/^404/);
  });
});
