// kubectl's flags. Every command's declaration loads this, so it imports no code of ours.
import { InvalidArgumentError, Option, type Command } from 'commander';

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  allNamespaces?: boolean;
}

export interface FileFlags {
  filename?: string[];
  recursive?: boolean;
}

/** Which of the stacks that `up` keeps. */
export interface StackFlags {
  osCloud?: string;
  name?: string;
}

export interface ChangeFlags extends StackFlags {
  prune?: boolean;
  replace?: string[];
}

export const DEFAULT_STACK = 'default';

export function stackOption(): Option {
  return new Option('--name <stack>', 'which stack of `up`, where a cloud has several').argParser((text) => {
    if (/^[a-z\d][a-z\d-]{0,62}$/i.test(text)) return text.toLowerCase();
    throw new InvalidArgumentError('Give up to 63 letters, digits and hyphens.');
  });
}

export function withChangeFlags(command: Command): Command {
  return command
    .addOption(stackOption())
    .option('--prune', 'delete what `up` applied from files that no longer have it')
    .option(
      '--replace <KIND/NAME>',
      'make this resource anew; repeatable',
      (target, earlier: string[] | undefined) => [...(earlier ?? []), target],
    );
}

export function withClusterFlags(command: Command, { allNamespaces = false } = {}): Command {
  command
    .option('--kubeconfig <path>', 'the kubeconfig, in place of KUBECONFIG or ~/.kube/config')
    .option('--context <name>', 'its context, in place of the current one')
    .option('-n, --namespace <name>', "the namespace, in place of the context's");
  return allNamespaces ? command.option('-A, --all-namespaces', 'look in every namespace') : command;
}

export function withFileFlags(command: Command, { required = false } = {}): Command {
  const files = new Option('-f, --filename <path>', 'a file, a folder, or - for standard input; repeatable')
    .argParser((path, earlier: string[] | undefined) => [...(earlier ?? []), path])
    .makeOptionMandatory(required);
  return command.addOption(files).option('-R, --recursive', 'read the folders within folders too');
}

/** The first format is the default. */
export function outputOption(...formats: string[]): Option {
  return new Option('-o, --output <format>', 'how to print it').choices(formats).default(formats[0]);
}

/** kubectl also takes `-n=demo` and `-o=json`, where commander would keep the sign in the value. */
export function withoutEqualsSigns(args: readonly string[]): string[] {
  return args.flatMap((arg) => (/^-[fno]=/.test(arg) ? [arg.slice(0, 2), arg.slice(3)] : arg));
}
