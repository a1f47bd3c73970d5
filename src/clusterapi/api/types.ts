// The stored version of every kind, as the API server returns it: with its defaults filled in.
import type { z } from 'zod';
import type { Condition } from '../../engine/conditions.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { clusterStatus } from './schemas/cluster-status.ts';
import type { clusterSpec, clusterTemplateSpec } from './schemas/cluster.ts';
import type { identitySpec } from './schemas/identity.ts';
import type * as machine from './schemas/machine.ts';
import type * as params from './schemas/params.ts';
import type { poolSpec, poolStatus } from './schemas/pool.ts';
import type { portOptions, resolvedPort } from './schemas/ports.ts';
import type { serverSpec, serverStatus } from './schemas/server.ts';

type Field<T, Name extends keyof T> = NonNullable<T[Name]>;
type Item<T, Name extends keyof T> = Field<T, Name> extends (infer Element)[] ? Element : never;
/** Conditions of the older form are completed as they are read. */
type Status<Schema> = Omit<z.infer<Schema>, 'deprecated' | 'conditions'> & { conditions?: Condition[] };

/** The API lets an object be created without a spec. */
interface Resource<Spec, State = never> extends KubeObject {
  spec?: Spec;
  status?: State;
}

/** An object that is known to have a spec. */
export type Specified<T extends { spec?: unknown }> = T & { spec: NonNullable<T['spec']> };

export type IdentityRef = z.infer<typeof params.identityRef>;
export type NetworkParam = z.infer<typeof params.networkParam>;
export type SubnetParam = z.infer<typeof params.subnetParam>;
export type RouterParam = z.infer<typeof params.routerParam>;
export type SecurityGroupParam = z.infer<typeof params.securityGroupParam>;
export type ServerGroupParam = z.infer<typeof params.serverGroupParam>;
export type ImageParam = z.infer<typeof params.imageParam>;
export type FlavorParam = z.infer<typeof params.flavorParam>;
/** Networks, routers and security groups are filtered alike. */
export type NeutronFilter = Field<NetworkParam, 'filter'>;
export type SubnetFilter = Field<SubnetParam, 'filter'>;
export type ImageFilter = Field<ImageParam, 'filter'>;

export type PortOptions = z.infer<typeof portOptions>;
export type ResolvedPort = z.infer<typeof resolvedPort>;
export type AddressPair = Item<PortOptions, 'allowedAddressPairs'>;

export type OpenStackMachineSpec = z.infer<typeof machine.machineSpec>;
export type OpenStackMachineStatus = Status<typeof machine.machineStatus>;
export type OpenStackMachine = Resource<OpenStackMachineSpec, OpenStackMachineStatus>;
export type RootVolume = Field<OpenStackMachineSpec, 'rootVolume'>;
export type VolumeZone = Field<RootVolume, 'availabilityZone'>;
export type BlockDevice = Item<OpenStackMachineSpec, 'additionalBlockDevices'>;
export type SchedulerHint = Item<OpenStackMachineSpec, 'schedulerHintAdditionalProperties'>;
export type PoolRef = Field<OpenStackMachineSpec, 'floatingIPPoolRef'>;
export type NodeAddress = Item<OpenStackMachineStatus, 'addresses'>;
export type ResolvedInstance = Field<OpenStackMachineStatus, 'resolved'>;
export type InstanceResources = Field<OpenStackMachineStatus, 'resources'>;

export type OpenStackMachineTemplateSpec = z.infer<typeof machine.machineTemplateSpec>;
export type OpenStackMachineTemplateStatus = Status<typeof machine.machineTemplateStatus>;
export type OpenStackMachineTemplate = Resource<OpenStackMachineTemplateSpec, OpenStackMachineTemplateStatus>;

export type OpenStackServerSpec = z.infer<typeof serverSpec>;
export type OpenStackServerStatus = Status<typeof serverStatus>;
export type OpenStackServer = Resource<OpenStackServerSpec, OpenStackServerStatus>;

export type OpenStackClusterSpec = z.infer<typeof clusterSpec>;
export type OpenStackClusterStatus = Status<typeof clusterStatus>;
export type OpenStackCluster = Resource<OpenStackClusterSpec, OpenStackClusterStatus>;
export type ManagedSubnet = Item<OpenStackClusterSpec, 'managedSubnets'>;
export type ApiServer = Field<OpenStackClusterSpec, 'apiServer'>;
export type ManagedLoadBalancer = Field<ApiServer, 'managedLoadBalancer'>;
export type ManagedSecurityGroups = Field<OpenStackClusterSpec, 'managedSecurityGroups'>;
export type SecurityGroupRuleSpec = Item<ManagedSecurityGroups, 'clusterNodesSecurityGroupRules'>;
export type ManagedGroupName = Item<SecurityGroupRuleSpec, 'remoteManagedGroups'>;
export type Bastion = Field<OpenStackClusterSpec, 'bastion'>;
export type NetworkStatus = Field<OpenStackClusterStatus, 'network'>;
export type SubnetStatus = Item<NetworkStatus, 'subnets'>;
export type ExternalNetworkStatus = Field<OpenStackClusterStatus, 'externalNetwork'>;
export type RouterStatus = Field<OpenStackClusterStatus, 'router'>;
export type LoadBalancerStatus = Field<OpenStackClusterStatus, 'apiServerManagedLoadBalancer'>;
export type SecurityGroupStatus = Field<OpenStackClusterStatus, 'workerSecurityGroup'>;
export type BastionStatus = Field<OpenStackClusterStatus, 'bastion'>;
export type FailureDomain = Item<OpenStackClusterStatus, 'failureDomains'>;

export type OpenStackClusterTemplateSpec = z.infer<typeof clusterTemplateSpec>;
export type OpenStackClusterTemplate = Resource<OpenStackClusterTemplateSpec>;

export type OpenStackFloatingIPPoolSpec = z.infer<typeof poolSpec>;
export type OpenStackFloatingIPPoolStatus = Status<typeof poolStatus>;
export type OpenStackFloatingIPPool = Resource<OpenStackFloatingIPPoolSpec, OpenStackFloatingIPPoolStatus>;

export type OpenStackClusterIdentitySpec = z.infer<typeof identitySpec>;
export type OpenStackClusterIdentity = Resource<OpenStackClusterIdentitySpec>;
export type LabelSelector = Field<OpenStackClusterIdentitySpec, 'namespaceSelector'>;
