import { expect } from 'vitest';
import { securityGroupRules, securityGroups } from '../../src/openstack/services/security-groups.ts';
import { test } from '../support/world.ts';

const tcp = (min, more = {}) => ({ ethertype: 'IPv4', protocol: 'tcp', portRange: { min }, ...more });

/** Applies the rules, and returns the calls that this took and the rules that resulted. */
async function applyRules(world, rules, more = {}) {
  const from = world.operator.changes.length;
  await world.manage('SecurityGroup', 'a', { rules }, more);
  const { status } = await world.settled('SecurityGroup', 'a');
  expect(status.drift).toBeUndefined();
  const calls = world.operator.changes.slice(from).filter(({ path }) => path[0] === 'security-group-rules');
  return { id: status.id, calls: calls.map(({ method }) => method), rules: status.resource.rules };
}

test('rules are compared by meaning, and added before those that they replace go', async ({ world }) => {
  const others = [
    { ethertype: 'IPv6', protocol: 'icmp', portRange: { min: 128 }, remoteIPPrefix: '2001:DB8:0::1/64' },
    { ethertype: 'IPv4', protocol: 'udp', portRange: { min: 1, max: 65535 }, remoteIPPrefix: '0.0.0.0/0' },
    { ethertype: 'IPv4', protocol: '4', remoteIPPrefix: '10.1.2.3/8' },
  ];
  const first = await applyRules(world, [tcp(22), tcp(22, { protocol: '6' }), ...others]);
  expect(first.calls).toEqual(['POST', 'DELETE', 'DELETE']);
  expect(first.rules.map(({ direction }) => direction)).toEqual(Array(4).fill('ingress'));

  const respelled = await applyRules(world, [
    { ethertype: 'IPv4', protocol: 'ipip', remoteIPPrefix: '10.0.0.0/8' },
    { ethertype: 'IPv4', protocol: '17' },
    { ethertype: 'IPv6', protocol: '58', portRange: { min: 128, max: 0 }, remoteIPPrefix: '2001:db8::/64' },
    tcp(22, { direction: 'ingress', portRange: { min: 22, max: 22 }, remoteIPPrefix: '0.0.0.0/0' }),
  ]);
  expect(respelled).toEqual({ ...first, calls: [] });

  const wider = tcp(20, { portRange: { min: 20, max: 25 } });
  expect((await applyRules(world, [wider, ...others])).calls).toEqual(['POST', 'DELETE']);

  const reworded = await applyRules(world, [{ ...wider, description: 'ftp to smtp' }, ...others]);
  expect(reworded.calls).toEqual(['DELETE', 'POST']);
  expect(reworded.rules.flatMap(({ description }) => description ?? [])).toEqual(['ftp to smtp']);

  // A rule that Neutron refuses does not cost the one that it was to replace.
  await world.manage('SecurityGroup', 'a', { rules: [tcp(21, { remoteIPPrefix: '2001:db8::/64' })] });
  await world.says('SecurityGroup', 'a', /Conflicting value ethertype IPv4/);
  const { security_group_rules: left } = await securityGroups.get(world.api, first.id);
  expect(left).toHaveLength(reworded.rules.length);
  expect(left.flatMap(({ description }) => description || [])).toEqual(['ftp to smtp']);
});

test("others' rules are kept on request, and Neutron's defaults are not", async ({ world }) => {
  const keep = { managedOptions: { foreignItems: 'keep' } };
  const firstPorts = ({ rules }) => rules.map(({ portRange }) => portRange?.min);
  const first = await applyRules(world, [tcp(22)], keep);
  expect(firstPorts(first)).toEqual([22]);
  await securityGroupRules.create(world.api, {
    security_group_id: first.id,
    direction: 'ingress',
    protocol: 'tcp',
    port_range_min: 99,
    port_range_max: 99,
  });
  expect(firstPorts(await applyRules(world, [tcp(80)], keep))).toEqual([80, 99]);
  expect(firstPorts(await applyRules(world, [tcp(81)]))).toEqual([81]);
});

test('groups may name themselves and each other', async ({ world }) => {
  const rules = ['a', 'b'].map((remoteGroupRef) => ({ ethertype: 'IPv4', protocol: 'any', remoteGroupRef }));
  await world.manage('SecurityGroup', 'a', { rules });
  await world.says('SecurityGroup', 'a', 'Waiting for SecurityGroup/b to be created');
  await world.manage('SecurityGroup', 'b', { rules });
  const groups = await Promise.all(['a', 'b'].map((name) => world.settled('SecurityGroup', name)));
  for (const { status } of groups) {
    expect(status.resource.rules.map(({ remoteGroupID }) => remoteGroupID)).toEqual(
      groups.map((group) => group.status.id).sort((a, b) => (a < b ? -1 : 1)),
    );
  }

  // Neutron drops the rules that name a group when the group goes.
  await world.remove('SecurityGroup', 'b');
  await world.until('SecurityGroup', 'a', ({ status }) => expect(status.resource.rules).toHaveLength(1));
  await world.manage('SecurityGroup', 'b');
  const { id } = (await world.settled('SecurityGroup', 'b')).status;
  await world.until('SecurityGroup', 'a', ({ status }) =>
    expect(status.resource.rules).toContainEqual(expect.objectContaining({ remoteGroupID: id })),
  );
});

test('at the quota, old rules make room for new', async ({ createWorld }) => {
  // The project's default group has four of them.
  const world = await createWorld({
    simulator: { profile: { quotas: { network: { security_group_rule: 6 } } } },
  });
  await applyRules(world, [tcp(1), tcp(2)]);
  const { rules } = await applyRules(world, [tcp(3), tcp(4)]);
  expect(rules.map(({ portRange }) => portRange.min)).toEqual([3, 4]);
});
