// Nothing is made again, or said to be, while its parent is being deleted.
import { expect } from 'vitest';
import { openStackClusters } from '../../src/clusterapi/api/kinds.ts';
import { loadBalancers } from '../../src/openstack/services/load-balancers.ts';
import { mishaps } from '../support/mishaps.ts';
import { leftovers } from './rig/states.ts';
import { story } from './rig/story.ts';
import { deleteApplied } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';
import { buildCluster } from './scenarios/repairs.ts';

const SWEEPING = { operator: { observePeriodMs: MINUTE } };

story('a load balancer that goes before its objects are deleted stays gone', SWEEPING, async (world) => {
  const { status } = await buildCluster(world, { bastion: undefined });
  // Its machine holds the deletion up.
  await world.delete(openStackClusters, 'c');
  await world.wait(1000);
  await mishaps['load balancer'](world.api, status);
  await world.wait(8 * MINUTE);
  expect(world.events.filter(({ reason }) => reason === 'Lost')).toEqual([]);
  expect(await loadBalancers.list(world.api)).toEqual([]);
  await deleteApplied(world, (kind) => !['Secret', 'Cluster'].includes(kind));
  await world.wait(8 * MINUTE);
  expect(leftovers(world)).toEqual([]);
});
