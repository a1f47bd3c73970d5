import { isList, isRecord } from '../../common/json.ts';
import type { Api, Request } from '../api.ts';
import { requireAddressable } from '../chosen-ids.ts';
import type { Attributes, Collection, Resource } from '../collection.ts';
import { unexpectedReply } from '../connection/faults.ts';
import { printable, recordsOf, textOf } from '../connection/untrusted.ts';
import { CloudError, unlessMissing } from '../errors.ts';
import { inMetadata, OBJECT_KEY, OWNER_KEY } from '../marks.ts';

/** Swift knows a container by its name, which is its `id` here, and says everything about it in headers. */
export interface Container extends Resource {
  name: string;
  metadata: Record<string, string>;
  read: string[];
  write: string[];
  versioning: boolean;
  storage_policy?: string;
  /** Where the older kind of versioning keeps what is overwritten. */
  versions_location?: string;
  sync_to?: string;
  object_count: number;
  bytes_used: number;
}

type Headers = Record<string, string>;

const META = 'x-container-meta-';
/** A header's name cannot hold a colon. */
const MARK_KEYS = [OWNER_KEY, OBJECT_KEY].map((key) => ({ key, spelled: key.replace(':', '-') }));
/** These sign temporary URLs. They are secrets, so they are neither read nor removed. */
const SECRET_KEY = /^temp-url-key(-2)?$/;

async function call(api: Api, method: Request['method'], name: string, headers?: Headers): Promise<Headers> {
  // With a slash it would name an object.
  requireAddressable('container', name);
  return api.request<Headers>({ service: 'objectstore', method, path: [name], headers, reads: 'headers' });
}

async function get(api: Api, name: string): Promise<Container | undefined> {
  // Without x-newest any replica may answer, even one that has missed the last change.
  const headers = await unlessMissing(call(api, 'HEAD', name, { 'x-newest': 'true' }));
  if (!headers) return undefined;
  if (!headers['x-container-object-count']) throw unexpectedReply('objectstore', 'a container');
  const metadata = Object.entries(headers).flatMap(([header, value]) => {
    const key = header.startsWith(META) ? header.slice(META.length) : undefined;
    if (key === undefined || SECRET_KEY.test(key)) return [];
    return [[MARK_KEYS.find(({ spelled }) => spelled === key)?.key ?? key, value] as const];
  });
  return {
    id: name,
    name,
    metadata: Object.fromEntries(metadata),
    read: headers['x-container-read']?.split(',') ?? [],
    write: headers['x-container-write']?.split(',') ?? [],
    versioning: headers['x-versions-enabled']?.toLowerCase() === 'true',
    storage_policy: headers['x-storage-policy'],
    versions_location: headers['x-versions-location'] ?? headers['x-history-location'],
    sync_to: headers['x-container-sync-to'],
    object_count: Number(headers['x-container-object-count']),
    bytes_used: Number(headers['x-container-bytes-used'] ?? 0),
  };
}

/** Only what changes is sent. Some proxies drop an empty header, so a removal has a header of its own. */
function headersFor({ metadata, read, write, versioning, storage_policy }: Attributes, had: Headers = {}) {
  const headers: Headers = {};
  const set = (header: string, value: string) => {
    headers[value ? header : header.replace('x-', 'x-remove-')] = value || 'x';
  };
  if (isList(read)) set('x-container-read', read.join(','));
  if (isList(write)) set('x-container-write', write.join(','));
  if (typeof versioning === 'boolean') set('x-versions-enabled', String(versioning));
  if (typeof storage_policy === 'string') set('x-storage-policy', storage_policy);
  if (!isRecord(metadata)) return headers;
  for (const key of Object.keys({ ...had, ...metadata }))
    if (metadata[key] !== had[key]) set(META + key.replace(':', '-'), textOf(metadata[key]));
  return headers;
}

async function getEach(api: Api, names: readonly string[]): Promise<Container[]> {
  return (await Promise.all(names.map((name) => get(api, name)))).flatMap((found) => found ?? []);
}

/** A list shows no metadata, and no link to its next page. */
async function all(api: Api): Promise<Container[]> {
  const names = new Set<string>();
  for (let marker: string | undefined; ; marker = [...names].at(-1)) {
    const query = { format: 'json', marker };
    const page = await api.request<unknown>({ service: 'objectstore', method: 'GET', path: [], query });
    const before = names.size;
    for (const { name } of recordsOf(page)) names.add(textOf(name));
    if (names.size === before) return getEach(api, [...names]);
  }
}

export const containers: Collection<Container> = {
  noun: 'container',
  hasChosenIds: true,
  keepsMark: true,
  uniqueNames: true,
  holdsData: true,
  isUsed: (found) => found.object_count > 0,
  get,
  find: (api, { name }) => (typeof name === 'string' ? getEach(api, [name]) : all(api)),

  async create(api, attributes) {
    const name = textOf(attributes.name);
    // A PUT would succeed on somebody else's container, and change who may read it.
    if (await get(api, name)) throw new CloudError('conflict', `container ${printable(name)} already exists`);
    await call(api, 'PUT', name, headersFor(attributes));
    return name;
  },

  async update(api, current, changes) {
    await call(api, 'POST', current.name, headersFor(changes, current.metadata));
    return undefined;
  },

  async remove(api, { name }) {
    await call(api, 'DELETE', name);
    return 'gone';
  },

  marking: {
    atCreation: [inMetadata()],
    afterwards: () => [inMetadata()],
    search: (api, _marks, _project, { names }) => getEach(api, names),
  },
};
