// What the API server says that it serves. Asking takes no permission.
import type { KubeClient } from './client.ts';

export interface ServedGroup {
  name: string;
  /** The preferred one first. */
  versions: { groupVersion: string }[];
}

export interface ServedResource {
  /** The plural, with a subresource after a slash. */
  name: string;
  kind: string;
  namespaced: boolean;
  shortNames?: string[];
  categories?: string[];
  storageVersionHash?: string;
}

/** Every API server has this list, so a 404 for it is somebody else's. */
export async function servedGroups(client: KubeClient, signal?: AbortSignal): Promise<ServedGroup[]> {
  return (await client.request<{ groups: ServedGroup[] }>({ method: 'GET', path: '/apis', signal })).groups;
}

export async function resourcesIn(client: KubeClient, apiVersion: string, signal?: AbortSignal) {
  const path = `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
  return (await client.request<{ resources: ServedResource[] }>({ method: 'GET', path, signal })).resources;
}
