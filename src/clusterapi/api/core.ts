// Cluster API's own kinds, as far as we read or write them.
import type { Condition } from '../../engine/conditions.ts';
import type { Kind, KubeObject } from '../../kube/objects.ts';

export const OLDEST_CLUSTER_API = '1.8';

/** An object in the same namespace, in whichever version its CRD's contract label names. */
export interface ContractRef {
  apiGroup: string;
  kind: string;
  name: string;
}

export interface Cluster extends KubeObject {
  spec: {
    paused?: boolean;
    infrastructureRef?: ContractRef;
    controlPlaneRef?: ContractRef;
    controlPlaneEndpoint?: { host?: string; port?: number };
    clusterNetwork?: {
      apiServerPort?: number;
      pods?: { cidrBlocks: string[] };
      services?: { cidrBlocks: string[] };
    };
  };
  status?: {
    conditions?: Condition[];
    initialization?: { infrastructureProvisioned?: boolean; controlPlaneInitialized?: boolean };
    phase?: string;
  };
}

export interface Machine extends KubeObject {
  spec: {
    clusterName: string;
    bootstrap: { configRef?: ContractRef; dataSecretName?: string };
    infrastructureRef: ContractRef;
    failureDomain?: string;
    providerID?: string;
    version?: string;
  };
  status?: {
    conditions?: Condition[];
    initialization?: { bootstrapDataSecretCreated?: boolean; infrastructureProvisioned?: boolean };
    nodeRef?: { name: string };
    phase?: string;
  };
}

export interface IPAddressClaim extends KubeObject {
  spec: { poolRef: ContractRef; clusterName?: string };
  status?: { addressRef?: { name: string }; conditions?: Condition[] };
}

export interface IPAddress extends KubeObject {
  spec: {
    address: string;
    prefix: number;
    gateway?: string;
    claimRef: { name: string };
    poolRef: ContractRef;
  };
}

/** Before 1.11 Cluster API serves only v1beta1. */
const core = { group: 'cluster.x-k8s.io', version: 'v1beta2', olderVersions: ['v1beta1'], namespaced: true };
const ipam = { ...core, group: 'ipam.cluster.x-k8s.io' };

export const clusters: Kind<Cluster> = { ...core, kind: 'Cluster', plural: 'clusters' };
export const machines: Kind<Machine> = { ...core, kind: 'Machine', plural: 'machines' };
export const ipAddresses: Kind<IPAddress> = { ...ipam, kind: 'IPAddress', plural: 'ipaddresses' };
export const ipAddressClaims: Kind<IPAddressClaim> = {
  ...ipam,
  kind: 'IPAddressClaim',
  plural: 'ipaddressclaims',
};
