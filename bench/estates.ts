// Rows of many resource objects under one credential.
import { kindOf } from './space.ts';
import { kubernetesWrites, withMemory } from './trial.ts';
import { estate, managed } from './workloads.ts';

/** A new object of a kind that no workload has, in a namespace of its own. */
async function newcomer(space, name) {
  const began = performance.now();
  await space.up([managed('Router', name, {})]);
  return { seconds: (performance.now() - began) / 1000 };
}

const isChange = ({ method, path }) => !/GET|HEAD/.test(method) && !/\/(tokens|routers)$/.test(path);

export function objects(count, settings = {}) {
  return {
    simulated: true,
    everywhere: true,
    ...settings,
    async work(it, site) {
      const other = await it.spaceNamed('other');
      const all = estate(count);
      const halfway = all.slice(all.length / 2).find(({ kind }) => kind === 'Network');
      const inBurst = it.space
        .until(kindOf(halfway), halfway.metadata.name, Boolean)
        .then(() => newcomer(other, 'in-burst'));
      const earlier = await kubernetesWrites(site, 'routers');
      let portIds;
      const up = await it.measure(async () => {
        const made = await it.space.up(all);
        // A server's port may be found by its device.
        const plugged = new Set(
          made.filter(({ kind }) => kind === 'Server').map(({ metadata }) => metadata.name),
        );
        const loose = made.filter(({ kind, metadata }) => kind === 'Port' && !plugged.has(metadata.name));
        portIds = loose.map(({ status }) => status.id);
      });
      await it.untilAtRest();
      const writes = await kubernetesWrites(site, 'routers');
      // The benchmark's own create of each object is not the operator's.
      it.tell('up', withMemory(it, { ...up, writesEach: (writes - earlier) / all.length - 1 }));
      it.tell('newcomer in the burst', await inBurst);

      const writesSince = async () => (await kubernetesWrites(site, 'routers')) - writes;
      const restart = await it.measure(
        async () => {
          const began = performance.now();
          await it.restart();
          it.tell('newcomer in the restart', await newcomer(other, 'in-restart'));
          // It also rests while it waits for a long list of objects.
          await it.untilAskedFor(portIds, began);
          await it.untilAtRest();
        },
        { tail: false },
      );
      const changes = restart.requests.filter(isChange).length;
      const cpu = it.operator.cpu();
      it.tell('restart', withMemory(it, { ...restart, cpu, changes, writes: await writesSince() }));
      const sweep = await it.idle(60_000);
      return {
        sweep: withMemory(it, { ...sweep, heap: await it.operator.heap(), writes: await writesSince() }),
      };
    },
  };
}
