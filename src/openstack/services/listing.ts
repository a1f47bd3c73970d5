import type { Api } from '../api.ts';

/** About as many resources as one list costs the cloud the same as one GET. */
const PER_GET = 50;
const FEW = 2;

/**
 * For a service that cannot list by ID: runs a broad list if it is cheaper than a GET for each of `wanted`,
 * going by how long it was last time. Otherwise it gives undefined.
 */
export function broadList<W>() {
  const lengths = new WeakMap<object, Promise<number>>();
  return async (api: Api, wanted: number, list: () => Promise<W[]>): Promise<W[] | undefined> => {
    if (wanted <= FEW) return undefined;
    const viewpoint = await api.viewpoint();
    // After a restart, a thousand credentials may come at once. They learn the length from the first.
    const known = lengths.get(viewpoint);
    if (known && wanted <= (await known) / PER_GET) return undefined;
    const listing = list();
    const length = listing.then(
      (listed) => listed.length,
      () => known ?? 0,
    );
    if (known) void length.then(() => lengths.set(viewpoint, length));
    else lengths.set(viewpoint, length);
    return listing;
  };
}
