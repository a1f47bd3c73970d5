// A cluster's own credential, against a real API server and whichever Keystone is under test.
import { expect } from 'vitest';
import { clusters } from '../../src/clusterapi/api/core.ts';
import { openStackClusterIdentities, openStackClusters } from '../../src/clusterapi/api/kinds.ts';
import { CHILD_OF } from '../../src/clusterapi/family/labels.ts';
import { timestamp } from '../../src/common/clock.ts';
import { controlledBy, secrets, secretText } from '../../src/kube/objects.ts';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { applicationCredentials } from '../../src/openstack/services/application-credentials.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { applyCluster, removeCluster, v1beta1 } from '../support/capi.ts';
import { loopbackConnector } from '../support/cloud.ts';
import { untilCondition } from '../support/clusters.ts';
import { actionsIn, commandsFor } from '../support/commands.ts';
import { standInWorkload } from '../support/workload-api.ts';
import { deliver, startPod } from '../support/workload-credential.ts';
import { test } from '../support/world.ts';

const READY = 'WorkloadCredentialReady';
const REVOKED = 'OldCredentialsRevoked';
const managedSubnets = [{ cidr: '10.6.0.0/24' }];
const small = {
  managedSubnets,
  enableExternalNetwork: false,
  apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.5' },
};

async function published(world) {
  const secret = await world.get(secrets, 'c-workload-credential');
  const [cloudsYaml, cacert] = ['clouds.yaml', 'cacert'].map((key) => secretText(secret, key));
  return parseCredentials({ cloudsYaml, cacert, cloudName: 'openstack' });
}

async function networksSeenWith(credentials) {
  const api = loopbackConnector('workload')(credentials);
  return networks
    .list(api)
    .then((found) => found.map(({ id }) => id))
    .finally(() => api.close());
}

async function inKeystone({ api, namespace }) {
  return (await applicationCredentials.find(api, {})).filter(({ name }) => name.includes(namespace));
}

test('a credential is rotated under its user, and deletion revokes the last', async ({ world }) => {
  const workload = await standInWorkload(world, 'c');
  await applyCluster(world, 'c', {
    ...small,
    workloadCredential: { roles: ['member'], rotateEvery: '720h' },
  });
  const { status } = await untilCondition(world, 'c', READY, { status: 'True' });
  const old = await published(world);
  await deliver(world, workload, 'c');
  startPod(world, workload, 'cloud-controller');

  const change = (workloadCredential) =>
    world.patch(openStackClusters, 'c', { spec: { workloadCredential } });
  await change({ rotateAfter: timestamp(Date.now() + 1000) });
  await untilCondition(world, 'c', REVOKED, { message: expect.stringContaining('to reach the Secret') });
  const current = await published(world);
  expect(await networksSeenWith(old)).toContain(status.network.id);

  await deliver(world, workload, 'c');
  startPod(world, workload, 'cloud-controller', { creationTimestamp: timestamp(Date.now() + 1000) });
  await change({ rotateEvery: '24h' });
  const rotated = await untilCondition(world, 'c', REVOKED, { status: 'True' });
  await expect(networksSeenWith(old)).rejects.toThrow('cannot sign in');
  expect(await networksSeenWith(current)).toContain(status.network.id);
  expect(await inKeystone(world)).toMatchObject([{ own_id: rotated.status.workloadCredential.id }]);

  await removeCluster(world, 'c');
  expect(await inKeystone(world)).toEqual([]);
  const said = JSON.stringify([world.operator.logs, await world.events('c'), rotated]);
  expect(said).not.toContain(current.identity.application_credential.secret);
});

test('a restricted application credential cannot make another, and the cluster says so', async ({
  world,
}) => {
  await applyCluster(world, 'c', { ...small, workloadCredential: {} });
  await untilCondition(world, 'c', READY, { status: 'True' });
  const identityRef = { name: 'c-workload-credential', cloudName: 'openstack' };
  await applyCluster(world, 'inner', { ...small, identityRef, workloadCredential: {} });
  await untilCondition(world, 'inner', READY, { status: 'False', reason: 'RestrictedCredential' });
  await untilCondition(world, 'inner', 'Ready', { status: 'True' });
  await removeCluster(world, 'inner');
});

test('a shared identity makes a credential only if it allows that', async ({ world }) => {
  const { namespace: name } = world;
  const spec = { secretRef: { namespace: name, name: 'member' } };
  await world.apply(openStackClusterIdentities, name, { spec });
  world.afterwards(() => world.delete(openStackClusterIdentities, name));
  const identityRef = { type: 'ClusterIdentity', name, cloudName: world.member.cloudName };
  const cluster = await applyCluster(world, 'c', { ...small, identityRef, workloadCredential: {} });
  await untilCondition(world, 'c', READY, {
    message: expect.stringContaining('does not allow workload credentials'),
  });

  // An object that only looks like a child is not given the identity either.
  const metadata = { labels: { [CHILD_OF]: cluster.kind }, ownerReferences: [controlledBy(cluster)] };
  const cloudCredentialsRef = { secretName: 'absent', cloudName: 'none' };
  const resource = { name, userRef: `id:${(await world.api.scope()).userId}`, secretRef: 'posing' };
  await world.manage('ApplicationCredential', 'posing', resource, { cloudCredentialsRef, metadata });
  const posing = await world.until('ApplicationCredential', 'posing', (object) =>
    expect(object.metadata.finalizers).toContain('moorage.dev/parent'),
  );
  expect([posing.spec.cloudCredentialsRef, await inKeystone(world)]).toEqual([cloudCredentialsRef, []]);
  await world.patch('ApplicationCredential', 'posing', {
    metadata: { annotations: { 'moorage.dev/revoke': 'true' } },
  });

  await world.apply(openStackClusterIdentities, name, { spec: { ...spec, allowWorkloadCredentials: true } });
  await untilCondition(world, 'c', READY, { status: 'True' });
  await removeCluster(world, 'c');
  expect(await inKeystone(world)).toEqual([]);
});

test('it can be planned, and a period that is no duration is refused in both versions', async ({ world }) => {
  const older = { managedSubnets, disableExternalNetwork: true, disableAPIServerFloatingIP: true };
  for (const [kind, spec] of [
    [openStackClusters, small],
    [v1beta1(openStackClusters), older],
  ]) {
    for (const rotateEvery of ['30d', '720', '30s', '']) {
      const applied = applyCluster(world, 'c', { ...spec, workloadCredential: { rotateEvery } }, { kind });
      await expect(applied).rejects.toThrow(rotateEvery ? '30 days are 720h' : 'rotateEvery');
    }
  }
  const { apiVersion, kind, spec } = await world.get(clusters, 'c');
  const identityRef = { name: 'member', cloudName: world.member.cloudName };
  const planned = await commandsFor(world).plan([
    { apiVersion, kind, metadata: { name: 'c' }, spec },
    {
      apiVersion: `${openStackClusters.group}/v1beta2`,
      kind: openStackClusters.kind,
      metadata: { name: 'c' },
      spec: { ...small, identityRef, workloadCredential: {} },
    },
  ]);
  const made = Object.entries(actionsIn(planned)).filter(([label]) =>
    label.startsWith('ApplicationCredential/'),
  );
  expect(made.map(([, action]) => action)).toEqual(['create']);
  expect(planned.json.steps.flatMap(({ messages }) => messages)).toEqual([]);
  expect(await inKeystone(world)).toEqual([]);
});
