import { Command, Option } from 'commander';
import { duration, list } from '../go-flags.ts';
import type { Cluster } from '../shared/cluster.ts';
import { outputOption } from '../shared/flags.ts';
import type { ApplyFlags, CheckFlags, RevertFlags } from './flags.ts';

function subcommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option('--kubeconfig <path>', 'the kubeconfig, in place of KUBECONFIG or ~/.kube/config')
    .option('--context <name>', 'its context, in place of the current one')
    .option('--allow-networks <cidrs>', 'dial these for a Secret, even if loopback or link-local', list);
}

function withOwnerId(command: Command): Command {
  return command.option(
    '--owner-id <id>',
    "Moorage's --owner-id; by default the UID of the namespace kube-system",
  );
}

function changing(command: Command): Command {
  const timeout = new Option('--timeout <duration>', 'how long each step waits at most');
  return command
    .option('--directory <path>', 'where the copy is kept, in place of a folder under ~/.local/state/moorage')
    .option('--force', 'go on although the check finds something in the way')
    .addOption(timeout.argParser(duration).default(duration('20m'), '20m'));
}

async function run<Flags extends CheckFlags>(
  flags: Flags,
  command: (cluster: Cluster, flags: Flags) => Promise<number>,
) {
  const { withCluster } = await import('../shared/cluster.ts');
  process.exitCode = await withCluster(flags, (cluster) => command(cluster, flags));
}

export function migrateCommand(): Command {
  const check = withOwnerId(
    subcommand('check', 'Say what the switch would do, and what stands in its way. It changes nothing.'),
  )
    .addOption(outputOption('text', 'json'))
    .action(async (flags: CheckFlags) => run(flags, (await import('./check.ts')).check));
  const apply = changing(
    withOwnerId(subcommand('apply', 'Save a copy, stop ORC and CAPO, and let Moorage take over.')),
  )
    .option('--image <image>', "install Moorage with this image, and the peers' flags")
    .addOption(
      new Option('--no-install', 'wait for you to install it, as with Helm or clusterctl').conflicts('image'),
    )
    .action(async (flags: ApplyFlags) => {
      if (flags.install && !flags.image) {
        throw new Error(
          'Give --image, or --no-install to install Moorage yourself when the command says so.',
        );
      }
      await run(flags, (await import('./apply.ts')).apply);
    });
  const revert = changing(subcommand('revert', 'Stop Moorage, and hand the objects back.')).action(
    async (flags: RevertFlags) => run(flags, (await import('./revert.ts')).revert),
  );
  return new Command('migrate')
    .description('Switch from ORC and CAPO to Moorage, or back. Each step can be interrupted and run again.')
    .addCommand(check)
    .addCommand(apply)
    .addCommand(revert);
}
