// The commands that ask the cloud. None of them changes it, or the cluster.
import { Command, Option } from 'commander';
import { list } from '../go-flags.ts';
import { outputOption, withChangeFlags, withClusterFlags, withFileFlags } from '../shared/flags.ts';
import type { CloudFlags, ImportFlags, PlanFlags } from './flags.ts';

function cloudCommand(name: string, description: string, { allNamespaces = true } = {}): Command {
  return withClusterFlags(new Command(name), { allNamespaces })
    .description(description)
    .option('--os-cloud <name>', "an entry of your clouds.yaml, in place of the objects' Secrets")
    .option('--owner-id <id>', "the operator's --owner-id; by default the UID of the namespace kube-system")
    .option('--allow-networks <cidrs>', 'dial these for a Secret, even if loopback or link-local', list)
    .addOption(outputOption('text', 'json'));
}

const exitWith = (code: number) => void (process.exitCode = code);

export function planCommand(): Command {
  const description =
    'Show what applying manifests would do. Exits 0 for no change, 2 for changes, 1 for an error.';
  return withFileFlags(withChangeFlags(cloudCommand('plan', description, { allNamespaces: false })), {
    required: true,
  }).action(async (flags: PlanFlags) => exitWith(await (await import('./plan/command.ts')).plan(flags)));
}

export function importCommand(): Command {
  return new Command('import')
    .description("Print manifests for a project's existing resources.")
    .option(
      '--os-cloud <name>',
      'the entry of your clouds.yaml that leads to the project; by default OS_CLOUD',
    )
    .option(
      '--secret <name>',
      'the Secret in which the objects will find their credentials',
      'openstack-clouds',
    )
    .option(
      '--cloud-name <name>',
      "the entry of that Secret's clouds.yaml; by default the same as --os-cloud",
    )
    .option('--adopt', 'write managed objects that take the resources over, in place of unmanaged ones')
    .addOption(
      new Option(
        '--from-state <file>',
        'adopt just what a Terraform or OpenTofu state has; - for standard input',
      ).conflicts('kind'),
    )
    .option('--removed-to <file>', 'write the `removed` blocks to this new file, in place of standard error')
    .option('--kind <kind>', 'only this kind; may be repeated', list)
    .option('-n, --namespace <name>', 'a namespace to write into each object')
    .addOption(outputOption('yaml', 'json'))
    .action(async (flags: ImportFlags) => exitWith(await (await import('./import.ts')).importProject(flags)));
}

export function orphansCommand(): Command {
  return cloudCommand(
    'orphans',
    "List the resources that have this installation's mark and no object.",
  ).action(async (flags: CloudFlags) => exitWith(await (await import('./orphans.ts')).orphans(flags)));
}

export function doctorCommand(): Command {
  return cloudCommand(
    'doctor',
    'Check the cloud and the installation, and say what this cloud cannot give.',
  ).action(async (flags: CloudFlags) => exitWith(await (await import('./doctor/index.ts')).doctor(flags)));
}
