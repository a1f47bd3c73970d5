import { unique } from '../../common/collections.ts';
import { isRecord } from '../../common/json.ts';
import type { Api, Query } from '../api.ts';
import { hasAny, rest, toQuery, type Attributes, type Resource, type RestCollection } from '../collection.ts';
import { isFault } from '../errors.ts';
import { inMetadata, OBJECT_KEY, OWNER_KEY, partsOf } from '../marks.ts';

export interface AccessRule {
  id: string;
  access_type: string;
  access_to: string;
  access_level: string;
  state: string;
}

export interface Share extends Resource {
  status: string;
  size: number;
  share_proto: string;
  share_type: string | null;
  share_type_name: string | null;
  share_network_id: string | null;
  availability_zone: string | null;
  snapshot_id: string | null;
  is_public: boolean;
  project_id: string;
  created_at: string;
  /** These two take a request each, so a list lacks them. */
  access_rules?: AccessRule[];
  export_locations?: { path: string; preferred: boolean }[];
}

/** The first in which access rules can be read with a GET. */
const microversion = { want: '2.45', need: { version: '2.45', for: 'a Share' } };
const service = 'share';

const base = rest<Share>({
  noun: 'share',
  service,
  path: ['shares'],
  listPath: 'detail',
  one: 'share',
  many: 'shares',
  microversion,
  deletion: 'going',
});

export function isChanging({ status }: Share): boolean {
  return !/^(available|inactive|awaiting_transfer)$|error/.test(status);
}

export function isPending({ state }: AccessRule): boolean {
  return state !== 'active' && state !== 'error';
}

/** Keys that begin with two underscores are Manila's own. */
function plain(share: Share): Share {
  const metadata = Object.entries(share.metadata ?? {}).filter(([key]) => !key.startsWith('__'));
  return { ...share, metadata: Object.fromEntries(metadata) };
}

async function list(api: Api, query?: Query): Promise<Share[]> {
  return (await base.list(api, query)).map(plain);
}

async function whole(api: Api, share: Share): Promise<Share> {
  const { id: share_id, status } = share;
  if (status === 'creating' || status === 'deleting') return share;
  const [rules, locations] = await Promise.all([
    api.list<AccessRule>(
      { service, microversion, path: ['share-access-rules'], query: { share_id } },
      'access_list',
    ),
    api.list<{ path: string; preferred?: boolean; is_admin_only?: boolean }>(
      { service, microversion, path: ['shares', share_id, 'export_locations'] },
      'export_locations',
    ),
  ]);
  return {
    ...share,
    // A CephX rule also comes with its key, which is a secret.
    access_rules: rules.map(({ id, access_type, access_to, access_level, state }) => ({
      id,
      access_type,
      access_to,
      access_level,
      state,
    })),
    export_locations: locations
      .filter((each) => !each.is_admin_only)
      .map(({ path, preferred = false }) => ({ path, preferred })),
  };
}

/** Key by key, since replacing them all would take Manila's own too. */
async function setMetadata(api: Api, { id, metadata: had = {} }: Share, metadata: Attributes): Promise<void> {
  const news = Object.fromEntries(Object.entries(metadata).filter(([key, value]) => had[key] !== value));
  if (hasAny(news)) await base.call(api, 'POST', [id, 'metadata'], { metadata: news });
  for (const key of Object.keys(had))
    if (!Object.hasOwn(metadata, key)) await base.call(api, 'DELETE', [id, 'metadata', key]);
}

export function act(api: Api, { id }: Share, action: Attributes): Promise<void> {
  return base.call(api, 'POST', [id, 'action'], action);
}

export function snapshotsOf(api: Api, { id }: Share): Promise<Resource[]> {
  return api.list({ service, microversion, path: ['snapshots'], query: { share_id: id } }, 'snapshots');
}

export const shares: RestCollection<Share> = {
  ...base,
  list,
  holdsData: true,
  projectOf: (share) => share.project_id,
  isDeleting: (share) => share.status === 'deleting',
  unrest: (share) =>
    share && (isChanging(share) || share.access_rules?.some(isPending)) ? 'changing' : undefined,

  async get(api, id) {
    const share = await base.get(api, id);
    return (
      share &&
      whole(api, plain(share)).catch(async (error: unknown) => {
        // It may have gone between the requests.
        if (!isFault(error, 'missing', 'invalid') || (await base.get(api, id))) throw error;
        return undefined;
      })
    );
  },

  async find(api, wanted) {
    const found = await list(api, toQuery(wanted, ['name']));
    // One that is found by name may be adopted as it is.
    return wanted.name ? Promise.all(found.map((share) => whole(api, share))) : found;
  },

  async create(api, attributes) {
    const made = await base.create(api, attributes);
    return typeof made === 'string' ? made : plain(made);
  },

  async update(api, current, { metadata, name, description }) {
    if (isRecord(metadata)) await setMetadata(api, current, metadata);
    const labels = { display_name: name, display_description: description };
    if (hasAny(labels)) await base.update(api, current, labels);
    return undefined;
  },

  marking: {
    atCreation: [inMetadata()],
    afterwards: () => [inMetadata()],
    async search(api, marks) {
      const filters = marks
        .map(partsOf)
        .map(({ owner, object }) =>
          JSON.stringify(marks.length > 1 ? { [OWNER_KEY]: owner } : { [OBJECT_KEY]: object }),
        );
      return (await Promise.all(unique(filters).map((metadata) => list(api, { metadata })))).flat();
    },
  },
};
