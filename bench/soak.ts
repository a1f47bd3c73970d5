// Objects, credentials and clusters come and go under ever new names. What the operator keeps must not grow.
import { clusters, machines } from '../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../src/clusterapi/api/kinds.ts';
import { apiVersionOf } from '../src/kube/objects.ts';
import { clusterUp } from './clusters.ts';
import { catalog, tier, times } from './workloads.ts';

const MACHINES = 3;
/** Until then the heap grows with compiled code, and with the credentials that keep their token. */
const WARM_UP_ROUNDS = 4;
const SOAK_MS = 10 * 60_000;

const named = (kind, name, namespace) => ({
  apiVersion: apiVersionOf(kind),
  kind: kind.kind,
  metadata: { name, namespace },
});

async function churn({ space, project }, name) {
  const objects = space.up(tier(name, { ports: 20, servers: 3 }));
  await space.secret(name, { 'clouds.yaml': await project.newApplicationCredential(name) });
  await clusterUp(space, name, MACHINES, name);
  const each = (kind) => times(MACHINES, (n) => named(kind, `${name}-${n}`, space.namespace));
  const one = (kind) => [named(kind, name, space.namespace)];
  const secret = { version: 'v1', kind: 'Secret' };
  const gone = space.down(await objects);
  for (const some of [each(openStackMachines), each(machines), one(openStackClusters), one(clusters)])
    await space.down(some);
  await Promise.all([gone, space.down([...each(secret), ...one(secret)])]);
}

export const soak = {
  simulated: true,
  isLong: true,
  flags: ['--observe-period=5s', '--sync-period=15s'],
  async work(it) {
    let rounds = 0;
    const round = () => Promise.all(times(3, (n) => churn(it, `round${rounds}-${n}`))).then(() => rounds++);
    await it.space.up(catalog());
    while (rounds < WARM_UP_ROUNDS) await round();
    it.tell('before', { heap: await it.operator.heap() });
    const churned = await it.measure(async () => {
      for (const began = performance.now(); performance.now() - began < SOAK_MS;) await round();
    });
    return { [`after ${rounds - WARM_UP_ROUNDS} rounds`]: { ...churned, heap: await it.operator.heap() } };
  },
};
