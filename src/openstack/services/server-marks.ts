// A tenant cannot filter servers by metadata, and names can change, so a search for a mark reads the whole project.
// In a large project, its changes are enough for some minutes after that.
import type { Api, Query } from '../api.ts';
import { byId, type Marking, type Resource } from '../collection.ts';
import { markOf } from '../marks.ts';

interface Listed extends Resource {
  status: string;
  updated?: string;
}

interface MarkIndex {
  /** By ID. */
  marks: Map<string, string | undefined>;
  /** The latest change that it knows of, by Nova's clock. */
  latest: number;
  expires: number;
}

/** Up to this many, the whole list costs less than the two that replace it. */
const SMALL = 100;
const OVERLAP_MS = 10_000;
/** Bounds the harm of a list that lacked something, and the length of the list of changes. */
const LIFE_MS = 5 * 60_000;

/** The whole list has neither. */
const isGone = ({ status }: Listed) => status === 'DELETED' || status === 'SOFT_DELETED';

function absorb(index: MarkIndex, listed: Listed[]): MarkIndex {
  for (const server of listed) {
    if (isGone(server)) index.marks.delete(server.id);
    else index.marks.set(server.id, markOf(server));
    if (server.updated) index.latest = Math.max(index.latest, Date.parse(server.updated));
  }
  return index;
}

export function searchByIndex<W extends Listed>(
  list: (api: Api, query?: Query) => Promise<W[]>,
  get: (api: Api, id: string) => Promise<W | undefined>,
): Marking<W>['search'] {
  const indexes = new WeakMap<Api, MarkIndex>();
  return async (api, marks, _project, { now, afterAttempt }) => {
    const index = indexes.get(api);
    // What our own create made is never left to the clocks of Nova's hosts.
    if (!index || index.marks.size <= SMALL || now > index.expires || afterAttempt) {
      const all = await list(api);
      // The servers of a cell that is down are listed without their marks.
      const expires = all.some(({ status }) => status === 'UNKNOWN') ? -Infinity : now + LIFE_MS;
      indexes.set(api, absorb({ marks: new Map(), latest: 0, expires }, all));
      return all;
    }
    const since = new Date(index.latest - OVERLAP_MS).toISOString();
    // In this order: what waits for its host is in no list of changes, and what leaves BUILD has changed.
    const building = await list(api, { status: 'BUILD' });
    const recent = byId([...building, ...(await list(api, { 'changes-since': since }))]);
    absorb(index, [...recent.values()]);
    const wanted = new Set<string | undefined>(marks);
    const ids = [...index.marks].flatMap(([id, mark]) => (wanted.has(mark) ? [id] : []));
    const found = await Promise.all(ids.map(async (id) => recent.get(id) ?? get(api, id)));
    return found.flatMap((server) => (server && !isGone(server) ? [server] : []));
  };
}
