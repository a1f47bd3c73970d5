import { fail, owns, type Caller } from '../core/http.ts';
import type { World } from '../core/service.ts';
import { newId, Table } from '../core/table.ts';

export interface Image {
  id: string;
  name: string | null;
  owner: string;
  status: string;
  visibility: string;
  protected: boolean;
  os_hidden: boolean;
  disk_format: string | null;
  container_format: string | null;
  min_disk: number;
  min_ram: number;
  size: number | null;
  virtual_size: number | null;
  tags: string[];
  updated_at: string;
  /** Any other attribute is a property, whose value is a string. */
  [property: string]: unknown;
}

/** All that is kept of an image's data. */
export interface Digest {
  size: number;
  virtual_size: number;
  checksum: string;
  os_hash_algo: string;
  os_hash_value: string;
}

export interface Member {
  id: string;
  image_id: string;
  member_id: string;
  status: string;
}

export function createStore(world: World) {
  return {
    ...world,
    images: new Table<Image>((id) => fail(404, `No image found with ID ${id}`)),
    members: new Table<Member>((id) => fail(404, `${id} not found in the member list of the image.`), {
      image: (member) => member.image_id,
    }),
    staged: new WeakMap<Image, Digest>(),
  };
}

export type Store = ReturnType<typeof createStore>;

export const blankImage = ({ time }: Store, owner: string): Image => ({
  id: newId(),
  name: null,
  owner,
  status: 'queued',
  visibility: 'shared',
  protected: false,
  os_hidden: false,
  disk_format: null,
  container_format: null,
  min_disk: 0,
  min_ram: 0,
  size: null,
  virtual_size: null,
  checksum: null,
  os_hash_algo: null,
  os_hash_value: null,
  tags: [],
  created_at: time.seconds(),
  updated_at: time.seconds(),
});

export const change = ({ time }: Store, image: Image, changes: Partial<Image>) =>
  Object.assign(image, changes, { updated_at: time.seconds() });

export const membership = ({ members }: Store, image: Image, projectId: string) =>
  image.visibility === 'shared' ? members.find(`${image.id}/${projectId}`) : undefined;

export const isVisible = (store: Store, caller: Caller, image: Image) =>
  owns(caller, image.owner) ||
  ['public', 'community'].includes(image.visibility) ||
  membership(store, image, caller.projectId) !== undefined;

export const notAuthorized = (action: string) =>
  fail(403, `You are not authorized to complete ${action} action.`);

export const visibleImage = (store: Store, caller: Caller, id: string) =>
  store.images.get(id, (image) => isVisible(store, caller, image));

export function ownImage(store: Store, caller: Caller, id: string, action: string) {
  const image = visibleImage(store, caller, id);
  return owns(caller, image.owner) ? image : notAuthorized(action);
}

/** For the services that boot from an image or copy it. */
export function usableImage(store: Store, caller: Caller, id: string) {
  const image = store.images.find(id);
  return image && isVisible(store, caller, image) ? image : undefined;
}

export const gibibytes = (bytes: number | null) => Math.ceil((bytes ?? 0) / 2 ** 30);
