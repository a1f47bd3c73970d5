// What a node made from a template will offer, in the forms that Kubernetes gives quantities.
import type { Flavor } from '../../openstack/services/flavors.ts';
import type { Image } from '../../openstack/services/images.ts';
import type { OpenStackMachineSpec, OpenStackMachineTemplateStatus } from '../api/kinds.ts';

const MIB_PER_GIB = 1024;

/** In the largest unit that leaves a whole number. */
function bytes(mebibytes: number): string {
  const units = ['Mi', 'Gi', 'Ti', 'Pi'];
  const power = units.findLastIndex((_, n) => mebibytes % 1024 ** n === 0);
  return `${mebibytes / 1024 ** power}${units[power]}`;
}

export function capacityOf(
  flavor: Flavor,
  { rootVolume }: Pick<OpenStackMachineSpec, 'rootVolume'>,
): Record<string, string> {
  const sizes = {
    memory: flavor.ram,
    storage: (rootVolume?.sizeGiB || flavor.disk) * MIB_PER_GIB,
    'ephemeral-storage': (flavor['OS-FLV-EXT-DATA:ephemeral'] ?? 0) * MIB_PER_GIB,
  };
  const present = Object.entries(sizes).filter(([, size]) => size > 0);
  return {
    cpu: String(flavor.vcpus),
    ...Object.fromEntries(present.map(([name, size]) => [name, bytes(size)])),
  };
}

/** By the names that Nova takes for each. */
const ARCHITECTURES = [
  ['amd64', ['x86_64', 'amd64']],
  ['arm64', ['aarch64', 'arm64']],
  ['s390x', ['s390x']],
  ['ppc64le', ['ppc64le', 'ppc64el']],
] as const;

export function nodeInfoOf(image: Image): OpenStackMachineTemplateStatus['nodeInfo'] {
  const given = [image.hw_architecture, image.architecture].find((each) => typeof each === 'string');
  const [architecture] =
    ARCHITECTURES.find(([, names]) => names.some((name) => name === given?.toLowerCase())) ?? [];
  const operatingSystem = image.os_type || undefined;
  return (operatingSystem ?? architecture) ? { operatingSystem, architecture } : undefined;
}
