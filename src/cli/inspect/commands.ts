import { Command, InvalidArgumentError } from 'commander';
import { list } from '../go-flags.ts';
import { outputOption, stackOption, withClusterFlags } from '../shared/flags.ts';
import type { TreeFlags, WhyFlags } from './flags.ts';

export function treeCommand(): Command {
  return withClusterFlags(new Command('tree'), { allNamespaces: true })
    .description('Show objects with what each owns and needs, and their state.')
    .argument('[KIND/NAME...]', 'where to start: an object, or all of a kind')
    .addOption(outputOption('text', 'json', 'mermaid', 'svg'))
    .option('--os-cloud <name>', 'without a cluster: which cloud, if `up` has built in several')
    .addOption(stackOption())
    .option('-w, --watch', 'go on showing it as it changes')
    .action(async (args: string[], flags: TreeFlags) => (await import('./tree.ts')).tree(args, flags));
}

function count(text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError('Give a number of lines, or 0 for none.');
  return Number(text);
}

export function whyCommand(): Command {
  return withClusterFlags(new Command('why'))
    .description('Find the root cause of a wait, a failure or a stuck deletion.')
    .argument('<KIND/NAME...>', 'the object')
    .addOption(outputOption('text', 'json'))
    .option('--console <lines>', 'how much to show of the console of a machine that has no Node', count, 20)
    .option('--os-cloud <name>', "an entry of your clouds.yaml, in place of that machine's Secret")
    .addOption(stackOption())
    .option('--allow-networks <cidrs>', 'dial these for a Secret, even if loopback or link-local', list)
    .action(async (args: string[], flags: WhyFlags) => (await import('./why.ts')).why(args, flags));
}
