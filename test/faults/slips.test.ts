// Everyday slips with saved manifests, renames and typos. None may cost a resource that works.
import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { pathOf } from '../../src/kube/verbs.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import { ADOPT } from '../../src/resources/ownership.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const statusOf = async (world, kind, name) => (await world.get(kind, name)).status;
const said = async (world, kind, name) => conditionOf(await world.get(kind, name), 'Progressing').message;

async function volume(world, name, more) {
  await world.manage('Volume', name, { size: 1 }, more);
  await world.settle();
  return world.get('Volume', name);
}

habit(
  'a finalizer that was taken off spares the volume, even if it comes back during the delete',
  {},
  async (world) => {
    const { status, metadata } = await volume(world, 'a');
    world.kill();
    await world.patch('Volume', 'a', { metadata: { finalizers: null } });
    const finish = world.client.beginDeletion(
      pathOf(
        resourceKinds.find(({ kind }) => kind === 'Volume'),
        metadata,
      ),
    );
    world.start();
    await world.settle();
    expect((await world.get('Volume', 'a')).metadata.finalizers).toEqual(metadata.finalizers);
    finish();
    await world.settle();
    expect((await volume(world, 'a')).status.id).toBe(status.id);
  },
);

habit('a manifest that was saved from an earlier object does not exchange the volume', {}, async (world) => {
  const saved = await volume(world, 'a', { managedOptions: { onDelete: 'detach' } });
  await world.delete('Volume', 'a');
  await world.settle();
  const living = await volume(world, 'a');
  await world.patch('Volume', 'a', { metadata: { annotations: saved.metadata.annotations } });
  await world.settle();
  expect(await world.get('Volume', 'a')).toMatchObject({
    metadata: { annotations: living.metadata.annotations },
    status: { id: living.status.id },
  });
  await volumes.remove(world.api, { id: saved.status.id });
});

habit('a volume that a renamed object waits to adopt is handed over', {}, async (world) => {
  const { spec, status } = await volume(world, 'old');
  await world.apply('Volume', 'new', { spec }, { annotations: { [ADOPT]: status.id } });
  await world.wait(MINUTE);
  await world.delete('Volume', 'old');
  await world.settle();
  expect(await statusOf(world, 'Volume', 'new')).toMatchObject({ id: status.id, resource: { name: 'new' } });
});

habit('a rule that Neutron refuses removes no other, and status shows what did change', {}, async (world) => {
  const rule = { ethertype: 'IPv4', protocol: 'tcp', remoteIPPrefix: '10.0.0.0/8' };
  await world.manage('SecurityGroup', 'a', { rules: [rule] });
  await world.settle();
  await world.manage('SecurityGroup', 'a', { name: 'renamed', rules: [{ ...rule, ethertype: 'IPv6' }] });
  await world.settle();
  const { id, resource, drift } = await statusOf(world, 'SecurityGroup', 'a');
  expect((await securityGroups.get(world.api, id)).security_group_rules).toMatchObject([
    { ethertype: 'IPv4' },
  ]);
  expect(resource.name).toBe('renamed');
  expect(new Set(drift.map(({ field }) => field))).toEqual(new Set(['rules']));
});

habit("a server gives nothing up for another's port and volume, yet two can swap", {}, async (world) => {
  const holding = (server, name) =>
    world.manage('Server', server, serverOn([name], { volumes: [{ volumeRef: name }] }));
  const ids = async (name) => ({
    interfaces: [{ portID: (await statusOf(world, 'Port', name)).id }],
    volumes: [{ id: (await statusOf(world, 'Volume', name)).id }],
  });
  await networkWithPorts(world, 'a', 'b');
  for (const name of ['a', 'b']) await volume(world, name).then(() => holding(name, name));
  await world.settle();
  await holding('a', 'b');
  await world.wait(2 * MINUTE);
  expect((await statusOf(world, 'Server', 'a')).resource).toMatchObject(await ids('a'));
  await holding('b', 'a');
  await world.settle();
  expect((await statusOf(world, 'Server', 'a')).resource).toMatchObject(await ids('b'));
  expect((await statusOf(world, 'Server', 'b')).resource).toMatchObject(await ids('a'));
});

habit('a flavor that does not exist is waited for, with or without consent', {}, async (world) => {
  await networkWithPorts(world, 'a');
  await world.manage('Server', 'a', serverOn(['a']));
  await world.settle();
  await world.manage('Server', 'a', serverOn(['a'], { flavorRef: 'id:99' }));
  await world.wait(MINUTE);
  expect(await said(world, 'Server', 'a')).toBe('Waiting for Flavor/id:99 to be created');
});
