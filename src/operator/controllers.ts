import { openStackClusters, openStackMachines, openStackMachineTemplates } from '../clusterapi/api/kinds.ts';
import { composition } from '../clusterapi/family/composition.ts';
import { providerControllers } from '../clusterapi/index.ts';
import type { ProviderOptions } from '../clusterapi/options.ts';
import type { Clock } from '../common/clock.ts';
import type { Log } from '../common/log.ts';
import type { Controller } from '../engine/controller.ts';
import { Engine, type EngineOptions } from '../engine/engine.ts';
import type { KubeClient } from '../kube/client.ts';
import { Clouds } from '../openstack/clouds.ts';
import type { Connector } from '../openstack/connection/index.ts';
import { resourceControllers } from '../resources/index.ts';
import { WATCH_FILTER } from '../resources/labels.ts';

type WorkloadOptions = Pick<ProviderOptions, 'dialWorkload' | 'defaultCaCerts'>;

export interface ControllerOptions extends Pick<EngineOptions, 'around' | 'retryMs'>, WorkloadOptions {
  client: KubeClient;
  connect: Connector;
  clock: Clock;
  log: Log;
  ownerId: string;
  /** None means all. */
  namespaces: readonly string[];
  observePeriodMs: number;
  defaultResyncMs: number;
  maxIdleClouds?: number;
  /** Takes only the objects whose watch-filter label has this value. */
  watchFilter?: string;
  /** The same for the kinds that CAPO filtered, and for no others. Any of the values will do. */
  clusterWatchFilter?: readonly string[];
  syncPeriodMs?: number;
  /** Tests shorten this. */
  lateReplyMs?: number;
}

export interface Controllers {
  engine: Engine;
  clouds: Clouds;
  /** From this call on nothing is sent to OpenStack or written to Kubernetes. */
  stop(): Promise<void>;
}

/** Longer than the deadlines of the proxies and web servers that stand in front of OpenStack's APIs. */
const LATE_REPLY_MS = 3 * 60_000;
export const SYNC_PERIOD_MS = 10 * 60_000;

/** Every controller. Making them starts nothing, so this also serves to ask what they read and write. */
export function allControllers(
  options: Pick<
    ControllerOptions,
    'ownerId' | 'defaultResyncMs' | 'lateReplyMs' | 'watchFilter' | 'clusterWatchFilter' | 'syncPeriodMs'
  > &
    Partial<Pick<ControllerOptions, 'namespaces'>> &
    WorkloadOptions,
  clouds: Clouds,
): Controller[] {
  const { ownerId, defaultResyncMs, lateReplyMs = LATE_REPLY_MS, syncPeriodMs = SYNC_PERIOD_MS } = options;
  const seesSomeNamespaces = Boolean(options.namespaces?.length);
  return [
    ...resourceControllers({
      clouds,
      ownerId,
      defaultResyncMs,
      lateReplyMs,
      composition,
      seesSomeNamespaces,
    }),
    ...providerControllers({ ...options, clouds, syncPeriodMs }),
  ].map((controller) => filtered(controller, valuesFor(controller, options)));
}

export const FILTERED_BY_CAPO = [openStackClusters, openStackMachines, openStackMachineTemplates].map(
  ({ kind }) => kind,
);

/** The values of the watch-filter label that a controller takes. None means that it takes every object. */
function valuesFor(
  { kind, writesStatus }: Controller,
  { watchFilter, clusterWatchFilter = [] }: Pick<ControllerOptions, 'watchFilter' | 'clusterWatchFilter'>,
): readonly string[] {
  // Guards are looked after by every installation alike, since a Secret has no such label.
  if (!writesStatus) return [];
  if (watchFilter) return [watchFilter];
  return FILTERED_BY_CAPO.includes(kind.kind) ? clusterWatchFilter : [];
}

function filtered(controller: Controller, values: readonly string[]): Controller {
  if (values.length === 0) return controller;
  return {
    ...controller,
    selects: (object) =>
      values.includes(object.metadata.labels?.[WATCH_FILTER] ?? '') && (controller.selects?.(object) ?? true),
  };
}

export function startControllers(options: ControllerOptions): Controllers {
  const clouds = new Clouds({ ...options, maxIdle: options.maxIdleClouds });
  const engine = new Engine({ ...options, controllers: allControllers(options, clouds) });
  return {
    engine,
    clouds,
    async stop() {
      const stopped = engine.stop();
      clouds.close();
      await stopped;
    },
  };
}
