// The Secrets that `moorage up` makes for a set of manifests.
import { expect, test } from 'vitest';
import { withCredentials } from '../../../src/cli/local/cloud.ts';
import { secretText } from '../../../src/kube/objects.ts';
import { readClouds } from '../../../src/openstack/connection/clouds-file.ts';

const entry = (username) => ({ auth: { auth_url: 'http://127.0.0.1/identity', username } });
const cloud = {
  cloudsYaml: JSON.stringify({ clouds: { mine: entry('member'), 'mine-admin': entry('admin') } }),
  cloudName: 'mine',
};

const manifest = (kind, metadata, spec) => ({ object: { kind, metadata, spec }, where: () => 'a.yaml:1' });

/** For each Secret, the user that each cloud name leads to. */
function secretsFor(manifests, formerNames = []) {
  const objects = withCredentials(manifests, cloud, formerNames).manifests.map(({ object }) => object);
  const usersIn = (secret) =>
    [...readClouds(secretText(secret, 'clouds.yaml'), 'Secret')].map(([name, { auth }]) => [
      name,
      auth.username,
    ]);
  return Object.fromEntries(
    objects
      .filter(({ kind }) => kind === 'Secret')
      .map((secret) => [
        `${secret.metadata.namespace}/${secret.metadata.name}`,
        Object.fromEntries(usersIn(secret)),
      ]),
  );
}

const ALWAYS = { openstack: 'member', mine: 'member', 'mine-admin': 'admin' };

test("objects that are applied later find the file's clouds under their own names", () => {
  expect(secretsFor([])).toEqual({ 'default/openstack-clouds': ALWAYS });
});

test("the names of today's manifests and of earlier runs lead to the chosen cloud", () => {
  const cloudCredentialsRef = { secretName: 'clouds', cloudName: 'today' };
  const network = manifest('Network', { name: 'a', namespace: 'team' }, { cloudCredentialsRef });
  const users = { ...ALWAYS, today: 'member', earlier: 'member' };
  expect(secretsFor([network], ['earlier'])).toEqual({
    'default/openstack-clouds': users,
    'team/clouds': users,
  });
});

test('a shared identity gets its Secret where it keeps it, and not beside the cluster', () => {
  const identityRef = { type: 'ClusterIdentity', name: 'shared', cloudName: 'production' };
  const secretRef = { name: 'clouds', namespace: 'platform' };
  const users = { ...ALWAYS, production: 'member' };
  expect(
    secretsFor([
      manifest('OpenStackCluster', { name: 'a', namespace: 'team' }, { identityRef }),
      manifest('OpenStackClusterIdentity', { name: 'shared' }, { secretRef }),
    ]),
  ).toEqual({ 'default/openstack-clouds': users, 'platform/clouds': users });
});
