import { z } from 'zod';
import { ipAddress } from '../core/addresses.ts';
import { fail, type Call, type Caller } from '../core/http.ts';
import { flag, integer, newerThan, parse, refuseUnknown, text, unwrap, uuid } from '../core/input.ts';

import { newId } from '../core/table.ts';
import { gibibytes, usableImage } from '../glance/store.ts';
import { defaultGroup } from '../neutron/security-groups.ts';
import { checkAttachable, deviceTag, reserve, usableVolume } from './disks.ts';
import { mayUse, metadataKey, resourceName } from './flavors.ts';
import { checkNic, usableNetworks, type Nic } from './interfaces.ts';
import { build, type BuildPlan } from './lifecycle.ts';
import { usage, type Flavor, type Store } from './store.ts';

export const tagSchema = z
  .string()
  .regex(/^[^,/]{1,60}$/u, "does not match '^[^,/]*$', or is not 1 to 60 characters long");
export const tagsSchema = z
  .array(tagSchema)
  .max(50)
  .transform((tags) => [...new Set(tags)].sort());
export const metadataSchema = z.record(metadataKey, text);
export const hostnameSchema = text.regex(/^[a-zA-Z0-9]+[a-zA-Z0-9-.]*[a-zA-Z0-9]+$/);

const blockDevice = z.strictObject({
  source_type: z.enum(['volume', 'image', 'snapshot', 'blank']),
  destination_type: z.enum(['local', 'volume']).optional(),
  uuid: z.string().min(1).optional(),
  boot_index: integer(-1).nullish(),
  volume_size: integer(1).optional(),
  volume_type: z.string().nullish(),
  delete_on_termination: flag.default(false),
  tag: deviceTag.optional(),
  device_name: z.string().optional(),
  device_type: z.string().optional(),
  disk_bus: z.string().optional(),
  guest_format: z.string().optional(),
});
type BlockDevice = z.infer<typeof blockDevice>;

const nicSchema = z
  .strictObject({ port: uuid.nullable(), uuid, fixed_ip: ipAddress, tag: deviceTag })
  .partial();

const creation = z.strictObject({
  name: resourceName,
  flavorRef: z.union([z.string().min(1), z.int().transform(String)]),
  imageRef: z.union([uuid, z.literal('')]).optional(),
  networks: z.union([z.array(nicSchema), z.enum(['none', 'auto'])]).optional(),
  description: text.nullish(),
  hostname: hostnameSchema.optional(),
  key_name: resourceName.optional(),
  availability_zone: resourceName.optional(),
  user_data: z.string().max(65_535).optional(),
  config_drive: flag.optional(),
  metadata: metadataSchema.default({}),
  tags: tagsSchema.optional(),
  security_groups: z.array(z.strictObject({ name: z.string() })).default([]),
  block_device_mapping_v2: z.array(blockDevice).default([]),
  adminPass: z.string().optional(),
  min_count: integer(1, 1).optional(),
  max_count: integer(1, 1).optional(),
  'OS-DCF:diskConfig': z.enum(['AUTO', 'MANUAL']).optional(),
});
type Creation = z.infer<typeof creation>;

const serverIds = z.union([uuid, z.array(uuid)]);
const hintsSchema = z
  .looseObject({ group: uuid, same_host: serverIds, different_host: serverIds })
  .partial()
  .optional();
const envelope = z.strictObject({
  server: z.unknown(),
  'os:scheduler_hints': hintsSchema,
  'OS-SCH-HNT:scheduler_hints': hintsSchema,
});

function parseRequest({ body, version }: Call) {
  const input = unwrap(body, 'server', version >= 37 ? creation.required({ networks: true }) : creation);
  refuseUnknown(input, newerThan(version, { description: 19, tags: 52, hostname: 90 }), 'server');
  // Device tags came in 2.32, were lost by mistake, and came back in 2.42.
  for (const device of input.block_device_mapping_v2) {
    refuseUnknown(
      device,
      newerThan(version, { volume_type: 67, tag: version === 32 ? 32 : 42 }),
      'block_device_mapping_v2',
    );
  }
  if (Array.isArray(input.networks))
    for (const nic of input.networks)
      refuseUnknown(nic, newerThan(version, { tag: version < 37 ? 32 : 42 }), 'networks');
  if (version < 37) parse(z.object({ networks: z.array(z.unknown()).optional() }), input);
  if (version < 94 && input.hostname?.includes('.'))
    fail(400, `Invalid input for field/attribute hostname. Value: ${input.hostname}.`);
  const hints = parse(envelope, body);
  return { input, hints: hints['os:scheduler_hints'] ?? hints['OS-SCH-HNT:scheduler_hints'] ?? {} };
}

export function checkImage(store: Store, caller: Caller, id: string, flavor: Flavor, onLocalDisk: boolean) {
  const image = usableImage(store.images, caller, id) ?? fail(400, 'Can not find requested image');
  if (image.status !== 'active') fail(400, `Image ${id} is not active.`);
  if (image.min_ram > flavor.ram) fail(400, "Flavor's memory is too small for requested image.");
  if (!onLocalDisk) return;
  if (flavor.disk === 0 && !caller.admin)
    fail(403, 'Only volume-backed servers are allowed for flavors with zero disk.');
  const needed = Math.max(image.min_disk, gibibytes(image.size));
  if (flavor.disk > 0 && needed > flavor.disk) {
    fail(
      400,
      `Flavor's disk is smaller than the minimum size specified in image metadata. Flavor disk is ${flavor.disk * 2 ** 30} bytes, minimum size is ${needed * 2 ** 30} bytes.`,
    );
  }
}

const invalidMapping = (reason: string) => fail(400, `Block Device Mapping is Invalid: ${reason}`);
const onVolume = (device: BlockDevice) =>
  device.destination_type === 'volume' || device.source_type === 'volume';

function checkDisks(
  store: Store,
  { caller, version }: Call,
  { imageRef, block_device_mapping_v2: devices }: Creation,
  flavor: Flavor,
) {
  const roots = devices.filter((device) => device.boot_index === 0);
  const bootsFromVolume = roots.some(onVolume);
  if (!imageRef && devices.length === 0) fail(400, 'Missing imageRef attribute');
  if (roots.length > 1 || (!imageRef && !bootsFromVolume))
    invalidMapping('Boot sequence for the instance and image/block device mapping combination is not valid.');
  if (imageRef) checkImage(store, caller, imageRef, flavor, !bootsFromVolume);

  const ephemeral = devices.filter(
    (device) => device.source_type === 'blank' && !onVolume(device) && device.guest_format !== 'swap',
  );
  if (ephemeral.reduce((sum, device) => sum + (device.volume_size ?? 0), 0) > flavor.ephemeral) {
    fail(
      400,
      'Ephemeral disks requested are larger than the instance type allows. If no size is given in one block device mapping, flavor ephemeral size will be used.',
    );
  }
  for (const { source_type, uuid: id = '', boot_index, volume_size } of devices.filter(onVolume)) {
    if (source_type === 'snapshot') invalidMapping(`failed to get snapshot ${id}.`);
    if (source_type === 'image') checkImage(store, caller, id, flavor, false);
    if (source_type === 'volume') {
      const volume = usableVolume(store, caller, id) ?? invalidMapping(`failed to get volume ${id}.`);
      if (boot_index === 0 && !volume.bootable) fail(400, `Block Device ${id} is not bootable.`);
      checkAttachable(volume, version);
    } else if (!volume_size) {
      invalidMapping('Volumes made from an image, or blank, need to have a non-zero size specified.');
    }
  }
  return bootsFromVolume;
}

function chooseNics(store: Store, caller: Caller, { networks }: Creation): Nic[] {
  if (networks === 'none') return [];
  if (Array.isArray(networks) && networks.length > 0) return networks;
  const usable = usableNetworks(store, caller);
  if (usable.length > 1) fail(409, 'Multiple possible networks found, use a Network ID to be more specific.');
  if (usable.length === 0 && networks === 'auto')
    fail(400, `Unable to automatically allocate a network for project ${caller.projectId}`);
  return usable.map(({ id }) => ({ uuid: id }));
}

function findSecurityGroup({ networking }: Store, { projectId }: Caller, name: string) {
  if (name === 'default') return defaultGroup(networking, projectId).id;
  const [group, twin] = networking.securityGroups
    .by('project_id', projectId)
    .filter((row) => row.id === name || row.name === name);
  if (twin) fail(409, `Multiple security groups found matching '${name}'. Use an ID to be more specific.`);
  return group?.id ?? fail(400, `Security group ${name} not found.`);
}

export function checkQuota(
  store: Store,
  projectId: string,
  wanted: Record<'cores' | 'instances' | 'ram', number>,
) {
  const { quotas } = store;
  const over = (['cores', 'instances', 'ram'] as const).filter(
    (key) =>
      wanted[key] > 0 && quotas.exceeded(projectId, key, () => usage(store, projectId)[key] + wanted[key]),
  );
  if (over.length > 0) {
    const each = (amounts: Record<string, number>) => over.map((key) => amounts[key]).join(', ');
    fail(
      403,
      `Quota exceeded for ${over.join(', ')}: Requested ${each(wanted)}, but already used ${each(usage(store, projectId))} of ${each(quotas.of(projectId))} ${over.join(', ')}`,
    );
  }
}

function requireRoom(store: Store, { projectId }: Caller, flavor: Flavor, groupId?: string) {
  const { quotas } = store;
  checkQuota(store, projectId, { cores: flavor.vcpus, instances: 1, ram: flavor.ram });
  if (
    groupId &&
    quotas.exceeded(projectId, 'server_group_members', () => store.servers.count('group', groupId) + 1)
  ) {
    fail(403, 'Quota exceeded, too many servers in group');
  }
}

export function checkMetadata({ quotas }: Store, projectId: string, metadata: object) {
  if (quotas.exceeded(projectId, 'metadata_items', () => Object.keys(metadata).length)) {
    fail(403, `Maximum number of metadata items exceeds ${quotas.limit(projectId, 'metadata_items')}`);
  }
}

const hostnameFrom = (name: string) =>
  name
    .slice(0, 63)
    .toLowerCase()
    .replaceAll(/[ _.]/g, '-')
    .replaceAll(/[^a-z0-9-]/g, '')
    .replaceAll(/^-+|-+$/g, '');

/** Checks all that Nova's API checks, and hands the server to the scheduler. */
export function boot(store: Store, call: Call) {
  const { caller } = call;
  const { input, hints } = parseRequest(call);
  const { availability_zone: zone, key_name: keyName } = input;
  const flavor = store.flavors.find(input.flavorRef);
  if (!flavor || !mayUse(caller, flavor)) return fail(400, `Flavor ${input.flavorRef} could not be found.`);
  const bootsFromVolume = checkDisks(store, call, input, flavor);
  if (zone && !store.zones.includes(zone)) fail(400, 'The requested availability zone is not available');
  if (keyName && !store.keyPairs.find(`${caller.userId}/${keyName}`)) fail(400, 'Invalid key_name provided.');
  if (hints.group && store.groups.find(hints.group)?.project_id !== caller.projectId)
    fail(400, `Instance group ${hints.group} could not be found.`);
  const nics = chooseNics(store, caller, input);
  for (const nic of nics) checkNic(store, caller, nic);
  const securityGroups = input.security_groups.map(({ name }) => findSecurityGroup(store, caller, name));
  checkMetadata(store, caller.projectId, input.metadata);
  requireRoom(store, caller, flavor, hints.group);

  const id = newId();
  const server = store.servers.save({
    id,
    serial: ++store.counters.servers,
    name: input.name,
    description: call.version < 19 ? input.name : (input.description ?? null),
    hostname: input.hostname ?? (hostnameFrom(input.name) || `server-${id}`),
    owner: caller,
    flavor: { ...flavor },
    imageId: bootsFromVolume ? '' : (input.imageRef ?? ''),
    keyName: keyName ?? null,
    userData: input.user_data ?? null,
    configDrive: input.config_drive ?? false,
    metadata: input.metadata,
    tags: input.tags ?? [],
    hints,
    groupId: hints.group ?? null,
    requestedZone: zone ?? null,
    zone: null,
    state: 'building',
    task: 'scheduling',
    locked: false,
    actions: [],
    disks: [],
    ownPorts: new Set(),
    addresses: {},
    created: store.time.seconds(),
    updated: null,
    launched: null,
  });

  const newVolumes: BuildPlan['newVolumes'] = [];
  for (const device of input.block_device_mapping_v2.filter(onVolume)) {
    const { source_type, uuid: source = '', volume_size: size = 1, volume_type } = device;
    const disk = {
      tag: device.tag ?? null,
      boot: device.boot_index === 0,
      deleteOnTermination: device.delete_on_termination,
    };
    if (source_type === 'volume') reserve(store, server, { ...disk, volumeId: source });
    else newVolumes.push({ disk, volume: { name: '', size, volume_type, imageRef: source } });
  }
  build(store, server, { nics, securityGroups, newVolumes });
  return server;
}
