import { z } from 'zod';
import { hasSnapshots, setAttachment, type Attachment, type Volume } from '../cinder/store.ts';
import { deleteVolume } from '../cinder/volumes.ts';
import { accepted, fail, ok, owns, type Call, type Caller, type Routes } from '../core/http.ts';
import { flag, newerThan, omit, refuseUnknown, unwrap, uuid } from '../core/input.ts';
import { newId } from '../core/table.ts';
import { forbid } from '../core/wsgi.ts';
import { findServer, readyServer, type Disk, type Server, type Store } from './store.ts';

export const deviceName = z.string().regex(/^\/dev\/x?[a-z]?d?[a-z]+\d*$/);
export const deviceTag = z.string().regex(/^[^,/]{1,60}$/);

export function usableVolume({ volumes }: Store, caller: Caller, id: string) {
  const volume = volumes.volumes.find(id);
  return volume && owns(caller, volume.project_id) ? volume : undefined;
}

export function checkAttachable(volume: Volume, version: number, serverId?: string) {
  const holders = volume.attachments.map((attachment) => attachment.server_id);
  if (volume.multiattach && version < 60)
    fail(400, 'Multiattach volumes are only supported starting with compute API version 2.60.');
  if (
    serverId &&
    holders.some((holder) => holder === serverId || (!volume.multiattach && volume.status === 'in-use'))
  ) {
    fail(400, `Invalid volume: volume ${volume.id} is already attached to instances: ${holders.join(' ')}`);
  }
  if (volume.status !== 'available' && !(volume.multiattach && holders.length > 0)) {
    fail(
      400,
      `Invalid volume: Invalid input received: Invalid volume: Volume ${volume.id} status must be available or downloading to reserve, but the current status is ${volume.status}.`,
    );
  }
}

/** Tells Cinder how far an attachment has got, unless the server has let go of the disk meanwhile. */
export function advance(store: Store, server: Server, disk: Disk, state: Attachment['state']) {
  if (!server.disks.includes(disk)) return;
  const volume = store.volumes.volumes.get(disk.volumeId);
  const attached_at =
    volume.attachments.find((old) => old.server_id === server.id)?.attached_at ??
    (state === 'attached' ? store.time.micros() : undefined);
  setAttachment(store.volumes, volume, server.id, {
    attachment_id: disk.attachmentId,
    server_id: server.id,
    device: disk.device,
    state,
    attached_at,
  });
}

export function reserve(
  store: Store,
  server: Server,
  { device, ...wanted }: Omit<Disk, 'id' | 'attachmentId' | 'device'> & { device?: string | null },
) {
  const names = Array.from('bcdefghijklmnopqrstuvwxyz', (letter) => `/dev/sd${letter}`);
  const free = names.filter((name) => !server.disks.some((disk) => disk.device === name));
  // The hypervisor keeps the letter that was asked for, but not the prefix.
  const asked = device?.replace(/^\/dev\/(x?v|s|h)?d/, '/dev/sd');
  if (asked && !wanted.boot && !free.includes(asked))
    fail(409, `The supplied device path (${device}) is in use.`);
  const name = wanted.boot
    ? '/dev/sda'
    : (asked ??
      free[0] ??
      fail(
        403,
        'The maximum allowed number of disk devices (26) to attach to a single instance has been exceeded.',
      ));
  const disk = { ...wanted, id: newId(), attachmentId: newId(), device: name };
  server.disks.push(disk);
  advance(store, server, disk, 'reserved');
  return disk;
}

export function release(store: Store, server: Server, disk: Disk, terminating = false) {
  if (!server.disks.includes(disk)) return;
  const volume = store.volumes.volumes.get(disk.volumeId);
  server.disks = server.disks.filter((other) => other !== disk);
  setAttachment(store.volumes, volume, server.id);
  const isDeletable = volume.status === 'available' && !hasSnapshots(store.volumes, volume);
  if (terminating && disk.deleteOnTermination && isDeletable) deleteVolume(store.volumes, volume);
}

const attachSchema = z.strictObject({
  volumeId: uuid,
  device: deviceName.nullish(),
  tag: deviceTag.optional(),
  delete_on_termination: flag.optional(),
});

export function diskRoutes(store: Store): Routes {
  const path = '/v2.1/servers/*/os-volume_attachments';
  const view = (
    version: number,
    serverId: string,
    { id, volumeId, device, tag, attachmentId, deleteOnTermination }: Disk,
  ) => ({
    ...omit(
      { serverId, volumeId, device, tag, delete_on_termination: deleteOnTermination },
      newerThan(version, { tag: 70, delete_on_termination: 79 }),
    ),
    ...(version < 89 ? { id: volumeId } : { attachment_id: attachmentId, bdm_uuid: id }),
  });
  const findVolume = ({ caller }: Call, id: string) =>
    usableVolume(store, caller, id) ?? fail(404, `Volume ${id} could not be found.`);
  const findDisk = (server: Server, volumeId: string) =>
    server.disks.find((disk) => disk.volumeId === volumeId) ??
    fail(404, `Instance ${server.id} is not attached to volume ${volumeId}`);

  return {
    [`GET ${path}`]: (call, id) =>
      ok({
        volumeAttachments: findServer(store, call, id).disks.map((disk) => view(call.version, id, disk)),
      }),
    [`GET ${path}/*`]: (call, id, volumeId) =>
      ok({ volumeAttachment: view(call.version, id, findDisk(findServer(store, call, id), volumeId)) }),
    [`POST ${path}`]: (call, id) => {
      const input = unwrap(call.body, 'volumeAttachment', attachSchema);
      refuseUnknown(
        input,
        newerThan(call.version, { tag: 49, delete_on_termination: 79 }),
        'volumeAttachment',
      );
      const { volumeId, device, tag = null, delete_on_termination: deleteOnTermination = false } = input;
      const server = readyServer(store, call, id, 'attach_volume');
      checkAttachable(findVolume(call, volumeId), call.version, id);
      const disk = reserve(store, server, { volumeId, device, tag, deleteOnTermination, boot: false });
      store.time.after('attach', () => {
        advance(store, server, disk, 'attaching');
        store.time.after('attach', () => advance(store, server, disk, 'attached'));
      });
      return ok({ volumeAttachment: view(Math.min(call.version, 88), id, disk) });
    },
    // Before 2.85 this only swaps one volume for another, which is Cinder's to ask.
    [`PUT ${path}/*`]: (call, id, volumeId) => {
      const input = unwrap(call.body, 'volumeAttachment', attachSchema);
      refuseUnknown(input, newerThan(call.version, { delete_on_termination: 85 }), 'volumeAttachment');
      if (call.version < 85 || input.volumeId !== volumeId)
        forbid('os_compute_api:os-volumes-attachments:swap');
      const disk = findDisk(findServer(store, call, id), volumeId);
      disk.deleteOnTermination = input.delete_on_termination ?? disk.deleteOnTermination;
      return accepted();
    },
    [`DELETE ${path}/*`]: (call, id, volumeId) => {
      const volume = findVolume(call, volumeId);
      const disk = findDisk(findServer(store, call, id), volumeId);
      if (disk.boot) fail(400, 'Cannot detach a root device volume');
      const server = readyServer(store, call, id, 'detach_volume', ['active', 'stopped', 'soft-delete']);
      if (!volume.attachments.some(({ server_id, state }) => server_id === id && state === 'attached')) {
        fail(
          400,
          "Invalid volume: Invalid input received: Invalid volume: Unable to detach volume. Volume status must be 'in-use' and attach_status must be 'attached' to detach.",
        );
      }
      advance(store, server, disk, 'detaching');
      store.time.after('attach', () => store.time.after('attach', () => release(store, server, disk)));
      return accepted();
    },
  };
}
