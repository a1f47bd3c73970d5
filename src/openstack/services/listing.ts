import type { Api } from '../api.ts';

/** About as many resources as one list costs the cloud the same as one GET. */
const PER_GET = 50;
const FEW = 2;

/**
 * For a service that cannot list by ID: runs a broad list if it is cheaper than a GET for each of `wanted`,
 * going by how long it was last time. Otherwise it gives undefined.
 */
export function broadList<W>() {
  const lengths = new WeakMap<Api, number>();
  return async (api: Api, wanted: number, list: () => Promise<W[]>): Promise<W[] | undefined> => {
    if (wanted <= Math.max(FEW, (lengths.get(api) ?? 0) / PER_GET)) return undefined;
    const listed = await list();
    lengths.set(api, listed.length);
    return listed;
  };
}
