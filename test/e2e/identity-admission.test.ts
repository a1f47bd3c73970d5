import { expect } from 'vitest';
import { createKubeClient } from '../../src/kube/client.ts';
import { loadKubeConfig } from '../../src/kube/config.ts';
import { eventually } from '../support/eventually.ts';
import { applyAll, tokenOf, withToken } from '../support/service-account.ts';
import { test, World } from '../support/world.ts';

test('only those who may use an identity can say what an object does with it', async ({ createWorld }) => {
  const world = await createWorld({ simulator: {} });
  await world.operator.stop();
  const { namespace, client } = world;
  const account = { namespace, name: 'tenant' };
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const grant = (kind, metadata, rule) =>
    applyAll(client, [
      { apiVersion, kind, metadata, rules: [rule] },
      {
        apiVersion,
        kind: `${kind}Binding`,
        metadata,
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name: metadata.name },
        subjects: [{ kind: 'ServiceAccount', ...account }],
      },
    ]);
  await applyAll(client, [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: account }]);
  // Rights within a namespace, however wide, do not reach an identity.
  await grant('Role', account, { apiGroups: ['*'], resources: ['*'], verbs: ['*'] });
  const admin = await loadKubeConfig({ KUBECONFIG: world.kubeconfig });
  const tenant = Object.assign(new World(), {
    namespace,
    member: world.member,
    client: createKubeClient(withToken(admin, await tokenOf(client, account))),
  });
  world.afterwards(() => tenant.client.close());

  const shared = { cloudCredentialsRef: { cloudName: 'openstack', clusterIdentityName: 'shared' } };
  const refusal = `${namespace}:tenant may not "use" OpenStackClusterIdentity/shared`;
  await eventually(() => tenant.manage('Network', 'ordinary'));
  await expect(tenant.manage('Network', 'forged', {}, shared)).rejects.toThrow(refusal);
  await expect(tenant.manage('Network', 'ordinary', {}, shared)).rejects.toThrow(refusal);

  const metadata = { finalizers: ['example.com/hold'], annotations: { 'moorage.dev/note': 'ours' } };
  await world.manage('Network', 'child', {}, { ...shared, metadata });
  const patch = (body, subresource?) => tenant.patch('Network', 'child', body, subresource);
  const annotate = (annotations) => patch({ metadata: { annotations } });
  const id = '6f8a1c3e-1b2d-4c5e-8f90-a1b2c3d4e5f6';
  await expect(patch({ spec: { resource: { description: 'mine' } } })).rejects.toThrow(refusal);
  await expect(tenant.manage('Network', 'child')).rejects.toThrow(/may not "use"|exactly one of/);
  await expect(annotate({ 'moorage.dev/adopt': id })).rejects.toThrow(refusal);
  await expect(annotate({ 'moorage.dev/note': null })).rejects.toThrow(refusal);
  await expect(patch({ status: { id } }, 'status')).rejects.toThrow(refusal);
  await annotate({ 'example.com/note': 'mine' });
  await patch({ metadata: { finalizers: null, labels: { team: 'a' } } });

  await grant(
    'ClusterRole',
    { name: namespace },
    {
      apiGroups: ['infrastructure.cluster.x-k8s.io'],
      resources: ['openstackclusteridentities'],
      resourceNames: ['shared'],
      verbs: ['use'],
    },
  );
  await eventually(() => patch({ spec: { resource: { description: 'mine' } } }));
  const other = { spec: { cloudCredentialsRef: { clusterIdentityName: 'other' } } };
  await expect(patch(other)).rejects.toThrow('OpenStackClusterIdentity/other');
  for (const name of ['ordinary', 'child']) await world.delete('Network', name);
});
