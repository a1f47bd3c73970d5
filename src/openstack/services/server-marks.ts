// A server carries its mark twice: in its metadata, and in a tag, by which Nova can search. Some have only the first: those
// that release 0.1 made, those with no room for a tag, and all on a Nova that takes no tags at boot.
import { groupBy } from '../../common/collections.ts';
import type { Api, Query } from '../api.ts';
import type { Marking, Resource } from '../collection.ts';
import { afterDescription, inMetadata, inTags, isMark, markOf, type Carried, type Slot } from '../marks.ts';
import { listByMarks } from './listing.ts';

interface Listed extends Resource {
  status: string;
}

/** The IDs of a project's servers whose marks are in no tag, by mark. Undefined where the list failed or had gaps. */
type Untagged = Map<string | undefined, string[]> | undefined;

/** The default quota. */
const MAX_METADATA = 128;
const MAX_TAGS = 50;
/** Only a stranger who removes a tag can outdate the index. */
const INDEX_LIFE_MS = 3_600_000;

const UNTAGGED = [inMetadata(MAX_METADATA), afterDescription(255)];
const TAGGED = UNTAGGED.map((slot): Slot => (fields, mark) => {
  const carried = slot(fields, mark);
  return carried && { ...carried, ...inTags(MAX_TAGS)(fields, mark) };
});

export const takesTagsAtBoot = (api: Api) => api.hasMicroversion('compute', '2.52');
export const markTagOf = ({ tags }: Carried) => tags?.find(isMark);

function untaggedAmong(all: Listed[]): Untagged {
  // The servers of a cell that is down are listed without their marks.
  if (all.some(({ status }) => status === 'UNKNOWN')) return undefined;
  const untagged = all.filter((server) => markOf(server) && !markTagOf(server));
  return new Map([...groupBy(untagged, markOf)].map(([mark, found]) => [mark, found.map(({ id }) => id)]));
}

/** By viewpoint. */
const indexes = new WeakMap<object, { untagged: Promise<Untagged>; expires: number }>();

/** To be called once a server may have got a mark and no tag. */
export async function noteUntagged(api: Api): Promise<void> {
  indexes.delete(await api.viewpoint());
}

export function serverMarking<W extends Listed>(
  list: (api: Api, query?: Query) => Promise<W[]>,
  get: (api: Api, id: string) => Promise<W | undefined>,
): Marking<W> {
  const slots = async (api: Api) => ((await takesTagsAtBoot(api)) ? TAGGED : UNTAGGED);
  return {
    atCreation: slots,
    // An edit applies what was edited, so it gives no tag to a server that is marked without one.
    afterwards: (api, server) => (markOf(server) && !markTagOf(server) ? UNTAGGED : slots(api)),

    async search(api, marks, _project, { now, afterAttempt }) {
      const viewpoint = await api.viewpoint();
      // What a create without a reply made is never left to an index.
      const mayUseIndex = !afterAttempt && (await takesTagsAtBoot(api));
      const index = indexes.get(viewpoint);
      const untagged = mayUseIndex && index && now < index.expires ? await index.untagged : undefined;
      if (!untagged) {
        const all = list(api);
        indexes.set(viewpoint, {
          untagged: all.then(untaggedAmong, () => undefined),
          expires: now + INDEX_LIFE_MS,
        });
        return all;
      }
      const ids = marks.flatMap((mark) => untagged.get(mark) ?? []);
      const older = (await Promise.all(ids.map((id) => get(api, id)))).flatMap((server) => server ?? []);
      return [
        ...(await listByMarks(marks, (query) => list(api, query))),
        // A list has neither.
        ...older.filter(({ status }) => status !== 'DELETED' && status !== 'SOFT_DELETED'),
      ];
    },
  };
}
