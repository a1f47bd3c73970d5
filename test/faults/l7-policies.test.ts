import { expect, test } from 'vitest';
import { callOnRule } from '../../src/openstack/services/l7-policies.ts';
import { complaints } from '../support/complaints.ts';
import { FAULTS } from './rig/faults.ts';
import { clear, trial } from './rig/trial.ts';
import { putAll } from './scenarios/kinds.ts';

const given = putAll([
  ['Network', 'net', {}],
  ['Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' }],
  ['LoadBalancer', 'lb', { vipSubnetRef: 'sub' }],
  ['Listener', 'web', { loadBalancerRef: 'lb', protocol: 'HTTP', port: 80 }],
]);
const path = (value) => ({ type: 'PATH', compareType: 'CONTAINS', value });
const rejecting = (...values) => ({ listenerRef: 'web', action: 'REJECT', rules: values.map(path) });

test.for([1, 2])('policies come to stand in the order of their positions (seed %i)', (seed) =>
  trial('order', { seed }, async (world) => {
    await given(world);
    for (const positions of [
      { a: 40, b: 30, c: 20, d: 10 },
      { a: 2, b: 4, c: 1, d: 3 },
    ]) {
      for (const [name, position] of Object.entries(positions))
        await world.manage('L7Policy', name, { ...rejecting(name), position });
      await world.settle();
      const order = world.cloud.inventory().l7policies.sort((a, b) => a.position - b.position);
      expect(order.map(({ name }) => name)).toEqual(
        Object.keys(positions).sort((a, b) => positions[a] - positions[b]),
      );
      const statuses = (await world.list('L7Policy')).map(({ status }) => [
        status.resource.position,
        status.drift,
      ]);
      expect(statuses).toEqual(
        Object.keys(positions).map((name) => [order.find((each) => each.name === name).position, undefined]),
      );
    }
    await clear(world);
  }),
);

test('a policy is never on with only some of its rules, and can keep those of others', () =>
  trial('rules', {}, async (world) => {
    await given(world);
    const seen = new Set();
    const values = () => (world.cloud.inventory().rules ?? []).map(({ value }) => value).join('');
    world.weather.call = () => {
      if (world.cloud.inventory().l7policies?.[0].admin_state_up) seen.add(values());
    };
    const keep = { managedOptions: { foreignItems: 'keep' } };
    for (const rules of ['ab', 'acd']) {
      await world.manage('L7Policy', 'it', rejecting(...rules.split('')), keep);
      await world.settle();
    }
    expect([...seen]).toEqual(['ab', 'abd', 'acd']);

    const { id } = (await world.get('L7Policy', 'it')).status;
    await callOnRule(world.api, 'POST', id, undefined, {
      type: 'PATH',
      compare_type: 'CONTAINS',
      value: 'x',
    });
    await world.settle();
    await world.manage('L7Policy', 'it', rejecting('a'), keep);
    await world.settle();
    expect([values(), await complaints(world)]).toEqual(['ax', []]);
    await clear(world);
  }));

test("a pool shows a policy's listener for as long as the policy leads to it, with no sweep", () =>
  trial('pool', {}, async (world) => {
    await given(world);
    await world.manage('Pool', 'api', { loadBalancerRef: 'lb', protocol: 'HTTP', algorithm: 'ROUND_ROBIN' });
    const leading = { ...rejecting('api'), action: 'REDIRECT_TO_POOL', redirectPoolRef: 'api' };
    async function shownWith(policy) {
      await (policy ? world.manage('L7Policy', 'it', policy) : world.delete('L7Policy', 'it'));
      await world.settle();
      return (await world.get('Pool', 'api')).status.resource.listenerIDs?.length ?? 0;
    }
    const shown = [];
    for (const policy of [
      leading,
      { ...leading, adminStateUp: false },
      leading,
      rejecting('api'),
      leading,
      undefined,
    ])
      shown.push(await shownWith(policy));
    expect(shown).toEqual([1, 0, 1, 0, 1, 0]);
    await clear(world);
  }));

test('a rule whose create takes effect after its retry is there once', () =>
  trial('late rule', {}, async (world) => {
    await given(world);
    let creates = 0;
    world.weather.call = ({ label }) =>
      /^POST .*\/rules$/.test(label) && creates++ === 0 ? FAULTS['late effect'] : undefined;
    await world.manage('L7Policy', 'it', rejecting('a'));
    await world.settle();
    expect(world.trace.filter(([, text]) => text.endsWith('/rules 201'))).toHaveLength(2);
    expect(world.cloud.inventory().rules).toHaveLength(1);
    expect((await world.get('L7Policy', 'it')).status.drift).toBeUndefined();
    await clear(world);
  }));
