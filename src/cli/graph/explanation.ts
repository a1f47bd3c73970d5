import { groupBy } from '../../common/collections.ts';
import type { Terminal } from '../shared/terminal.ts';
import type { RootCause } from './causes.ts';
import { labelOf } from './graph.ts';
import { firstFew } from './looks.ts';
import { rowPainter } from './text.ts';

const MOST_CAUSES = 3;

/** What needs somebody's attention, or if nothing does, what is under way. */
export function worthTelling(causes: readonly RootCause[]): readonly RootCause[] {
  const troubles = causes.filter(({ outlook }) => outlook !== 'working');
  return troubles.length > 0 ? troubles : causes;
}

/** For each cause: the chain of objects, the message, and what to do. One message on many objects is told once. */
export function explanationLines(causes: readonly RootCause[], terminal: Terminal): string[] {
  const groups = [...groupBy(worthTelling(causes), ({ summary }) => summary).values()];
  const blocks = groups
    .slice(0, MOST_CAUSES)
    .flatMap(([cause, ...alike]) => (cause ? [block(cause, alike, terminal)] : []));
  const more = groups.length - MOST_CAUSES;
  if (more > 0)
    blocks.push(terminal.wrap(`There ${more > 1 ? `are ${more} more causes` : 'is 1 more cause'}.`));
  return blocks.flatMap((lines, n) => (n > 0 ? ['', ...lines] : lines));
}

function block(
  { chain, summary, requestId, next }: RootCause,
  alike: RootCause[],
  terminal: Terminal,
): string[] {
  const rows = chain.map((node, depth) => ({
    node: { ...node, message: undefined, addresses: [] },
    lasts: Array.from({ length: depth }, () => true),
    repeat: false,
    hasChildren: depth < chain.length - 1,
  }));
  const field = (name: string, text = '') =>
    text
      .split('\n')
      .flatMap((line, n) =>
        line
          ? terminal.wrap(terminal.paint(line), terminal.paint((n > 0 ? '' : name).padEnd(9), 'bold'))
          : [],
      );
  return [
    ...rows.flatMap(rowPainter(rows, terminal)),
    ...field('Cause:', summary),
    ...field('Request:', requestId),
    ...field('Also on:', firstFew(alike.flatMap((cause) => cause.chain.slice(-1).map(labelOf)))),
    ...field('Next:', next),
  ];
}
