// Cinder deletes no volume that has a snapshot, and the snapshot is somebody's data.
import { expect } from 'vitest';
import { machines } from '../../src/clusterapi/api/core.ts';
import { openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { events } from '../../src/kube/events.ts';
import { markOf, ownerPart, partsOf } from '../../src/openstack/marks.ts';
import { snapshots } from '../../src/openstack/services/snapshots.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../support/capi.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

async function snapshotOfTheVolume(world) {
  await world.settle();
  const [volume] = await volumes.list(world.api);
  const snapshot = await snapshots.create(world.api, { volume_id: volume.id, force: true });
  await world.settle();
  return { volume, snapshot };
}

habit(
  'a machine leaves a volume that has a snapshot, and its namesake does not take it',
  {},
  async (world) => {
    await applyCluster(world, 'c', { managedSubnets: [{ cidr: '10.6.0.0/24' }] });
    await world.settle();
    await clusterProvisioned(world, 'c');
    await applyMachine(world, 'c', 'm', { rootVolume: { sizeGiB: 1 } });
    const { volume, snapshot } = await snapshotOfTheVolume(world);

    await world.delete(openStackMachines, 'm');
    await world.settle();
    expect(await world.get(openStackMachines, 'm')).toBeUndefined();
    const told = (await world.list(events)).filter(
      ({ involvedObject, type }) => involvedObject.kind === openStackMachines.kind && type === 'Warning',
    );
    expect(told).toMatchObject([
      { reason: 'LeftBehind', message: expect.stringMatching(`${volume.id}.*${snapshot.id}`) },
    ]);
    expect(partsOf(markOf(await volumes.get(world.api, volume.id))).owner).toBe(ownerPart('faults'));

    await world.delete(machines, 'm');
    await applyMachine(world, 'c', 'm', { rootVolume: { sizeGiB: 1 } });
    await world.settle();
    expect((await volumes.list(world.api)).map(({ id, status }) => [id === volume.id, status])).toEqual([
      [false, 'in-use'],
      [true, 'available'],
    ]);

    await snapshots.remove(world.api, snapshot);
    await world.settle();
    await volumes.remove(world.api, volume);
  },
);

habit("a Volume of the user's own waits for its snapshot, and names it", {}, async (world) => {
  await world.manage('Volume', 'data', { size: 1 });
  const { snapshot } = await snapshotOfTheVolume(world);
  await world.delete('Volume', 'data');
  await world.wait(MINUTE);
  expect((await world.get('Volume', 'data')).status.causes[0]).toMatchObject({
    code: 'DeletionBlocked',
    facts: { command: `volume snapshot delete ${snapshot.id}` },
  });
  await snapshots.remove(world.api, snapshot);
});
