// A field is frozen only once something has been made from it. Until then it can be changed, and is looked up anew.
import type { OpenStackServer } from '../api/kinds.ts';
import { mayExist } from '../family/index.ts';
import { volumeName, type Parts } from './parts.ts';

const OF_THE_SERVER = [
  'flavor',
  'flavorID',
  'sshKeyName',
  'serverGroup',
  'schedulerHintAdditionalProperties',
  'configDrive',
  'serverMetadata',
  'userDataRef',
  'floatingIPPoolRef',
];

const OF_PORTS = ['securityGroups', 'trunk', 'tags'];
const OF_ROOT_VOLUME = ['image', 'rootVolume'];

export const ALL_FIELDS = [
  ...OF_THE_SERVER,
  ...OF_ROOT_VOLUME,
  'additionalBlockDevices',
  'ports',
  ...OF_PORTS,
];

/** The fields of the spec from which nothing has been made. */
export function unusedFields(
  object: OpenStackServer,
  { server, ports, volumes, association }: Parts,
): string[] {
  if (mayExist(server) || object.status?.instanceID) return [];
  const made = volumes.filter(mayExist).map(({ metadata }) => metadata.name);
  const isUnmade = (role: string) => !made.includes(volumeName(object, role));
  const devices = (object.spec?.additionalBlockDevices ?? []).map(({ name }) => isUnmade(name));
  const items = (list: string, unmade: boolean[], ...shared: string[]) =>
    unmade.every(Boolean) ? [list, ...shared] : unmade.flatMap((is, n) => (is ? `${list}.${n}` : []));
  return [
    ...OF_THE_SERVER.filter((field) => field !== 'floatingIPPoolRef' || !association),
    ...(made.length === 0 ? ['availabilityZone'] : []),
    ...(isUnmade('root') ? OF_ROOT_VOLUME : []),
    ...items('additionalBlockDevices', devices),
    ...items(
      'ports',
      ports.map((port) => !mayExist(port)),
      ...OF_PORTS,
    ),
  ];
}
