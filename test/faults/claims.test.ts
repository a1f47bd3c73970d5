// Records that were copied or typed, and tenants who ask for the same name.
import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { markFor, objectPart, OBJECT_KEY } from '../../src/openstack/marks.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { ADOPT, OWNERSHIP } from '../../src/resources/ownership.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const idOf = async (world, kind, name) => (await world.get(kind, name)).status.id;
const said = async (world, kind, name) => conditionOf(await world.get(kind, name), 'Progressing').message;

/** As `kubectl get -o yaml | sed s/blue/green/g | kubectl apply -f -` does. */
async function copy(world, kind, edit = (record) => record, more = {}) {
  const { spec, metadata } = JSON.parse(
    JSON.stringify(await world.get(kind, 'blue')).replaceAll('blue', 'green'),
  );
  const record = JSON.stringify(edit(JSON.parse(metadata.annotations[OWNERSHIP])));
  const annotations = { ...metadata.annotations, [OWNERSHIP]: record };
  await world.apply(
    kind,
    'green',
    { spec: { ...spec, ...more } },
    { annotations, finalizers: metadata.finalizers },
  );
  await world.wait(MINUTE);
}

/** A record with the right digest, as somebody who has read the code would type it. */
const typedFor = (record) => ({ ...record, mark: markFor('faults', record.object), revision: 99 });

for (const [how, edit] of Object.entries({ copied: undefined, typed: typedFor })) {
  for (const [kind, spec] of Object.entries({ Volume: { size: 1 }, ServerGroup: { policy: 'affinity' } })) {
    habit(`a ${how} record does not take a ${kind}, the first time or the second`, {}, async (world) => {
      await world.manage(kind, 'blue', spec);
      await world.settle();
      await copy(world, kind, edit);
      const own = await idOf(world, kind, 'green');
      expect([undefined, await idOf(world, kind, 'blue')]).not.toContain(own);
      // Typed over an object's own record, it loses a resource that has no mark to be found by.
      if (kind === 'ServerGroup' && edit) return;
      await copy(world, kind, (record) => ({ ...(edit?.(record) ?? record), revision: 200 }));
      expect(await idOf(world, kind, 'green')).toBe(own);
    });
  }
}

habit('the copy of an import chooses by its own filter', {}, async (world) => {
  const theirs = await Promise.all(['blue', 'green'].map((name) => networks.create(world.api, { name })));
  const spec = {
    cloudCredentialsRef: world.member,
    managementPolicy: 'unmanaged',
    import: { filter: { name: 'blue' } },
  };
  await world.apply('Network', 'blue', { spec });
  await world.settle();
  await copy(world, 'Network');
  expect(await idOf(world, 'Network', 'green')).toBe(theirs[1].id);
  for (const each of theirs) await networks.remove(world.api, each);
});

habit(
  'a record without status, as a move or a restore leaves it, holds under another owner ID',
  {},
  async (world) => {
    await world.manage('Volume', 'blue', { size: 1 });
    await world.settle();
    const id = await idOf(world, 'Volume', 'blue');
    world.kill();
    await world.patch('Volume', 'blue', { status: null }, 'status');
    world.operator = { ownerId: 'another' };
    world.start();
    await world.settle();
    expect((await world.get('Volume', 'blue')).status).toMatchObject({
      id,
      ownership: { mark: markFor('another', 'Volume/faults/blue') },
    });
  },
);

habit(
  'a volume that was taken is had back by its ID, once the other object has gone',
  { operator: { observePeriodMs: MINUTE } },
  async (world) => {
    await world.manage('Volume', 'blue', { size: 1 });
    await world.manage('Volume', 'green', { size: 1, imageRef: 'absent' });
    await world.wait(MINUTE);
    const taken = await volumes.get(world.api, await idOf(world, 'Volume', 'blue'));
    await volumes.update(world.api, taken, {
      metadata: { ...taken.metadata, [OBJECT_KEY]: objectPart('Volume/faults/green') },
    });
    await world.wait(2 * MINUTE);
    expect(await said(world, 'Volume', 'blue')).toContain('To take it back');
    await world.patch('Volume', 'blue', { metadata: { annotations: { [ADOPT]: taken.id } } });
    await world.wait(MINUTE);
    expect(await said(world, 'Volume', 'blue')).toBe(`volume ${taken.id} is already managed by Volume/green`);

    await world.delete('Volume', 'green');
    await world.wait(MINUTE);
    expect(await said(world, 'Volume', 'blue')).toBe('OpenStack resource is up to date');
    expect((await volumes.get(world.api, taken.id)).metadata).toEqual(taken.metadata);
  },
);

habit(
  'a record that its credentials cannot prove does not make the owner leave its interface',
  {},
  async (world) => {
    await world.manage('Network', 'a', {});
    await world.manage('Subnet', 'a', { networkRef: 'a', ipVersion: 4, cidr: '10.0.0.0/24' });
    await world.manage('Router', 'a', {});
    await world.manage('RouterInterface', 'blue', { type: 'Subnet', routerRef: 'a', subnetRef: 'a' });
    await world.settle();
    const other = await world.addCloud('other');
    await copy(world, 'RouterInterface', typedFor, {
      cloudCredentialsRef: other.member,
      routerRef: 'id:a',
      subnetRef: 'id:a',
    });
    expect(await said(world, 'RouterInterface', 'green')).toContain('restore the former credentials');

    await world.delete('RouterInterface', 'blue');
    await world.settle();
    expect(await ports.list(world.api)).toEqual([]);
    world.kill();
    await world.patch('RouterInterface', 'green', { metadata: { finalizers: null } });
    await world.delete('RouterInterface', 'green');
    world.start();
  },
);

habit('namesakes that hang on one cloud do not hold up that name on another', {}, async (world) => {
  const other = await world.addCloud('other');
  const workers = { name: 'workers', policy: 'affinity' };
  world.weather.call = ({ origin, path }) =>
    origin === 'http://cloud.invalid' && path.includes('server-groups')
      ? () => new Promise(() => {})
      : undefined;
  for (const name of ['stuck-1', 'stuck-2']) await world.manage('ServerGroup', name, workers);
  await world.wait(1000);
  await world.manage('ServerGroup', 'free', workers, { cloudCredentialsRef: other.member });
  await world.wait(3000);
  expect(await said(world, 'ServerGroup', 'free')).toBe('OpenStack resource is up to date');
  world.weather.call = () => undefined;
});

habit(
  'an object that is dropped and made again under its name starts afresh, after the clean-up',
  {},
  async (world) => {
    await world.manage('ServerGroup', 'a', { policy: 'affinity' });
    const finish = world.client.beginDeletion(
      '/apis/openstack.k-orc.cloud/v1alpha1/namespaces/faults/servergroups/a',
    );
    await world.settle();
    finish();
    await world.manage('ServerGroup', 'a', { policy: 'anti-affinity' });
    await world.settle();
    expect(world.cloud.inventory().server_groups).toMatchObject([
      { id: await idOf(world, 'ServerGroup', 'a'), policy: 'anti-affinity' },
    ]);
  },
);
