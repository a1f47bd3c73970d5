import { fail, type Caller } from '../core/http.ts';
import { noLimits, Quotas } from '../core/quotas.ts';
import type { World } from '../core/service.ts';
import { Table } from '../core/table.ts';
import type { Store as Images } from '../glance/store.ts';

export interface Attachment {
  attachment_id: string;
  server_id: string;
  /** A volume is `reserved` or `attaching` before the attachment shows, and `detaching` while it still does. */
  state: 'reserved' | 'attaching' | 'attached' | 'detaching';
  device: string;
  attached_at?: string;
}

export interface Volume {
  id: string;
  project_id: string;
  user_id: string;
  name: string | null;
  description: string | null;
  size: number;
  status: string;
  availability_zone: string;
  volume_type_id: string;
  metadata: Record<string, string>;
  bootable: boolean;
  multiattach: boolean;
  attachments: Attachment[];
  snapshot_id: string | null;
  source_volid: string | null;
  volume_image_metadata?: Record<string, string>;
  created_at: string;
  updated_at: string | null;
}

export interface Snapshot {
  id: string;
  project_id: string;
  volume_id: string;
  name: string | null;
  description: string | null;
  size: number;
  status: string;
  metadata: Record<string, string>;
  created_at: string;
  updated_at: string | null;
}

export interface VolumeType {
  id: string;
  name: string;
  description: string | null;
  is_public: boolean;
  extra_specs: Record<string, string>;
  projects: Set<string>;
}

export const defaultType = '__DEFAULT__';

export function createStore(world: World, images: Images) {
  return {
    ...world,
    images,
    zones: world.profile.volumeZones ?? ['nova'],
    quotas: new Quotas({
      ...noLimits('volumes', 'gigabytes', 'per_volume_gigabytes', 'snapshots', 'groups'),
      backups: 10,
      backup_gigabytes: 1000,
      ...world.profile.quotas?.volume,
    }),
    volumes: new Table<Volume>((id) => fail(404, `Volume ${id} could not be found.`), {
      project: (volume) => volume.project_id,
      type: (volume) => volume.volume_type_id,
    }),
    snapshots: new Table<Snapshot>((id) => fail(404, `Snapshot ${id} could not be found.`), {
      project: (snapshot) => snapshot.project_id,
      volume: (snapshot) => snapshot.volume_id,
    }),
    types: new Table<VolumeType>((id) => fail(404, `Volume type ${id} could not be found.`), {
      name: (type) => type.name.toLowerCase(),
    }),
  };
}

export type Store = ReturnType<typeof createStore>;

export const mayUse = (caller: Caller, type: VolumeType) =>
  type.is_public || caller.admin || type.projects.has(caller.projectId);

export const change = ({ time }: Store, volume: Volume, changes: Partial<Volume>) =>
  Object.assign(volume, changes, { updated_at: time.micros() });

export function usage({ volumes, snapshots }: Store, projectId: string) {
  const [own, taken] = [volumes.by('project', projectId), snapshots.by('project', projectId)];
  const gigabytes = [...own, ...taken].reduce((sum, { size }) => sum + size, 0);
  return { volumes: own.length, snapshots: taken.length, gigabytes };
}

export const hasSnapshots = ({ snapshots }: Store, { id }: Volume) => snapshots.count('volume', id) > 0;

/** Records how far Nova has got with an attachment, or with none, that it is over. The status follows. */
export function setAttachment(store: Store, volume: Volume, serverId: string, attachment?: Attachment) {
  const attachments = [
    ...volume.attachments.filter((other) => other.server_id !== serverId),
    ...(attachment ? [attachment] : []),
  ];
  const { state } =
    attachments.find((other) => other.state === 'detaching') ??
    attachments.find((other) => other.state === 'attached') ??
    attachments[0] ??
    {};
  change(store, volume, { attachments, status: state === 'attached' ? 'in-use' : (state ?? 'available') });
}
