// A shared identity reaches a cluster's own parts, and gives nothing to an object that only looks like one.
import { expect } from 'vitest';
import { openStackClusterIdentities, openStackClusters } from '../../src/clusterapi/api/kinds.ts';
import { childName } from '../../src/clusterapi/family/index.ts';
import { apiVersionOf, controlledBy } from '../../src/kube/objects.ts';
import { createObject } from '../../src/kube/verbs.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { applyCluster } from '../support/capi.ts';
import { complaints } from '../support/complaints.ts';
import { leftovers } from './rig/states.ts';
import { story } from './rig/story.ts';
import { build, deleteApplied } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';
import { clusterScenario } from './scenarios/cluster.ts';

const SMALL = {
  managedSubnets: [{ cidr: '10.6.0.0/24' }],
  apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.9' },
};

async function share(world, cloudName = 'demo') {
  await world.secret('shared', { 'clouds.yaml': world.cloudsYaml });
  await createObject(world.client, openStackClusterIdentities, {
    apiVersion: apiVersionOf(openStackClusterIdentities),
    kind: openStackClusterIdentities.kind,
    metadata: { name: 'shared' },
    spec: { secretRef: { namespace: world.namespace, name: 'shared' } },
  });
  return { type: 'ClusterIdentity', name: 'shared', cloudName };
}

/** The Secrets and identities that the objects name, but for the pool's, which has its own. */
async function credentialsInUse(world) {
  const refs = (await world.objects())
    .filter(({ metadata }) => metadata.labels?.['moorage.dev/child-of'] !== 'OpenStackFloatingIPPool')
    .flatMap(({ spec }) => spec?.cloudCredentialsRef ?? []);
  return [...new Set(refs.map((ref) => ref.secretName ?? `identity ${ref.clusterIdentityName}`))];
}

const declined = (world) =>
  world.events.filter(
    ({ reason, involvedObject }) =>
      reason === 'IdentityDeclined' && involvedObject.kind === 'OpenStackCluster',
  );

story('a cluster changes from a Secret, which goes at once, to a shared identity', {}, async (world) => {
  await build(world, clusterScenario({ machine: { serverGroup: { policy: 'soft-anti-affinity' } } }));
  const had = leftovers(world);
  const identityRef = await share(world);
  await world.patch(openStackClusters, 'c', { spec: { identityRef } });
  await world.patch('OpenStackFloatingIPPool', 'pool', { spec: { identityRef } });
  await world.delete('Secret', 'cloud');
  await world.settle();
  expect(await credentialsInUse(world)).toEqual(['identity shared']);
  expect([await complaints(world), declined(world), leftovers(world)]).toEqual([[], [], had]);
  await deleteApplied(world, (kind) => kind !== 'Secret');
  await world.settle();
  expect(leftovers(world)).toEqual([]);
});

story('an identity with more roles is declined, until its user gives it to the parts', {}, async (world) => {
  await applyCluster(world, 'c', SMALL);
  await world.settle();
  await world.patch(openStackClusters, 'c', { spec: { identityRef: await share(world, 'admin') } });
  await world.settle();
  expect([await credentialsInUse(world), await complaints(world)]).toEqual([['cloud'], []]);
  expect(declined(world)[0].message).toContain('they lack its roles admin');

  const cloudCredentialsRef = { secretName: null, clusterIdentityName: 'shared', cloudName: 'admin' };
  for (const { kind, metadata, spec } of await world.objects())
    if (spec?.cloudCredentialsRef) await world.patch(kind, metadata.name, { spec: { cloudCredentialsRef } });
  await world.settle();
  expect([await credentialsInUse(world), await complaints(world)]).toEqual([['identity shared'], []]);
});

for (const secretName of ['missing', 'elsewhere'])
  story(
    `an object that looks like a child gets no identity, with the Secret ${secretName}`,
    {},
    async (world) => {
      await world.addCloud('elsewhere');
      const { id } = await networks.create(world.api, { name: 'theirs' });
      await applyCluster(world, 'c', { ...SMALL, identityRef: await share(world) });
      await world.settle();
      const cluster = await world.get(openStackClusters, 'c');
      const child = {
        labels: { 'moorage.dev/child-of': cluster.kind },
        ownerReferences: [controlledBy(cluster)],
      };
      const cloudCredentialsRef = { secretName, cloudName: 'demo' };
      // A cluster keeps a Port that it has not planned, and plans this group once it has managed ones.
      const group = childName(cluster, 'worker-group');
      await world.apply(
        'Port',
        'stray',
        { spec: { cloudCredentialsRef, resource: { networkRef: `id:${id}` } } },
        child,
      );
      await world.patch(openStackClusters, 'c', {
        metadata: { annotations: { 'cluster.x-k8s.io/paused': '' } },
      });
      await world.settle();
      await world.apply('SecurityGroup', group, { spec: { cloudCredentialsRef, resource: {} } }, child);
      await world.patch(openStackClusters, 'c', {
        metadata: { annotations: { 'cluster.x-k8s.io/paused': null } },
        spec: { managedSecurityGroups: {} },
      });
      await world.wait(MINUTE);
      const both = [await world.get('Port', 'stray'), await world.get('SecurityGroup', group)];
      expect(both.map(({ spec }) => spec.cloudCredentialsRef)).toEqual([
        cloudCredentialsRef,
        cloudCredentialsRef,
      ]);
      expect(both[1].spec.resource.name).toContain('worker');
    },
  );
