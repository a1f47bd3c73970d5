import { Command } from 'commander';
import { outputOption, withClusterFlags } from '../shared/flags.ts';
import type { TreeFlags, WhyFlags } from './flags.ts';

export function treeCommand(): Command {
  return withClusterFlags(new Command('tree'), { allNamespaces: true })
    .description('Show objects with what each owns and needs, and their state.')
    .argument('[KIND/NAME...]', 'where to start: an object, or all of a kind')
    .addOption(outputOption('text', 'json', 'mermaid', 'svg'))
    .option('-w, --watch', 'go on showing it as it changes')
    .action(async (args: string[], flags: TreeFlags) => (await import('./tree.ts')).tree(args, flags));
}

export function whyCommand(): Command {
  return withClusterFlags(new Command('why'))
    .description('Find the root cause of a wait, a failure or a stuck deletion.')
    .argument('<KIND/NAME...>', 'the object')
    .addOption(outputOption('text', 'json'))
    .action(async (args: string[], flags: WhyFlags) => (await import('./why.ts')).why(args, flags));
}
