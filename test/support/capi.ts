// Cluster API's part, played by the test: the objects that it makes, and what its manager copies.
import { expect } from 'vitest';
import { clusters, machines } from '../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { CLUSTER_NAME } from '../../src/clusterapi/family/labels.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { controlledBy, secrets } from '../../src/kube/objects.ts';

/** A kind as most users write it. */
export const v1beta1 = (kind) => ({ ...kind, version: 'v1beta1' });

/** Conditions as a CAPO that has only v1beta1 writes them when they hold: with no reason, message or generation. */
export function oldConditions(...types) {
  return types.map((type) => ({ type, status: 'True', lastTransitionTime: '2025-01-01T00:00:00Z' }));
}

/** An OpenStackServer's have that shape too, but only CAPO's CRD would take it. */
export const serverConditions = oldConditions('Ready', 'InstanceReady').map((condition) => ({
  ...condition,
  reason: 'Ready',
  message: '',
}));

export function identityOf(world, who = 'member') {
  return { name: world[who].secretName, cloudName: world[who].cloudName };
}

/** The metadata that Cluster API's manager gives an infrastructure object. */
function ownedBy(owner, { labels, ...metadata } = {}) {
  const all = { ...owner.metadata.labels, ...labels };
  return { ...metadata, labels: all, ownerReferences: [controlledBy(owner)] };
}

/**
 * A Cluster and its OpenStackCluster, both of this name, without waiting. Call it again to change the spec.
 * `kind` is `v1beta1(openStackClusters)` for a spec in that version. `metadata` is the OpenStackCluster's.
 */
export async function applyCluster(world, name, spec, { kind = openStackClusters, metadata, paused } = {}) {
  const infrastructureRef = { apiGroup: kind.group, kind: kind.kind, name };
  const labels = { [CLUSTER_NAME]: name };
  const cluster = await world.apply(clusters, name, { spec: { infrastructureRef, paused } }, { labels });
  const fields = { spec: { identityRef: identityOf(world), ...spec } };
  return world.apply(kind, name, fields, ownedBy(cluster, metadata));
}

/** Waits until an infrastructure object is Ready at its current spec. */
export function untilReady(world, kind, name) {
  return world.until(kind, name, (object) => {
    const { generation: observedGeneration } = object.metadata;
    expect(conditionOf(object, 'Ready')).toMatchObject({ status: 'True', observedGeneration });
    expect(object.status.initialization).toEqual({ provisioned: true });
  });
}

/** Waits for an OpenStackCluster, and tells its Cluster. Machines wait for that. Returns the OpenStackCluster. */
export async function clusterProvisioned(world, name) {
  const infrastructure = await untilReady(world, openStackClusters, name);
  const { controlPlaneEndpoint } = infrastructure.spec;
  const { failureDomains } = infrastructure.status;
  await world.patch(clusters, name, { spec: { controlPlaneEndpoint } });
  const status = {
    initialization: { infrastructureProvisioned: true },
    failureDomains,
    phase: 'Provisioned',
  };
  await world.patch(clusters, name, { status }, 'status');
  return infrastructure;
}

/** Both steps. By default the cluster has a network and groups of its own, and a floating IP for its API. */
export async function provisionCluster(world, name, spec = {}, options = {}) {
  const usual = { managedSubnets: [{ cidr: '10.6.0.0/24' }], managedSecurityGroups: {} };
  await applyCluster(world, name, { ...usual, ...spec }, options);
  return clusterProvisioned(world, name);
}

/**
 * A Machine, its OpenStackMachine and its bootstrap Secret, without waiting. `spec` is the OpenStackMachine's, and
 * by default names a small flavor and image. With `bootstrap: false` the Machine has no `dataSecretName` yet.
 */
export async function applyMachine(world, clusterName, name, spec = {}, options = {}) {
  const { kind = openStackMachines, controlPlane, failureDomain, bootstrap = '#cloud-config\n' } = options;
  const dataSecretName = bootstrap ? `${name}-bootstrap` : undefined;
  const labels = {
    [CLUSTER_NAME]: clusterName,
    ...(controlPlane && { 'cluster.x-k8s.io/control-plane': '' }),
    ...options.labels,
  };
  if (bootstrap) await world.apply(secrets, dataSecretName, { stringData: { value: bootstrap } }, { labels });
  const infrastructureRef = { apiGroup: kind.group, kind: kind.kind, name };
  const machine = await world.apply(
    machines,
    name,
    { spec: { clusterName, infrastructureRef, failureDomain, bootstrap: { dataSecretName } } },
    { labels },
  );
  const flavor = kind.version === 'v1beta1' ? 'm1.tiny' : { filter: { name: 'm1.tiny' } };
  const fields = { spec: { flavor, image: { filter: { name: 'cirros' } }, ...spec } };
  return world.apply(kind, name, fields, ownedBy(machine, options.metadata));
}

/** Waits for an OpenStackMachine, and tells its Machine. Returns the OpenStackMachine. */
export async function machineProvisioned(world, name) {
  const infrastructure = await untilReady(world, openStackMachines, name);
  await world.patch(machines, name, { spec: { providerID: infrastructure.spec.providerID } });
  const { addresses } = infrastructure.status;
  const status = { initialization: { infrastructureProvisioned: true }, addresses, phase: 'Provisioned' };
  await world.patch(machines, name, { status }, 'status');
  return infrastructure;
}

/** Cluster API deletes the infrastructure object, and lets its own go once that has gone. */
export async function removeMachine(world, name) {
  await world.remove(openStackMachines, name);
  await world.remove(machines, name);
}

export async function removeCluster(world, name) {
  await world.remove(openStackClusters, name);
  await world.remove(clusters, name);
}

export function pauseCluster(world, name, paused = true) {
  return world.patch(clusters, name, { spec: { paused } });
}
