import type { Log } from '../common/log.ts';
import { sameJson } from '../common/json.ts';
import type { Engine } from '../engine/engine.ts';
import type { Clouds } from '../openstack/clouds.ts';
import type { Controllers } from './controllers.ts';

/** Runs the controllers for exactly as long as this replica leads and nothing stands in the way. */
export class Duty {
  readonly #start: () => Controllers;
  readonly #log: Log;
  #leading = false;
  #objections: readonly string[] = [];
  #controllers: Controllers | undefined;
  #stopped: Promise<unknown> = Promise.resolve();

  constructor(start: () => Controllers, log: Log) {
    this.#start = start;
    this.#log = log;
  }

  get leading(): boolean {
    return this.#leading;
  }

  set leading(leading: boolean) {
    this.#leading = leading;
    this.#reconsider();
  }

  get objections(): readonly string[] {
    return this.#objections;
  }

  set objections(objections: readonly string[]) {
    if (sameJson(objections, this.#objections)) return;
    this.#objections = objections;
    for (const objection of objections) this.#log.error({}, `refusing to act: ${objection}`);
    this.#reconsider();
  }

  get engine(): Engine | undefined {
    return this.#controllers?.engine;
  }

  get clouds(): Clouds | undefined {
    return this.#controllers?.clouds;
  }

  /** For people: what this replica is doing, and why. */
  get summary(): string[] {
    if (this.#objections.length > 0)
      return this.#objections.map((objection) => `refusing to act: ${objection}`);
    return [this.#leading ? 'acting' : 'standing by for the Lease'];
  }

  /** Nothing is sent from this call on. Resolves when the runs under way have ended. */
  async end(): Promise<void> {
    this.leading = false;
    await this.#stopped;
  }

  #reconsider(): void {
    const running = this.#controllers;
    const due = this.#leading && this.#objections.length === 0;
    if (due === (running !== undefined)) return;
    this.#log.info({}, due ? 'starting the controllers' : 'stopping the controllers');
    this.#controllers = due ? this.#start() : undefined;
    this.#stopped = Promise.all([this.#stopped, running?.stop()]);
  }
}
