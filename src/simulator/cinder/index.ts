import { isTrue, ok, owns, type Call } from '../core/http.ts';
import { explainAsJsonSchema, unwrap } from '../core/input.ts';
import type { Microversions, Service } from '../core/service.ts';
import { faultBody, forbid, requireAdmin, versionEntry, withoutProjectId, zoneList } from '../core/wsgi.ts';
import { snapshotRoutes, snapshotView } from './snapshots.ts';
import { usage, type Store } from './store.ts';
import { typeRoutes, typeView } from './types.ts';
import { volumeRoutes, volumeView } from './volumes.ts';

const microversions: Microversions = { name: 'volume', major: 3, min: 0, max: 71 };

const versions = ({ base }: Call) => ({ versions: [versionEntry(microversions, `${base}/v3/`)] });

export function cinder(store: Store): Service {
  const { quotas } = store;
  return {
    microversions,
    open: { 'GET ': (call) => ({ status: 300, body: versions(call) }) },
    routes: {
      'GET /v3': (call) => ok(versions(call)),
      ...volumeRoutes(store),
      ...snapshotRoutes(store),
      ...typeRoutes(store),
      'GET /v3/os-availability-zone': () => ok(zoneList(store.zones)),
      'GET /v3/limits': ({ caller: { projectId } }) => {
        const [limits, used] = [quotas.of(projectId), usage(store, projectId)];
        const absolute = {
          maxTotalVolumes: limits.volumes,
          maxTotalVolumeGigabytes: limits.gigabytes,
          maxTotalSnapshots: limits.snapshots,
          maxTotalBackups: limits.backups,
          maxTotalBackupGigabytes: limits.backup_gigabytes,
          totalVolumesUsed: used.volumes,
          totalGigabytesUsed: used.gigabytes,
          totalSnapshotsUsed: used.snapshots,
          totalBackupsUsed: 0,
          totalBackupGigabytesUsed: 0,
        };
        return ok({ limits: { rate: [], absolute } });
      },
      'GET /v3/os-quota-sets/*': ({ caller, query }, id) => {
        if (!owns(caller, id)) forbid('volume_extension:quotas:show');
        return ok({
          quota_set: {
            id,
            ...(isTrue(query.get('usage')) ? quotas.details(id, usage(store, id), 'in_use') : quotas.of(id)),
          },
        });
      },
      'GET /v3/os-quota-sets/*/defaults': (_, id) => ok({ quota_set: { id, ...quotas.of('') } }),
      'PUT /v3/os-quota-sets/*': (call, id) => {
        requireAdmin(call, 'volume_extension:quotas:update');
        quotas.set(id, unwrap(call.body, 'quota_set', quotas.schema), usage(store, id));
        return ok({ quota_set: quotas.of(id) });
      },
      'DELETE /v3/os-quota-sets/*': (call, id) => {
        requireAdmin(call, 'volume_extension:quotas:delete');
        quotas.reset(id);
        return ok(undefined);
      },
    },
    canonical: withoutProjectId,
    explain: explainAsJsonSchema,
    errorBody: faultBody,
    inventory: () => ({
      volumes: store.volumes
        .all()
        .map((volume) => volumeView(store, volume, { version: microversions.max, base: '', admin: true })),
      snapshots: store.snapshots.all().map(snapshotView),
      volume_types: store.types.all().map((type) => typeView(type)),
    }),
  };
}
