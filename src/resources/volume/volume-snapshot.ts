import { z } from 'zod';
import { cloudAtWork, resourceFailed } from '../../causes/index.ts';
import { waitFor } from '../../engine/outcome.ts';
import { immutable } from '../../engine/schema.ts';
import { isChanging, snapshots } from '../../openstack/services/snapshots.ts';
import { volumes } from '../../openstack/services/volumes.ts';
import { description, entriesOf, filterDescription, filterName, name } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import { metadataList, metadataOf } from './metadata.ts';

export const volumeSnapshot = defineResource({
  kind: 'VolumeSnapshot',
  group: 'openstack.moorage.dev',
  description: 'A Cinder snapshot: a volume as it was when this object was applied.',
  columns: [
    { name: 'Size', jsonPath: '.status.resource.size', type: 'integer', description: 'In GiB.' },
    { name: 'Status', jsonPath: '.status.resource.status', description: "Cinder's status." },
  ],
  collection: snapshots,

  spec: z.object({
    name,
    description,
    volumeRef: immutable(ref('Volume')).describe('The volume, which cannot be deleted before its snapshots.'),
    force: immutable(z.boolean())
      .optional()
      .describe(
        'Whether to take it even while the volume is attached. It then holds what a crash would leave.',
      ),
    metadata: metadataList.optional().describe('Keys and values to keep with the snapshot.'),
  }),
  attributes: {
    name: 'name',
    description: { from: 'description', unset: '' },
    volume_id: 'volumeRef',
    metadata: { from: 'metadata', value: metadataOf },
  },

  importing: {
    filter: z.object({
      name: filterName,
      description: filterDescription,
      volumeRef: ref('Volume').optional().describe('Matches a snapshot of this volume.'),
    }),
    wanted: ({ volumeRef, ...same }) => ({ ...same, volume_id: volumeRef?.id }),
  },

  status: (seen) => ({
    name: seen.text('name', 'The name, which need not be unique.'),
    description: seen.text('description', 'The description.'),
    volumeID: seen.text('volume_id', 'The volume that it was taken of.'),
    size: seen.count('size', 'The size in GiB that the volume had.'),
    status: seen.text('status', 'Such as creating, available or error.'),
    metadata: seen.list(
      (found) => entriesOf(found.metadata),
      'Its keys and values, sorted.',
      (item) => ({ name: item.text('key', 'The key.'), value: item.text('value', 'The value.') }),
    ),
    projectID: seen.text('os-extended-snapshot-attributes:project_id', 'The project that owns it.'),
    createdAt: seen.time('created_at', 'When it was taken.'),
    updatedAt: seen.time('updated_at', 'When it last changed.'),
  }),

  state: {
    available: (found) => ['available', 'backing-up', 'restoring'].includes(found.status),
    // Cinder changes the metadata only of one that is available.
    busy: isChanging,
    failure: (found) =>
      found.status.startsWith('error')
        ? resourceFailed(`the snapshot's status is ${found.status}`)
        : undefined,
    unblockedBy: [volumes],
  },
  creation: {
    request: ({ force }) => ({ force: force || undefined }),
    namesake: ({ name: asked, volumeRef }) => ({ name: asked, volume_id: volumeRef.id }),
  },
  deletion: {
    async before(found) {
      if (isChanging(found)) waitFor(cloudAtWork(`Waiting for the snapshot, which is ${found.status}`));
    },
  },

  commands: {
    existing: { partOf: ['Volume'] },
    predict: () => ({ status: 'available' }),
    quota: async ({ volumeRef }, env) => ({
      volume: { snapshots: 1, gigabytes: (await env.read(volumes, volumeRef.id))?.size ?? 0 },
    }),
  },
});
