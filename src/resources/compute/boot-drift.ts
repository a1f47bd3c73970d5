// Where a server differs from what its spec would boot.
import { flavors } from '../../openstack/services/flavors.ts';
import { hasConfigDrive, volumesOf, type Server } from '../../openstack/services/servers.ts';
import { mismatch, type Mismatch } from '../attributes.ts';
import type { Env } from '../env.ts';
import type { Ref } from '../refs.ts';
import { targetName } from '../target-names.ts';
import type { ServerSpec } from './server-spec.ts';

/** A server is resized, moved and taken out of its group in ordinary use, and is still the same server. */
const MINOR = { isMinor: true };

/** Empty text where the spec names nothing, and undefined where what it names is not known. */
const idOf = (ref: Ref | undefined) => (ref ? ref.knownId : '');

export async function bootMismatches(spec: ServerSpec, server: Server, env: Env): Promise<Mismatch[]> {
  const image = server.image && server.image.id;
  // An admin may add a host to the zone, after a colon.
  const zone = spec.availabilityZone?.split(':')[0] || undefined;
  const shownZone = server['OS-EXT-AZ:availability_zone'] || undefined;
  // A cloud may force a config drive on every server.
  const configDrive = spec.configDrive || undefined;
  const shownDrive = server.config_drive === undefined ? undefined : hasConfigDrive(server);
  return [
    ...mismatch(['imageRef', 'bootVolume'], { field: 'image', desired: idOf(spec.imageRef), actual: image }),
    ...mismatch('keypairRef', { field: 'key_name', desired: idOf(spec.keypairRef), actual: server.key_name }),
    ...(await flavorMismatch(spec, server, env)),
    ...mismatch('availabilityZone', { field: 'availability_zone', desired: zone, actual: shownZone }, MINOR),
    ...mismatch('configDrive', { field: 'config_drive', desired: configDrive, actual: shownDrive }, MINOR),
    ...groupMismatch(spec, server),
    ...diskMismatches(spec, server),
  ];
}

async function flavorMismatch(
  { flavorRef }: ServerSpec,
  { flavor = {} }: Server,
  env: Env,
): Promise<Mismatch[]> {
  const name = await targetName(env, flavors, flavorRef, flavor.original_name);
  const [desired, actual] = flavor.id ? [flavorRef.knownId, flavor.id] : [name, flavor.original_name];
  return mismatch('flavorRef', { field: 'flavor', desired, actual }, MINOR);
}

function groupMismatch(
  { schedulerHints: hints, serverGroupRef }: ServerSpec,
  { server_groups }: Server,
): Mismatch[] {
  const named = hints?.serverGroupRef ?? serverGroupRef;
  const isUntyped = !named && 'group' in { ...hints?.additionalProperties, ...hints?.typedProperties };
  const actual = server_groups && (server_groups[0] ?? '');
  const difference = { field: 'server_group', desired: isUntyped ? undefined : idOf(named), actual };
  return mismatch(['schedulerHints', 'serverGroupRef'], difference, MINOR);
}

function diskMismatches({ bootVolume, blockDevices = [] }: ServerSpec, server: Server): Mismatch[] {
  if (!server['os-extended-volumes:volumes_attached'] || ['BUILD', 'ERROR'].includes(server.status))
    return [];
  const lacking = (from: string, ref: Ref | undefined) =>
    ref?.knownId === undefined || volumesOf(server).includes(ref.knownId)
      ? []
      : mismatch(from, { field: 'volumes', desired: ref.knownId, actual: null }, MINOR);
  return [
    ...lacking('bootVolume', bootVolume?.volumeRef),
    ...blockDevices.flatMap(({ volumeRef }) => lacking('blockDevices', volumeRef)),
  ];
}
