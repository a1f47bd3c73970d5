import type { ApiDefinition, Column } from '../../engine/crd.ts';
import * as kinds from './kinds.ts';
import { clusterStatus } from './schemas/cluster-status.ts';
import { clusterSpec, clusterTemplateSpec } from './schemas/cluster.ts';
import { identitySpec } from './schemas/identity.ts';
import { machineSpec, machineStatus, machineTemplateSpec, machineTemplateStatus } from './schemas/machine.ts';
import { poolSpec, poolStatus } from './schemas/pool.ts';
import { serverSpec, serverStatus } from './schemas/server.ts';
import * as v1beta1 from './schemas/v1beta1.ts';

export * from './kinds.ts';

const labels = {
  // For each Cluster API contract, the version of ours that keeps it.
  'cluster.x-k8s.io/v1beta1': 'v1beta1',
  'cluster.x-k8s.io/v1beta2': 'v1beta2',
  'cluster.x-k8s.io/provider': 'infrastructure-openstack',
  'clusterctl.cluster.x-k8s.io': '',
};

const provided = { labels, categories: ['cluster-api'] };

/** No Cluster owns a pool or an identity, so `clusterctl move` must be told to take them, with what they own. */
const movedAlone = { ...provided, labels: { ...labels, 'clusterctl.cluster.x-k8s.io/move-hierarchy': '' } };

function column(name: string, jsonPath: string, description: string): Column {
  return { name, jsonPath, description };
}

const age: Column = { ...column('Age', '.metadata.creationTimestamp', 'Time since creation'), type: 'date' };
const cluster = column(
  'Cluster',
  String.raw`.metadata.labels.cluster\.x-k8s\.io/cluster-name`,
  'Its Cluster',
);
const readyField = column('Ready', '.status.ready', 'Whether it has become ready');
const readyCondition = column(
  'Ready',
  '.status.conditions[?(@.type=="Ready")].status',
  'Whether it is ready',
);
const instanceState = column('InstanceState', '.status.instanceState', "The server's status in Nova");

function wide(shown: Column): Column {
  return { ...shown, priority: 1 };
}

const message = wide(column('Message', '.status.conditions[?(@.type=="Ready")].message', 'What holds it up'));

const clusterColumns = (ready: Column) => [
  cluster,
  ready,
  column('Network', '.status.network.id', "The ID of the cluster's network"),
  wide(column('Endpoint', '.spec.controlPlaneEndpoint.host', 'The host of the Kubernetes API')),
  column('Bastion IP', '.status.bastion.floatingIP', "The bastion's floating IP"),
  age,
  message,
];

const machineColumns = (ready: Column) => [
  cluster,
  ready,
  column('ProviderID', '.spec.providerID', 'How Kubernetes knows the node'),
  column('Machine', '.metadata.ownerReferences[?(@.kind=="Machine")].name', 'Its Machine'),
  age,
  wide(instanceState),
  message,
];

const definitions: ApiDefinition[] = [
  {
    ...provided,
    kind: kinds.openStackClusters,
    description: 'The network, security groups, API endpoint and bastion of a Cluster.',
    shortNames: ['osc'],
    versions: [
      {
        name: 'v1beta1',
        spec: v1beta1.clusterSpec,
        status: v1beta1.clusterStatus,
        columns: clusterColumns(readyField),
      },
      { name: 'v1beta2', spec: clusterSpec, status: clusterStatus, columns: clusterColumns(readyCondition) },
    ],
  },
  {
    ...provided,
    kind: kinds.openStackClusterTemplates,
    description: 'What a ClusterClass makes its OpenStackClusters from.',
    shortNames: ['osct'],
    versions: [
      { name: 'v1beta1', spec: v1beta1.clusterTemplateSpec },
      { name: 'v1beta2', spec: clusterTemplateSpec },
    ],
  },
  {
    ...provided,
    kind: kinds.openStackMachines,
    description: 'The server behind a Machine.',
    shortNames: ['osm'],
    versions: [
      {
        name: 'v1beta1',
        spec: v1beta1.machineSpec,
        status: v1beta1.machineStatus,
        columns: machineColumns(readyField),
      },
      { name: 'v1beta2', spec: machineSpec, status: machineStatus, columns: machineColumns(readyCondition) },
    ],
  },
  {
    ...provided,
    kind: kinds.openStackMachineTemplates,
    description: 'What a control plane or a MachineDeployment makes its OpenStackMachines from.',
    shortNames: ['osmt'],
    versions: [
      { name: 'v1beta1', spec: v1beta1.machineTemplateSpec, status: v1beta1.machineTemplateStatus },
      { name: 'v1beta2', spec: machineTemplateSpec, status: machineTemplateStatus },
    ],
  },
  {
    ...provided,
    kind: kinds.openStackServers,
    description: 'A server with its ports and volumes. Each machine and each bastion has one.',
    shortNames: ['oss'],
    versions: [
      {
        name: 'v1alpha1',
        spec: serverSpec,
        status: serverStatus,
        columns: [
          instanceState,
          readyField,
          column('InstanceID', '.status.instanceID', "The server's ID"),
          age,
        ],
      },
    ],
  },
  {
    ...movedAlone,
    kind: kinds.openStackFloatingIPPools,
    description: 'Floating IPs to hand out to IPAddressClaims.',
    versions: [
      {
        name: 'v1alpha1',
        spec: poolSpec,
        status: poolStatus,
        columns: [
          column('Network', '.status.floatingIPNetwork.name', 'The external network'),
          column('Reclaim', '.spec.reclaimPolicy', 'What becomes of a released address'),
          age,
        ],
      },
    ],
  },
  {
    ...movedAlone,
    kind: kinds.openStackClusterIdentities,
    description: 'Credentials that clusters in chosen namespaces can use without being able to read them.',
    shortNames: ['osci'],
    versions: [{ name: 'v1alpha1', spec: identitySpec }],
  },
];

export const clusterApis = definitions.map((api): ApiDefinition => ({
  ...api,
  versions: api.versions.map((version) => ({
    ...version,
    spec: version.spec.describe('What is wanted.'),
    status: version.status?.describe('What was last seen.'),
  })),
}));
