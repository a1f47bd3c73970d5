import { backoff, pause, type Clock } from '../common/clock.ts';
import { hasStatus, KubeError, type KubeClient } from './client.ts';
import type { Kind, KubeObject } from './objects.ts';
import { acceptOf, listNewest, pathOf, tidy } from './verbs.ts';

export type Observation<T extends KubeObject> =
  | { type: 'listed'; items: T[]; resourceVersion: string; served: Kind<T> }
  | { type: 'changed' | 'deleted'; object: T; resourceVersion: string }
  | { type: 'not installed' }
  | { type: 'failed'; error: unknown };

type WatchEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: T }
  | { type: 'ERROR'; object: { code: number; message: string } };

const WATCH_SECONDS = 240;
/** Bookmarks are no heartbeat, so a connection is known dead only once the server should have ended it. */
const GRACE_SECONDS = 15;
const SHORTEST_WATCH_MS = 1000;
const NOT_INSTALLED_MS = 3000;

/** Lists a kind and then follows it, through every failure, until the signal aborts. */
export async function* watch<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  { namespace, clock, signal }: { namespace?: string; clock: Clock; signal: AbortSignal },
): AsyncGenerator<Observation<T>> {
  /** Where to resume. Undefined means that a list must come first. */
  let position: string | undefined;
  let served = kind;
  let failures = 0;
  let wasUnserved = false;

  while (!signal.aborted) {
    try {
      if (position === undefined) {
        const list = await listNewest(client, kind, { namespace, signal, wasUnserved });
        wasUnserved = false;
        position = list.resourceVersion;
        served = list.served;
        yield { type: 'listed', ...list };
      }
      const opened = clock.elapsed();
      for await (const event of changesSince<T>(client, served, { namespace, position, signal })) {
        if (event.type === 'ERROR') throw new KubeError(event.object.code, event.object.message);
        failures = 0;
        position = event.object.metadata.resourceVersion ?? '';
        if (event.type === 'BOOKMARK') continue;
        const type = event.type === 'DELETED' ? 'deleted' : 'changed';
        yield { type, object: tidy(served, event.object), resourceVersion: position };
      }
      if (clock.elapsed() - opened < SHORTEST_WATCH_MS)
        await pause(clock, backoff(++failures, 50, 5000), signal);
    } catch (error) {
      if (signal.aborted) return;
      // Only a list's 404 has been confirmed.
      if (position === undefined && hasStatus(error, 404)) {
        wasUnserved = true;
        yield { type: 'not installed' };
        await pause(clock, NOT_INSTALLED_MS, signal);
        continue;
      }
      // Too old to resume from, or newer than a restored API server knows, or the kind may have been removed.
      if (hasStatus(error, 410, 504, 404)) position = undefined;
      if (!hasStatus(error, 410, 404)) yield { type: 'failed', error };
      await pause(clock, backoff(++failures, 200, 10_000), signal);
    }
  }
}

function changesSince<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  { namespace, position, signal }: { namespace?: string; position: string; signal: AbortSignal },
): AsyncIterable<WatchEvent<T>> {
  const timeoutSeconds = Math.round(WATCH_SECONDS * (1 + Math.random() / 4));
  return client.stream(
    {
      method: 'GET',
      path: pathOf(kind, { namespace }),
      query: { watch: true, resourceVersion: position, allowWatchBookmarks: true, timeoutSeconds },
      accept: acceptOf(kind),
      signal,
    },
    (timeoutSeconds + GRACE_SECONDS) * 1000,
  );
}
