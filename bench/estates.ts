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

/** Returns the IDs of the ports that must be asked for by ID. A server's may be found by its device. */
async function estateUp(it, all) {
  const made = await it.space.up(all);
  const plugged = new Set(made.filter(({ kind }) => kind === 'Server').map(({ metadata }) => metadata.name));
  const loose = made.filter(({ kind, metadata }) => kind === 'Port' && !plugged.has(metadata.name));
  return loose.map(({ status }) => status.id);
}

export function objects(count, { inMemory = false, ...settings } = {}) {
  return {
    simulated: true,
    everywhere: true,
    ...settings,
    async work(it, site) {
      const other = await it.spaceNamed('other');
      const all = estate(count);
      let portIds;
      async function fill() {
        const up = await it.measure(async () => (portIds = await estateUp(it, all)));
        await it.untilAtRest();
        return withMemory(it, up);
      }
      if (inMemory) await it.inMemory(async () => it.tell('up', await fill()));
      else {
        const halfway = all.slice(all.length / 2).find(({ kind }) => kind === 'Network');
        const inBurst = it.space
          .until(kindOf(halfway), halfway.metadata.name, Boolean)
          .then(() => newcomer(other, 'in-burst'));
        const earlier = await kubernetesWrites(site, 'routers');
        const up = await fill();
        // The benchmark's own create of each object is not the operator's.
        it.tell('up', {
          ...up,
          writesEach: ((await kubernetesWrites(site, 'routers')) - earlier) / all.length - 1,
        });
        it.tell('newcomer in the burst', await inBurst);
      }

      const writes = await kubernetesWrites(site, 'routers');
      const writesSince = async () => (await kubernetesWrites(site, 'routers')) - writes;
      const restart = await it.measure(
        async () => {
          const began = performance.now();
          await it.restart();
          it.tell('ready after the restart', { seconds: (performance.now() - began) / 1000 });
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
