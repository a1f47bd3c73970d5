// The graph of what a cluster holds: once, or as it changes.
import { setMaxListeners } from 'node:events';
import { pause, systemClock } from '../../common/clock.ts';
import { silentLog } from '../../common/log.ts';
import { hasStatus, type KubeClient } from '../../kube/client.ts';
import { Informer } from '../../kube/informer.ts';
import type { Kind } from '../../kube/objects.ts';
import { listObjects } from '../../kube/verbs.ts';
import { graphOf, type Graph } from './graph.ts';

const FRAME_MS = 200;

export interface Source {
  client: KubeClient;
  kinds: readonly Kind[];
  /** A namespace, or undefined for all. */
  scope: string | undefined;
}

/** A user may be allowed to list only some kinds. If no kind is allowed, that is an error. */
export async function readGraph({
  client,
  kinds,
  scope,
}: Source): Promise<{ graph: Graph; forbidden: Kind[] }> {
  const forbidden: Kind[] = [];
  const lists = kinds.map(async (kind) => {
    try {
      return (await listObjects(client, kind, { namespace: scope })).items;
    } catch (error) {
      if (!hasStatus(error, 403) || forbidden.push(kind) === kinds.length) throw error;
      return [];
    }
  });
  return { graph: graphOf((await Promise.all(lists)).flat()), forbidden };
}

/** Yields a few times a second until the signal aborts. While nothing changes, it is the very same graph. */
export async function* followGraph(
  { client, kinds, scope }: Source,
  stop: AbortSignal,
  onTrouble: (problem: string) => void = () => {},
): AsyncGenerator<Graph> {
  const done = new AbortController();
  const signal = AbortSignal.any([stop, done.signal]);
  setMaxListeners(0, signal);
  const log = { ...silentLog, warn: ({ error }: Record<string, unknown>) => onTrouble(String(error)) };
  const options = { client, namespaces: scope ? [scope] : [], clock: systemClock, log, signal };
  const informers = kinds.map((kind) => new Informer(kind, options));
  let graph: Graph | undefined;
  try {
    await Promise.all(informers.map((informer) => informer.synced()));
    for (const informer of informers) informer.onChange(() => (graph = undefined));
    for (; !signal.aborted; await pause(systemClock, FRAME_MS, signal)) {
      yield (graph ??= graphOf(informers.flatMap((informer) => [...informer.all()])));
    }
  } finally {
    done.abort();
  }
}
