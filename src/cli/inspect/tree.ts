import { processConsole } from '../cloud/access.ts';
import { mermaidLines, treeJson } from '../graph/formats.ts';
import type { Graph, Node } from '../graph/graph.ts';
import { followGraph } from '../graph/objects.ts';
import { svgLines } from '../graph/svg.ts';
import { treeLines } from '../graph/text.ts';
import { withClusterOrStack } from '../local/stack.ts';
import { runUntilInterrupted } from '../shared/lifetime.ts';
import { liveOn } from '../shared/live.ts';
import { harmless, harmlessJson, terminalOf, type Terminal } from '../shared/terminal.ts';
import type { TreeFlags } from './flags.ts';
import { absence, selected, survey, warn, type Survey } from './survey.ts';

const FORMATS: Record<TreeFlags['output'], (tops: Node[], terminal: Terminal) => string[]> = {
  text: treeLines,
  json: (tops) => [harmlessJson(treeJson(tops))],
  mermaid: mermaidLines,
  svg: svgLines,
};

export async function tree(args: string[], { output, watch, ...flags }: TreeFlags): Promise<void> {
  if (watch && output !== 'text' && output !== 'json') throw new Error(`--watch cannot redraw -o ${output}.`);
  const terminal = terminalOf();
  await withClusterOrStack(flags, processConsole(), async (cluster, stack) => {
    if (watch && stack?.isAtRest)
      throw new Error(`Nothing changes until it runs: moorage up ${stack.state.flags}`);
    const found = await survey(cluster, args);
    const tops = selected(found.graph, found.target);
    if (tops.length === 0 && found.target?.name !== undefined) throw new Error(absence(found));
    if (watch)
      await runUntilInterrupted({ staysUp: true }, ({ signal }) => follow(found, output, terminal, signal));
    if (tops.length === 0) process.stderr.write(`${harmless(absence(found))}\n`);
    terminal.print(FORMATS[output](tops, terminal));
  });
}

/** On a terminal the text is drawn over. Otherwise each new state follows the last. */
async function follow(found: Survey, output: TreeFlags['output'], terminal: Terminal, signal: AbortSignal) {
  const live = liveOn(terminal);
  const redraws = terminal.interactive && output === 'text';
  let drawn: { graph?: Graph; size?: string; text?: string; trouble?: string } = {};
  function onTrouble(trouble: string) {
    if (trouble === drawn.trouble) return;
    live.print([]);
    warn(`what is shown may be out of date: ${trouble}`);
    drawn = { text: redraws ? undefined : drawn.text, trouble };
  }

  for await (const graph of followGraph(found.source, signal, onTrouble)) {
    const size = `${terminal.width} ${terminal.height}`;
    if (graph === drawn.graph && size === drawn.size) continue;
    const tops = selected(graph, found.target);
    const isEmpty = tops.length === 0 && output === 'text';
    const lines = isEmpty
      ? terminal.wrap(harmless(absence({ ...found, graph })))
      : FORMATS[output](tops, terminal);
    const text = lines.join('\n');
    if (redraws) live.show([...lines, terminal.paint('Ctrl-C stops.', 'dim')]);
    else if (text !== drawn.text) live.print([...lines, '']);
    drawn = { ...drawn, graph, size, text };
  }
  return 0;
}
