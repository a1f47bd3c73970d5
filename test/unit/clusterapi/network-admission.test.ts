import { expect, test } from 'vitest';
import { admit } from '../../../src/clusterapi/admission/index.ts';

const cluster = (spec, status?) => ({ kind: 'OpenStackCluster', metadata: {}, spec, status });
const create = (spec) => admit({ operation: 'CREATE', object: cluster(spec), dryRun: false });
const update = (before, after, status?) =>
  admit({ operation: 'UPDATE', object: cluster(after), oldObject: cluster(before, status), dryRun: false });

const [v4, v6] = [{ cidr: '10.0.0.0/24' }, { cidr: 'fd00::/64' }];
const subnetPool = { filter: { name: 'pool' } };
const on = (...managedSubnets) => ({ managedSubnets });
const pools = (...ends) =>
  on({ ...v4, allocationPools: ends.map(([a, b]) => ({ start: `10.0.0.${a}`, end: `10.0.0.${b}` })) });
const balanced = (more, around?) => ({
  apiServer: { managedLoadBalancer: { enabled: true, ...more }, ...around },
});

test.each([
  [on({}), 'cidr: must not be empty, unless subnetPool'],
  [on({ ...v6, subnetPool, prefixLength: 64 }), 'prefixLength: cannot be set beside cidr'],
  [on({ ...v4, ipv6AddressMode: 'slaac' }), 'is for IPv6'],
  [on({ cidr: 'fd00::/80', ipv6AddressMode: 'slaac' }), 'slaac needs a /64'],
  [on({ ...v6, ipv6AddressMode: 'slaac', failureDomains: ['a'] }), 'use dhcpv6-stateful'],
  [on({ subnetPool, allocationPools: [{ start: '10.0.0.5', end: '10.0.0.9' }] }), 'without cidr'],
  [on(v4, v6, { cidr: '10.0.0.0/16' }), '[2].cidr: overlaps 10.0.0.0/24'],
  [pools([1, 9]), "10.0.0.1 is the subnet's gateway"],
  [pools([2, 255]), 'broadcast'],
  [pools([2, 20], [20, 30]), '[1]: overlaps an earlier pool'],
  [{ ...on(v4, v6), managedNetwork: { mtu: 1200 } }, '1280 or more'],
  [{ ...on(v6), ...balanced({}) }, 'enableFloatingIP: must be false'],
  [{ ...on(v4), ...balanced({ dualStack: true }) }, 'a subnet of each IP version'],
  [
    { ...on(v4, { ...v6, ipv6AddressMode: 'slaac' }), ...balanced({}, { fixedIP: 'fd00::9' }) },
    'fixedIP: cannot be chosen',
  ],
  [{ ...on(v4), router: { id: 'r' }, managedRouter: { name: 'a' } }, 'makes no router'],
])('%j is refused: %s', (spec, said) => {
  expect(create(spec)).toEqual([expect.stringContaining(said)]);
});

test.each([
  [on(v4), on(v4, v6, { subnetPool })],
  [on(v4), on({ ...v4, failureDomains: ['a'] })],
  [pools([10, 20]), pools([2, 254])],
  [pools([10, 20]), pools([16, 30], [5, 15])],
  [on(v4), { ...on(v4), tags: ['a'], managedRouter: { name: 'a' }, managedNetwork: { mtu: 1400 } }],
  [balanced({ additionalPorts: [80] }), balanced({ additionalPorts: [443] })],
  [{ subnets: [{ id: 'a' }] }, { subnets: [{ id: 'a' }, { id: 'b' }] }],
])('%j may become %j', (before, after) => {
  expect(update(before, after)).toEqual([]);
});

test.each([
  [on(v4, v6), on(v4), 'subnets can only be appended'],
  [{}, on(v4), 'to a cluster that has some'],
  [{}, { subnets: [{ id: 'a' }] }, 'to a list that has some'],
  [on(v4), on(v6, v4), 'keep the order of the list'],
  [on(v6), on({ ...v6, ipv6AddressMode: 'slaac' }), 'append another subnet'],
  [pools([10, 20]), pools([11, 30]), 'pools can only grow'],
  [pools([10, 20]), pools([5, 14], [16, 30]), 'pools can only grow'],
  [on(v4), pools([10, 20]), 'pools can only grow'],
  [balanced({}), balanced({ flavor: 'large' }), 'Octavia cannot change'],
  [balanced({}), balanced({}, { port: 443 }), 'additionalPorts'],
])('%j may not become %j: %s', (before, after, advice) => {
  expect(update(before, after)).toContainEqual(expect.stringContaining(advice));
});

test('the external network and the router that are in use can be named by their IDs, and no others', () => {
  const status = { externalNetwork: { id: 'e' }, router: { id: 'r' } };
  const before = { router: { filter: { name: 'r' } } };
  expect(update(before, { externalNetwork: { id: 'e' }, router: { id: 'r' } }, status)).toEqual([]);
  expect(update(before, { ...before, externalNetwork: { id: 'x' } }, status)).toHaveLength(1);
});
