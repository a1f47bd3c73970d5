// The parts of a boot request that can never be changed.
import { invalidSpec } from '../../causes/index.ts';
import { defined } from '../../common/json.ts';
import { refuse } from '../../engine/outcome.ts';
import type { Attributes } from '../../openstack/collection.ts';
import type { ServerSpec } from './server-spec.ts';

/** Nova's limit, on the base64. */
const MAX_USER_DATA = 65535;

export function bootAttributes(spec: ServerSpec): Attributes {
  const networks = spec.ports.flatMap(({ portRef }) => (portRef ? [{ port: portRef.id }] : []));
  const userData = spec.userData?.secretRef?.value.toString('base64');
  // Nova's refusal would quote the data.
  if (userData && userData.length > MAX_USER_DATA) {
    refuse(
      invalidSpec(
        `the user data is ${userData.length} bytes in base64, and Nova takes at most ${MAX_USER_DATA}`,
      ),
    );
  }
  return {
    imageRef: spec.imageRef?.id,
    flavorRef: spec.flavorRef.id,
    networks: networks.length > 0 ? networks : 'none',
    block_device_mapping_v2: blockDevices(spec),
    key_name: spec.keypairRef?.id,
    user_data: userData || undefined,
    availability_zone: spec.availabilityZone || undefined,
    config_drive: spec.configDrive,
    'os:scheduler_hints': (spec.schedulerHints ?? spec.serverGroupRef) && hints(spec),
  };
}

function blockDevices({
  imageRef,
  bootVolume,
  blockDevices: more = [],
}: ServerSpec): Attributes[] | undefined {
  if (!bootVolume && more.length === 0) return undefined;
  // A volume has an object of its own, which decides when it goes.
  const volume = { source_type: 'volume', destination_type: 'volume', delete_on_termination: false };
  const local = { destination_type: 'local', delete_on_termination: true };
  const root = bootVolume
    ? { ...volume, uuid: bootVolume.volumeRef.id, tag: bootVolume.tag || undefined }
    : { ...local, source_type: 'image', uuid: imageRef?.id };
  return [
    { ...root, boot_index: 0 },
    ...more.map(({ volumeRef, localSizeGiB, tag }) => ({
      ...(volumeRef
        ? { ...volume, uuid: volumeRef.id }
        : { ...local, source_type: 'blank', volume_size: localSizeGiB }),
      boot_index: -1,
      tag: tag || undefined,
    })),
  ];
}

function hints({ schedulerHints: given = {}, serverGroupRef }: ServerSpec): Attributes {
  const [nearHost, prefix] = given.buildNearHostIP?.split('/') ?? [];
  const typed = Object.entries(given.typedProperties ?? {}).map(
    ([key, json]) => [key, parsed(key, json)] as const,
  );
  const named = {
    group: (given.serverGroupRef ?? serverGroupRef)?.id,
    same_host: given.sameHostServerRefs?.map(({ id }) => id),
    different_host: given.differentHostServerRefs?.map(({ id }) => id),
    query: given.query ? JSON.stringify(parsed('query', given.query)) : undefined,
    target_cell: given.targetCell || undefined,
    different_cell: given.differentCell,
    build_near_host_ip: nearHost,
    cidr: prefix && `/${prefix}`,
  };
  return { ...given.additionalProperties, ...Object.fromEntries(typed), ...defined(named) };
}

function parsed(hint: string, json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return refuse(invalidSpec(`the scheduler hint ${hint} is not JSON`));
  }
}
