// `npm run bench`. docs/performance.md has the method and the results.
import { cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command } from 'commander';
import { groupBy } from '../src/common/collections.ts';
import { count } from '../src/cli/go-flags.ts';
import { openCloud } from './cloud.ts';
import { INTERRUPTED } from './interruption.ts';
import { moorageSite, peerSite } from './operators.ts';
import { byRoute, timeline } from './proxy.ts';
import { rows } from './rows.ts';
import { trial } from './trial.ts';

const command = new Command('npm run bench --')
  .addArgument(
    new Argument('[rows...]', 'by default, all but those that take ten minutes or more').choices(
      Object.keys(rows),
    ),
  )
  .option('--cloud <name>', "an administrator of the lab, in clouds.yaml; by default a simulator's")
  .option('--repeats <n>', 'trials of each row that has a floor; the median is shown', count, 3)
  .option('--orc <path>', "ORC's manager")
  .option('--capo <path>', "CAPO's manager")
  .option('--crds <folders...>', 'the CRDs of both')
  .option('--tofu <prefix>', 'a conda environment with opentofu and terraform-provider-openstack')
  .option('--no-floor', 'leave out the plain script')
  .option('--routes', 'list the requests of each trial by route')
  .option('--timeline', 'list the requests of each trial in order, with their times')
  .option('--profile <folder>', "write Moorage's CPU profiles here")
  .parse();
const options = command.opts();
const hasPeers = Boolean(options.orc ?? options.capo);
if (hasPeers && !options.crds) command.error('error: --orc and --capo need --crds');

const FIGURES = {
  requests: (n) => `${n} requests`,
  kibibytes: (n) => `${n.toFixed(0)} KiB of replies`,
  seconds: (n) => `${n.toFixed(1)} s`,
  load: (n) => `load ${n.toFixed(1)}`,
  cpu: (n) => `${n.toFixed(1)} s of CPU`,
  memory: (n) => `${n.toFixed(0)} MiB`,
  peak: (n) => `${n.toFixed(0)} MiB at most`,
  heap: (n) => `${n.toFixed(1)} MiB of heap`,
  writesEach: (n) => `${n.toFixed(2)} writes for each object`,
  changes: (n) => `${n} changes in the cloud`,
  writes: (n) => `${n} writes to objects`,
};

/** The median of each figure. Of an even number of trials, that is the worse of the middle two. */
function summary(findings) {
  const figures = findings.map(({ requests, ...found }) => ({
    ...found,
    requests: requests?.length,
    kibibytes: requests?.reduce((sum, { bytes }) => sum + bytes / 1024, 0),
  }));
  const median = (name) => figures.map((each) => each[name]).sort((a, b) => a - b)[figures.length >> 1];
  return Object.entries(FIGURES)
    .flatMap(([name, show]) => (median(name) === undefined ? [] : show(median(name))))
    .join(', ');
}

async function runRow(name, sites) {
  if (rows[name].inProcess) {
    for (const [step, finding] of Object.entries(await rows[name].inProcess()))
      console.log(`${name}, ${step}: ${summary([finding])}`);
    return;
  }
  const { work, floor, tofu, peers = [], simulated, ...settings } = rows[name];
  const siteOf = (contender) => sites.find(({ start }) => start[contender]);
  const scripts = {
    ...(tofu && options.tofu && { OpenTofu: (it) => tofu(it, resolve(options.tofu)) }),
    ...(floor && options.floor && { floor }),
  };
  const contenders = [...['Moorage', ...peers].filter(siteOf), ...Object.keys(scripts)];
  const repeats = floor ? options.repeats : 1;
  const findings = [];
  const cloud = await openCloud(simulated ? undefined : options.cloud);
  try {
    // Contenders take turns, so that a slow minute of the machine's does not fall on one alone.
    for (let round = 0; round < repeats; round++) {
      for (const contender of contenders) {
        const site = siteOf(contender);
        const tell = (step, finding) => {
          const label = `${name}, ${step}, ${contender}`;
          findings.push({ ...finding, label });
          console.log(`${label}: ${summary([finding])}`);
          if (options.routes && finding.requests) console.log(byRoute(finding.requests).join('\n'));
          if (options.timeline && finding.requests)
            console.log(timeline(finding.requests, finding.began).join('\n'));
        };
        const found = await trial({ ...settings, cloud, site, contender, tell }, (it) =>
          site ? work(it, site) : scripts[contender](it),
        );
        for (const [step, finding] of Object.entries(found)) tell(step, finding);
      }
    }
  } finally {
    await cloud.close();
  }
  if (repeats === 1) return;
  for (const [label, all] of groupBy(findings, (each) => each.label))
    console.log(`${label}, median of ${repeats}: ${summary(all)}`);
}

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, ${(totalmem() / 2 ** 30).toFixed(0)} GiB`,
);
const nodeFlags = options.profile
  ? ['--cpu-prof', '--cpu-prof-interval=5000', `--cpu-prof-dir=${resolve(options.profile)}`]
  : [];
const names = command.args.length > 0 ? command.args : Object.keys(rows).filter((name) => !rows[name].isLong);
// An operator that watches every namespace must not find what other rows have left.
for (const together of groupBy(names, (name) => rows[name].everywhere && name).values()) {
  const withPeers = hasPeers && together.some((name) => rows[name].peers);
  const sites = await Promise.all([moorageSite(nodeFlags), ...(withPeers ? [peerSite(options)] : [])]);
  try {
    for (const name of together) await runRow(name, sites);
  } catch (error) {
    if (error !== INTERRUPTED) throw error;
    process.exitCode = 130;
    break;
  } finally {
    await Promise.all(sites.map((site) => site.stop()));
  }
}
