import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { accepted, fail, isTrue, ok, owns, type Call, type Caller, type Routes } from '../core/http.ts';
import { flag, integer, newerThan, omit, parse, text, unwrap } from '../core/input.ts';
import { attributeOf, linkedPage, sameValue, sorted } from '../core/listing.ts';
import { metadataRoutes, metadataSchema } from '../core/metadata.ts';
import { newId } from '../core/table.ts';
import { selfLinks } from '../core/wsgi.ts';
import { gibibytes, usableImage } from '../glance/store.ts';
import { change, defaultType, hasSnapshots, mayUse, usage, type Store, type Volume } from './store.ts';

const changes = z
  .object({ name: text.nullable(), description: text.nullable(), metadata: metadataSchema })
  .partial();
const creation = changes.extend({
  size: integer(1),
  metadata: metadataSchema.nullish(),
  volume_type: z.string().nullish(),
  availability_zone: z.string().nullish(),
  imageRef: z.string().nullish(),
  multiattach: flag.nullish(),
  snapshot_id: z.string().nullish(),
  source_volid: z.string().nullish(),
  backup_id: z.string().nullish(),
  consistencygroup_id: z.null().optional(),
  group_id: z.null().optional(),
});
const actions = z
  .strictObject({
    'os-extend': z.strictObject({ new_size: integer(1) }),
    'os-retype': z.strictObject({
      new_type: z.string(),
      migration_policy: z.enum(['never', 'on-demand']).optional(),
    }),
    'os-set_bootable': z.strictObject({ bootable: flag }),
  })
  .partial();

const capabilities: Record<string, string> = { volume_backend_name: 'lab', multiattach: '<is> True' };

export function requireRoom(store: Store, projectId: string, volumes: number, size: number) {
  const limits = store.quotas.of(projectId);
  const used = () => usage(store, projectId);
  if (store.quotas.exceeded(projectId, 'gigabytes', () => used().gigabytes + size)) {
    fail(
      413,
      `VolumeSizeExceedsAvailableQuota: Requested volume or snapshot exceeds allowed gigabytes quota. Requested ${size}G, quota is ${limits.gigabytes}G and ${used().gigabytes}G has been consumed.`,
    );
  }
  if (store.quotas.exceeded(projectId, 'volumes', () => used().volumes + volumes)) {
    fail(
      413,
      `VolumeLimitExceeded: Maximum number of volumes allowed (${limits.volumes}) exceeded for quota 'volumes'.`,
    );
  }
  if (store.quotas.exceeded(projectId, 'per_volume_gigabytes', () => size)) {
    fail(
      413,
      `VolumeSizeExceedsLimit: Requested volume size ${size}G is larger than maximum allowed limit ${limits.per_volume_gigabytes}G.`,
    );
  }
}

function imageMetadata(store: Store, caller: Caller, imageId: string, size: number) {
  const image =
    usableImage(store.images, caller, imageId) ??
    fail(400, 'Invalid image identifier or unable to access requested image.');
  if (image.status !== 'active') fail(400, `Invalid input received: Image ${image.id} is not active.`);
  if (image.min_disk > size)
    fail(
      400,
      `Invalid input received: Volume size ${size}GB cannot be smaller than the image minDisk size ${image.min_disk}GB.`,
    );
  const needed = gibibytes(image.virtual_size);
  if (needed > size)
    fail(
      400,
      `Image ${image.id} is unacceptable: Image virtual size is ${needed}GB and doesn't fit in a volume of size ${size}GB.`,
    );
  const copied = ['checksum', 'container_format', 'disk_format', 'min_disk', 'min_ram', 'size'].map(
    (key) => [key, String(image[key])] as const,
  );
  return { image_id: image.id, image_name: image.name ?? '', ...Object.fromEntries(copied) };
}

/** The volume whose type, zone and image a copy gets: the one that is cloned, or that the snapshot is of. */
function sourceOf(
  store: Store,
  caller: Caller,
  { snapshot_id, source_volid, size }: z.infer<typeof creation>,
) {
  const isOwn = (row: { project_id: string }) => owns(caller, row.project_id);
  const tooSmall = (than: string) =>
    fail(400, `Invalid input received: Volume size '${size}'GB cannot be smaller than ${than}GB.`);
  if (snapshot_id) {
    const snapshot = store.snapshots.get(snapshot_id, isOwn);
    if (snapshot.status !== 'available')
      fail(400, "Invalid snapshot: Originating snapshot status must be one of 'available' values");
    if (size < snapshot.size) tooSmall(`the snapshot size ${snapshot.size}`);
    return store.volumes.get(snapshot.volume_id);
  }
  const source = source_volid ? store.volumes.get(source_volid, isOwn) : undefined;
  if (source && !['available', 'in-use'].includes(source.status))
    fail(400, "Invalid volume: Originating source volume status must be one of 'available, in-use' values");
  if (source && size < source.size) tooSmall(`original volume size  ${source.size}`);
  return source;
}

export function createVolume(store: Store, caller: Caller, input: z.infer<typeof creation>) {
  const { size, imageRef } = input;
  if (input.backup_id) fail(404, `Backup ${input.backup_id} could not be found.`);
  if (input.multiattach)
    fail(
      400,
      'multiattach parameter has been removed. The default behavior is to use multiattach enabled volume types.',
    );
  const source = sourceOf(store, caller, input);
  const typeName = input.volume_type || source?.volume_type_id || defaultType;
  const type =
    [store.types.find(typeName), ...store.types.by('name', typeName.toLowerCase())].find(
      (row) => row && mayUse(caller, row),
    ) ?? fail(404, `Volume type with name ${typeName} could not be found.`);
  const volume_image_metadata = imageRef
    ? imageMetadata(store, caller, imageRef, size)
    : source?.volume_image_metadata;
  const zone = input.availability_zone || source?.availability_zone || store.zones[0] || '';
  if (!store.zones.includes(zone)) fail(400, `Availability zone '${zone}' is invalid.`);
  requireRoom(store, caller.projectId, 1, size);

  const volume = store.volumes.save({
    id: newId(),
    project_id: caller.projectId,
    user_id: caller.userId,
    name: input.name ?? null,
    description: input.description ?? null,
    size,
    status: 'creating',
    availability_zone: zone,
    volume_type_id: type.id,
    metadata: input.metadata ?? {},
    bootable: false,
    multiattach: type.extra_specs.multiattach === '<is> True',
    attachments: [],
    snapshot_id: input.snapshot_id ?? null,
    source_volid: input.source_volid ?? null,
    created_at: store.time.micros(),
    updated_at: null,
  });
  // An extra spec with no scope is a demand on the back end, and the scheduler knows only one.
  const placed = Object.entries(type.extra_specs).every(
    ([key, value]) => key.includes(':') || capabilities[key] === value,
  );
  store.time.after('volume', () =>
    change(
      store,
      volume,
      placed
        ? { status: 'available', bootable: volume_image_metadata !== undefined, volume_image_metadata }
        : { status: 'error' },
    ),
  );
  return volume;
}

export function deleteVolume(store: Store, volume: Volume) {
  change(store, volume, { status: 'deleting' });
  store.time.after('volume', () => store.volumes.delete(volume));
}

export function volumeView(
  store: Store,
  volume: Volume,
  { version, base, admin }: { version: number; base: string; admin: boolean },
) {
  const { id, project_id, bootable, attachments } = volume;
  const whole = {
    ...omit(volume, ['project_id']),
    bootable: String(bootable),
    volume_type: store.types.get(volume.volume_type_id).name,
    attachments: attachments
      .filter(({ state }) => state === 'attached' || state === 'detaching')
      .map((attachment) => ({
        id,
        volume_id: id,
        ...omit(attachment, ['state']),
        host_name: admin ? 'host' : null,
      })),
    encrypted: false,
    replication_status: null,
    consistencygroup_id: null,
    group_id: null,
    consumes_quota: true,
    links: selfLinks(base, 'v3', `volumes/${id}`),
    'os-vol-tenant-attr:tenant_id': project_id,
    ...(admin && { migration_status: null, 'os-vol-host-attr:host': 'host@lab#lab' }),
  };
  return { id, ...omit(whole, newerThan(version, { group_id: 13, volume_type_id: 63, consumes_quota: 65 })) };
}

const tenantFilters = [
  'name',
  'status',
  'metadata',
  'bootable',
  'migration_status',
  'availability_zone',
  'group_id',
  'size',
];
const notFilters = ['limit', 'marker', 'offset', 'sort', 'sort_key', 'sort_dir', 'with_count', 'all_tenants'];

function matcher(key: string, value: string): (volume: Volume) => boolean {
  if (key.endsWith('~'))
    return (volume) =>
      String(attributeOf(volume, key.slice(0, -1)))
        .toLowerCase()
        .includes(value.toLowerCase());
  if (key !== 'metadata') return (volume) => key in volume && sameValue(attributeOf(volume, key), value);
  return hasMetadata(value);
}

export function hasMetadata(value: string): (row: Pick<Volume, 'metadata'>) => boolean {
  // A Python dictionary, in either kind of quotes, is also YAML.
  const wanted = Object.entries(
    parse(z.record(z.string(), z.string()), parseYaml(value, { logLevel: 'silent', schema: 'failsafe' })),
  );
  return (volume) =>
    wanted.every(([name, text]) => name in volume.metadata && sameValue(volume.metadata[name], text));
}

function matching(store: Store, { query, caller, version }: Call) {
  const given = [...query].filter(([key]) => !notFilters.includes(key));
  const isAllowed = ([key]: [string, string]) =>
    caller.admin || tenantFilters.includes(version >= 34 ? key.replace(/~$/, '') : key);
  // Before 3.31, a filter that a tenant may not use is dropped in silence.
  const refused = given.filter((filter) => !isAllowed(filter)).map(([key]) => key);
  if (refused.length > 0 && version >= 31)
    fail(400, `Invalid filters ${refused.join(',')} are found in query options.`);
  const tests = given.filter(isAllowed).map(([key, value]) => matcher(key, value));
  const rows =
    caller.admin && isTrue(query.get('all_tenants'))
      ? store.volumes.all()
      : store.volumes.by('project', caller.projectId);
  return sorted(
    rows.reverse().filter((volume) => tests.every((test) => test(volume))),
    query,
    'desc',
  );
}

function retype(store: Store, volume: Volume, named: string) {
  const { status } = volume;
  const type =
    store.types.find(named) ??
    store.types.by('name', named.toLowerCase())[0] ??
    fail(404, `Volume type with name ${named} could not be found.`);
  if (!['available', 'in-use'].includes(status) || type.id === volume.volume_type_id)
    fail(
      400,
      'Invalid volume: Retype needs volume to be in available or in-use state, not be part of an active migration or a consistency group, requested type has to be different that the one from the volume, and for in-use volumes front-end qos specs cannot change.',
    );
  change(store, volume, { status: 'retyping' });
  store.time.after('volume', () => change(store, volume, { status, volume_type_id: type.id }));
  return accepted();
}

export function volumeRoutes(store: Store): Routes {
  const find = ({ caller }: Call, id: string) =>
    store.volumes.get(id, (volume) => owns(caller, volume.project_id));
  const view = (call: Call, volume: Volume) =>
    volumeView(store, volume, { ...call, admin: call.caller.admin });
  const brief = (call: Call, { id, name }: Volume) => ({
    id,
    name,
    links: selfLinks(call.base, 'v3', `volumes/${id}`),
  });
  const list = (present: (call: Call, volume: Volume) => object) => (call: Call) =>
    ok(
      linkedPage(
        call,
        'volumes',
        matching(store, call),
        (volume) => present(call, volume),
        store.profile.pageSize,
      ),
    );

  return {
    'GET /v3/volumes': list(brief),
    'GET /v3/volumes/detail': list(view),
    'GET /v3/volumes/*': (call, id) => ok({ volume: view(call, find(call, id)) }),
    'POST /v3/volumes': (call) => {
      const volume = createVolume(
        store,
        call.caller,
        unwrap(call.body, 'volume', call.version >= 53 ? creation.strict() : creation),
      );
      return accepted({
        volume: omit(view(call, volume), ['os-vol-tenant-attr:tenant_id', 'os-vol-host-attr:host']),
      });
    },
    'PUT /v3/volumes/*': (call, id) => {
      const input = unwrap(call.body, 'volume', changes.strict());
      return ok({
        volume: omit(view(call, change(store, find(call, id), input)), [
          'os-vol-tenant-attr:tenant_id',
          'os-vol-host-attr:host',
        ]),
      });
    },
    'DELETE /v3/volumes/*': (call, id) => {
      const volume = find(call, id);
      if (!['available', 'error'].includes(volume.status) || hasSnapshots(store, volume)) {
        fail(
          400,
          'Invalid volume: Volume status must be available or error or error_restoring or error_extending or error_managing and must not be migrating, attached, belong to a group, have snapshots, awaiting a transfer, or be disassociated from snapshots after volume transfer.',
        );
      }
      deleteVolume(store, volume);
      return accepted();
    },
    'POST /v3/volumes/*/action': (call, id) => {
      const volume = find(call, id);
      const {
        'os-extend': extend,
        'os-retype': retyping,
        'os-set_bootable': bootable,
      } = parse(actions, call.body);
      if (bootable) return change(store, volume, bootable) && ok(undefined);
      if (retyping) return retype(store, volume, retyping.new_type);
      const { status } = volume;
      const size = extend?.new_size ?? fail(400, 'There is no such action.');
      if (status !== 'available' && !(status === 'in-use' && call.version >= 42))
        fail(
          400,
          `Invalid volume: Volume ${id} status must be 'available' to extend, currently ${volume.status}.`,
        );
      if (size <= volume.size)
        fail(
          400,
          `Invalid input received: New size for extend must be greater than current size. (current: ${volume.size}, extended: ${size}).`,
        );
      requireRoom(store, volume.project_id, 0, size - volume.size);
      change(store, volume, { status: 'extending' });
      store.time.after('volume', () => change(store, volume, { status, size }));
      return accepted();
    },
    ...metadataRoutes({
      path: '/v3/volumes/*/metadata',
      key: 'metadata',
      itemKey: 'meta',
      read: (call, id) => find(call, id).metadata,
      write: (call, id, metadata) => change(store, find(call, id), { metadata }),
      missing: (id, key) => `Volume ${id} has no metadata with key ${key}.`,
      deleted: ok(undefined),
    }),
  };
}
