// The two meanings of the label cluster.x-k8s.io/watch-filter.
import { expect, test } from 'vitest';
import { WATCH_FILTER } from '../../src/resources/labels.ts';
import { applyCluster, identityOf } from '../support/capi.ts';
import { applyClaim, applyPool } from '../support/pools.ts';
import { inWorld, MINUTE } from './rig/world.ts';

/** Which of a set of objects an operator with these options gives a status. Only the clusters have the label. */
function takenWith(operator) {
  return inWorld({ operator }, async (world) => {
    for (const name of ['blue', 'green', 'red']) {
      const metadata = { labels: { [WATCH_FILTER]: name } };
      await applyCluster(world, name, { managedSubnets: [{ cidr: '10.6.0.0/24' }] }, { metadata });
    }
    await world.manage('Network', 'plain', {});
    await applyPool(world, 'plain', { reclaimPolicy: 'Delete' });
    await applyClaim(world, 'plain', 'plain');
    const instance = { flavor: 'm1.tiny', image: { filter: { name: 'cirros' } }, ports: [] };
    await world.apply('OpenStackServer', 'plain', { spec: { identityRef: identityOf(world), ...instance } });
    await world.wait(MINUTE);
    const taken = (await world.objects()).filter(
      ({ metadata, status }) => status && /^[a-z]+$/.test(metadata.name),
    );
    return taken.map(({ kind, metadata }) => `${kind}/${metadata.name}`).sort();
  });
}

test('--watch-filter filters every kind', async () => {
  expect(await takenWith({ watchFilter: 'blue' })).toEqual(['OpenStackCluster/blue']);
});

test('--cluster-watch-filter filters only what CAPO did', async () => {
  expect(await takenWith({ clusterWatchFilter: ['blue', 'green'] })).toEqual([
    'IPAddressClaim/plain',
    'Network/plain',
    'OpenStackCluster/blue',
    'OpenStackCluster/green',
    'OpenStackFloatingIPPool/plain',
    'OpenStackServer/plain',
  ]);
});
