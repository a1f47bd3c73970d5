// From a machine's or a bastion's spec to its OpenStackServer's, which needs no cluster to be understood.
import { unique, unlessEmpty } from '../../common/collections.ts';
import { refuse } from '../../engine/outcome.ts';
import type {
  IdentityRef,
  OpenStackCluster,
  OpenStackMachineSpec,
  OpenStackServerSpec,
  PortOptions,
} from '../api/kinds.ts';
import { subnetsForZone } from '../cluster/zone-subnets.ts';

export interface ServerRequest {
  machineSpec: OpenStackMachineSpec;
  identityRef: IdentityRef;
  /** All of the server's tags. Repeats are dropped. */
  tags: readonly string[] | undefined;
  availabilityZone: string | undefined;
  /** The managed group, for ports that name none of their own. */
  defaultSecurityGroupId: string | undefined;
  /** Its spec gives the subnets, and its status the network. */
  cluster: Pick<OpenStackCluster, 'spec' | 'status'>;
  userDataSecret?: string;
  /** The group that was made for `serverGroup.policy`. */
  serverGroupId?: string;
}

export function serverSpecFor(request: ServerRequest): OpenStackServerSpec {
  const { machineSpec: machine, identityRef, tags, availabilityZone, userDataSecret } = request;
  return {
    identityRef,
    image: machine.image,
    flavor: machine.flavor.filter?.name,
    flavorID: machine.flavor.id,
    sshKeyName: machine.sshKeyName ?? '',
    availabilityZone: availabilityZone || undefined,
    userDataRef: userDataSecret ? { name: userDataSecret } : undefined,
    tags: unlessEmpty(unique(tags ?? [])),
    ports: (machine.ports?.length ? machine.ports : [{}]).map((port, n) =>
      withGroups(withNetwork(port, n, request), request),
    ),
    trunk: machine.trunk || undefined,
    configDrive: machine.configDrive,
    serverMetadata: machine.serverMetadata,
    rootVolume: machine.rootVolume,
    additionalBlockDevices: machine.additionalBlockDevices,
    serverGroup: serverGroupOf(request),
    schedulerHintAdditionalProperties: machine.schedulerHintAdditionalProperties,
    floatingIPPoolRef: machine.floatingIPPoolRef,
  };
}

function serverGroupOf({ machineSpec: { serverGroup }, serverGroupId: id }: ServerRequest) {
  return serverGroup?.policy ? (id ? { id } : undefined) : serverGroup;
}

/** A port that names neither a network nor a subnet is on the cluster's network. */
function withNetwork(
  port: PortOptions,
  n: number,
  { cluster, availabilityZone }: ServerRequest,
): PortOptions {
  const { spec, status } = cluster;
  if (port.network || port.fixedIPs?.some(({ subnet }) => subnet)) return port;
  const id =
    status?.network?.id ||
    refuse({
      code: 'InvalidMachineSpec',
      problem: `no network configured: the cluster has none, and port ${n} names none`,
    });
  const subnets =
    subnetsForZone(cluster, availabilityZone) ??
    (spec?.primarySubnet ? [spec.primarySubnet] : (spec?.subnets ?? []));
  const fixedIPs = port.fixedIPs?.length ? port.fixedIPs : subnets.map((subnet) => ({ subnet }));
  return { ...port, network: { id }, fixedIPs: unlessEmpty(fixedIPs) };
}

/** A port's own groups replace the managed one. The machine's are added to either. */
function withGroups(port: PortOptions, { machineSpec, defaultSecurityGroupId: id }: ServerRequest) {
  if (port.enablePortSecurity === false) return port;
  const own = port.securityGroups?.length ? port.securityGroups : id ? [{ id }] : [];
  const all = [...own, ...(machineSpec.securityGroups ?? [])];
  return { ...port, securityGroups: unlessEmpty(all) };
}
