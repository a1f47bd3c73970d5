import type { Style } from '../shared/terminal.ts';
import type { Node } from './graph.ts';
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
export function remarksOf({ message }: Node): string[] {
  const remarks: string[] = [];
  const awaited = new Map<string, string[]>();
  for (const line of message?.split('\n').filter(Boolean) ?? []) {
    const [, what, until] = /^Waiting for (\w+\/.+) to be (ready|created|deleted)$/.exec(line) ?? [];
    if (what && until) awaited.set(until, [...(awaited.get(until) ?? []), what]);
    else remarks.push(line);
  }
  return [...[...awaited].map(([until, all]) => `Waiting for ${firstFew(all)} to be ${until}`), ...remarks];
}

export function firstFew(items: readonly string[], most = 3): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
