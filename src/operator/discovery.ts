import { unlessGone, type KubeClient } from '../kube/client.ts';
import { resourcesIn, servedGroups } from '../kube/discovery.ts';
import type { Kind } from '../kube/objects.ts';

/** The categories of each of these kinds that is served in any version. It takes no permission. */
export async function discover(client: KubeClient, kinds: readonly Kind[]): Promise<Map<Kind, string[]>> {
  const served = new Map<Kind, string[]>();
  for (const { name: group, versions } of await servedGroups(client)) {
    const members = kinds.filter((kind) => kind.group === group);
    for (const { groupVersion } of members.length > 0 ? versions : []) {
      for (const { name, categories = [] } of (await unlessGone(resourcesIn(client, groupVersion))) ?? []) {
        const kind = members.find(({ plural }) => plural === name);
        if (kind) served.set(kind, categories);
      }
    }
  }
  return served;
}
