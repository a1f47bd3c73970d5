// Runs the operator's own controllers over a copy of the cluster, until nothing more would happen.
import { composition } from '../../../clusterapi/family/composition.ts';
import { providerControllers } from '../../../clusterapi/index.ts';
import { systemClock } from '../../../common/clock.ts';
import { ensure } from '../../../common/collections.ts';
import { Mutex } from '../../../common/mutex.ts';
import { Reader } from '../../../common/topics.ts';
import { nameOf } from '../../../engine/cache.ts';
import type { Context, Controller } from '../../../engine/controller.ts';
import { done, waiting, type Outcome } from '../../../engine/outcome.ts';
import { isDeleting, withMetadata, type Kind } from '../../../kube/objects.ts';
import { Clouds } from '../../../openstack/clouds.ts';
import type { Resource } from '../../../openstack/collection.ts';
import type { Connector } from '../../../openstack/connection/index.ts';
import { floatingIps } from '../../../openstack/services/floating-ips.ts';
import type { ResourceObject } from '../../../resources/envelope.ts';
import { cloudOutcomeOf } from '../../../resources/failures.ts';
import { resourceKinds } from '../../../resources/index.ts';
import type { ResourceKind } from '../../../resources/kind.ts';
import { foresee, standIn, UNKNOWN, type Forecast } from '../../../resources/lifecycle/foresee.ts';
import { Run, type LifecycleOptions } from '../../../resources/lifecycle/run.ts';
import { OWNERSHIP } from '../../../resources/ownership.ts';
import { SYNC_PERIOD_MS } from '../../../operator/controllers.ts';
import { poolsBehind } from './cluster-api.ts';
import type { Slot, Specced, ClusterCopy } from './cluster-copy.ts';

/** Far more than the longest chain, from a cluster's network through 32 subnets to a machine's pool member. */
const MAX_ROUNDS = 300;

export interface DryRunOptions {
  copy: ClusterCopy;
  connect: Connector;
  ownerId: string;
  /** Stands between a controller and its context. */
  adapt(ctx: Context): Context;
}

export class DryRun {
  /** What would become of each object that a controller has run on. */
  readonly forecasts = new Map<Slot, Forecast>();
  readonly #options: DryRunOptions;
  readonly #lifecycle: LifecycleOptions;
  readonly #parents: Controller[];
  readonly #readers = new Map<Slot, Reader>();
  readonly #due = new Set<Slot>();
  readonly #claims = new Mutex();
  readonly #supposed = new Map<object, Map<string, Resource>>();

  constructor(options: DryRunOptions) {
    const { connect, ownerId, copy } = options;
    const supposed = {
      get: (source: object, key: string) =>
        this.#supposed.get(source)?.get(key) ?? this.#atAddress(key) ?? byProduct(source, key),
      all: (source: object) => [...(this.#supposed.get(source)?.values() ?? [])],
    };
    const clouds = new Clouds({ connect, clock: systemClock, observePeriodMs: 0, supposed });
    this.#options = options;
    this.#lifecycle = {
      kinds: resourceKinds,
      clouds,
      ownerId,
      defaultResyncMs: 0,
      lateReplyMs: 0,
      composition,
    };
    this.#parents = providerControllers({ clouds, syncPeriodMs: SYNC_PERIOD_MS });
    copy.onChild = (slot) => this.enqueue(slot);
  }

  enqueue(slot: Slot): void {
    if (this.#readers.has(slot)) return;
    this.#readers.set(slot, new Reader(() => this.#due.add(slot)));
    this.#due.add(slot);
  }

  async settle(onProgress?: (done: number, all: number) => void): Promise<void> {
    for (let round = 0; this.#due.size > 0; round++) {
      if (round === MAX_ROUNDS) throw new Error('The plan does not come to rest.');
      const foreseen = [...this.forecasts.values()].filter(({ outcome }) => outcome.state !== 'waiting');
      onProgress?.(foreseen.length, this.#readers.size);
      // A parent acts on what its children have become, not on what they were a moment ago.
      const resources = [...this.#due].filter(resourceKindOf);
      const turn = resources.length > 0 ? resources : [...this.#due];
      for (const slot of turn) this.#due.delete(slot);
      await Promise.all(turn.map((slot) => this.#run(slot)));
    }
  }

  /** For finding out about an object as its controller would. */
  surroundingsOf(kind: Kind, object: Specced): { ctx: Context; clouds: Clouds } {
    const ctx = this.#options.copy.contextOf(kind, object, new Reader(() => {}));
    return { ctx: this.#options.adapt(ctx), clouds: this.#lifecycle.clouds };
  }

  close(): void {
    this.#lifecycle.clouds.close();
  }

  async #run(slot: Slot): Promise<void> {
    const { copy } = this.#options;
    const { object } = slot;
    const reader = this.#readers.get(slot);
    const kind = resourceKindOf(slot);
    const parent = this.#parents.find((controller) => nameOf(controller.kind) === nameOf(slot.kind));
    for (const pool of await poolsBehind(copy, slot)) this.enqueue(pool);
    if (!reader || !(kind ?? parent)) return;
    copy.follow(slot, reader);
    if (!object) return void this.forecasts.delete(slot);
    const ctx = this.#options.adapt(
      copy.contextOf(slot.kind, kind ? asStored(slot, object) : object, reader),
    );
    const only = (outcome: Outcome): Forecast => ({ changes: [], drift: [], takes: [], outcome });
    const forecast = async () => {
      if (isDeleting(object)) return only(waiting([{ code: 'Unclassified', said: 'It is being deleted' }]));
      if (await composition.isPaused(ctx as Context<ResourceObject>))
        return only(waiting([{ code: 'Unclassified', said: 'It is paused' }]));
      if (!kind)
        return only(parent && (parent.selects?.(object) ?? true) ? await parent.reconcile(ctx) : done);
      const run = new Run(kind, ctx as Context<ResourceObject>, this.#lifecycle, this.#claims);
      return foresee(run, (collection, resource) => this.#suppose(collection, resource));
    };
    const now = await forecast().catch((error: unknown) => only(cloudOutcomeOf(error)));
    // A relation is known by its ends, so a second run finds the one that the first supposed.
    const { gains, takes = [], resource } = this.forecasts.get(slot) ?? {};
    const isSupposed = gains === 'create' && resource?.id === now.resource?.id;
    this.forecasts.set(slot, isSupposed ? { ...now, gains, takes } : now);
  }

  /** A pool looks its floating IPs up by address. */
  #atAddress(key: string): Resource | undefined {
    if (key.match(UNKNOWN.address)?.[0] !== key) return undefined;
    return [...(this.#supposed.get(floatingIps)?.values() ?? [])].find(({ name }) => name === key);
  }

  /** Whoever waits may be waiting for this, by a name or a filter. */
  #suppose(collection: object, resource: Resource): void {
    const known = ensure(this.#supposed, collection, () => new Map<string, Resource>());
    for (const [slot, { outcome }] of known.has(resource.id) ? [] : this.forecasts) {
      if (outcome.state === 'waiting') this.#due.add(slot);
    }
    known.set(resource.id, resource);
  }
}

export function resourceKindOf({ kind }: Pick<Slot, 'kind'>): ResourceKind | undefined {
  return resourceKinds.find((each) => nameOf(each) === nameOf(kind));
}

/** What would come with another resource, as a load balancer's port does. */
function byProduct(source: object, key: string): Resource | undefined {
  const kind = resourceKinds.find(({ definition }) => definition.collection === source);
  const isUnknown = key.match(UNKNOWN.id)?.[0] === key;
  return kind && isUnknown ? standIn(kind.definition, key) : undefined;
}

/** Each run starts from what the object really knows, and not from what an earlier run supposed. */
function asStored({ stored, applied = stored }: Slot, object: Specced): Specced {
  const { [OWNERSHIP]: _supposed, ...annotations } = object.metadata.annotations ?? {};
  const record = applied?.metadata.annotations?.[OWNERSHIP];
  return withMetadata(
    { ...object, status: stored?.status },
    {
      finalizers: stored?.metadata.finalizers,
      annotations: { ...annotations, ...(record && { [OWNERSHIP]: record }) },
    },
  );
}
