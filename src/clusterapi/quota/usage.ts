// What a machine takes of the project's quota, whole or as far as it has yet to be made.
import type { Reader } from '../../common/topics.ts';
import type { Context, Index } from '../../engine/controller.ts';
import { apiVersionOf, type KubeObject } from '../../kube/objects.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { SERVICES_WITH_QUOTAS, type Usage } from '../../openstack/quotas.ts';
import { flavors, type Flavor } from '../../openstack/services/flavors.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { openStackServers, type FlavorParam, type OpenStackMachineSpec } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { attempt, hasCause, idOf, mayExist, parentOf } from '../family/index.ts';
import { lookUpOne } from '../lookups.ts';
import { volumeName } from '../server/parts.ts';

/** A service of which nothing is taken is left out. */
export function sumOf(usages: readonly Usage[], times = 1): Usage {
  const sum: Usage = {};
  for (const service of SERVICES_WITH_QUOTAS) {
    for (const [name, amount] of usages.flatMap((usage) => Object.entries(usage[service] ?? {}))) {
      if (amount <= 0) continue;
      const amounts = (sum[service] ??= {});
      amounts[name] = (amounts[name] ?? 0) + amount * times;
    }
  }
  return sum;
}

/** A flavor that cannot be found is the server's to report. */
export async function flavorIfKnown(cloud: Cloud, reader: Reader, param: FlavorParam) {
  return (await attempt(() => lookUpOne(cloud, reader, flavors, param))).value;
}

interface Made {
  server: boolean;
  ports: number;
  trunks: number;
  hasVolume(role: string): boolean;
}

const NOTHING: Made = { server: false, ports: 0, trunks: 0, hasVolume: () => false };

export function machineUsage(spec: OpenStackMachineSpec, flavor: Flavor | undefined, made = NOTHING): Usage {
  const ports = spec.ports?.length ? spec.ports : [{}];
  const trunks = ports.filter(({ trunk = spec.trunk }) => trunk);
  const volumes = [
    ...(spec.rootVolume ? [{ name: 'root', ...spec.rootVolume }] : []),
    ...(spec.additionalBlockDevices ?? []).flatMap(({ name, sizeGiB, storage }) =>
      storage.type === 'Volume' ? [{ name, sizeGiB, ...storage.volume }] : [],
    ),
  ];
  return sumOf([
    made.server ? {} : { compute: { instances: 1, cores: flavor?.vcpus ?? 0, ram: flavor?.ram ?? 0 } },
    { network: { port: ports.length - made.ports, trunk: trunks.length - made.trunks } },
    ...volumes
      .filter(({ name }) => !made.hasVolume(name))
      .map(({ sizeGiB, type }) => ({
        volume: {
          volumes: 1,
          gigabytes: sizeGiB,
          // Cinder has a further pair of limits for each type.
          ...(type && { [`volumes_${type}`]: 1, [`gigabytes_${type}`]: sizeGiB }),
        },
      })),
  ]);
}

/** Whether the cloud counts a child's resource as used. One whose create is under way may or may not be. */
export function isCounted(child: ResourceObject, isShort: boolean): boolean {
  return idOf(child) !== undefined || (!isShort && mayExist(child) && !hasCause(child, 'QuotaExceeded'));
}

const countedByParent: Index<ResourceObject> = {
  keysOf(child) {
    const parent = parentOf(child);
    if (parent?.kind !== openStackServers.kind) return [];
    return [true, false]
      .filter((isShort) => isCounted(child, isShort))
      .map((isShort) => `${child.metadata.namespace} ${parent.name} ${isShort}`);
  },
};

export const serverParts = [kinds.server, kinds.port, kinds.trunk, kinds.volume] as const;

/** What the OpenStackServer of this name, which need not exist, has yet to take. */
export async function remainingUsage(
  ctx: Context<KubeObject, (typeof serverParts)[number], never>,
  cloud: Cloud,
  name: string,
  spec: OpenStackMachineSpec,
  isShort: boolean,
): Promise<Usage> {
  const flavor = await flavorIfKnown(cloud, ctx.reader, spec.flavor);
  const server = {
    apiVersion: apiVersionOf(openStackServers),
    kind: openStackServers.kind,
    metadata: { name },
  };
  const key = `${ctx.self.metadata.namespace} ${name} ${isShort}`;
  const [servers = [], ports = [], trunks = [], volumes = []] = await Promise.all(
    serverParts.map((kind) => ctx.members(kind, countedByParent, key)),
  );
  return machineUsage(spec, flavor, {
    server: servers.length > 0,
    ports: ports.length,
    trunks: trunks.length,
    hasVolume: (role) => volumes.some(({ metadata }) => metadata.name === volumeName(server, role)),
  });
}
