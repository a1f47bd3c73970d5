import { z } from 'zod';
import { accepted, fail, isTrue, ok, owns, type Call, type Routes } from '../core/http.ts';
import { flag, omit, text, unwrap } from '../core/input.ts';
import { linkedPage, sorted } from '../core/listing.ts';
import { metadataRoutes, metadataSchema } from '../core/metadata.ts';
import { newId } from '../core/table.ts';
import { usage, type Snapshot, type Store } from './store.ts';
import { hasMetadata, requireRoom } from './volumes.ts';

const creation = z.strictObject({
  volume_id: z.string(),
  name: text.nullish(),
  description: text.nullish(),
  force: flag.optional(),
  metadata: metadataSchema.nullish(),
});

const changes = creation.pick({ name: true, description: true });

const FILTERS = ['name', 'status', 'volume_id'] as const;

export const snapshotView = (snapshot: Snapshot) => ({
  ...omit(snapshot, ['project_id']),
  id: snapshot.id,
  'os-extended-snapshot-attributes:project_id': snapshot.project_id,
});

function createSnapshot(store: Store, { body, caller, version }: Call): Snapshot {
  const { volume_id, name = null, description = null, force, metadata } = unwrap(body, 'snapshot', creation);
  const volume = store.volumes.get(volume_id, ({ project_id }) => owns(caller, project_id));
  const allowed = version >= 66 ? ['available', 'in-use'] : ['available'];
  if (!force && !allowed.includes(volume.status)) {
    fail(
      400,
      `Invalid volume: Volume ${volume.id} status must be ${allowed.join(', ')}, but current status is: ${volume.status}.`,
    );
  }
  const { projectId } = caller;
  if (store.quotas.exceeded(projectId, 'snapshots', () => usage(store, projectId).snapshots + 1)) {
    const limit = store.quotas.limit(projectId, 'snapshots');
    fail(413, `SnapshotLimitExceeded: Maximum number of snapshots allowed (${limit}) exceeded`);
  }
  requireRoom(store, projectId, 0, volume.size);
  const snapshot = store.snapshots.save({
    id: newId(),
    project_id: caller.projectId,
    volume_id,
    name,
    description,
    size: volume.size,
    status: 'creating',
    metadata: metadata ?? {},
    created_at: store.time.micros(),
    updated_at: null,
  });
  store.time.after('volume', () =>
    Object.assign(snapshot, { status: 'available', updated_at: store.time.micros() }),
  );
  return snapshot;
}

export function snapshotRoutes(store: Store): Routes {
  const { snapshots } = store;
  const find = ({ caller }: Call, id: string) => snapshots.get(id, (row) => owns(caller, row.project_id));
  function list(call: Call) {
    const { caller, query } = call;
    const rows =
      caller.admin && isTrue(query.get('all_tenants'))
        ? snapshots.all()
        : snapshots.by('project', caller.projectId);
    const matching = rows.filter((row) =>
      FILTERS.every((key) => !query.has(key) || query.get(key) === row[key]),
    );
    const isMarked = hasMetadata((call.version >= 22 && query.get('metadata')) || '{}');
    const ordered = sorted(matching.filter(isMarked).reverse(), query, 'desc');
    return ok(linkedPage(call, 'snapshots', ordered, snapshotView, store.profile.pageSize));
  }
  return {
    'GET /v3/snapshots': list,
    'GET /v3/snapshots/detail': list,
    'GET /v3/snapshots/*': (call, id) => ok({ snapshot: snapshotView(find(call, id)) }),
    'POST /v3/snapshots': (call) => accepted({ snapshot: omit(createSnapshot(store, call), ['project_id']) }),
    'PUT /v3/snapshots/*': (call, id) => {
      const snapshot = Object.assign(find(call, id), unwrap(call.body, 'snapshot', changes), {
        updated_at: store.time.micros(),
      });
      return ok({ snapshot: omit(snapshot, ['project_id']) });
    },
    ...metadataRoutes({
      path: '/v3/snapshots/*/metadata',
      key: 'metadata',
      itemKey: 'meta',
      read: (call, id) => find(call, id).metadata,
      write: (call, id, metadata) => Object.assign(find(call, id), { metadata }),
      missing: (id, key) => `Snapshot ${id} has no metadata with key ${key}.`,
      deleted: ok(undefined),
    }),
    'DELETE /v3/snapshots/*': (call, id) => {
      const snapshot = find(call, id);
      if (snapshot.status !== 'available') {
        fail(
          400,
          'Invalid snapshot: Snapshot status must be available or error and must not be part of a group.',
        );
      }
      snapshot.status = 'deleting';
      store.time.after('volume', () => snapshots.delete(snapshot));
      return accepted();
    },
  };
}
