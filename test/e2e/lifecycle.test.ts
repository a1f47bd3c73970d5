// The lifecycle that every kind shares, shown on Network.
import { describe, expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { secrets } from '../../src/kube/objects.ts';
import { markOf } from '../../src/openstack/marks.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { eventually } from '../support/eventually.ts';
import { test } from '../support/world.ts';

const creates = (world) => world.operator.changes.filter(({ method }) => method === 'POST');

async function strangers(world, attributes) {
  const made = await networks.create(world.api, attributes);
  world.afterwards(async () => (await networks.get(world.api, made.id)) && networks.remove(world.api, made));
  return made;
}

describe('a managed object', () => {
  test('is created, updated, reset and deleted', async ({ world }) => {
    await world.manage('Network', 'a', { description: 'één, "two"/%', tags: ['y', 'x'], mtu: 1400 });
    const { status } = await world.settled('Network', 'a');
    expect(status.resource).toMatchObject({
      name: 'a',
      description: 'één, "two"/%',
      tags: ['x', 'y'],
      mtu: 1400,
    });
    expect(status.conditions.map(({ type, status: holds, message }) => [type, holds, message])).toEqual([
      ['Available', 'True', 'OpenStack resource is available'],
      ['Progressing', 'False', 'OpenStack resource is up to date'],
    ]);
    const inCloud = await networks.get(world.api, status.id);
    expect(inCloud.description).toBe('één, "two"/%');
    expect(inCloud.tags).toContain(status.ownership.mark);

    await world.manage('Network', 'a', { name: 'b' });
    const { resource } = (await world.settled('Network', 'a')).status;
    expect(resource).toMatchObject({ name: 'b', mtu: 1400 });
    expect(resource).not.toHaveProperty('tags');
    expect(resource).not.toHaveProperty('description');
    expect(markOf(await networks.get(world.api, status.id))).toBe(status.ownership.mark);

    await world.remove('Network', 'a');
    expect(await networks.get(world.api, status.id)).toBeUndefined();
    await eventually(async () => {
      // A real cloud may refuse a request in passing, and that is told too.
      const reasons = (await world.events('a')).map(({ reason }) => reason);
      const lasting = reasons.filter((reason) => reason !== 'TransientError');
      expect(lasting.sort()).toEqual(['Created', 'Deleted', 'Updated']);
    });
  });

  test('waits for its Secret, and holds it until it is gone', async ({ world }) => {
    await world.manage('Network', 'a', {}, { cloudCredentialsRef: { ...world.member, secretName: 'late' } });
    await world.says('Network', 'a', 'Waiting for Secret/late to be created');
    await world.secret('late', { 'clouds.yaml': 'clouds: {}' });
    await world.says('Network', 'a', /^Secret\/late: .*no /);
    await world.secret('late', {
      'clouds.yaml': world.cloud.member.cloudsYaml,
      cacert: world.cloud.member.cacert,
    });
    await world.settled('Network', 'a');

    await world.delete(secrets, 'late');
    expect((await world.get(secrets, 'late')).metadata.finalizers).toEqual(['openstack.k-orc.cloud/network']);
    await world.remove('Network', 'a');
    await world.gone(secrets, 'late');
  });

  test('gets its finalizer and record back after kubectl replace', async ({ world }) => {
    await world.manage('Network', 'a');
    const { metadata } = await world.settled('Network', 'a');
    await world.patch('Network', 'a', { metadata: { finalizers: null, annotations: null } });
    await world.until('Network', 'a', (object) =>
      expect(object.metadata).toMatchObject({
        finalizers: metadata.finalizers,
        annotations: metadata.annotations,
      }),
    );
  });

  test('is only unmarked when it is detached', async ({ world }) => {
    await world.manage('Network', 'a', {}, { managedOptions: { onDelete: 'detach' } });
    const { status } = await world.settled('Network', 'a');
    world.afterwards(() => networks.remove(world.api, status));
    await world.remove('Network', 'a');
    expect(await networks.get(world.api, status.id)).toMatchObject({ description: '', tags: [] });
  });

  test('costs no write after a restart', async ({ world }) => {
    await world.manage('Network', 'a', { tags: ['x'] });
    const before = await world.settled('Network', 'a');
    await world.operator.restart();
    world.operator.calls.length = 0;
    await eventually(() => expect(world.operator.calls).not.toEqual([]));
    await eventually(() => expect(world.operator.engine.backlog).toBe(0));
    expect(world.operator.changes).toEqual([]);
    expect(await world.get('Network', 'a')).toEqual(before);
  });
});

describe('a change behind our back', () => {
  test('reaches status with the sweep, and is undone only when its own field is edited', async ({
    createWorld,
  }) => {
    const world = await createWorld({ operator: { observePeriodMs: 500 } });
    await world.manage('Network', 'a');
    const { status } = await world.settled('Network', 'a');
    await networks.update(world.api, status, { name: 'meddled' });
    await world.until('Network', 'a', (object) =>
      expect(object.status).toMatchObject({
        resource: { name: 'meddled' },
        drift: [{ field: 'name', desired: '"a"', actual: '"meddled"' }],
      }),
    );
    const looks = world.operator.calls.length;
    await eventually(() => expect(world.operator.calls.length).toBeGreaterThan(looks + 1));
    expect((await networks.get(world.api, status.id)).name).toBe('meddled');

    await world.manage('Network', 'a', { tags: ['x'] });
    expect((await world.settled('Network', 'a')).status).toMatchObject({
      resource: { name: 'meddled', tags: ['x'] },
      drift: [{ field: 'name' }],
    });
    await world.manage('Network', 'a', { name: 'a' });
    const repaired = await world.settled('Network', 'a');
    expect(repaired.status.resource.name).toBe('a');
    expect(repaired.status).not.toHaveProperty('drift');
  });

  test('that deletes the resource is reported, and a resync makes it again', async ({ createWorld }) => {
    const world = await createWorld({ operator: { observePeriodMs: 500 } });
    await world.manage('Network', 'a');
    const { status } = await world.settled('Network', 'a');
    await networks.remove(world.api, status);
    const lost = await world.says('Network', 'a', 'resource has been deleted from OpenStack');
    expect(conditionOf(lost, 'Available')).toMatchObject({ status: 'False', reason: 'UnrecoverableError' });
    expect(creates(world)).toHaveLength(1);

    await world.manage('Network', 'a', {}, { resyncPeriod: '1s' });
    expect((await world.settled('Network', 'a')).status.id).not.toBe(status.id);
  });
});

describe('identity', () => {
  test("never takes a stranger's namesake", async ({ world }) => {
    const stranger = await strangers(world, { name: world.namespace });
    await world.manage('Network', 'a', { name: world.namespace });
    expect((await world.settled('Network', 'a')).status.id).not.toBe(stranger.id);
    await world.remove('Network', 'a');
    expect(await networks.get(world.api, stranger.id)).toMatchObject({
      description: '',
      tags: [],
      revision_number: stranger.revision_number,
    });
  });

  test('finds what it made when it was killed before the reply', async ({ world }) => {
    const crashed = world.operator.crashAfter(({ method }) => method === 'POST');
    await world.manage('Network', 'a', { name: world.namespace });
    await crashed;
    await world.operator.start();
    const { status } = await world.settled('Network', 'a');
    expect((await networks.list(world.api, { name: world.namespace })).map(({ id }) => id)).toEqual([
      status.id,
    ]);
  });

  test('deletes what it made when it was killed before the reply', async ({ world }) => {
    const crashed = world.operator.crashAfter(({ method }) => method === 'POST');
    await world.manage('Network', 'a', { name: world.namespace });
    await crashed;
    await world.delete('Network', 'a');
    await world.operator.start();
    await world.gone('Network', 'a');
    expect(await networks.list(world.api, { name: world.namespace })).toEqual([]);
  });

  test('sends nothing, and waits for nothing, when it is deleted just before its create', async ({
    createWorld,
  }) => {
    const world = await createWorld({ operator: { lateReplyMs: 3_600_000 } });
    world.operator.onKubeCall = async (request, proceed) => {
      const reply = await proceed();
      if (!JSON.stringify(request.body ?? '').includes('unanswered')) return reply;
      world.operator.onKubeCall = undefined;
      await world.delete('Network', 'a');
      return world.get('Network', 'a');
    };
    await world.manage('Network', 'a');
    await world.gone('Network', 'a');
    expect(creates(world)).toEqual([]);
  });

  test('finds everything again in a rebuilt cluster', async ({ world }) => {
    await world.manage('Network', 'a', { description: 'mine' });
    const { status } = await world.settled('Network', 'a');
    await world.operator.stop();
    await world.patch('Network', 'a', { metadata: { finalizers: null } });
    await world.remove('Network', 'a');
    await world.manage('Network', 'a', { description: 'mine' });
    await world.operator.start();
    expect((await world.settled('Network', 'a')).status.id).toBe(status.id);
  });

  test('starts afresh in a manifest that was copied under another name', async ({ world }) => {
    await world.manage('Network', 'a');
    const { status, metadata } = await world.settled('Network', 'a');
    const { annotations, finalizers } = metadata;
    await world.manage('Network', 'b', { name: 'a' }, { metadata: { annotations, finalizers } });
    expect((await world.settled('Network', 'b')).status.id).not.toBe(status.id);
  });

  test('adopts when asked to, and lets only one object have the ID', async ({ world }) => {
    const stranger = await strangers(world, { name: world.namespace });
    const adopting = (what) => ({ metadata: { annotations: { 'moorage.dev/adopt': what } } });
    await world.manage('Network', 'a', { name: world.namespace }, adopting('name'));
    const { status } = await world.settled('Network', 'a');
    expect(status.id).toBe(stranger.id);
    expect(await networks.get(world.api, stranger.id)).toMatchObject({
      description: '',
      tags: [status.ownership.mark],
    });

    await world.manage('Network', 'b', {}, adopting(stranger.id));
    await world.says('Network', 'b', `network ${stranger.id} is already managed by Network/a`);
    await world.remove('Network', 'b');
    expect(await networks.get(world.api, stranger.id)).toBeDefined();
  });

  test('stops under the credentials of another project', async ({ createWorld }) => {
    const world = await createWorld({ simulator: {} });
    await world.manage('Network', 'a');
    const { status } = await world.settled('Network', 'a');
    await world.manage(
      'Network',
      'a',
      {},
      { cloudCredentialsRef: { ...world.member, cloudName: 'devstack-alt' } },
    );
    const stopped = await world.says('Network', 'a', /restore the former credentials/);
    expect(stopped.status.id).toBe(status.id);
    await world.manage('Network', 'a');
    expect((await world.settled('Network', 'a')).status.id).toBe(status.id);
    expect(creates(world)).toHaveLength(1);
  });
});

describe('an import', () => {
  test('waits for a match, sees no mark, and leaves the resource alone', async ({ world }) => {
    await world.import('Network', 'theirs', { filter: { name: world.namespace } });
    await world.says('Network', 'theirs', 'Waiting for OpenStack resource to be created externally');
    await world.manage('Network', 'a', { name: world.namespace });
    const { status } = await world.settled('Network', 'theirs');
    expect(status.id).toBe((await world.settled('Network', 'a')).status.id);
    expect(status.resource).not.toHaveProperty('description');
    await world.remove('Network', 'theirs');
    expect(await networks.get(world.api, status.id)).toBeDefined();
  });

  test('refuses several matches, and an ID that does not exist', async ({ world }) => {
    await Promise.all([1, 2].map(() => strangers(world, { name: world.namespace })));
    await world.import('Network', 'many', { filter: { name: world.namespace } });
    await world.import('Network', 'none', { id: '00000000-0000-4000-8000-000000000000' });
    await world.says('Network', 'many', 'found more than one matching OpenStack resource during import');
    await world.says('Network', 'none', 'referenced resource does not exist in OpenStack');
  });
});
