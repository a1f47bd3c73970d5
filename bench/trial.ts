// One contender at one piece of work: a new project, namespace and process, and the meters on them.
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { loadKubeConfig } from '../src/kube/config.ts';
import { restore } from './etcd.ts';
import { siteInMemory } from './in-memory.ts';
import { interruption } from './interruption.ts';
import { openSpace } from './space.ts';

/** Longer than the time between two looks at what is still settling. */
const QUIET_MS = 4000;
const LONGEST_TAIL_MS = 20_000;
/** Of a core. The profiler alone takes some. */
const RESTING_CPU = 0.05;
/** The simulator is one host, and at 16 requests at once its latency would be all that a fill measured. */
const WHILE_FILLING = ['--cloud-concurrency=128'];
const PATIENCE_MS = 60 * 60_000;

/** Runs `work` with the contender, which is an operator of the site, or else a script. */
export async function trial({ cloud, site, contender, flags = [], everywhere = false, heapMiB, tell }, work) {
  const project = await cloud.newProject();
  const lifetime = new AbortController();
  const spaceNamed = (name) => openSpace(site, name, project.cloudsYaml, lifetime.signal);
  const start = (given, elsewhere?) =>
    site.start[contender](everywhere ? [] : [project.name], given, heapMiB, elsewhere);
  const api = project.connect();
  const it = {
    project,
    api,
    spaceNamed,
    newProject: () => cloud.newProject(),
    /** Gives a finding at once, so that a long row which fails later has not run in vain. */
    tell,
    space: undefined,
    operator: undefined,
    async restart(given = flags) {
      await it.operator?.stop();
      it.operator = await start(given);
    },
    /** Does `fill` on an API server in memory, and gives the real one all that it made. `restart` must follow. */
    async inMemory(fill) {
      const [memory, { space }] = [await siteInMemory(site), it];
      await it.operator.stop();
      it.space = await openSpace(memory, project.name, project.cloudsYaml, lifetime.signal);
      it.operator = await start([...flags, ...WHILE_FILLING], memory);
      await fill().finally(() => it.operator.stop().then(memory.stop));
      await restore(site, memory.client.contents());
      [it.space, it.operator] = [space, undefined];
    },
    async untilAtRest() {
      for (let before = -1; it.operator.cpu() - before > RESTING_CPU; await sleep(1000))
        before = it.operator.cpu();
    },
    /** Resolves once each of these IDs has been in a request. */
    async untilAskedFor(ids, since) {
      const awaited = new Set(ids);
      for (let seen = 0; awaited.size > 0; await sleep(200)) {
        for (const { at, path } of cloud.requests.slice(seen))
          if (at > since) for (const id of path.match(/[0-9a-f-]{36}/g) ?? []) awaited.delete(id);
        seen = cloud.requests.length;
      }
    },
    /** The time that `step` takes, and the requests until the cloud has been left in peace. */
    async measure(step, { tail = true } = {}) {
      const [first, began, cpu] = [cloud.requests.length, performance.now(), it.operator?.cpu()];
      await step();
      const ended = performance.now();
      const load = loadavg()[0];
      const isQuiet = () =>
        performance.now() > Math.min(cloud.requests.at(-1)?.at + QUIET_MS, ended + LONGEST_TAIL_MS);
      while (tail && it.operator && !isQuiet()) await sleep(100);
      const requests = cloud.requests.slice(first);
      const seconds = (ended - began) / 1000;
      return { requests, began, seconds, cpu: it.operator && it.operator.cpu() - cpu, load };
    },
    idle: (ms) => it.measure(() => sleep(ms), { tail: false }),
  };
  try {
    if (site) [it.space, it.operator] = await Promise.all([spaceNamed(project.name), start(flags)]);
    const overdue = sleep(PATIENCE_MS, undefined, { signal: lifetime.signal }).then(() => {
      throw it.operator?.failure('did not finish') ?? new Error(`${contender} did not finish.`);
    });
    const rested = site ? it.untilAtRest() : Promise.resolve();
    return await Promise.race([rested.then(() => work(it)), overdue, interruption]);
  } finally {
    lifetime.abort();
    api.close();
    await it.operator?.stop();
    await project.remove();
  }
}

export const withMemory = ({ operator }, found) => ({ ...found, peak: operator.peakMemory() });

/** How many writes to OpenStack objects the API server has served, by its own metrics. */
export async function kubernetesWrites({ kubeconfig }, exceptPlural) {
  const config = await loadKubeConfig({ KUBECONFIG: kubeconfig });
  const { authorization, tls } = await config.credentials();
  const agent = new Agent({ connect: tls });
  const reply = await request(`${config.server}/metrics`, { dispatcher: agent, headers: { authorization } });
  const lines = (await reply.body.text()).split('\n');
  await agent.close();
  return lines
    .filter((line) =>
      /^apiserver_request_total\{.*group="openstack\..*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(line),
    )
    .filter((line) => !line.includes(`resource="${exceptPlural}"`))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
