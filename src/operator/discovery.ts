import { groupBy } from '../common/collections.ts';
import { unlessGone, type KubeClient } from '../kube/client.ts';
import type { Kind } from '../kube/objects.ts';

interface Group {
  versions: { groupVersion: string }[];
}

interface Resources {
  resources: { name: string; categories?: string[] }[];
}

/** The categories of each of these kinds that is served in any version. It takes no permission. */
export async function discover(client: KubeClient, kinds: readonly Kind[]): Promise<Map<Kind, string[]>> {
  const read = <T>(path: string) => unlessGone(client.request<T>({ method: 'GET', path: `/apis/${path}` }));
  const served = new Map<Kind, string[]>();
  for (const [group, members] of groupBy(kinds, (kind) => kind.group)) {
    for (const { groupVersion } of (await read<Group>(group))?.versions ?? []) {
      for (const { name, categories = [] } of (await read<Resources>(groupVersion))?.resources ?? []) {
        const kind = members.find(({ plural }) => plural === name);
        if (kind) served.set(kind, categories);
      }
    }
  }
  return served;
}
