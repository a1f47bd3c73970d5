import { expect } from 'vitest';
import { images } from '../../src/openstack/services/images.ts';
import { volumeLimits } from '../../src/openstack/services/project-quotas.ts';
import { snapshots } from '../../src/openstack/services/snapshots.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { actionsIn, applyAll, commandsFor, manifest, settleAll } from '../support/commands.ts';
import { eventually } from '../support/eventually.ts';
import { moveToOwnProject } from '../support/own-project.ts';
import { test } from '../support/world.ts';

test(
  'a project gets quotas, copies a volume, and accepts an image',
  { timeout: 600_000 },
  async ({ world }) => {
    await moveToOwnProject(world);
    const commands = commandsFor(world);
    const { projectId } = await world.api.scope();
    const projectRef = `id:${projectId}`;
    const asAdmin = { cloudCredentialsRef: world.admin };
    const shown = async (kind, name) => (await world.settled(kind, name)).status;

    const copies = [
      ['Volume', 'data', { size: 1, imageRef: 'name:cirros' }],
      ['VolumeSnapshot', 'monday', { volumeRef: 'data', metadata: [{ name: 'day', value: '1' }] }],
      ['Volume', 'restored', { size: 2, snapshotRef: 'monday' }],
      ['Volume', 'clone', { size: 1, sourceVolumeRef: 'data' }],
    ].map((each) => manifest(world, ...each));
    expect(Object.values(actionsIn(await commands.plan(copies)))).toEqual(copies.map(() => 'create'));
    await applyAll(world, copies);
    const [data, monday, restored, clone] = (await settleAll(world, copies)).map(({ status }) => status);
    expect([restored.resource.snapshotID, clone.resource.sourceVolID]).toEqual([monday.id, data.id]);
    expect([monday.drift, restored.drift, clone.drift]).toEqual([undefined, undefined, undefined]);
    await world.manage('VolumeSnapshot', 'monday', { volumeRef: 'data', name: 'first' });
    const edited = await shown('VolumeSnapshot', 'monday');
    expect([edited.resource.name, edited.resource.metadata]).toEqual(['first', undefined]);
    await expect(
      world.manage('Volume', 'both', { size: 1, snapshotRef: 'monday', imageRef: 'a' }),
    ).rejects.toThrow('at most one of');

    const usual = await volumeLimits.defaults(world.adminApi, projectId);
    const others = { compute: { cores: 6 }, network: { floatingIPs: 2 }, loadBalancer: { l7Policies: 4 } };
    await world.manage(
      'Quota',
      'team',
      { projectRef, ...others, volume: { volumes: 5, gigabytes: 50 } },
      asAdmin,
    );
    expect(Object.values((await shown('Quota', 'team')).resource).flat()).toEqual(
      expect.arrayContaining([
        { name: 'cores', limit: 6, used: 0 },
        { name: 'floatingIPs', limit: 2, used: 0 },
        { name: 'l7Policies', limit: 4, used: 0 },
        { name: 'volumes', limit: 5, used: 3 },
      ]),
    );
    const smaller = manifest(world, 'Quota', 'team', { projectRef, ...others, volume: { volumes: 4 } });
    Object.assign(smaller.spec, asAdmin);
    const [step] = (await commands.plan([smaller])).json.steps.filter(({ kind }) => kind === 'Quota');
    expect(step.changes).toEqual([
      { field: 'volume.volumes', from: '5', to: '4' },
      { field: 'volume.gigabytes', from: '50', to: String(usual.gigabytes) },
    ]);
    await applyAll(world, [smaller]);
    expect((await shown('Quota', 'team')).resource.volume).toContainEqual({
      name: 'gigabytes',
      limit: usual.gigabytes,
      used: 5,
    });
    await world.manage('Quota', 'team', { projectRef, ...others, volume: { volumes: 1 } }, asAdmin);
    await world.says('Quota', 'team', /Cinder answered 400.*volumes/);
    await world.remove('Quota', 'team');
    expect(await volumeLimits.get(world.adminApi, projectId)).toContainEqual({
      name: 'volumes',
      limit: usual.volumes,
      used: 3,
    });

    const byHand = async (collection, attributes) => {
      const { id } = await collection.create(world.api, attributes);
      await eventually(async () => expect((await collection.get(world.api, id)).status).toBe('available'));
      return id;
    };
    const volume_id = await byHand(volumes, { name: 'old', size: 1 });
    const snapshotId = await byHand(snapshots, { name: 'old', volume_id, metadata: { a: 'b' } });
    const { json } = await commands.import({
      adopt: true,
      kind: ['volumes', 'volumesnapshots'],
      output: 'json',
    });
    await applyAll(
      world,
      json.items.filter(({ metadata }) => metadata.name === 'old'),
    );
    expect(await shown('VolumeSnapshot', 'old')).toMatchObject({
      id: snapshotId,
      resource: { metadata: [{ name: 'a', value: 'b' }] },
    });
    expect((await world.get('VolumeSnapshot', 'old')).spec.resource.volumeRef).toBe('old');

    const image = await images.create(world.adminApi, { name: world.namespace, visibility: 'shared' });
    world.afterwards(() => images.remove(world.adminApi, image));
    const imageRef = `id:${image.id}`;
    await world.manage('ImageMember', 'answer', { imageRef, answer: 'accepted' });
    await world.says(
      'ImageMember',
      'answer',
      `Waiting for image ${image.id} to be offered to project ${projectId}`,
    );
    await world.manage('ImageMember', 'offer', { imageRef, projectRef }, asAdmin);
    await world.until('ImageMember', 'offer', ({ status }) =>
      expect(status.resource.status).toBe('accepted'),
    );
    expect(await images.find(world.api, { name: world.namespace })).toHaveLength(1);
    await world.remove('ImageMember', 'offer');
    expect(await images.get(world.api, image.id)).toBeUndefined();
  },
);
