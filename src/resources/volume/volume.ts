import { z } from 'zod';
import { cloudAtWork, resourceFailed } from '../../causes/index.ts';
import { sortBy } from '../../common/collections.ts';
import { waitFor } from '../../engine/outcome.ts';
import { editOnly, immutable, int32, rule, text } from '../../engine/schema.ts';
import type { Api } from '../../openstack/api.ts';
import { snapshots } from '../../openstack/services/snapshots.ts';
import { volumeTypes } from '../../openstack/services/volume-types.ts';
import { isChanging, volumes, type Volume } from '../../openstack/services/volumes.ts';
import { mismatch } from '../attributes.ts';
import type { Blocker } from '../definition.ts';
import type { Env } from '../env.ts';
import { description, entriesOf, filterDescription, filterName, name } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { targetName } from '../target-names.ts';
import { metadataList, metadataOf } from './metadata.ts';
import { extend, EXTENDS_ATTACHED, retype } from './operations.ts';

const USABLE = /^(available|in-use|reserved|attaching|detaching|backing-up|extending|retyping|uploading)$/;

/** Cinder keeps these in a volume's metadata while it is attached, or read-only. */
const CINDERS_OWN = ['attached_mode', 'readonly'];

/** The metadata that the spec speaks for. */
function shownMetadata(found: Volume, asked: Record<string, string>, { keepsForeign }: Env) {
  const counts = ([key]: [string, string]) => key in asked || !(keepsForeign || CINDERS_OWN.includes(key));
  return Object.fromEntries(Object.entries(found.metadata ?? {}).filter(counts));
}

async function snapshotsOf(found: Volume, api: Api): Promise<Blocker[]> {
  return (await snapshots.list(api, { volume_id: found.id })).map((snapshot) => ({
    id: snapshot.id,
    label: `its snapshot ${snapshot.id}`,
    command: `volume snapshot delete ${snapshot.id}`,
    isLasting: !snapshots.isDeleting?.(snapshot),
  }));
}

export const volume = defineResource({
  kind: 'Volume',
  description: 'A Cinder volume.',
  columns: [
    { name: 'Size', jsonPath: '.status.resource.size', type: 'integer', description: 'In GiB.' },
    { name: 'Status', jsonPath: '.status.resource.status', description: "Cinder's status." },
  ],
  collection: volumes,

  spec: rule(
    z.object({
      name,
      description,
      size: editOnly(int32().min(1)).describe(
        'The size in GiB. It can grow, also while the volume is attached.',
      ),
      volumeTypeRef: editOnly(ref('VolumeType'))
        .optional()
        .describe(
          "Its type. It defaults to the cloud's. A change may make Cinder move the data to another backend.",
        ),
      imageRef: immutable(ref('Image', { guard: false }))
        .optional()
        .describe('An image to fill it with.'),
      snapshotRef: immutable(ref('VolumeSnapshot', { guard: false }))
        .optional()
        .describe('A snapshot to fill it from, which must not be larger.'),
      sourceVolumeRef: immutable(ref('Volume', { guard: false }))
        .optional()
        .describe('A volume to copy, which must not be larger.'),
      availabilityZone: immutable(text(0, 255)).optional().describe("The zone, by Cinder's name for it."),
      metadata: editOnly(metadataList).optional().describe('Keys and values to keep with the volume.'),
    }),
    '[has(self.imageRef), has(self.snapshotRef), has(self.sourceVolumeRef)].filter(x, x).size() <= 1',
    'at most one of imageRef, snapshotRef and sourceVolumeRef may be specified',
  ),
  attributes: {
    snapshot_id: 'snapshotRef',
    source_volid: 'sourceVolumeRef',
    name: 'name',
    description: { from: 'description', unset: '' },
    availability_zone: { from: 'availabilityZone', value: (spec) => spec.availabilityZone || undefined },
  },

  importing: {
    filter: z.object({
      name: filterName,
      description: filterDescription,
      size: int32().min(1).optional().describe('Matches this size in GiB.'),
      availabilityZone: text(0, 255).optional().describe('Matches a volume in this zone.'),
    }),
    wanted: ({ availabilityZone, ...same }) => ({
      ...same,
      availability_zone: availabilityZone || undefined,
    }),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which need not be unique.'),
    description: seen.text('description', 'The description.'),
    size: seen.count('size', 'The size in GiB.'),
    status: seen.text('status', 'Such as creating, available, attaching, in-use or error.'),
    attachments: seen.list(
      (found) => sortBy(found.attachments, (each) => each.attachment_id),
      'The servers that it is attached to.',
      (each) => ({
        attachmentID: each.text('attachment_id', 'The ID of the attachment.'),
        serverID: each.text('server_id', 'The ID of the server.'),
        device: each.text('device', 'The device, as Nova believes the guest names it.'),
        attachedAt: each.time('attached_at', 'When it was attached.'),
      }),
    ),
    availabilityZone: seen.text('availability_zone', 'Its zone.'),
    volumeType: seen.text('volume_type', 'The name of its type.'),
    bootable: seen.flag((found) => found.bootable === 'true', 'Whether a server can boot from it.'),
    encrypted: seen.flag('encrypted', 'Whether it is encrypted.'),
    multiattach: seen.flag('multiattach', 'Whether several servers can have it at once.'),
    metadata: seen.list(
      (found) => entriesOf(found.metadata),
      'Its keys and values, sorted.',
      (item) => ({ name: item.text('key', 'The key.'), value: item.text('value', 'The value.') }),
    ),
    imageID: seen.text(
      (found) => found.volume_image_metadata?.image_id,
      'The image that it was filled from.',
    ),
    snapshotID: seen.text('snapshot_id', 'The snapshot that it was made from.'),
    sourceVolID: seen.text('source_volid', 'The volume that it was cloned from.'),
    backupID: seen.text('backup_id', 'The backup that it was restored from.'),
    consistencyGroupID: seen.text('consistencygroup_id', 'Its consistency group.'),
    replicationStatus: seen.text('replication_status', 'The state of its replication.'),
    host: seen.text('os-vol-host-attr:host', 'The backend that holds it, which only an admin can see.'),
    tenantID: seen.text('os-vol-tenant-attr:tenant_id', 'The project that owns it.'),
    userID: seen.text('user_id', 'The user who created it.'),
    createdAt: seen.time('created_at', 'When it was created.'),
    updatedAt: seen.time('updated_at', 'When it last changed.'),
  }),

  state: {
    available: (found) => USABLE.test(found.status),
    failure: (found) =>
      found.status.startsWith('error') ? resourceFailed(`the volume's status is ${found.status}`) : undefined,
  },
  creation: {
    request: (spec) => ({
      size: spec.size,
      volume_type: spec.volumeTypeRef?.id,
      imageRef: spec.imageRef?.id,
      metadata: metadataOf(spec),
    }),
    async compare(spec, found, env) {
      const { size, imageRef, volumeTypeRef } = spec;
      // Cinder tells a volume's type by name, and its image only once it is filled.
      const type = volumeTypeRef && (await targetName(env, volumeTypes, volumeTypeRef, found.volume_type));
      const image = found.volume_image_metadata?.image_id ?? (USABLE.test(found.status) ? '' : undefined);
      // A copy tells the image of its source.
      const noImage = (spec.snapshotRef ?? spec.sourceVolumeRef) ? undefined : '';
      const metadata = metadataOf(spec);
      const isMinor = true;
      return [
        ...mismatch(
          'size',
          { field: 'size', desired: size, actual: found.size },
          { isMinor: found.size > size },
        ),
        ...mismatch('imageRef', {
          field: 'image',
          desired: imageRef ? imageRef.knownId : noImage,
          actual: image,
        }),
        ...mismatch(
          'volumeTypeRef',
          { field: 'volume_type', desired: type, actual: found.volume_type },
          { isMinor },
        ),
        ...mismatch(
          'metadata',
          { field: 'metadata', desired: metadata, actual: shownMetadata(found, metadata, env) },
          { isMinor },
        ),
      ];
    },
  },
  changes: {
    operations: [extend, retype],
    edits: {
      metadata(spec, found, env) {
        const asked = metadataOf(spec);
        const shown = shownMetadata(found, asked, env);
        const others = Object.entries(found.metadata ?? {}).filter(([key]) => !(key in shown));
        return { metadata: { ...Object.fromEntries(others), ...asked } };
      },
    },
  },
  deletion: {
    async before(found) {
      if (isChanging(found)) waitFor(cloudAtWork(`Waiting for the volume, which is ${found.status}`));
    },
    blockers: async (found, { api }) => [
      ...found.attachments.map(({ attachment_id: id, server_id }) => ({
        id,
        label: `its attachment to server ${server_id}`,
        command: `server remove volume ${server_id} ${found.id}`,
      })),
      ...(await snapshotsOf(found, api).catch(() => [])),
    ],
  },

  commands: {
    existing: {
      spec: (found) => ({
        volumeTypeRef: found.volume_type && `name:${found.volume_type}`,
        snapshotRef: undefined,
      }),
      omits: (found) => [(found.snapshot_id ?? found.source_volid ?? found.backup_id) ? 'origin' : undefined],
    },
    predict: () => ({ status: 'available', attachments: [] }),
    keptBy: snapshotsOf,
    quota: ({ size }) => ({ volume: { volumes: 1, gigabytes: size } }),
    features: [{ what: 'growth while attached', cinder: EXTENDS_ATTACHED }],
  },
});
