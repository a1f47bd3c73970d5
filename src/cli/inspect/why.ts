import { causesOf } from '../graph/causes.ts';
import { explanationLines } from '../graph/explanation.ts';
import { whyJson } from '../graph/formats.ts';
import { labelOf, type Node } from '../graph/graph.ts';
import { withCluster } from '../shared/cluster.ts';
import { harmlessJson, terminalOf } from '../shared/terminal.ts';
import type { ResourceStatus } from '../../resources/envelope.ts';
import type { WhyFlags } from './flags.ts';
import { absence, selected, survey } from './survey.ts';

export async function why(args: string[], flags: WhyFlags): Promise<void> {
  const found = await withCluster(flags, (cluster) => survey(cluster, args));
  if (found.target?.name === undefined) throw new Error(`Say which one, as in ${args.join(' ')}/NAME.`);
  const [node] = selected(found.graph, found.target);
  if (!node) throw new Error(absence(found));

  const causes = causesOf(found.graph, [node]);
  const terminal = terminalOf();
  if (flags.output === 'json') terminal.print([harmlessJson(whyJson(node, causes))]);
  else if (causes.length > 0) terminal.print(explanationLines(causes, terminal));
  else terminal.print(allIsWell(node).flatMap((line) => terminal.wrap(terminal.paint(line))));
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
