import { unique } from '../../common/collections.ts';
import type { Api, Query, Request } from '../api.ts';
import { byId, rest, toQuery, type Attributes, type Collection, type Resource } from '../collection.ts';
import { unlessMissing } from '../errors.ts';
import { afterDescription, insteadOfDescription, markOf, partsOf } from '../marks.ts';

/** Designate stores a change at once, and then takes it to its name servers. */
export interface Published extends Resource {
  name: string;
  project_id: string;
  ttl: number | null;
  status: string;
  /** The change that the name servers have yet to show: CREATE, UPDATE, DELETE or NONE. */
  action: string;
}

export interface Zone extends Published {
  type: string;
  email: string;
  masters: string[];
  transferred_at: string | null;
  attributes?: Record<string, string>;
}

/** A record set is reached through its zone, so its `id` here is `<zone>/<record set>`. */
export interface RecordSet extends Published {
  recordset_id: string;
  zone_id: string;
  zone_name: string;
  /** The whole name in lower case. Designate keeps the case that it is given, and ignores it. */
  domain: string;
  /** The part of that within the zone, or `@` for the zone's own. */
  label: string;
  type: string;
  records: string[];
}

type List<W> = (api: Api, query?: Query) => Promise<W[]>;

/** A page has 20 items otherwise. */
const LONG_PAGES = { limit: 'max' };
const suffix = afterDescription(160);

/** What zones and record sets have in common. A filter takes `*` for any text, which is how marks are found. */
function published<W extends Published>(list: List<W>) {
  async function marked(api: Api, marks: string[]): Promise<W[]> {
    const owners = marks.map((mark) => `moorage-${partsOf(mark).owner}-`);
    const parts = unique(marks.length > 1 ? owners : marks);
    return (await Promise.all(parts.map((part) => list(api, { description: `*${part}*` })))).flat();
  }
  return {
    uniqueNames: true,
    projectOf: (found) => found.project_id,
    isDeleting: (found) => found.action === 'DELETE',
    unrest: (found) =>
      found?.status === 'PENDING' ? 'changing' : found?.status === 'ERROR' ? 'settling' : undefined,
    async gather(api, keys, look) {
      const marks = keys.flatMap((key) => markOf(look.known(key) ?? {}) ?? []);
      return byId(await marked(api, marks));
    },
    marking: { atCreation: [suffix, insteadOfDescription], afterwards: () => [suffix], search: marked },
  } satisfies Partial<Collection<W>>;
}

const base = rest<Zone>({
  noun: 'zone',
  service: 'dns',
  path: ['zones'],
  many: 'zones',
  updateMethod: 'PATCH',
  deletion: 'going',
});

const listZones: List<Zone> = (api, query) => base.list(api, { ...query, ...LONG_PAGES });

export const dnsZones: Collection<Zone> = {
  ...base,
  ...published(listZones),
  find: (api, wanted) => listZones(api, toQuery(wanted, ['name'])),
};

function keyed(found: RecordSet): RecordSet {
  const domain = found.name.toLowerCase();
  const label = domain.slice(0, -found.zone_name.length).replace(/\.$/, '') || '@';
  return { ...found, id: `${found.zone_id}/${found.id}`, recordset_id: found.id, domain, label };
}

async function listRecordSets(api: Api, query?: Query, zone?: string): Promise<RecordSet[]> {
  const path = zone ? ['zones', zone, 'recordsets'] : ['recordsets'];
  const listing = api.list<RecordSet>(
    { service: 'dns', path, query: { ...query, ...LONG_PAGES } },
    'recordsets',
  );
  return ((await unlessMissing(listing)) ?? []).map(keyed);
}

async function call(api: Api, method: Request['method'], key: string, body?: Attributes): Promise<RecordSet> {
  const [zone = '', ...id] = key.split('/');
  const path = ['zones', zone, 'recordsets', ...id];
  return keyed(await api.request<RecordSet>({ service: 'dns', method, path, body }));
}

/** Designate makes these with the zone, and lets nobody change them. */
export function comesWithZone({ type, label }: RecordSet): boolean {
  return type === 'SOA' || (type === 'NS' && label === '@');
}

export const recordSets: Collection<RecordSet> = {
  noun: 'recordset',
  ...published(listRecordSets),

  async get(api, key) {
    if (key.includes('/')) return unlessMissing(call(api, 'GET', key));
    // A plain ID is what users know. Designate answers one only with a redirect.
    return (await listRecordSets(api)).find(({ recordset_id }) => recordset_id === key);
  },

  // Whether the filter by name ignores case depends on Designate's database, so within one zone it is left out.
  find: (api, { zone_id: zone, domain: name, type }) =>
    typeof zone === 'string'
      ? listRecordSets(api, toQuery({ type }, ['type']), zone)
      : listRecordSets(api, toQuery({ name, type }, ['name', 'type'])),

  // Those of a secondary zone are copies of another server's.
  async all(api) {
    const copies = byId((await listZones(api)).filter(({ type }) => type === 'SECONDARY'));
    return (await listRecordSets(api)).filter(({ zone_id }) => !copies.has(zone_id));
  },

  create: (api, { zone_id, ...attributes }) => call(api, 'POST', String(zone_id), attributes),
  update: (api, { id }, changes) => call(api, 'PUT', id, changes),

  async remove(api, { id }) {
    await call(api, 'DELETE', id);
    return 'going';
  },
};
