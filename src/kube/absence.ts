// A 404 proves nothing by itself. For a custom kind that it lacks, the API server says only "404 page not found", and so
// does many a proxy in front of it.
import { hasStatus, KubeError, type KubeClient } from './client.ts';
import { resourcesIn, servedGroups } from './discovery.ts';
import { apiVersionOf, type Kind } from './objects.ts';

/** Returns if discovery, by answers that are not 404s, shows that the kind is not served. Otherwise it throws. */
export async function confirmUnserved(client: KubeClient, kind: Kind, signal?: AbortSignal): Promise<void> {
  const disbelieve = (): never => {
    throw new KubeError(502, `Kubernetes, or a proxy in front of it, answered 404 for ${kind.plural}`);
  };
  const doubt404 = (error: unknown): never => {
    if (!hasStatus(error, 404)) throw error;
    return disbelieve();
  };
  if (!kind.group) disbelieve();
  const wanted = apiVersionOf(kind);
  const groups = await servedGroups(client, signal).catch(doubt404);
  if (!groups.some(({ versions }) => versions.some(({ groupVersion }) => groupVersion === wanted))) return;
  const resources = await resourcesIn(client, wanted, signal).catch(doubt404);
  if (resources.some(({ name }) => name === kind.plural)) disbelieve();
}

/** The result, or undefined where the API server itself says that the object, or its whole kind, does not exist. */
export async function unlessAbsent<T>(client: KubeClient, kind: Kind, request: Promise<T>) {
  try {
    return await request;
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    if (!error.message.endsWith('" not found')) await confirmUnserved(client, kind);
    return undefined;
  }
}
