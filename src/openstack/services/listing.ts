// Ways to read many resources with few requests.
import { chunks } from '../../common/collections.ts';
import type { Api, Query } from '../api.ts';

/** A hundred IDs or marks keep a URL under the 8 KiB that web servers allow. */
const PER_URL = 100;

/** Lists by many values of one attribute. */
export async function listByEach<W>(values: readonly string[], list: (some: string[]) => Promise<W[]>) {
  return (await Promise.all(chunks(values, PER_URL).map(list))).flat();
}

export function listByMarks<W>(marks: readonly string[], list: (query: Query) => Promise<W[]>) {
  return listByEach(marks, (some) => list({ 'tags-any': some.join(',') }));
}

/** About as many resources as one list costs the cloud the same as one GET. */
const PER_GET = 20;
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
