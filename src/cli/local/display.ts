// What `up` and `down` show while they work: a live tree on a terminal, and elsewhere a line for each step.
import type { Cause } from '../graph/causes.ts';
import { explanationLines } from '../graph/explanation.ts';
import { labelOf, type Graph, type Node } from '../graph/graph.ts';
import { treeLines } from '../graph/text.ts';
import { liveOn } from '../shared/live.ts';
import { terminalOf, type Style } from '../shared/terminal.ts';

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export class Display {
  readonly #terminal = terminalOf();
  readonly #live = liveOn(this.#terminal);
  readonly #signal: AbortSignal;
  /** The objects as they were last told of. */
  #told = new Map<string, Node>();

  /** Work that was abandoned may go on for a moment, and is not heard from once the signal aborts. */
  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  say(text: string, style?: Style): void {
    this.#live.print(this.#wrapped(text, style));
  }

  /** On one line however long, so that it can be copied. */
  command(text: string): void {
    this.#live.print(['', `  ${this.#terminal.paint(text, 'bold')}`, '']);
  }

  progress = (text: string): void => {
    if (this.#signal.aborted) return;
    if (this.interactive) this.#live.show(this.#wrapped(`${text}…`, 'dim'));
    else this.say(text);
  };

  /** The state of the work, in place of the last. */
  update(graph: Graph, summary: string, causes: readonly Cause[] = []): void {
    if (this.interactive)
      return this.#live.show([...this.#picture(graph, causes), ...this.#wrapped(summary)]);
    const objects = new Map([...graph].filter(([, { object }]) => object));
    for (const [key, node] of this.#told) if (!objects.has(key)) this.say(`${labelOf(node)} is deleted`);
    for (const [key, node] of objects) {
      if (node.state === this.#told.get(key)?.state) continue;
      if (node.state === 'available') this.say(`${labelOf(node)} is available`);
      else if (node.state === 'failed' || node.state === 'retrying') {
        this.say(
          `${labelOf(node)} ${node.state === 'failed' ? 'failed' : 'will retry'}: ${node.message?.split('\n')[0]}`,
        );
      }
    }
    this.#told = objects;
  }

  /** A state worth keeping on the screen, with its causes. */
  conclude(graph: Graph, summary: string, causes: readonly Cause[] = []): void {
    const gap = this.interactive ? [] : [''];
    this.#live.print([...gap, ...this.#picture(graph, causes), ...(summary ? this.#wrapped(summary) : [])]);
  }

  get interactive(): boolean {
    return this.#terminal.interactive;
  }

  #picture(graph: Graph, causes: readonly Cause[]): string[] {
    const parts = [treeLines([...graph.values()], this.#terminal), explanationLines(causes, this.#terminal)];
    return parts.flatMap((lines) => (lines.length > 0 ? [...lines, ''] : []));
  }

  #wrapped(text: string, style?: Style): string[] {
    return this.#terminal.wrap(this.#terminal.paint(text, style));
  }
}
