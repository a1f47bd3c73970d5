// Finding resources by something other than their ID: by what they look like, or by their mark.
import { Batcher } from '../common/batcher.ts';
import { ensure, groupBy, unique } from '../common/collections.ts';
import { canonicalJson, isList, sameJson } from '../common/json.ts';
import type { Reader } from '../common/topics.ts';
import type { Api, Query } from './api.ts';
import type { Cloud } from './clouds.ts';
import type { Attributes, Collection, Resource } from './collection.ts';
import { markOf, withoutMark } from './marks.ts';
import type { Source } from './source.ts';

/** The four tag filters, as Neutron, Nova, Keystone and Octavia all spell them. */
const TAG_TESTS: Record<string, (named: readonly unknown[], has: (tag: unknown) => boolean) => boolean> = {
  tags: (named, has) => named.every(has),
  'tags-any': (named, has) => named.some(has),
  'not-tags': (named, has) => !named.every(has),
  'not-tags-any': (named, has) => !named.some(has),
};

/** The tag filters that only narrow by the user's own tags, which a mark cannot disturb. */
export function tagQuery(wanted: Attributes): Query {
  return Object.fromEntries(
    Object.keys(TAG_TESTS).map((key) => {
      const named = wanted[key];
      // The services split on commas, so a tag that has one is left to `matches`.
      const usable = isList(named) && named.length > 0 && !named.join('').includes(',');
      return [key, usable ? named.join(',') : undefined];
    }),
  );
}

/** Exact, unlike the services' filters, which match patterns, ignore case, or are silently dropped. */
export function matches(resource: Resource, wanted: Attributes): boolean {
  const visible: Attributes = { ...withoutMark(resource) };
  const has = (tag: unknown) => isList(visible.tags) && visible.tags.includes(tag);
  return Object.entries(wanted).every(([key, value]) => {
    if (value === undefined) return true;
    const test = TAG_TESTS[key];
    if (test && isList(value)) return value.length === 0 || test(value, has);
    return sameJson(visible[key], value);
  });
}

export async function findExactly<W extends Resource>(
  api: Api,
  collection: Collection<W>,
  wanted: Attributes,
) {
  return (await collection.find(api, wanted)).filter((resource) => matches(resource, wanted));
}

const searchSources = new WeakMap<Collection, Source<string[]>>();

/** The IDs that match a filter, mirrored. A filter without a match is asked again and again. */
function searchesOf(collection: Collection): Source<string[]> {
  return ensure(searchSources, collection, () => ({
    async get(api, key, look) {
      const found = await findExactly(api, collection, JSON.parse(key) as Attributes);
      if (found.length === 1 && (await collection.findsWhole?.(api))) look?.offer?.(collection, found);
      return found.map(({ id }) => id).sort();
    },
    unrest: (ids) => (ids?.length ? undefined : 'changing'),
    pace: { firstMs: 2000, longestMs: 12_000 },
  }));
}

/** The greatest age of a search whose result is kept for good. The name may have passed on since the last sweep. */
export const FOR_A_CHOICE = 5000;

export async function readMatches(
  cloud: Cloud,
  collection: Collection,
  wanted: Attributes,
  reader: Reader,
  maxAgeMs?: number,
) {
  const ids =
    (await cloud.mirror(searchesOf(collection)).read(canonicalJson(wanted), reader, maxAgeMs)) ?? [];
  const supposed = cloud.options.supposed?.all(collection).filter((resource) => matches(resource, wanted));
  return [...ids, ...(supposed ?? []).map(({ id }) => id)];
}

/** Tells those who wait on a collection that we have changed something in it. */
export function announce(cloud: Cloud, collection: Collection): void {
  cloud.poke(searchesOf(collection));
  cloud.announceActivity(collection);
}

interface MarkSearch {
  marks: string[];
  project: string;
  afterAttempt: boolean;
  name?: string;
}

const markSearches = () => new Map<Collection, Batcher<MarkSearch, Resource[]>>();

/** The resources of a project that carry one of the marks, as of a moment after the call. */
export async function findMarked<W extends Resource>(
  cloud: Cloud,
  collection: Collection<W>,
  search: MarkSearch,
) {
  const { marking } = collection;
  if (!marking) return [];
  const patience = { quietMs: 50, quietInStreamMs: 200, longestMs: 600 };
  const searchProject = async (project: string, searches: MarkSearch[]) => {
    const wanted = unique(searches.flatMap(({ marks }) => marks));
    const afterAttempt = searches.some((each) => each.afterAttempt);
    // A plan comes to its objects in many rounds, and one list of the project serves them all.
    const isListed =
      cloud.options.supposed &&
      !collection.homeOf &&
      collection.projectOf &&
      project === (await cloud.api.scope()).projectId;
    const found = isListed
      ? await (collection.all?.(cloud.api, project) ?? collection.find(cloud.api, { project_id: project }))
      : await marking.search(cloud.api, wanted, project, {
          now: cloud.options.clock.now(),
          afterAttempt,
          names: unique(searches.flatMap(({ name }) => name ?? [])),
        });
    // Marks are not secret: another project could wear ours, and share the resource with us.
    const ours = found.filter((resource) => (collection.projectOf?.(resource) ?? project) === project);
    return groupBy(new Map(ours.map((resource) => [resource.id, resource])).values(), markOf);
  };
  const batcher = ensure(cloud.shared(markSearches), collection, () => {
    return new Batcher<MarkSearch, Resource[]>(cloud.options.clock, patience, (searches) => {
      const byProject = [...groupBy(searches, ({ project }) => project)];
      const results = new Map(byProject.map(([project, asked]) => [project, searchProject(project, asked)]));
      return async ({ marks, project }) => {
        const found = await results.get(project);
        return unique(marks).flatMap((mark) => found?.get(mark) ?? []);
      };
    });
  });
  return (await batcher.ask(search)) as W[];
}
