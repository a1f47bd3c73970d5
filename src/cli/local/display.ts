// What `up` and `down` show while they work: a live tree on a terminal, and elsewhere a line for each step.
import { createInterface } from 'node:readline';
import { systemClock } from '../../common/clock.ts';
import type { RootCause } from '../graph/causes.ts';
import { explanationLines } from '../graph/explanation.ts';
import type { Graph } from '../graph/graph.ts';
import { treeLines } from '../graph/text.ts';
import { liveOn } from '../shared/live.ts';
import { terminalOf, type Style, type Terminal } from '../shared/terminal.ts';
import { narrator } from './narrator.ts';

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export class Display {
  readonly #terminal = terminalOf();
  readonly #live = liveOn(this.#terminal);
  #isAsking = false;
  readonly #signal: AbortSignal;
  readonly #narrate: ReturnType<typeof narrator>;

  /** Work that was abandoned may go on for a moment, and is not heard from once the signal aborts. */
  constructor(signal: AbortSignal, goal: 'available' | 'deleted' = 'available') {
    this.#narrate = narrator(goal);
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
  update(graph: Graph, summary: string, causes: readonly RootCause[] = []): void {
    if (this.#isAsking) return;
    if (this.interactive) this.#live.show([...this.#picture(graph, causes), ...this.#wrapped(summary)]);
    else for (const line of this.#narrate(graph, systemClock.elapsed())) this.say(line);
  }

  /** A state worth keeping on the screen, with its causes. */
  conclude(graph: Graph, summary: string, causes: readonly RootCause[] = []): void {
    const gap = this.interactive ? [] : [''];
    this.#live.print([...gap, ...this.#picture(graph, causes), ...this.#wrapped(summary)]);
  }

  /** Lines that stay. */
  show(linesFor: (terminal: Terminal) => string[]): void {
    const lines = linesFor(this.#terminal);
    if (lines.length > 0) this.#live.print([...lines, '']);
  }

  get canAsk(): boolean {
    return process.stdin.isTTY && process.stdout.isTTY;
  }

  /** Only a typed yes is one. Nothing is drawn meanwhile. */
  async ask(question: string): Promise<boolean> {
    this.#isAsking = true;
    this.#live.print([]);
    process.stdout.write(`${this.#terminal.paint(question, 'bold')} [y/N] `);
    const lines = createInterface({ input: process.stdin, terminal: false });
    const { value = '' } = (await lines[Symbol.asyncIterator]().next()) as { value?: string };
    lines.close();
    this.#isAsking = false;
    return /^y(es)?$/i.test(value.trim());
  }

  get interactive(): boolean {
    return this.#terminal.interactive;
  }

  #picture(graph: Graph, causes: readonly RootCause[]): string[] {
    const parts = [treeLines([...graph.values()], this.#terminal), explanationLines(causes, this.#terminal)];
    return parts.flatMap((lines) => (lines.length > 0 ? [...lines, ''] : []));
  }

  #wrapped(text: string, style?: Style): string[] {
    return this.#terminal.wrap(this.#terminal.paint(text, style));
  }
}
