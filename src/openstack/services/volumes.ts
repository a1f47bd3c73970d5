import { unique } from '../../common/collections.ts';
import type { Api } from '../api.ts';
import { byId, hasAny, rest, toQuery, type Resource, type RestCollection } from '../collection.ts';
import { inMetadata, OBJECT_KEY, OWNER_KEY, partsOf } from '../marks.ts';
import { broadList } from './listing.ts';
import { setMetadata } from './metadata.ts';

export interface Volume extends Resource {
  status: string;
  size: number;
  attachments: {
    attachment_id: string;
    server_id: string | null;
    device: string | null;
    attached_at: string | null;
  }[];
  availability_zone: string;
  bootable: string;
  encrypted: boolean;
  multiattach: boolean;
  volume_type: string | null;
  user_id: string;
  created_at: string;
  updated_at: string | null;
  snapshot_id: string | null;
  source_volid: string | null;
  backup_id?: string | null;
  consistencygroup_id: string | null;
  replication_status: string | null;
  volume_image_metadata?: { image_id?: string };
  'os-vol-host-attr:host'?: string | null;
  'os-vol-tenant-attr:tenant_id'?: string;
}

const AT_REST = /^(available|in-use|maintenance|awaiting-transfer|error.*)$/;

export function isChanging(volume: Volume): boolean {
  return !AT_REST.test(volume.status);
}

export function isAttachedTo(volume: Volume | undefined, serverId: string | undefined): boolean {
  return volume?.attachments.some((attachment) => attachment.server_id === serverId) ?? false;
}

const base = rest<Volume>({
  noun: 'volume',
  service: 'volume',
  path: ['volumes'],
  listPath: 'detail',
  one: 'volume',
  many: 'volumes',
  deletion: 'going',
});

const listIfCheaper = broadList<Volume>();

async function listWithEach(api: Api, key: string, values: string[]): Promise<Volume[]> {
  const lists = unique(values).map((value) => base.list(api, { metadata: JSON.stringify({ [key]: value }) }));
  return (await Promise.all(lists)).flat();
}

export const volumes: RestCollection<Volume> = {
  ...base,
  holdsData: true,
  unrest: (volume) => (volume && isChanging(volume) ? 'changing' : undefined),
  projectOf: (volume) => volume['os-vol-tenant-attr:tenant_id'],
  isDeleting: (volume) => volume.status === 'deleting',
  isUsed: (volume) => volume.attachments.length > 0 || volume.status === 'reserved',

  // A tenant cannot filter by ID, but our volumes share the owner part of their marks.
  async gather(api, ids, look) {
    const listed = await listIfCheaper(api, ids.length, async () => {
      const known = ids.flatMap((id) => look.known(id) ?? []);
      const sample = known.length > 0 ? known : [await base.get(api, ids[0] ?? '')];
      return listWithEach(
        api,
        OWNER_KEY,
        sample.flatMap((volume) => volume?.metadata?.[OWNER_KEY] ?? []),
      );
    });
    return byId(listed ?? []);
  },

  find: (api, wanted) => base.list(api, toQuery(wanted, ['name'])),

  async update(api, current, { metadata, ...changes }) {
    await setMetadata(api, base, current, metadata);
    // The reply to an update lacks what extensions add to a read.
    if (hasAny(changes)) await base.update(api, current, changes);
    return undefined;
  },

  marking: {
    atCreation: [inMetadata()],
    afterwards: () => [inMetadata()],
    async search(api, marks) {
      const parts = marks.map(partsOf);
      const owners = parts.map(({ owner }) => owner);
      const all = await listIfCheaper(api, marks.length, () => listWithEach(api, OWNER_KEY, owners));
      return (
        all ??
        listWithEach(
          api,
          OBJECT_KEY,
          parts.map(({ object }) => object),
        )
      );
    },
  },
};
