// The children that an OpenStackServer has now.
import { isIPv4 } from 'node:net';
import type { Context } from '../../engine/controller.ts';
import type { KubeObject, ObjectOf } from '../../kube/objects.ts';
import { server } from '../../resources/compute/server.ts';
import { floatingIpAssociation } from '../../resources/network/floating-ip-association.ts';
import { port } from '../../resources/network/port.ts';
import { trunk } from '../../resources/network/trunk.ts';
import { volume } from '../../resources/volume/volume.ts';
import type { OpenStackServer } from '../api/kinds.ts';
import { childName, childrenOf } from '../family/children.ts';
import type { ChildRole } from '../family/removal.ts';

export const partKinds = {
  associations: floatingIpAssociation,
  servers: server,
  trunks: trunk,
  ports: port,
  volumes: volume,
};

/** The floating IP is settled first, so that nothing that fails later can orphan it. */
export const partRoles: ChildRole[] = [
  { kind: floatingIpAssociation },
  { kind: server, outlives: [{ kind: floatingIpAssociation }] },
  ...[trunk, port, volume].map((kind) => ({ kind, outlives: [{ kind: server }] })),
];

export type PortObject = ObjectOf<typeof port>;
export type ServerObject = ObjectOf<typeof server>;

export interface Parts {
  /** By their place in the spec. */
  ports: (PortObject | undefined)[];
  trunks: ObjectOf<typeof trunk>[];
  volumes: ObjectOf<typeof volume>[];
  server: ServerObject | undefined;
  association: ObjectOf<typeof floatingIpAssociation> | undefined;
}

export const portName = (object: KubeObject, n: number): string => childName(object, `port-${n}`);
export const serverName = (object: KubeObject): string => childName(object, 'server');

export async function partsOf(ctx: Context<OpenStackServer>): Promise<Parts> {
  const [ports, trunks, volumes, [instance], [association]] = await Promise.all([
    childrenOf(ctx, port),
    childrenOf(ctx, trunk),
    childrenOf(ctx, volume),
    childrenOf(ctx, server),
    childrenOf(ctx, floatingIpAssociation),
  ]);
  const inOrder = (ctx.self.spec?.ports ?? []).map((_, n) =>
    ports.find(({ metadata }) => metadata.name === portName(ctx.self, n)),
  );
  return { ports: inOrder, trunks, volumes, server: instance, association };
}

export function everyPart({ ports, trunks, volumes, server: instance, association }: Parts) {
  return [...ports, ...trunks, ...volumes, instance, association].filter((part) => part !== undefined);
}

/** One address of a Port object. */
export interface PortAddress {
  portRef: string;
  networkId: string;
  subnetId: string;
  ip: string;
}

/** In the order of the ports, with IPv4 before IPv6. */
export function addressesOn(ports: readonly (PortObject | undefined)[]): PortAddress[] {
  const all = ports.flatMap((each) => {
    const { networkID: networkId = '', fixedIPs = [] } = each?.status?.resource ?? {};
    const portRef = each?.metadata.name ?? '';
    return fixedIPs.map(({ ip = '', subnetID: subnetId = '' }) => ({ portRef, networkId, subnetId, ip }));
  });
  return [...all.filter(({ ip }) => isIPv4(ip)), ...all.filter(({ ip }) => !isIPv4(ip))];
}
