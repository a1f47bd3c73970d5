// Each row is a piece of work. It returns its findings by name, and `floor` does the same work without an operator.
import { setTimeout as sleep } from 'node:timers/promises';
import { machines } from '../src/clusterapi/api/core.ts';
import { clusterUp } from './clusters.ts';
import { clearProject, portsUp, stackUp } from './floor.ts';
import { kindOf } from './space.ts';
import { kubernetesWrites } from './trial.ts';
import { estate, managed, ports, stack, times } from './workloads.ts';

const MINUTE = 60_000;
const SWEEP_MS = 15_000;

/** A new object of a kind that no workload has, in a namespace of its own. */
async function newcomer(space, name) {
  const began = performance.now();
  await space.up([managed('Router', name, {})]);
  return { seconds: (performance.now() - began) / 1000 };
}

const isChange = ({ method, path }) => method !== 'GET' && !/\/(tokens|routers)$/.test(path);
const withMemory = ({ operator }, found) => ({ ...found, peak: operator.peakMemory() });

function objects(count) {
  return {
    simulated: true,
    everywhere: true,
    async work(it, site) {
      const other = await it.spaceNamed('other');
      const all = estate(count);
      const halfway = all.slice(all.length / 2).find(({ kind }) => kind === 'Network');
      const inBurst = it.space
        .until(kindOf(halfway), halfway.metadata.name, Boolean)
        .then(() => newcomer(other, 'in-burst'));
      let made;
      const up = withMemory(it, await it.measure(async () => (made = await it.space.up(all))));
      const found = { up, 'newcomer in the burst': await inBurst };
      await it.untilAtRest();

      const writes = await kubernetesWrites(site, 'routers');
      const writesSince = async () => (await kubernetesWrites(site, 'routers')) - writes;
      const restart = await it.measure(
        async () => {
          const began = performance.now();
          await it.restart([`--observe-period=${SWEEP_MS}ms`]);
          found['newcomer in the restart'] = await newcomer(other, 'in-restart');
          // It also rests while it waits for a long list of objects.
          const ids = made.filter(({ kind }) => kind === 'Port').map(({ status }) => status.id);
          await it.untilAskedFor(ids, began);
          await it.untilAtRest();
        },
        { tail: false },
      );
      const changes = restart.requests.filter(isChange).length;
      found.restart = withMemory(it, {
        ...restart,
        cpu: it.operator.cpu(),
        changes,
        writes: await writesSince(),
      });
      found.sweep = withMemory(it, { ...(await it.idle(SWEEP_MS)), writes: await writesSince() });
      return found;
    },
  };
}

/** Each cluster has five machines and an application credential of its own. */
async function fleetUp({ space, project }, count, prefix = 'c') {
  const up = async (n) => {
    const name = `${prefix}${n}`;
    await space.secret(name, { 'clouds.yaml': await project.newApplicationCredential(name) });
    await clusterUp(space, name, 5, name);
  };
  await Promise.all(times(count, up));
}

function fleet(count) {
  return {
    simulated: true,
    work: async (it) => ({ up: withMemory(it, await it.measure(() => fleetUp(it, count))) }),
  };
}

export const rows = {
  stack: {
    peers: ['ORC'],
    async work({ space, measure }) {
      let made;
      const up = await measure(async () => (made = await space.up(stack())));
      return { up, down: await measure(() => space.down(made)) };
    },
    floor: async ({ api, measure }) => ({
      up: await measure(() => stackUp(api, { servers: 10, rules: [5], floatingIps: 2 })),
      down: await measure(() => clearProject(api)),
    }),
  },

  ports: {
    peers: ['ORC'],
    work: async ({ space, measure }) => ({ up: await measure(() => space.up(ports(200))) }),
    floor: async ({ api, measure }) => ({ up: await measure(() => portsUp(api, 200)) }),
  },

  'ports-idle': {
    peers: ['ORC'],
    async work({ space, measure, idle }) {
      await measure(() => space.up(ports(200, { resyncPeriod: '30s' })));
      return { 'a minute': await idle(MINUTE) };
    },
  },

  cluster: {
    peers: ['CAPO'],
    work: async ({ space, measure }) => ({ up: await measure(() => clusterUp(space, 'cluster', 10)) }),
    floor: async ({ api, measure }) => ({
      up: await measure(() => stackUp(api, { servers: 10, rules: [4, 4], floatingIps: 1 })),
    }),
  },

  memory: {
    peers: ['ORC', 'CAPO'],
    simulated: true,
    everywhere: true,
    async work({ operator, idle }) {
      const { cpu } = await idle(MINUTE / 2);
      return { idle: { memory: operator.memory(), peak: operator.peakMemory(), cpu } };
    },
  },

  'objects-1000': objects(1000),
  'objects-10000': objects(10_000),

  strangers: {
    simulated: true,
    flags: [`--observe-period=${SWEEP_MS}ms`],
    async work({ space, project, measure, idle }) {
      await measure(() => space.up(ports(200)));
      const alone = await idle(SWEEP_MS);
      await Promise.all(times(10, () => portsUp(project.api, 1000)));
      return { 'sweep of 200 ports': alone, 'beside 10,000 others': await idle(SWEEP_MS) };
    },
  },

  'clusters-20': fleet(20),
  'clusters-200': fleet(200),

  'clusters-idle': {
    peers: ['CAPO'],
    simulated: true,
    async work(it, site) {
      await it.measure(() => fleetUp(it, 4));
      // Every period is a twentieth of its default. Go's informers miss their first resync.
      await it.restart(['--sync-period=30s', ...(site.start.Moorage ? ['--observe-period=3s'] : [])]);
      await sleep(45_000);
      return { 'ten minutes of 4 clusters': await it.idle(30_000) };
    },
  },

  neighbours: {
    simulated: true,
    async work(it) {
      const time = async (prefix) => {
        const { seconds, load } = await it.measure(() => fleetUp(it, 1, prefix), { tail: false });
        return { seconds, load };
      };
      const alone = await time('alone');
      const busy = clusterUp(it.space, 'busy', 100);
      await it.space.until(machines, 'busy-0', Boolean);
      const beside = await time('beside');
      await busy;
      return { 'a cluster alone': alone, 'beside one that adds 100 machines': beside };
    },
  },
};
