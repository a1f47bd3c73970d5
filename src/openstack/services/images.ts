import type { Readable } from 'node:stream';
import { chunks } from '../../common/collections.ts';
import { isList } from '../../common/json.ts';
import type { Api, Query, Request } from '../api.ts';
import { byId, toQuery, type Collection, type Resource } from '../collection.ts';
import { CloudError, isFault, unlessMissing } from '../errors.ts';
import { inTags } from '../marks.ts';

/** Properties, such as `architecture` and `os_distro`, stand beside Glance's own attributes. */
export interface Image extends Resource {
  [property: string]: unknown;
  status: string;
  visibility: string;
  protected: boolean;
  tags: string[];
  owner?: string | null;
  size?: number | null;
  virtual_size?: number | null;
  min_disk?: number;
  min_ram?: number;
  os_hash_algo?: string | null;
  os_hash_value?: string | null;
  architecture?: string;
  os_type?: string;
  os_distro?: string;
  /** Present while an import runs. */
  os_glance_import_task?: string;
}

const PER_URL = 100;
const PAGE = 200;
/** Glance cannot be asked for any of several tags. Past this many, one list of the project is cheaper. */
const FEW_MARKS = 4;
const slots = [inTags()];

function call<Reply>(api: Api, method: Request['method'], below: string[], more?: Partial<Request>) {
  return api.request<Reply>({ service: 'image', method, path: ['images', ...below], ...more });
}

function list(api: Api, query: Query): Promise<Image[]> {
  return api.list({ service: 'image', path: ['images'], query: { ...query, limit: PAGE } }, 'images');
}

async function listEach(api: Api, queries: Query[]): Promise<Image[]> {
  return (await Promise.all(queries.map((query) => list(api, query)))).flat();
}

/** Whether Glance is taking in the image's data. */
export function isFilling(image: Image): boolean {
  const importing = image.status === 'queued' && image.os_glance_import_task !== undefined;
  return importing || ['saving', 'uploading', 'importing'].includes(image.status);
}

export const images: Collection<Image> = {
  noun: 'image',
  holdsData: true,
  findsWhole: () => true,
  get: (api, id) => unlessMissing(call<Image>(api, 'GET', [id])),
  unrest: (image) => (image && (image.status === 'queued' || isFilling(image)) ? 'changing' : undefined),
  projectOf: (image) => image.owner ?? undefined,
  isDeleting: (image) => image.status === 'deleted' || image.status === 'pending_delete',

  async gather(api, ids) {
    const queries = chunks(ids, PER_URL).map((some) => ({ id: `in:${some.join(',')}` }));
    return byId(await listEach(api, queries));
  },

  // Hidden images never match, nor do others' community images unless they are asked for: anybody can publish one.
  find: (api, { name, tags, ...wanted }) =>
    list(api, {
      ...toQuery(wanted),
      // Without an operator, whatever stands before a colon in the name would be taken for one.
      name: typeof name === 'string' ? `eq:${name}` : undefined,
      tag: isList(tags) ? tags.map(String) : undefined,
    }),

  all: (api, owner) => listEach(api, [{ owner }, { owner, os_hidden: true }]),

  create: (api, body) => call<Image>(api, 'POST', [], { body }),

  update: (api, image, changes) =>
    call<Image>(api, 'PATCH', [image.id], {
      contentType: 'application/openstack-images-v2.1-json-patch',
      body: Object.entries(changes).flatMap(([field, value]) =>
        value === undefined ? [] : [{ op: field in image ? 'replace' : 'add', path: `/${field}`, value }],
      ),
    }),

  async remove(api, { id, protected: isProtected }) {
    try {
      await call(api, 'DELETE', [id]);
      return 'gone';
    } catch (error) {
      if (!isProtected || !isFault(error, 'forbidden')) throw error;
      const message = `${error.message}\nTo delete it, run: openstack image set --unprotected ${id}`;
      throw new CloudError('forbidden', message, error.details);
    }
  },

  marking: {
    atCreation: slots,
    afterwards: () => slots,
    search(api, marks, owner) {
      const queries = (marks.length > FEW_MARKS ? [undefined] : marks).flatMap((tag) => [
        { owner, tag },
        { owner, tag, os_hidden: true },
      ]);
      return listEach(api, queries);
    },
  },
};

export function uploadImage(api: Api, id: string, upload: Readable): Promise<void> {
  return call(api, 'PUT', [id, 'file'], { upload });
}

export async function offersWebDownload(api: Api): Promise<boolean> {
  type Info = { 'import-methods'?: { value?: string[] } };
  const info = await api.request<Info>({ service: 'image', method: 'GET', path: ['info', 'import'] });
  return info['import-methods']?.value?.includes('web-download') ?? false;
}

/** Asks Glance to fetch the data itself, which it does after it has answered. */
export function importImage(api: Api, id: string, uri: string): Promise<void> {
  return call(api, 'POST', [id, 'import'], { body: { method: { name: 'web-download', uri } } });
}
