// The OpenStackServer of an OpenStackMachine. It reads nothing and changes nothing.
import { awaitsPart, type Cause } from '../../causes/index.ts';
import { unique, unlessEmpty } from '../../common/collections.ts';
import type { serverGroup } from '../../resources/compute/server-group.ts';
import { clusters, machines, type Machine } from '../api/core.ts';
import {
  openStackClusters,
  openStackMachines,
  openStackServers,
  type IdentityRef,
  type OpenStackCluster,
  type OpenStackMachine,
  type OpenStackMachineSpec,
  type OpenStackServer,
  type OpenStackServerSpec,
  type Specified,
} from '../api/kinds.ts';
import { updateAt, valueAt } from '../api/paths.ts';
import * as kinds from '../child-kinds.ts';
import { ofKind, type Child, type Run, type State, type Verdict } from '../family/index.ts';
import { serverSpecFor } from '../server/spec.ts';

export const machineReads = [
  clusters,
  machines,
  openStackClusters,
  kinds.pool,
  kinds.association,
  openStackMachines,
  kinds.server,
  kinds.port,
  kinds.trunk,
  kinds.volume,
];

export type Infrastructure = Specified<OpenStackCluster>;
type Around = { owner: Machine | undefined; cluster: Infrastructure | undefined };
export type MachineState = State<OpenStackMachine> & Around;
export type MachineRun = Run<OpenStackMachine, (typeof machineReads)[number], typeof serverGroup> & Around;

export function serverOf({ children }: MachineState): OpenStackServer | undefined {
  return ofKind(children, openStackServers)[0];
}

export function identityOf({ spec, cluster }: MachineState): IdentityRef | undefined {
  return spec.identityRef ?? cluster?.spec.identityRef;
}

export function isControlPlane(owner: Machine): boolean {
  return owner.metadata.labels?.['cluster.x-k8s.io/control-plane'] !== undefined;
}

export function firstServerSpec(
  { spec }: Specified<OpenStackMachine>,
  owner: Machine,
  cluster: Infrastructure,
  serverGroupId?: string,
) {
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
    serverGroupId,
  });
}

/** A server follows only its machine's credentials and address pairs, and its cluster's tags. The rest is for new ones. */
export function laterServerSpec(
  { spec }: Specified<OpenStackMachine>,
  current: OpenStackServerSpec,
  cluster: Infrastructure | undefined,
): OpenStackServerSpec {
  return {
    ...current,
    identityRef: spec.identityRef ?? cluster?.spec.identityRef ?? current.identityRef,
    tags: cluster ? unlessEmpty(unique([...(spec.tags ?? []), ...(cluster.spec.tags ?? [])])) : current.tags,
    ports: current.ports.map((port, n) => ({
      ...port,
      allowedAddressPairs: spec.ports?.[n]?.allowedAddressPairs,
    })),
  };
}

/** Why no server can be made yet. */
export function preconditionOf({ owner, cluster }: MachineState): Verdict | undefined {
  const awaiting = (reason: string, cause: Cause) => ({ status: false, reason, causes: [cause] });
  if (!cluster?.status?.initialization?.provisioned)
    return awaiting('WaitingForClusterInfrastructure', awaitsPart("the cluster's infrastructure"));
  if (owner?.spec.bootstrap.dataSecretName) return undefined;
  return awaiting('WaitingForBootstrapData', { code: 'NoBootstrapData', said: 'Waiting for bootstrap data' });
}

/** It has the machine's exact name, as the Nova server does. What it says can be corrected is as a new one's would be. */
export function serverChild(state: MachineState, serverGroupId: string | undefined): Child[] {
  const { self, owner, cluster } = state;
  const { spec: current, status: { correctableFields: open = [] } = {} } = serverOf(state) ?? {};
  const lacksGroup = state.spec.serverGroup?.policy && !serverGroupId;
  const isDue = (!current || open.length > 0) && !preconditionOf(state) && !lacksGroup;
  const fresh = isDue && owner && cluster ? firstServerSpec(self, owner, cluster, serverGroupId) : undefined;
  const correct = (spec: unknown, path: string) =>
    fresh ? updateAt(spec, path, () => valueAt(fresh, path)) : spec;
  const spec = current
    ? laterServerSpec(self, open.reduce(correct, current) as OpenStackServerSpec, cluster)
    : fresh;
  return spec ? [{ kind: openStackServers, name: self.metadata.name, spec }] : [];
}

export function providerIdOf({ identityRef }: OpenStackMachineSpec, instanceId: string): string {
  return `openstack://${identityRef?.region ?? ''}/${instanceId}`;
}
