import { z } from 'zod';
import { cloudAtWork, resourceFailed } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import { waitFor } from '../../engine/outcome.ts';
import { immutable, int32, text } from '../../engine/schema.ts';
import { isChanging, volumes } from '../../openstack/services/volumes.ts';
import { description, filterDescription, filterName, name, seen, timeOf } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';

const USABLE = /^(available|in-use|reserved|attaching|detaching|backing-up|extending|retyping|uploading)$/;

export const volume = defineResource({
  kind: 'Volume',
  description: 'A Cinder volume.',
  collection: volumes,
  columns: [
    { name: 'Size', jsonPath: '.status.resource.size', type: 'integer', description: 'In GiB.' },
    { name: 'Status', jsonPath: '.status.resource.status', description: "Cinder's status." },
  ],

  spec: z.object({
    name,
    description,
    size: immutable(int32().min(1)).describe('The size in GiB.'),
    volumeTypeRef: immutable(ref('VolumeType')).optional().describe("Its type. It defaults to the cloud's."),
    imageRef: immutable(ref('Image', { guard: false }))
      .optional()
      .describe('An image to fill it with.'),
    availabilityZone: immutable(text(0, 255)).optional().describe("The zone, by Cinder's name for it."),
    metadata: immutable(
      z
        .array(
          z.object({ name: text(0, 255).describe('The key.'), value: text(0, 255).describe('The value.') }),
        )
        .max(64),
    )
      .optional()
      .describe('Keys and values to keep with the volume.'),
  }),
  create: (spec) => ({
    size: spec.size,
    volume_type: spec.volumeTypeRef?.id,
    imageRef: spec.imageRef?.id,
    availability_zone: spec.availabilityZone || undefined,
    metadata: Object.fromEntries(spec.metadata?.map((item) => [item.name, item.value]) ?? []),
  }),
  desired: (spec) => ({ name: spec.name, description: spec.description }),
  resets: { description: '' },
  // A volume may have been extended since, and Cinder tells its type by name.
  conflicts: ({ size, imageRef }, found) => {
    const image = found.volume_image_metadata?.image_id;
    return [
      ...(found.size < size ? [{ field: 'size', desired: size, actual: found.size }] : []),
      ...(image && image !== imageRef?.id ? [{ field: 'image', desired: imageRef?.id, actual: image }] : []),
    ];
  },

  filter: z.object({
    name: filterName,
    description: filterDescription,
    size: int32().min(1).optional().describe('Matches this size in GiB.'),
    availabilityZone: text(0, 255).optional().describe('Matches a volume in this zone.'),
  }),
  wanted: ({ availabilityZone, ...same }) => ({ ...same, availability_zone: availabilityZone || undefined }),

  status: z.object({
    name: seen.text('The name, which need not be unique.'),
    description: seen.text('The description.'),
    size: seen.count('The size in GiB.'),
    status: seen.text('Such as creating, available, attaching, in-use or error.'),
    attachments: seen.list('The servers that it is attached to.', {
      attachmentID: seen.text('The ID of the attachment.'),
      serverID: seen.text('The ID of the server.'),
      device: seen.text('The device, as Nova believes the guest names it.'),
      attachedAt: seen.time('When it was attached.'),
    }),
    availabilityZone: seen.text('Its zone.'),
    volumeType: seen.text('The name of its type.'),
    bootable: seen.flag('Whether a server can boot from it.'),
    encrypted: seen.flag('Whether it is encrypted.'),
    multiattach: seen.flag('Whether several servers can have it at once.'),
    metadata: seen.list('Its keys and values, sorted.', {
      name: seen.text('The key.'),
      value: seen.text('The value.'),
    }),
    imageID: seen.text('The image that it was filled from.'),
    snapshotID: seen.text('The snapshot that it was made from.'),
    sourceVolID: seen.text('The volume that it was cloned from.'),
    backupID: seen.text('The backup that it was restored from.'),
    consistencyGroupID: seen.text('Its consistency group.'),
    replicationStatus: seen.text('The state of its replication.'),
    host: seen.text('The backend that holds it, which only an admin can see.'),
    tenantID: seen.text('The project that owns it.'),
    userID: seen.text('The user who created it.'),
    createdAt: seen.time('When it was created.'),
    updatedAt: seen.time('When it last changed.'),
  }),
  observed: (found) => ({
    name: found.name,
    description: found.description,
    size: found.size,
    status: found.status,
    attachments: sortBy(found.attachments, (each) => each.attachment_id).map((each) => ({
      attachmentID: each.attachment_id,
      serverID: each.server_id,
      device: each.device,
      attachedAt: timeOf(each.attached_at),
    })),
    availabilityZone: found.availability_zone,
    volumeType: found.volume_type,
    bootable: found.bootable === 'true',
    encrypted: found.encrypted,
    multiattach: found.multiattach,
    metadata: sortBy(Object.entries(found.metadata ?? {}), ([key]) => key).map(([key, value]) => ({
      name: key,
      value,
    })),
    imageID: found.volume_image_metadata?.image_id,
    snapshotID: found.snapshot_id,
    sourceVolID: found.source_volid,
    backupID: found.backup_id,
    consistencyGroupID: found.consistencygroup_id,
    replicationStatus: found.replication_status,
    host: found['os-vol-host-attr:host'],
    tenantID: found['os-vol-tenant-attr:tenant_id'],
    userID: found.user_id,
    createdAt: timeOf(found.created_at),
    updatedAt: timeOf(found.updated_at),
  }),
  available: (found) => USABLE.test(found.status),
  failure: (found) =>
    found.status.startsWith('error') ? resourceFailed(`the volume's status is ${found.status}`) : undefined,

  async beforeDelete(found) {
    if (isChanging(found) && !volumes.isDeleting?.(found))
      waitFor(cloudAtWork(`Waiting for the volume, which is ${found.status}`));
  },
  blockers: async (found) =>
    found.attachments.map(({ attachment_id: id, server_id }) => ({
      id,
      label: `its attachment to server ${server_id}`,
      command: `server remove volume ${server_id} ${found.id}`,
    })),

  existing: {
    spec: (found) => ({ volumeTypeRef: found.volume_type && `name:${found.volume_type}` }),
    omits: (found) => [(found.snapshot_id ?? found.source_volid ?? found.backup_id) ? 'origin' : undefined],
  },
  newborn: () => ({ status: 'available', attachments: [] }),
  quota: ({ size }) => ({ volume: { volumes: 1, gigabytes: size } }),
});
