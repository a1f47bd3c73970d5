// `npm run test:faults`. The explorer and the storms run from a bundle, on every core. Vitest then runs the rest.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { ensure } from '../../src/common/collections.ts';
import { casesOf, failuresOf, runShared, sharingRuns } from './rig/explorer.ts';
import { stormsOf } from './rig/storms.ts';
import { explored } from './scenarios/index.ts';

const { FAULTS_ONLY = '', FAULTS_EVERY = 1, FAULTS_THREADS = availableParallelism() } = process.env;
const PROGRESS_MS = 30_000;
/** A run makes much garbage, and keeps none. */
const resourceLimits = { maxYoungGenerationSizeMb: 192 };

/** The title of a shared run has each of its cases' in it. */
const isChosen = ({ title }) => title.includes(FAULTS_ONLY) || FAULTS_ONLY.includes(title);

async function jobsOf({ scenario, storms }) {
  const { name } = scenario;
  const groups = sharingRuns((await casesOf(scenario)).filter(isChosen));
  const seeds = (await stormsOf(scenario, storms)).filter(({ title }) => title.includes(FAULTS_ONLY));
  return [
    ...groups.map((group) => ({ part: 'explorer', name, cases: group.length, run: () => runShared(group) })),
    ...seeds.map((one) => ({
      part: 'storms',
      name,
      cases: 1,
      run: async () => ({ runs: 1, failures: await failuresOf([one]) }),
    })),
  ];
}

/** Every thread makes the same list, and takes the next job from it. */
async function work(taken) {
  const all = [];
  for (const each of explored) all.push(...(await jobsOf(each)));
  const jobs = all.filter((_, n) => n % FAULTS_EVERY === 0);
  const total = jobs.reduce((sum, { cases }) => sum + cases, 0);
  for (let job; (job = jobs[Atomics.add(taken, 0, 1)]);) {
    const { run, ...about } = job;
    parentPort.postMessage({ ...about, ...(await run()), total });
  }
}

const tallies = new Map();

function tally(row, { cases, runs, failures }) {
  const sum = ensure(tallies, row, () => ({ cases: 0, runs: 0, failures: 0 }));
  sum.cases += cases;
  sum.runs += runs;
  sum.failures += failures.length;
  if (failures.length > 0) process.exitCode = 1;
}

const minutes = () => `${(process.uptime() / 60).toFixed(1)} min`;

async function explore() {
  let [done, failed, toldAt] = [0, 0, 0];
  function hear(result) {
    const { part, name, cases, failures, total } = result;
    tally(part, result);
    if (name.startsWith('A ')) tally(`${part}: ${name}`, result);
    for (const failure of failures) console.error(`\nFAIL ${failure}\n`);
    done += cases;
    failed += failures.length;
    if (performance.now() - toldAt < PROGRESS_MS) return;
    toldAt = performance.now();
    console.log(`${minutes()}: ${done} of ${total} cases, ${failed} failed, now "${name}"`);
  }
  const taken = new Int32Array(new SharedArrayBuffer(4));
  const start = () => new Worker(new URL(import.meta.url), { workerData: taken, resourceLimits });
  const threads = Array.from({ length: Number(FAULTS_THREADS) }, () => start().on('message', hear));
  const codes = await Promise.all(threads.map((thread) => once(thread, 'exit')));
  if (codes.some(([code]) => code !== 0)) throw new Error('a run waited for something that could never come');
}

async function testTheRest() {
  process.env.FAULTS = 'all';
  const { startVitest } = await import('vitest/node');
  const cliExclude = ['test/faults/{cluster,explorer,storms}.test.ts'];
  // These are samples of what has just been explored.
  const testNamePattern = /^(?!.*ends as it does with no fault)/;
  const vitest = await startVitest('test', [], {
    run: true,
    project: ['faults'],
    cliExclude,
    testNamePattern,
  });
  for (const file of vitest.state.getTestModules()) {
    for (const test of file.children.allTests()) {
      if (test.result().state === 'skipped') continue;
      const { runs = 1 } = test.meta();
      const failures = test.result().errors ?? [];
      tally(basename(file.moduleId, '.test.ts'), { cases: runs, runs, failures });
    }
  }
  await vitest.close();
}

if (isMainThread) {
  await explore();
  await testTheRest();
  console.table(Object.fromEntries([...tallies].sort(([a], [b]) => (a < b ? -1 : 1))));
  console.log(`${process.exitCode ? 'Failed' : 'Passed'} in ${minutes()}`);
} else {
  await work(workerData);
}
