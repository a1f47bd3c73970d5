import { sentenceOf } from '../../causes/index.ts';
import { groupBy } from '../../common/collections.ts';
import type { Style } from '../shared/terminal.ts';
import { labelOf, type Node } from './graph.ts';
import type { State } from './health.ts';

/** How a state is shown: in words, on a terminal, and in a picture. */
export interface Look {
  word: string;
  sign: string;
  style: Style;
  fill: string;
  stroke: string;
}

export const LOOKS: Record<State | 'deleting', Look> = {
  available: { word: 'Available', sign: '✓', style: 'green', fill: '#dafbe1', stroke: '#1a7f37' },
  waiting: { word: 'Waiting', sign: '○', style: 'yellow', fill: '#fff8c5', stroke: '#9a6700' },
  retrying: { word: 'Retrying', sign: '!', style: 'red', fill: '#ffe7d1', stroke: '#bc4c00' },
  failed: { word: 'Failed', sign: '✗', style: 'red', fill: '#ffebe9', stroke: '#cf222e' },
  missing: { word: 'Missing', sign: '?', style: 'red', fill: '#ffffff', stroke: '#cf222e' },
  deleting: { word: 'Deleting', sign: '-', style: 'magenta', fill: '#fbefff', stroke: '#8250df' },
  inert: { word: '', sign: '·', style: 'dim', fill: '#f6f8fa', stroke: '#6e7781' },
};

export function shownStateOf({ state, deleting }: Node): keyof typeof LOOKS {
  return deleting ? 'deleting' : state;
}

export const lookOf = (node: Node): Look => LOOKS[shownStateOf(node)];

/** The message's lines, with those that wait for the same thing made one. */
export function remarksOf({ message, causes }: Node): string[] {
  const waits = causes.flatMap((cause) => (cause.code === 'AwaitsObject' && !cause.child ? cause : []));
  const lines = message?.split('\n').filter(Boolean) ?? [];
  const told = waits.filter((cause) => lines.includes(sentenceOf(cause)));
  const merged = [...groupBy(told, ({ until }) => until)].map(
    ([until, all]) => `Waiting for ${firstFew(all.map(labelOf))} to be ${until}`,
  );
  return [...merged, ...lines.filter((line) => !told.some((cause) => sentenceOf(cause) === line))];
}

export function firstFew(items: readonly string[], most = 3): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
