import { rest, type Resource, type RestCollection } from '../collection.ts';

export interface Snapshot extends Resource {
  volume_id: string;
  status: string;
}

/** A tenant can filter the list by `volume_id`. */
export const snapshots: RestCollection<Snapshot> = {
  ...rest<Snapshot>({
    noun: 'volume snapshot',
    service: 'volume',
    path: ['snapshots'],
    listPath: 'detail',
    one: 'snapshot',
    many: 'snapshots',
    deletion: 'going',
  }),
  holdsData: true,
  isDeleting: (snapshot) => snapshot.status === 'deleting',
};
