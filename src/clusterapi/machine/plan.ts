// The children of an OpenStackMachine. It reads nothing and changes nothing.
import { isIP } from 'node:net';
import { ipVersionOf, isWithin } from '../../common/ip.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { KubeObject, ObjectOf } from '../../kube/objects.ts';
import { member } from '../../resources/loadbalancer/member.ts';
import { INVALID } from '../../resources/messages.ts';
import type { Machine } from '../api/core.ts';
import {
  openStackServers,
  type OpenStackCluster,
  type OpenStackClusterSpec,
  type OpenStackMachine,
  type OpenStackMachineSpec,
  type OpenStackServer,
  type OpenStackServerSpec,
} from '../api/kinds.ts';
import { updateAt, valueAt } from '../api/paths.ts';
import { hasApiAddress, loadBalancerOf } from '../cluster/wishes.ts';
import { isUnseen } from '../family/causes.ts';
import { childName, type Child } from '../family/children.ts';
import { credentialsRefOf } from '../family/identity.ts';
import { addressesOn, type PortAddress, type PortObject } from '../server/parts.ts';
import { associationFor, type Loan } from '../server/pool-address.ts';
import { serverSpecFor } from '../server/spec.ts';

export type SpecifiedMachine = OpenStackMachine & { spec: OpenStackMachineSpec };
export type SpecifiedCluster = OpenStackCluster & { spec: OpenStackClusterSpec };

export function isControlPlane(owner: Machine): boolean {
  return owner.metadata.labels?.['cluster.x-k8s.io/control-plane'] !== undefined;
}

export function firstServerSpec({ spec }: SpecifiedMachine, owner: Machine, cluster: SpecifiedCluster) {
  const { controlPlaneSecurityGroup, workerSecurityGroup } = cluster.status ?? {};
  const group = isControlPlane(owner) ? controlPlaneSecurityGroup : workerSecurityGroup;
  return serverSpecFor({
    machineSpec: spec,
    identityRef: spec.identityRef ?? cluster.spec.identityRef,
    tags: [...(spec.tags ?? []), ...(cluster.spec.tags ?? [])],
    availabilityZone: owner.spec.failureDomain,
    defaultSecurityGroupId: cluster.spec.managedSecurityGroups && group?.id,
    cluster,
    userDataSecret: owner.spec.bootstrap.dataSecretName,
  });
}

/** A server follows only its machine's credentials and address pairs. What else the cluster changes is for new ones. */
export function laterServerSpec(
  { spec }: SpecifiedMachine,
  current: OpenStackServerSpec,
  cluster: SpecifiedCluster | undefined,
): OpenStackServerSpec {
  return {
    ...current,
    identityRef: spec.identityRef ?? cluster?.spec.identityRef ?? current.identityRef,
    ports: current.ports.map((port, n) => ({
      ...port,
      allowedAddressPairs: spec.ports?.[n]?.allowedAddressPairs,
    })),
  };
}

/** A server's spec, with the fields that it says can be corrected as a new server would have them. */
export function corrected(
  current: OpenStackServerSpec,
  fields: readonly string[],
  fresh: OpenStackServerSpec,
) {
  const correct = (spec: unknown, path: string) => updateAt(spec, path, () => valueAt(fresh, path));
  return fields.reduce(correct, current) as OpenStackServerSpec;
}

/** It has the machine's exact name, as the Nova server does. */
export function serverChild(
  { kind, metadata }: KubeObject,
  spec: OpenStackServer['spec'],
): Child<OpenStackServer> {
  return {
    kind: openStackServers,
    name: metadata.name,
    spec,
    inherits: (existing) =>
      (existing.metadata.ownerReferences ?? []).some(
        (owner) => owner.kind === kind && owner.name === metadata.name,
      ),
  };
}

export function providerIdOf({ identityRef }: OpenStackMachineSpec, instanceId: string): string {
  return `openstack://${identityRef?.region ?? ''}/${instanceId}`;
}

/** How a control-plane machine comes to be reached at the cluster's endpoint, if that is our business. */
export function ingressOf(spec: OpenStackClusterSpec) {
  if (loadBalancerOf(spec)) return 'members';
  return hasApiAddress(spec) ? 'floating IP' : undefined;
}

/** The machine's address on the cluster's network. Of several, it is the one that already gets the traffic, or else one in the endpoint's IP version. */
export function backendAddress(
  { status }: OpenStackCluster,
  ports: readonly (PortObject | undefined)[],
  members: readonly ObjectOf<typeof member>[],
): PortAddress {
  const network = status?.network?.id ?? waitFor("Waiting for the cluster's network");
  const candidates = addressesOn(ports).filter(({ networkId }) => networkId === network);
  const inUse = candidates.find(({ ip }) => members.some(({ spec }) => spec.resource?.address === ip));
  if (inUse) return inUse;
  const vip = status?.apiServerManagedLoadBalancer?.internalIP ?? '';
  const first = candidates.find(({ ip }) => ipVersionOf(ip) === ipVersionOf(vip)) ?? candidates[0];
  if (ports.some(isUnseen) || (!first && ports.includes(undefined)))
    waitFor("Waiting for the machine's ports");
  return first ?? refuse(INVALID, `the machine has no address on the cluster's network ${network}`);
}

export interface Backend {
  poolId: string;
  port: number;
  name: string;
  address: string;
  subnetId: string | undefined;
  backup?: true;
}

/** The address of a member cannot change, so one for another is another child. */
export function memberChild(
  machine: KubeObject,
  { spec }: SpecifiedCluster,
  backend: Backend,
  resyncPeriod: string,
): Child {
  const { poolId, port, name, address, subnetId, backup } = backend;
  return {
    kind: member,
    name: childName(machine, `member-${port}-${address}-${poolId}`),
    spec: {
      cloudCredentialsRef: credentialsRefOf(spec.identityRef),
      managedOptions: { foreignItems: 'keep' },
      resyncPeriod,
      resource: {
        name,
        tags: spec.tags?.length ? spec.tags : undefined,
        poolRef: `id:${poolId}`,
        address,
        port,
        subnetRef: subnetId && `id:${subnetId}`,
        backup,
      },
    },
  };
}

/** A load balancer has to be told where a member is that lies outside its own subnet. OVN's refuses it otherwise. */
export function memberSubnet({ status }: OpenStackCluster, { networkId, subnetId }: PortAddress) {
  const { loadBalancerNetwork, internalIP } = status?.apiServerManagedLoadBalancer ?? {};
  if (loadBalancerNetwork?.id && loadBalancerNetwork.id !== networkId) return subnetId;
  const cidr = status?.network?.subnets?.find(({ id }) => id === subnetId)?.cidr;
  return cidr && internalIP && !isWithin(internalIP, cidr) ? subnetId : undefined;
}

/** Its name comes from the cluster, so that only one machine at a time can have this child. */
export function apiAddressChild(cluster: SpecifiedCluster, loan: Omit<Loan, 'address'>): Child {
  const { spec } = cluster;
  const address =
    [spec.controlPlaneEndpoint?.host, spec.apiServer?.floatingIP].find((host) => host && isIP(host)) ??
    refuse(
      'FloatingIPError',
      "neither the cluster's controlPlaneEndpoint nor its apiServer.floatingIP is an address",
    );
  return associationFor(cluster, { ...loan, address });
}
