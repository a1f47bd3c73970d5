// The children that an OpenStackServer has now.
import { isIPv4 } from 'node:net';
import type { Reads } from '../../engine/controller.ts';
import type { KubeObject, ObjectOf } from '../../kube/objects.ts';
import { image } from '../../resources/image/image.ts';
import { ipAddressClaims, ipAddresses } from '../api/core.ts';
import { openStackFloatingIPPools, openStackMachines, type OpenStackServer } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { childName, ofKind, type ChildRole, type Run, type State } from '../family/index.ts';

export const serverReads = [
  image,
  kinds.securityGroup,
  ipAddresses,
  ipAddressClaims,
  openStackFloatingIPPools,
  openStackMachines,
];
export type ServerReads = Reads<(typeof serverReads)[number]>;
export type ServerRun = Run<OpenStackServer, (typeof serverReads)[number], typeof ipAddressClaims>;

/** The floating IP is settled first, so that nothing that fails later can orphan it. */
export const partRoles: ChildRole[] = [
  { kind: kinds.association },
  { kind: kinds.server, outlives: [{ kind: kinds.association }] },
  ...[kinds.trunk, kinds.port, kinds.volume].map((kind) => ({ kind, outlives: [{ kind: kinds.server }] })),
];

export type PortObject = ObjectOf<typeof kinds.port>;
export type Parts = ReturnType<typeof partsOf>;

export const portName = (object: KubeObject, n: number): string => childName(object, `port-${n}`);
export const volumeName = (object: KubeObject, role: string): string => childName(object, `volume-${role}`);

/** The ports are by their place in the spec. */
export function partsOf({ self, spec, children }: State<OpenStackServer>) {
  const all = ofKind(children, kinds.port);
  return {
    ports: spec.ports.map((_, n) => all.find(({ metadata }) => metadata.name === portName(self, n))),
    trunks: ofKind(children, kinds.trunk),
    volumes: ofKind(children, kinds.volume),
    server: ofKind(children, kinds.server).at(0),
    association: ofKind(children, kinds.association).at(0),
  };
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
