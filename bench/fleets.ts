// Rows of many clusters, each with an application credential of its own. They are written in the stored version: each write
// to an object that somebody wrote in v1beta1 costs the API server several conversions.
import { setTimeout as sleep } from 'node:timers/promises';
import { machines } from '../src/clusterapi/api/core.ts';
import { clusterUp } from './clusters.ts';
import { withMemory } from './trial.ts';
import { times } from './workloads.ts';

async function fleetUp(it, count, { prefix = 'c', size = 5, apart = false, version = 'v1beta2' } = {}) {
  const up = async (n) => {
    const name = `${prefix}${n}`;
    const project = apart ? await it.newProject() : it.project;
    await it.space.secret(name, { 'clouds.yaml': await project.newApplicationCredential(name) });
    await clusterUp(it.space, name, size, name, version);
  };
  await Promise.all(times(count, up));
}

async function newcomer(it, prefix, size) {
  const { seconds, load } = await it.measure(() => fleetUp(it, 1, { prefix, size }), { tail: false });
  return { seconds, load };
}

export const fleet = (count, { size = 5, inMemory = false, ...settings } = {}) => ({
  simulated: true,
  ...settings,
  async work(it) {
    it.tell('a cluster alone', await newcomer(it, 'first', size));
    async function fill() {
      it.tell('up', withMemory(it, await it.measure(() => fleetUp(it, count, { size }))));
      await it.untilAtRest();
    }
    await (inMemory ? it.inMemory(fill) : fill());
    const restart = await it.measure(
      async () => {
        await it.restart();
        await it.untilAtRest();
      },
      { tail: false },
    );
    it.tell(
      'restart',
      withMemory(it, { ...restart, cpu: it.operator.cpu(), heap: await it.operator.heap() }),
    );
    return { 'a cluster more': withMemory(it, await newcomer(it, 'last', size)) };
  },
});

export const idleFleet = (count, { apart }) => ({
  peers: ['CAPO'],
  simulated: true,
  async work(it, site) {
    await it.measure(() => fleetUp(it, count, { apart, version: site.providerVersion }));
    // Every period is a twentieth of its default. Go's informers miss their first resync.
    await it.restart(['--sync-period=30s', ...(site.start.Moorage ? ['--observe-period=3s'] : [])]);
    await sleep(45_000);
    return { [`ten minutes of ${count} clusters`]: await it.idle(30_000) };
  },
});

export const neighbours = {
  simulated: true,
  async work(it) {
    const alone = await newcomer(it, 'alone');
    const busy = clusterUp(it.space, 'busy', 100);
    await it.space.until(machines, 'busy-0', Boolean);
    const beside = await newcomer(it, 'beside');
    await busy;
    return { 'a cluster alone': alone, 'beside one that adds 100 machines': beside };
  },
};
