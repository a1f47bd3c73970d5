// The commands that need no cluster and no cloud.
import { Command } from 'commander';
import { outputOption, withFileFlags } from '../shared/flags.ts';
import type { ValidateFlags } from './validate.ts';

export function validateCommand(): Command {
  return withFileFlags(new Command('validate'), { required: true })
    .description('Check manifests, with no cluster and no cloud. Exits 1 if there is an error.')
    .option('--partial', 'let references name objects that are not in these files')
    .addOption(outputOption('text', 'json'))
    .action(
      async (flags: ValidateFlags) =>
        void (process.exitCode = await (await import('./validate.ts')).validate(flags)),
    );
}

export function schemasCommand(): Command {
  return new Command('schemas')
    .description('Write the JSON Schemas that editors and kubeconform read.')
    .argument('[folder]', 'where to write them', 'schemas')
    .action(async (folder: string) => (await import('./schemas.ts')).writeSchemas(folder));
}
