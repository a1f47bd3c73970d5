import { expect, test } from 'vitest';
import { imageMembers } from '../../src/openstack/services/image-members.ts';
import { computeLimits, volumeLimits } from '../../src/openstack/services/project-quotas.ts';
import { complaints } from '../support/complaints.ts';
import { clear, trial } from './rig/trial.ts';
import { IMAGE_SITE } from './rig/wires.ts';

async function settled(world, ...object) {
  await world.manage(...object);
  // What the cloud refuses is tried again without end, so the world need not settle.
  await world.wait(60_000);
  return (await world.get(...object)).status;
}
const said = ({ conditions }) => conditions.at(-1).message;

test('an answer waits for its offer, can change, and does not keep the offer from being withdrawn', () =>
  trial('sharing', {}, async (world) => {
    const content = { diskFormat: 'raw', download: { url: `${IMAGE_SITE}/disk` } };
    const { id } = await settled(world, 'Image', 'ours', { content, visibility: 'shared' });
    const { projectId } = await world.api.scope();
    const answer = (word) => settled(world, 'ImageMember', 'answer', { imageRef: `id:${id}`, answer: word });
    const statuses = () => world.cloud.inventory().image_members?.map(({ status }) => status);
    expect(said(await answer('accepted'))).toBe(
      `Waiting for image ${id} to be offered to project ${projectId}`,
    );

    const offer = await settled(world, 'ImageMember', 'offer', {
      imageRef: 'ours',
      projectRef: `id:${projectId}`,
    });
    expect([offer.resource.status, statuses()]).toEqual(['accepted', ['accepted']]);
    await answer('rejected');
    expect([statuses(), await complaints(world)]).toEqual([['rejected'], []]);

    world.kill();
    await imageMembers.update(world.api, { id: `answer/${id}/${projectId}` }, { status: 'accepted' });
    world.start();
    expect((await answer('rejected')).drift).toMatchObject([{ paths: ['spec.resource.answer'] }]);

    await world.delete('ImageMember', 'answer');
    await world.settle();
    expect(statuses()).toEqual(['pending']);
    await answer('accepted');
    await world.delete('ImageMember', 'offer');
    await world.settle();
    expect(statuses()).toBeUndefined();
    await clear(world);
  }));

const limitOf = async (world, limits, name) =>
  (await limits.get(world.adminApi, (await world.api.scope()).projectId)).find((each) => each.name === name)
    .limit;

test('a Quota resets only the services that it has set, and names one that the cloud lacks', () =>
  trial('quota', { profile: 'no-octavia' }, async (world) => {
    const { projectId } = await world.api.scope();
    const quota = (fields, who = world.admin) =>
      settled(
        world,
        'Quota',
        'it',
        { projectRef: `id:${projectId}`, ...fields },
        { cloudCredentialsRef: who },
      );
    await volumeLimits.set(world.adminApi, projectId, { volumes: 7 });
    expect(said(await quota({ loadBalancer: { pools: 1 } }))).toMatch(/catalog has no Octavia/);
    const { resource } = await quota({ compute: { cores: 3 } });
    expect(Object.keys(resource).sort()).toEqual(['compute', 'projectID']);
    expect(await limitOf(world, computeLimits, 'cores')).toBe(3);
    await world.delete('Quota', 'it');
    await world.settle();
    expect([
      await limitOf(world, computeLimits, 'cores'),
      await limitOf(world, volumeLimits, 'volumes'),
    ]).toEqual([-1, 7]);

    // What a member could not set does not hold up the deletion.
    expect(said(await quota({ compute: { cores: 3 } }, world.member))).toMatch(/403/);
    await clear(world);
  }));
