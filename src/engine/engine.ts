import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { backoff } from '../common/clock.ts';
import { ensure } from '../common/collections.ts';
import { Limiters } from '../common/limiter.ts';
import { Mutex } from '../common/mutex.ts';
import { Reader } from '../common/topics.ts';
import { eventRecorder } from '../kube/events.ts';
import type { InformerOptions } from '../kube/informer.ts';
import type { Kind, KubeObject } from '../kube/objects.ts';
import { Backpressure } from './backpressure.ts';
import { Caches } from './cache.ts';
import { RunContext, type Surroundings } from './context.ts';
import type { Controller } from './controller.ts';
import { done, outcomeOf, Superseded, type Outcome } from './outcome.ts';
import { StartUp } from './start-up.ts';

export interface EngineOptions extends Omit<InformerOptions, 'signal'> {
  controllers: readonly Controller[];
  /** The first and the longest delay before a failed run is tried again. */
  retryMs?: { first: number; longest: number };
  /** Wraps every run, for metrics and traces. */
  around?(controller: Controller, object: KubeObject, run: () => Promise<Outcome>): Promise<Outcome>;
}

/** One controller's business with one object. At most one run of it is under way. */
interface Task {
  controller: Controller;
  key: string;
  reader: Reader;
  state: 'idle' | 'queued' | 'running' | 'running, and due again';
  failures: number;
  /** Runs in a row that ended by waiting, and may have had what they wait for already. */
  doubts: number;
  /** After a failure, news of what it read waits until then. */
  restsUntil: number;
  cancelTimer?: () => void;
}

/** Runs wait on gathered requests, so a lane must admit enough of them to fill a batch. */
const RUNS_PER_LANE = 256;
const RETRY_MS = { first: 500, longest: 60_000 };
/** Failing runs write, and so can wake one another. This keeps that from becoming a hot loop. */
const REST_MS = { first: 10, longest: 2000 };

/** Runs each controller for each of its objects, and again whenever something that it read changes. */
export class Engine {
  readonly caches: Caches;
  readonly #options: EngineOptions;
  readonly #around: Surroundings;
  readonly #stopping = new AbortController();
  readonly #tasks = new Map<Controller, Map<string, Task>>();
  readonly #lanes = new Limiters(RUNS_PER_LANE);
  readonly #startUp: StartUp;
  readonly #backpressure: Backpressure;
  readonly #underWay = new Set<Promise<void>>();

  constructor(options: EngineOptions) {
    const { client, clock, log, controllers } = options;
    const { signal } = this.#stopping;
    setMaxListeners(0, signal);
    this.#options = options;
    this.caches = new Caches({ ...options, signal });
    const recordEvent = eventRecorder(client, clock, log);
    this.#backpressure = new Backpressure(client);
    this.#startUp = new StartUp(clock);
    this.#around = {
      client: this.#backpressure.client,
      caches: this.caches,
      clock,
      log,
      signal,
      recordEvent,
      edits: new Mutex(),
    };
    for (const controller of controllers) this.#follow(controller);
  }

  /** Runs that are queued or under way. */
  get backlog(): number {
    return this.#underWay.size;
  }

  /** The objects of each kind whose status a controller writes. */
  objects(): [Kind, KubeObject[]][] {
    const owners = this.#options.controllers.filter(({ writesStatus }) => writesStatus);
    return owners.map((owner) => [
      owner.kind,
      [...this.caches.of(owner.kind).informer.all()].filter((object) => selects(owner, object)),
    ]);
  }

  /** Resolves once every controller has seen all its objects. Rejects while a kind cannot be listed. */
  async synced(): Promise<void> {
    await Promise.all(this.#options.controllers.map(({ kind }) => this.caches.of(kind).informer.synced()));
  }

  /** From this call on nothing is written to Kubernetes. Resolves when the runs under way have ended. */
  async stop(): Promise<void> {
    this.#stopping.abort(new Superseded());
    for (const tasks of this.#tasks.values()) for (const task of tasks.values()) task.cancelTimer?.();
    await Promise.all(this.#underWay);
  }

  #follow(controller: Controller): void {
    const tasks = ensure(this.#tasks, controller, () => new Map<string, Task>());
    const { informer } = this.caches.of(controller.kind);
    const { finalizer } = controller;
    if (finalizer) {
      informer.dropped.keep({
        finalizer: finalizer.name,
        selects: (object) => selects(controller, object),
        hasMade: (object) => finalizer.hasMade(object),
      });
    }
    informer.onChange(({ key, after, initial }) => {
      if (!tasks.has(key) && !(after && selects(controller, after))) return;
      const task: Task = ensure(tasks, key, () => ({
        controller,
        key,
        reader: new Reader(() => this.#hear(task)),
        state: 'idle',
        failures: 0,
        doubts: 0,
        restsUntil: -Infinity,
      }));
      // A run's own writes come by here too. It looks for others' when it ends.
      if (task.state === 'idle') this.#wake(task, initial ? 'initial' : 'changed');
    });
  }

  /** Something that the task read has changed. */
  #hear(task: Task): void {
    const rest = task.restsUntil - this.#options.clock.elapsed();
    if (task.state === 'idle' && rest > 0) this.#wakeAfter(task, rest);
    else this.#wake(task);
  }

  #wakeAfter(task: Task, ms: number): void {
    task.cancelTimer?.();
    if (ms === Infinity || this.#stopping.signal.aborted) return;
    task.cancelTimer = this.#options.clock.after(ms, () => this.#wake(task));
  }

  /** Turns alternate between causes, so that a new object does not wait for a whole restart. */
  #wake(task: Task, cause: 'initial' | 'changed' | 'woken' = 'woken'): void {
    // Work in the background may outlive its object.
    if (this.#tasks.get(task.controller)?.get(task.key) !== task) return;
    if (task.state === 'running') task.state = 'running, and due again';
    if (task.state !== 'idle' || this.#stopping.signal.aborted) return;
    task.state = 'queued';
    task.cancelTimer?.();
    const object = this.#objectOf(task);
    const namespace = object?.metadata.namespace ?? '';
    const lane = object && task.controller.lane?.(object);
    const laneKey = `${namespace} ${lane}`;
    const work = () => this.#backpressure.untilRoom(namespace, lane, cause).then(() => this.#run(task));
    const start = () =>
      cause === 'initial' ? this.#startUp.run(`${namespace} ${task.controller.name}`, laneKey, work) : work();
    const run = this.#lanes.run(laneKey, cause, start).finally(() => this.#underWay.delete(run));
    this.#underWay.add(run);
  }

  async #run(task: Task): Promise<void> {
    // Lets a burst of changes arrive as one, and keeps runs that need no I/O from starving those that do.
    await setImmediate();
    const { controller, reader } = task;
    const object = this.#objectOf(task);
    if (!object || !selects(controller, object) || this.#stopping.signal.aborted) {
      reader.close();
      this.#tasks.get(controller)?.delete(task.key);
      return;
    }
    task.state = 'running';
    reader.beginRun();
    const ctx = new RunContext(controller, object, reader, this.#around);
    const reconcile = () => attempt(controller, ctx);
    const outcome = await (this.#options.around?.(controller, object, reconcile) ?? reconcile());
    reader.endRun();
    this.#planNext(task, ctx, outcome);
  }

  #planNext(task: Task, ctx: RunContext, outcome: Outcome): void {
    const changed = this.#objectOf(task)?.metadata.resourceVersion !== ctx.self.metadata.resourceVersion;
    const heard = task.state === 'running, and due again';
    task.state = 'idle';
    task.failures = outcome.state === 'failed' ? task.failures + 1 : 0;
    task.doubts = outcome.state === 'waiting' && task.reader.outdated ? task.doubts + 1 : 0;
    task.restsUntil = -Infinity;
    if (this.#stopping.signal.aborted) return;

    const { clock, retryMs = RETRY_MS } = this.#options;
    let delay = ctx.afterMs;
    // It backs off, since a run that changes something each time would never rest.
    if (task.doubts > 0) delay = Math.min(delay, backoff(task.doubts, REST_MS.first, retryMs.longest));
    if (outcome.state === 'failed') {
      const waitOf = ({ first, longest }: typeof RETRY_MS) => backoff(task.failures, first, longest);
      ctx.log.warn({ reason: outcome.reason, retry: outcome.retry }, outcome.message);
      task.restsUntil = clock.elapsed() + waitOf(REST_MS);
      if (outcome.retry) delay = Math.max(waitOf(retryMs), outcome.notBeforeMs ?? 0);
    }
    if (changed || ctx.sawForeignChange) this.#wake(task);
    else if (heard) this.#hear(task);
    else this.#wakeAfter(task, delay);
  }

  #objectOf({ controller, key }: Task): KubeObject | undefined {
    return this.caches.of(controller.kind).informer.get(key);
  }
}

function selects(controller: Controller, object: KubeObject): boolean {
  return controller.selects?.(object) ?? true;
}

async function attempt(controller: Controller, ctx: RunContext): Promise<Outcome> {
  const { resourceVersion } = ctx.self.metadata;
  try {
    return await controller.reconcile(ctx);
  } catch (error) {
    if (!(error instanceof Superseded)) return outcomeOf(error);
    // If no newer version came with it, the object is gone, and the watch will say so.
    ctx.sawForeignChange = ctx.self.metadata.resourceVersion !== resourceVersion;
    return done;
  }
}
