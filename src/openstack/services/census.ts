// A tenant cannot filter servers by metadata, and names can change, so a search for a mark reads the whole project.
// A large project is read whole once. After that, its changes are enough.
import type { Api, Query } from '../api.ts';
import { byId, type Marking, type Resource } from '../collection.ts';
import { markOf } from '../marks.ts';

interface Listed extends Resource {
  status: string;
  updated?: string;
}

interface Census {
  /** By ID. */
  marks: Map<string, string | undefined>;
  /** The latest change that it knows of, by Nova's clock. */
  latest: number;
}

/** Up to this many, the whole list costs less than the two that replace it. */
const SMALL = 100;
const OVERLAP_MS = 10_000;

function count(census: Census, listed: Listed[]): Census {
  for (const server of listed) {
    if (server.status === 'DELETED') census.marks.delete(server.id);
    else census.marks.set(server.id, markOf(server));
    if (server.updated) census.latest = Math.max(census.latest, Date.parse(server.updated));
  }
  return census;
}

export function searchByCensus<W extends Listed>(
  list: (api: Api, query?: Query) => Promise<W[]>,
  get: (api: Api, id: string) => Promise<W | undefined>,
): Marking<W>['search'] {
  const censuses = new WeakMap<Api, Census>();
  return async (api, marks, _project, afterAttempt) => {
    const census = censuses.get(api);
    // What our own create made is never left to the clocks of Nova's hosts.
    if (!census || census.marks.size <= SMALL || afterAttempt) {
      const all = await list(api);
      censuses.set(api, count({ marks: new Map(), latest: 0 }, all));
      return all;
    }
    const since = new Date(census.latest - OVERLAP_MS).toISOString();
    // In this order: what waits for its host is in no list of changes, and what leaves BUILD has changed.
    const building = await list(api, { status: 'BUILD' });
    const recent = byId([...building, ...(await list(api, { 'changes-since': since }))]);
    count(census, [...recent.values()]);
    const wanted = new Set<string | undefined>(marks);
    const ids = [...census.marks].flatMap(([id, mark]) => (wanted.has(mark) ? [id] : []));
    const found = await Promise.all(ids.map(async (id) => recent.get(id) ?? get(api, id)));
    return found.filter((server) => server !== undefined);
  };
}
