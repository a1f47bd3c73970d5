import { expect } from 'vitest';
import { openStackClusters } from '../../src/clusterapi/api/kinds.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { clusterProvisioned, removeCluster, v1beta1 } from '../support/capi.ts';
import { leaveClusterAsCapoDoes } from '../support/capo-cluster.ts';
import { remainsOf, untilCondition } from '../support/clusters.ts';
import { test } from '../support/world.ts';

const kind = v1beta1(openStackClusters);

/** The calls that do more than put a mark in tags or metadata. */
function upheavals({ changes }) {
  // The OVN provider must be told again that a pool is up.
  const withoutRestated = (key, value) => (key === 'admin_state_up' && value ? undefined : value);
  const onlyMarks = ({ method, path, body }) =>
    ['tags', 'metadata'].includes(path.at(-1)) ||
    (method === 'PUT' && /^\{"\w+":\{"tags":\[[^\]]*\]\}\}$/.test(JSON.stringify(body, withoutRestated)));
  return changes.filter((call) => !onlyMarks(call));
}

test.for([
  { how: 'by the IDs in its status', moved: false },
  { how: 'by its names, where a move has lost the status', moved: true },
])("CAPO's cluster is taken over $how", async ({ moved }, { world }) => {
  const { operator } = world;
  await operator.stop();
  const { status, leaked } = await leaveClusterAsCapoDoes(world, 'old');
  if (moved) await world.patch(openStackClusters, 'old', { status: null }, 'status');
  await operator.start();

  await clusterProvisioned(world, 'old');
  await untilCondition(world, 'old', 'BastionReady', { status: 'True' });
  expect((await world.get(kind, 'old')).status).toMatchObject(status);
  expect(upheavals(operator)).toEqual([]);
  if (!moved) {
    const written = operator.kubeCalls.filter(({ path }) => path.endsWith('/openstackclusters/old/status'));
    const ids = [status.network.id, status.router.id, status.bastion.id, status.apiServerLoadBalancer.ip];
    expect(written.length).toBeGreaterThan(0);
    for (const { body } of written)
      expect(ids.filter((id) => !JSON.stringify(body).includes(id))).toEqual([]);
  }

  // The ports that CAPO leaked are left alone until the end, however that comes.
  for (const { id } of leaked) expect((await ports.get(world.api, id)).tags).toEqual([]);
  await (moved ? world.clear() : removeCluster(world, 'old'));
  expect(await remainsOf(world)).toEqual([]);
});

test("CAPO's cluster is deleted with all that it has, even if it was never taken over", async ({ world }) => {
  const { operator } = world;
  await operator.stop();
  await leaveClusterAsCapoDoes(world, 'old');
  await world.delete(openStackClusters, 'old');
  await operator.start();
  await world.gone(openStackClusters, 'old');
  expect(await remainsOf(world)).toEqual([]);
  expect(upheavals(operator).filter(({ method }) => method === 'POST')).toEqual([]);
});
