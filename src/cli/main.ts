#!/usr/bin/env node
// Each command's module only declares it, and imports its code when it runs: the operator must not pay for the others.
import { Command } from 'commander';
import { messageOf } from '../common/log.ts';
import { VERSION } from '../operator/version.ts';
import { doctorCommand, importCommand, orphansCommand, planCommand } from './cloud/commands.ts';
import { completionCommand, wordsToComplete } from './completion/commands.ts';
import { crdsCommand } from './crds.ts';
import { schemasCommand, validateCommand } from './files/commands.ts';
import { treeCommand, whyCommand } from './inspect/commands.ts';
import { downCommand, simulateCommand, upCommand } from './local/commands.ts';
import { migrateCommand } from './migrate/commands.ts';
import { runCommand } from './run.ts';
import { withoutEqualsSigns } from './shared/flags.ts';

const program = new Command('moorage')
  .description('Runs OpenStack declaratively, from Kubernetes objects.')
  .version(VERSION)
  .enablePositionalOptions();

program.addCommand(upCommand());
program.addCommand(downCommand());
program.addCommand(treeCommand());
program.addCommand(whyCommand());
program.addCommand(planCommand());
program.addCommand(validateCommand());
program.addCommand(schemasCommand());
program.addCommand(importCommand());
program.addCommand(orphansCommand());
program.addCommand(doctorCommand());
program.addCommand(migrateCommand());
program.addCommand(simulateCommand());
program.addCommand(runCommand());
program.addCommand(crdsCommand());
program.addCommand(completionCommand());

// A reader such as `head` may close the pipe before we are done. 141 is what a shell reports for SIGPIPE.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 141 : 1));

const words = wordsToComplete(process.argv);
if (words) await (await import('./completion/complete.ts')).printCompletions(program, words);

try {
  await program.parseAsync(withoutEqualsSigns(process.argv));
} catch (error) {
  const { harmlessLines } = await import('./shared/terminal.ts');
  program.error(`error: ${harmlessLines(messageOf(error))}`);
}
