import { Command, Option } from 'commander';
import type { Pace } from '../../simulator/index.ts';
import { count, duration, list } from '../go-flags.ts';
import { stackOption, withChangeFlags, withFileFlags } from '../shared/flags.ts';
import type { DownFlags, SimulateFlags, UpFlags } from './flags.ts';

const YES = 'do not ask before deleting or interrupting anything';

const timeout = (help: string) =>
  new Option('--timeout <duration>', help).argParser(duration).default(duration('20m'), '20m');

export function upCommand(): Command {
  return withChangeFlags(withFileFlags(new Command('up')))
    .description('Build what the manifests describe, with no cluster: run Kubernetes and the operator here.')
    .option('--os-cloud <name>', 'an entry of your clouds.yaml, in place of the simulator')
    .option(
      '--exit-when-ready',
      'exit 0 when every object is available, or 1 with the cause when one will not be',
    )
    .option('-y, --yes', YES)
    .addOption(timeout('how long --exit-when-ready waits at most'))
    .action(async (flags: UpFlags) => (await import('./up.ts')).up(flags));
}

export function downCommand(): Command {
  return new Command('down')
    .description('Delete what `up` made in a real cloud.')
    .option('--os-cloud <name>', 'which cloud, if `up` has built in several')
    .addOption(stackOption())
    .option('-y, --yes', YES)
    .addOption(timeout('how long to wait at most'))
    .action(async (flags: DownFlags) => (await import('./down.ts')).down(flags));
}

export function simulateCommand(): Command {
  const paces: Pace[] = ['instant', 'demo', 'realistic'];
  return new Command('simulate')
    .description('Serve a simulated OpenStack on loopback, and write a clouds.yaml for it.')
    .option('--port <port>', 'the port, in place of any free one', count)
    .option('--clouds-file <path>', 'where to write clouds.yaml, in place of a temporary folder')
    .addOption(new Option('--pace <pace>', 'how long its work takes').choices(paces).default('demo'))
    .option('--profile <name>', 'a way in which the cloud differs, such as tight-quotas; repeatable', list)
    .action(async (flags: SimulateFlags) => (await import('./simulate.ts')).simulate(flags));
}
