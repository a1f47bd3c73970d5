// kubectl's flags. Every command's declaration loads this, so it imports no code of ours.
import { Option, type Command } from 'commander';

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
