// What all of Neutron's collections have in common.
import { setImmediate } from 'node:timers/promises';
import { chunks, ensure, groupBy, sortBy } from '../../common/collections.ts';
import { isList } from '../../common/json.ts';
import type { Api, Query } from '../api.ts';
import { byId, hasAny, pluralOf, rest, toQuery, type Resource, type RestCollection } from '../collection.ts';
import { CloudError } from '../errors.ts';
import { afterDescription, insteadOfDescription, inTags } from '../marks.ts';
import { tagQuery } from '../searches.ts';
import type { Source } from '../source.ts';

export interface NeutronResource extends Resource {
  project_id?: string;
  revision_number?: number;
  created_at?: string;
  updated_at?: string;
}

/** A hundred IDs or marks keep a URL under the 8 KiB that web servers allow. */
const PER_URL = 100;
export const MAX_TAGS = 50;
export const MAX_DESCRIPTION = 255;
const TAGS = 'standard-attr-tag';

export async function lacksTags(api: Api): Promise<boolean> {
  return !(await api.hasExtension(TAGS));
}

/** Lists by many values of one attribute. */
export async function listByEach<W>(values: readonly string[], list: (some: string[]) => Promise<W[]>) {
  return (await Promise.all(chunks(values, PER_URL).map(list))).flat();
}

/** What a collection has for each of many values of one attribute. */
export function listerBy<W extends NeutronResource>(
  { list }: Pick<RestCollection<W>, 'list'>,
  attribute: keyof W & string,
  orderOf: (resource: W) => string,
) {
  type Found = Map<string, W[]>;
  const rounds = new WeakMap<Api, { values: Set<string>; found: Promise<Found> }>();

  async function alone(api: Api, values: readonly string[]): Promise<Found> {
    const all = await listByEach(values, (some) => list(api, { [attribute]: some }));
    const found = groupBy(sortBy(all, orderOf), (resource): unknown => resource[attribute]);
    return new Map(values.map((value) => [value, found.get(value) ?? []]));
  }

  function openRound(api: Api) {
    const values = new Set<string>();
    const found = setImmediate().then(() => {
      rounds.delete(api);
      return alone(api, [...values]);
    });
    return { values, found };
  }

  /** Those who ask at one moment, as the sources of a sweep do, share the requests. */
  async function together(api: Api, values: readonly string[]): Promise<Found> {
    const round = ensure(rounds, api, () => openRound(api));
    for (const value of values) round.values.add(value);
    const found = await round.found;
    return new Map(values.map((value) => [value, found.get(value) ?? []]));
  }

  const source: Source<W[]> = {
    get: async (api, value) => (await alone(api, [value])).get(value),
    gather: alone,
    inPassing: together,
  };
  const flat = (by: typeof alone) => async (api: Api, values: readonly string[]) =>
    [...(await by(api, values)).values()].flat();
  return { source, alone: flat(alone), together: flat(together) };
}

export function neutron<W extends NeutronResource>(names: {
  noun: string;
  /** The segment before `path`, where there is one. */
  below?: string;
  path: string;
  one: string;
  many: string;
  /** What a look at many asks for, where the whole is costly. A look at one is cut to the same. */
  fields?: readonly string[];
  bulk?: boolean;
  /** The alias of the extension that brings the collection, where some clouds lack it. */
  extension?: string;
  /** Puts a resource in the one form in which it is compared and shown. */
  tidy?: (resource: W) => W;
}): RestCollection<W> {
  const { noun, fields, extension, tidy = (resource: W) => resource } = names;
  const base = rest<W>({ ...names, service: 'network', path: [names.below ?? [], names.path].flat() });
  const list = async (api: Api, query?: Query) =>
    (await base.list(await capable(api), { ...query, fields })).map(tidy);
  const cut = <T extends W | string | undefined>(resource: T): T => {
    if (typeof resource !== 'object') return resource;
    const kept = Object.entries(resource).filter(([key]) => fields?.includes(key) ?? true);
    return tidy(Object.fromEntries(kept) as W) as T;
  };

  async function capable(api: Api): Promise<Api> {
    if (extension === undefined || (await api.hasExtension(extension))) return api;
    throw new CloudError(
      'unsupported',
      `this cloud's Neutron has no ${pluralOf(noun)} (the ${extension} extension)`,
    );
  }

  async function setTags(api: Api, id: string, tags: readonly unknown[]): Promise<void> {
    if (!(await api.hasExtension(TAGS))) {
      throw new CloudError('unsupported', `this cloud's Neutron has no tags (the ${TAGS} extension)`);
    }
    // Tags are served at the top, even for a collection that is `below` something.
    await api.request({ service: 'network', method: 'PUT', path: [names.path, id, 'tags'], body: { tags } });
  }

  return {
    ...base,
    list,
    get: async (api, id) => cut(await base.get(await capable(api), id)),
    gather: async (api, ids) => byId(await listByEach(ids, (id) => list(api, { id }))),
    revision: (resource) => resource.revision_number,
    projectOf: (resource) => resource.project_id,

    async find(api, wanted) {
      if (await api.hasExtension(TAGS)) return list(api, { ...toQuery(wanted), ...tagQuery(wanted) });
      // Without tags, a description may end in a mark.
      return list(api, { ...toQuery(wanted), description: undefined });
    },

    // Neutron takes no tags at creation. They follow as an update.
    create: async (api, attributes) => cut(await base.create(api, { ...attributes, tags: undefined })),

    async update(api, current, { tags, ...changes }) {
      // Tags go first, because the mark may be moving to one from the description.
      if (isList(tags)) await setTags(api, current.id, tags);
      return hasAny(changes) ? cut(await base.update(api, current, changes)) : undefined;
    },

    ...(names.bulk && {
      async createMany(api, each) {
        const body = { [names.many]: each.map((attributes) => ({ ...attributes, tags: undefined })) };
        return (await base.call<Record<string, W[]>>(api, 'POST', [], body))[names.many]?.map(cut) ?? [];
      },
    }),

    marking: {
      atCreation: [insteadOfDescription],
      afterwards: async (api) => [
        ...((await api.hasExtension(TAGS)) ? [inTags(MAX_TAGS)] : []),
        afterDescription(MAX_DESCRIPTION),
      ],
      async search(api, marks, project_id) {
        if (!(await api.hasExtension(TAGS))) return list(api, { project_id });
        // In this order: a mark that moves from description to tag between the two is seen by the second.
        const described = await listByEach(marks, (description) => list(api, { project_id, description }));
        const tagged = await listByEach(marks, (some) =>
          list(api, { project_id, 'tags-any': some.join(',') }),
        );
        return [...described, ...tagged];
      },
    },
  };
}
