import { unique } from '../../common/collections.ts';
import type { Api } from '../api.ts';
import { byId, hasAny, rest, toQuery, type Resource, type RestCollection } from '../collection.ts';
import { inMetadata, markOf, OWNER_KEY, partsOf } from '../marks.ts';
import { setMetadata } from './metadata.ts';

export interface Snapshot extends Resource {
  volume_id: string;
  status: string;
  size: number;
  created_at: string;
  updated_at: string | null;
  'os-extended-snapshot-attributes:project_id'?: string;
}

export function isChanging({ status }: Snapshot): boolean {
  return !/^(available|error.*)$/.test(status);
}

const base = rest<Snapshot>({
  noun: 'volume snapshot',
  service: 'volume',
  path: ['snapshots'],
  listPath: 'detail',
  one: 'snapshot',
  many: 'snapshots',
  deletion: 'going',
});

/** Those of the installations that these marks are from. Before 3.22 the filter is dropped, and all are listed. */
async function listMarked(api: Api, marks: string[]): Promise<Snapshot[]> {
  const lists = unique(marks.map((mark) => partsOf(mark).owner)).map((owner) => {
    const query = { metadata: JSON.stringify({ [OWNER_KEY]: owner }) };
    const microversion = { want: '3.22' };
    return api.list<Snapshot>(
      { service: 'volume', path: ['snapshots', 'detail'], query, microversion },
      'snapshots',
    );
  });
  return (await Promise.all(lists)).flat();
}

export const snapshots: RestCollection<Snapshot> = {
  ...base,
  holdsData: true,
  unrest: (snapshot) => (snapshot && isChanging(snapshot) ? 'changing' : undefined),
  projectOf: (snapshot) => snapshot['os-extended-snapshot-attributes:project_id'],
  isDeleting: (snapshot) => snapshot.status === 'deleting',
  find: (api, wanted) => base.list(api, toQuery(wanted, ['name', 'volume_id'])),
  gather: async (api, ids, look) =>
    byId(
      await listMarked(
        api,
        ids.flatMap((id) => markOf(look.known(id) ?? {}) ?? []),
      ),
    ),

  async update(api, current, { metadata, ...changes }) {
    await setMetadata(api, base, current, metadata);
    // The reply to an update lacks the project.
    if (hasAny(changes)) await base.update(api, current, changes);
    return undefined;
  },

  marking: { atCreation: [inMetadata()], afterwards: () => [inMetadata()], search: listMarked },
};
