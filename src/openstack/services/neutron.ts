// What all of Neutron's collections have in common.
import { ensure } from '../../common/collections.ts';
import { isList } from '../../common/json.ts';
import type { Api, Query } from '../api.ts';
import { byId, hasAny, pluralOf, rest, toQuery, type Resource, type RestCollection } from '../collection.ts';
import { CloudError } from '../errors.ts';
import { afterDescription, insteadOfDescription, inTags, markOf, type Slot } from '../marks.ts';
import { tagQuery } from '../searches.ts';
import { listByEach, listByMarks } from './listing.ts';
import { type Outline } from './neutron-lists.ts';

export interface NeutronResource extends Resource {
  project_id?: string;
  revision_number?: number;
  created_at?: string;
  updated_at?: string;
}

export const MAX_TAGS = 50;
export const MAX_DESCRIPTION = 255;
const TAGS = 'standard-attr-tag';
/** Up to this many resources in a project, one list of their marks costs less than a search of both carriers. */
const FEW = 20;

const inTagsBesideDescription: Slot = (fields, mark) =>
  fields.description ? inTags(MAX_TAGS)(fields, mark) : undefined;

export interface NeutronCollection<W extends NeutronResource> extends RestCollection<W> {
  outlines(api: Api, query?: Query): Promise<Outline<W>[]>;
}

export async function lacksTags(api: Api): Promise<boolean> {
  return !(await api.hasExtension(TAGS));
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
  /** What a sweep asks for beside the ID and the revision. Only where Neutron counts a revision for every change. */
  outline?: readonly (keyof W & string)[];
  bulk?: boolean;
  /** The alias of the extension with which a create takes tags. Without it they follow as an update. */
  tagsAtCreation?: string;
  /** The alias of the extension that brings the collection, where some clouds lack it. */
  extension?: string;
  /** Puts a resource in the one form in which it is compared and shown. */
  tidy?: (resource: W) => W;
}): NeutronCollection<W> {
  const { noun, fields, outline, extension, tagsAtCreation, tidy = (resource: W) => resource } = names;
  const path = [names.below ?? [], names.path].flat();
  const base = rest<W>({ ...names, service: 'network', path });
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

  /** What a reply does not show counts as sent, so one from a Neutron without tags must say that it has none. */
  const untagged = (made: W, asked: unknown): W =>
    isList(asked) && asked.length > 0 ? { tags: [], ...made } : made;

  const takesTags = async (api: Api) => tagsAtCreation !== undefined && api.hasExtension(tagsAtCreation);

  /** The projects that have more than a few, by viewpoint. */
  const crowded = new WeakMap<object, Set<string>>();

  /** The IDs that carry the marks, if the project has so few resources that one page shows them all. */
  async function markedAmongFew(
    api: Api,
    marks: string[],
    project_id: string,
  ): Promise<string[] | undefined> {
    const known = ensure(crowded, await api.viewpoint(), () => new Set());
    if (known.has(project_id)) return undefined;
    const query = { project_id, limit: FEW + 1, fields: ['id', 'description', 'tags'] };
    const page = await api.firstPage<Resource>({ service: 'network', path, query }, names.many);
    if (!page.isAll || page.items.length > FEW) known.add(project_id);
    if (!page.isAll) return undefined;
    return page.items.filter((each) => marks.includes(markOf(each) ?? '')).map(({ id }) => id);
  }

  return {
    ...base,
    list,
    findsWhole: () => true,
    outlines: async (api, query) =>
      outline && (await api.hasExtension('standard-attr-revisions'))
        ? base.list(api, { ...query, fields: ['id', 'revision_number', ...outline] })
        : list(api, query),
    get: async (api, id) => cut(await base.get(await capable(api), id)),
    gather: async (api, ids) => byId(await listByEach(ids, (id) => list(api, { id }))),
    revision: (resource) => resource.revision_number,
    projectOf: (resource) => resource.project_id,

    async find(api, wanted) {
      if (await api.hasExtension(TAGS)) return list(api, { ...toQuery(wanted), ...tagQuery(wanted) });
      // Without tags, a description may end in a mark.
      return list(api, { ...toQuery(wanted), description: undefined });
    },

    async create(api, { tags, ...attributes }) {
      if (await takesTags(api)) return cut(await base.create(api, { ...attributes, tags }));
      return untagged(cut(await base.create(api, attributes)) as W, tags);
    },

    async update(api, current, { tags, ...changes }) {
      // Tags go first, because the mark may be moving to one from the description.
      if (isList(tags)) await setTags(api, current.id, tags);
      return hasAny(changes) ? cut(await base.update(api, current, changes)) : undefined;
    },

    ...(names.bulk && {
      async createMany(api, each) {
        const bare = (await takesTags(api)) ? {} : { tags: undefined };
        const body = { [names.many]: each.map((attributes) => ({ ...attributes, ...bare })) };
        return (
          (await base.call<Record<string, W[]>>(api, 'POST', [], body))[names.many]?.map((made, n) =>
            untagged(cut(made), each[n]?.tags),
          ) ?? []
        );
      },
    }),

    marking: {
      atCreation: async (api) => [
        ...((await takesTags(api)) ? [inTagsBesideDescription] : []),
        insteadOfDescription,
      ],
      afterwards: async (api) => [
        ...((await api.hasExtension(TAGS)) ? [inTags(MAX_TAGS)] : []),
        afterDescription(MAX_DESCRIPTION),
      ],
      async search(api, marks, project_id) {
        if (!(await api.hasExtension(TAGS))) return list(api, { project_id });
        const ids = await markedAmongFew(await capable(api), marks, project_id);
        if (ids) return listByEach(ids, (id) => list(api, { id }));
        // In this order: a mark that moves from description to tag between the two is seen by the second.
        const described = await listByEach(marks, (description) => list(api, { project_id, description }));
        const tagged = await listByMarks(marks, (tags) => list(api, { project_id, ...tags }));
        return [...described, ...tagged];
      },
    },
  };
}
