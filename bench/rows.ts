// Each row is a piece of work. It returns its findings by name, and `floor` does the same work without an operator.
import { clusterUp } from './clusters.ts';
import { objects } from './estates.ts';
import { fleet, idleFleet, neighbours } from './fleets.ts';
import { clearProject, portsUp, stackUp } from './floor.ts';
import { soak } from './soak.ts';
import { tofuStack } from './tofu.ts';
import { virtualSoak } from './virtual-soak.ts';
import { ports, stack, times } from './workloads.ts';

const MINUTE = 60_000;
const SWEEP_MS = 15_000;

export const rows = {
  stack: {
    peers: ['ORC'],
    async work({ space, measure }, site) {
      let made;
      const up = await measure(async () => (made = await space.up(stack())));
      const plan = site.plan && {
        'unchanged plan': await measure(() => site.plan(space.namespace, stack()), { tail: false }),
      };
      return { up, ...plan, down: await measure(() => space.down(made)) };
    },
    tofu: tofuStack,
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
  'objects-100000': objects(100_000, { inMemory: true, isLong: true, heapMiB: 832 }),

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
  'clusters-1000': fleet(1000, { size: 6, inMemory: true, isLong: true, heapMiB: 576 }),
  'clusters-idle': idleFleet(20, { apart: false }),
  'clusters-idle-apart': idleFleet(4, { apart: true }),
  neighbours,

  soak,
  'soak-virtual': { inProcess: virtualSoak },
};
