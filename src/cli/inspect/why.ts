import { processConsole } from '../cloud/access.ts';
import { causesOf } from '../graph/causes.ts';
import { explanationLines } from '../graph/explanation.ts';
import { whyJson } from '../graph/formats.ts';
import { labelOf, type Node } from '../graph/graph.ts';
import { withClusterOrStack } from '../local/stack.ts';
import { harmlessJson } from '../shared/terminal.ts';
import type { ResourceStatus } from '../../resources/envelope.ts';
import { showConsole } from './console.ts';
import type { WhyFlags } from './flags.ts';
import { absence, selected, survey } from './survey.ts';

export function why(args: string[], flags: WhyFlags, io = processConsole()): Promise<void> {
  return withClusterOrStack(flags, io, async (cluster) => {
    const found = await survey(cluster, args);
    if (found.target?.name === undefined) throw new Error(`Say which one, as in ${args.join(' ')}/NAME.`);
    const [node] = selected(found.graph, found.target);
    if (!node) throw new Error(absence(found));

    const causes = causesOf(found.graph, [node], { withWarnings: true });
    const { out } = io;
    if (flags.output === 'json') return out.print([harmlessJson(whyJson(node, causes))]);
    if (causes.length > 0) out.print(explanationLines(causes, out));
    else out.print(allIsWell(node).flatMap((line) => out.wrap(out.paint(line))));
    const machine = causes.find(({ code }) => code === 'NoNode')?.chain.at(-1);
    if (machine && flags.console > 0) await showConsole(cluster, machine, flags, io);
  });
}

function allIsWell(node: Node): string[] {
  if (node.state !== 'available')
    return [`${labelOf(node)} reports no state, and nothing below it is in trouble.`];
  const { drift = [] } = (node.object?.status ?? {}) as ResourceStatus;
  return [
    `${labelOf(node)} is available, and waits for nothing.`,
    ...drift.map(({ field, desired, actual }) => `It has drifted: ${field} is ${actual}, not ${desired}.`),
  ];
}
