import type { Engine } from '../../engine/engine.ts';
import type { KubeClient } from '../../kube/client.ts';
import { keyOf, secrets } from '../../kube/objects.ts';
import { listObjects } from '../../kube/verbs.ts';

/**
 * Whether the controllers have heard of every Secret as it now is, and have no run left to make. A change to a Secret
 * moves no generation, so its users look settled until they have acted on it.
 */
export async function isAtRest(engine: Engine, client: KubeClient): Promise<boolean> {
  const { items } = await listObjects(client, secrets);
  const { informer } = engine.caches.of(secrets);
  const hasHeard = items.every(
    ({ metadata }) => informer.get(keyOf(metadata))?.metadata.resourceVersion === metadata.resourceVersion,
  );
  return hasHeard && engine.backlog === 0;
}
