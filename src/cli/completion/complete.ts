// Answers in the protocol of kubectl's own completion: a candidate to a line, and then a directive.
import type { Command, Option } from 'commander';
import { namespaces, type Kind } from '../../kube/objects.ts';
import { listObjects } from '../../kube/verbs.ts';
import { withCluster, type Cluster } from '../shared/cluster.ts';
import type { ClusterFlags } from '../shared/flags.ts';
import { kindNamed, relatedKinds } from '../shared/kinds.ts';

const [FILES, WORDS, UNFINISHED_WORDS] = [':0', ':4', ':6'];
/** The shell hangs until we answer. */
const PATIENCE_MS = 3000;

export async function printCompletions(program: Command, words: readonly string[]): Promise<never> {
  setTimeout(() => process.exit(1), PATIENCE_MS);
  const lines = await completions(program, words).catch(() => [WORDS]);
  process.stdout.write(`${lines.join('\n')}\n`);
  process.exit(0);
}

/** The last word is the one being typed. */
async function completions(command: Command, words: readonly string[]): Promise<string[]> {
  const before = words.slice(0, -1);
  const typed = words.at(-1) ?? '';
  if (command.commands.length > 0 && before.length > 0) {
    const chosen = command.commands.find((each) => each.name() === before[0]);
    return chosen ? completions(chosen, words.slice(1)) : [WORDS];
  }
  const options = command.createHelp().visibleOptions(command);
  const taking = (word?: string) =>
    options.find((it) => it.required && [it.long, it.short].includes(word ?? ''));
  const offer = (all: readonly string[], directive = WORDS) => [
    ...all.filter((it) => it.startsWith(typed)),
    directive,
  ];

  const flags: Record<string, string | undefined> = {};
  const operands: string[] = [];
  const given = before.flatMap((word) => (word.startsWith('-') ? word.split(/=(.*)/s, 2) : word));
  for (const [n, word] of given.entries()) {
    const option = taking(given[n - 1]);
    if (option) flags[option.attributeName()] = word;
    else if (!word.startsWith('-')) operands.push(word);
  }

  const [prefix = '', joined] = /^(--[\w-]+)=/.exec(typed) ?? [];
  const option = taking(joined ?? before.at(-1));
  if (option?.flags.includes('<path>')) return [FILES];
  if (option) return offer((await valuesOf(option, flags)).map((value) => prefix + value));
  if (typed.startsWith('-')) return offer(options.flatMap(({ long }) => long ?? []));
  if (command.commands.length > 0) return offer(command.commands.map((each) => each.name()));

  const [argument] = command.registeredArguments;
  if (argument?.name() !== 'KIND/NAME') return offer(operands.length > 0 ? [] : (argument?.argChoices ?? []));
  return withCluster(flags, async (cluster) => {
    const kinds = await relatedKinds(cluster.client);
    const [operand] = operands;
    if (operand !== undefined) return offer(await namesOf(cluster, kindNamed(kinds, operand)));
    const [word = '', partialName] = typed.split('/');
    if (partialName === undefined)
      return offer(
        kinds.map(({ kind }) => `${kind.toLowerCase()}/`),
        UNFINISHED_WORDS,
      );
    return offer((await namesOf(cluster, kindNamed(kinds, word))).map((each) => `${word}/${each}`));
  });
}

async function valuesOf(option: Option, flags: ClusterFlags): Promise<string[]> {
  if (option.long !== '--namespace') return option.argChoices ?? [];
  return withCluster(flags, (cluster) => namesOf(cluster, namespaces));
}

async function namesOf({ client, namespace }: Cluster, kind: Kind): Promise<string[]> {
  const { items } = await listObjects(client, { ...kind, metadataOnly: true }, { namespace });
  return items.map(({ metadata }) => metadata.name);
}
