// No deletion takes along a resource that another object manages.
import { format } from 'node:util';
import { expect } from 'vitest';
import { ports } from '../../src/openstack/services/ports.ts';
import { act } from '../../src/openstack/services/server-actions.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { adoptServer, bootByHand } from '../support/by-hand.ts';
import { networkWithPorts } from '../support/stacks.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const causesOf = async (world, kind, name) => (await world.get(kind, name)).status.causes;
const DETACH = { managedOptions: { onDelete: 'detach' } };

async function adopted(world, more) {
  await networkWithPorts(world);
  await world.settle();
  const made = await bootByHand(world.api, (await world.get('Network', 'net')).status.id, (check) =>
    world.wait(MINUTE).then(check),
  );
  await adoptServer(world, made, more);
  await world.settle();
  return made;
}

habit('a volume that is to be detached survives the deletion of everything at once', {}, async (world) => {
  const made = await adopted(world, { data: DETACH });
  for (const [kind, name] of [
    ['Volume', 'root'],
    ['Volume', 'data'],
    ['Port', 'nic'],
    ['Server', 'vm'],
  ])
    await world.delete(kind, name);
  await world.settle();
  expect(world.cloud.inventory().volumes).toMatchObject([{ id: made.data, status: 'available' }]);
  await volumes.remove(world.api, { id: made.data });
});

habit(
  'an old Nova detaches what it can, and the root volume holds the deletion up',
  { profile: 'old-nova' },
  async (world) => {
    const made = await adopted(world);
    await world.delete('Server', 'vm');
    await world.wait(2 * MINUTE);
    expect((await causesOf(world, 'Server', 'vm'))[0]).toMatchObject({
      code: 'WouldDestroyVolume',
      facts: { id: made.root },
    });
    expect(await volumes.get(world.api, made.data)).toMatchObject({ status: 'in-use' });
    expect(await ports.get(world.api, made.port)).toMatchObject({ device_id: made.server });

    await world.delete('Volume', 'root');
    await world.settle();
    expect(await servers.get(world.api, made.server)).toBeUndefined();
    expect(world.cloud.inventory().volumes).toMatchObject([{ id: made.data, status: 'available' }]);
  },
);

habit(
  'a locked server keeps its port until it can be deleted',
  { operator: { observePeriodMs: MINUTE } },
  async (world) => {
    await networkWithPorts(world);
    await world.wait(MINUTE);
    const made = await bootByHand(world.api, (await world.get('Network', 'net')).status.id, (check) =>
      world.wait(MINUTE).then(check),
    );
    await adoptServer(world, made);
    await world.wait(MINUTE);
    await act(world.api, { id: made.server }, { lock: null });
    await world.delete('Server', 'vm');
    await world.wait(MINUTE);
    expect(await causesOf(world, 'Server', 'vm')).toMatchObject([{ code: 'ServerLocked' }]);
    expect(await ports.get(world.api, made.port)).toMatchObject({ device_id: made.server });
    await act(world.api, { id: made.server }, { unlock: null });
    await world.wait(2 * MINUTE);
    expect(await ports.get(world.api, made.port)).toMatchObject({ device_id: '' });
  },
);

habit('a port that Nova made is not detached from under its object', {}, async (world) => {
  const made = await adopted(world);
  await world.patch('Server', 'vm', { spec: { resource: { ports: [] } } });
  await world.settle();
  expect(await causesOf(world, 'Server', 'vm')).toMatchObject([
    { code: 'DetachWouldDelete', facts: { name: 'nic' } },
  ]);
  expect(await ports.get(world.api, made.port)).toMatchObject({ device_id: made.server });
});

const subnet = [
  ['Network', 'net', {}],
  ['Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' }],
];
const balancer = [...subnet, ['LoadBalancer', 'lb', { vipSubnetRef: 'sub' }]];
const pool = { loadBalancerRef: 'lb', protocol: 'TCP', algorithm: 'ROUND_ROBIN' };
const domain = ['Domain', { enabled: false }];
const people = [
  ['Role', 'r', {}],
  ['Group', 'g', {}],
  ['User', 'u', {}],
  ['Project', 'p', {}],
];

/** The whole, and a part that names it by ID, so that no guard stands between them. */
const CASES = [
  [[], ['Network', {}], ['Subnet', (id) => ({ networkRef: id, ipVersion: 4, cidr: '10.1.0.0/24' })]],
  [balancer, ['Pool', pool], ['Member', (id) => ({ poolRef: id, address: '10.1.0.5', port: 80 })]],
  [
    subnet,
    ['LoadBalancer', { vipSubnetRef: 'sub', cascade: true }],
    ['Listener', (id) => ({ loadBalancerRef: id, protocol: 'TCP', port: 80 })],
  ],
  [
    subnet,
    ['LoadBalancer', { vipSubnetRef: 'sub', cascade: true }],
    ['Pool', (id) => ({ ...pool, loadBalancerRef: id })],
  ],
  [
    [],
    ['Service', { type: 'dns' }],
    ['Endpoint', (id) => ({ serviceRef: id, interface: 'public', url: 'https://a.invalid' })],
  ],
  ...['Project', 'User', 'Group', 'Role'].map((kind) => [[], domain, [kind, (id) => ({ domainRef: id })]]),
  [people, ['Role', {}], ['RoleAssignment', (id) => ({ roleRef: id, groupRef: 'g', projectRef: 'p' })]],
  [people, ['User', {}], ['RoleAssignment', (id) => ({ roleRef: 'r', userRef: id, projectRef: 'p' })]],
  [people, ['Project', {}], ['RoleAssignment', (id) => ({ roleRef: 'r', userRef: 'u', projectRef: id })]],
];

for (const [needs, [whole, wholeSpec], [part, partSpec]] of CASES) {
  habit(format('a %s waits for a %s that would go with it', whole, part), {}, async (world) => {
    const admin = { cloudCredentialsRef: world.admin };
    for (const object of [...needs, [whole, 'whole', wholeSpec]]) await world.manage(...object, admin);
    await world.settle();
    await world.manage(part, 'part', partSpec(`id:${(await world.get(whole, 'whole')).status.id}`), admin);
    await world.settle();
    const before = world.cloud.inventory();
    await world.delete(whole, 'whole');
    await world.settle();
    expect(await causesOf(world, whole, 'whole')).toMatchObject([
      { code: 'WouldTakeAlong', facts: { kind: part, name: 'part' } },
    ]);
    expect(world.cloud.inventory()).toEqual(before);
  });
}
