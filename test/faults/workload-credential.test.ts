// A cluster's own credential: what is published, when it is replaced, and what keeps the old one valid.
import { expect, test } from 'vitest';
import { causesOf } from '../../src/cli/graph/causes.ts';
import { graphOf } from '../../src/cli/graph/graph.ts';
import { clusters } from '../../src/clusterapi/api/core.ts';
import { openStackClusters } from '../../src/clusterapi/api/kinds.ts';
import { timestamp } from '../../src/common/clock.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { controlledBy, secrets } from '../../src/kube/objects.ts';
import { applyMachine } from '../support/capi.ts';
import { standInWorkload } from '../support/workload-api.ts';
import { deliver, startPod } from '../support/workload-credential.ts';
import { createApiServer } from './rig/api-server.ts';
import { casesOf } from './rig/explorer.ts';
import { habit } from './rig/habit.ts';
import { leftovers } from './rig/states.ts';
import { MINUTE } from './rig/world.ts';
import { expectAllPass } from './sample.ts';
import {
  credentialScenario,
  lookAgain,
  published,
  restartUsers,
  signIn,
  withCredential,
} from './scenarios/workload-credential.ts';

const READY = 'WorkloadCredentialReady';
const REVOKED = 'OldCredentialsRevoked';

const cluster = (world) => world.get(openStackClusters, 'c');
const condition = async (world, type) => conditionOf(await cluster(world), type);
const codes = async (world) => ((await cluster(world)).status.causes ?? []).map(({ code }) => code);
const why = async (world) => {
  const graph = graphOf(await world.objects());
  const asked = [...graph.values()].filter(({ kind }) => kind === openStackClusters.kind);
  return causesOf(graph, asked, { withWarnings: true }).map(({ outlook, next }) => `${outlook}: ${next}`);
};
const inKeystone = (world) =>
  leftovers(world).filter((each) => each.includes('k8s-cluster-faults-c-')).length;
const nameOf = ({ metadata }) => metadata.name;
const ownSecrets = async (world) =>
  (await world.list('Secret')).map(nameOf).filter((name) => name.includes('credential'));

/** A cluster whose cloud controller has started with its first credential. */
async function running(world, wanted = {}) {
  world.workload = await standInWorkload(world, 'c');
  await withCredential(world, wanted);
  await world.wait(MINUTE);
  await restartUsers(world);
}

async function rotate(world) {
  await withCredential(world, { rotateAfter: timestamp(world.time.now()) });
  await world.wait(MINUTE);
}

async function look(world) {
  await lookAgain(world);
  await world.wait(MINUTE);
}

async function useIdentity(world, name, auth) {
  const entry = { auth: { auth_url: 'http://cloud.invalid/identity/v3', ...auth } };
  await world.secret(name, { 'clouds.yaml': JSON.stringify({ clouds: { it: entry } }) });
  return { identityRef: { name, cloudName: 'it' } };
}

test('a rotation ends as it does with no fault', async () => {
  await expectAllPass(await casesOf(credentialScenario), 6);
});

habit('the Secret has a credential that works, and the IDs of the cluster', {}, async (world) => {
  const extraConfig = '[LoadBalancer]\nlb-provider = ovn';
  const more = { enableExternalNetwork: true };
  await withCredential(world, { roles: ['reader'], extraConfig }, more);
  await world.settle();
  const { network, externalNetwork, workloadCredential } = (await cluster(world)).status;
  const { projectId } = await world.api.scope();
  expect(await signIn(world, await published(world))).toMatchObject({
    projectId,
    roles: ['reader'],
    isRestricted: true,
  });
  const [, secret] = /application_credential_secret: (.*)/.exec(await published(world));
  expect(await published(world, 'cloud.conf')).toBe(`[Global]
auth-url = "http://cloud.invalid/identity/v3"
application-credential-id = "${workloadCredential.id}"
application-credential-secret = "${secret}"
region = "RegionOne"
os-endpoint-type = "public"

[LoadBalancer]
network-id = "${network.id}"
subnet-id = "${network.subnets[0].id}"
floating-network-id = "${externalNetwork.id}"

${extraConfig}
`);
  expect(await world.get('Secret', workloadCredential.resourceSetSecretName)).toMatchObject({
    type: 'addons.cluster.x-k8s.io/resource-set',
  });
  expect(JSON.stringify([await cluster(world), await world.list('ApplicationCredential')])).not.toContain(
    secret,
  );
  expect([(await condition(world, READY)).status, await codes(world)]).toEqual(['True', []]);
});

habit(
  'the old credential lasts until the new one is delivered, and every pod that read it has gone',
  {},
  async (world) => {
    await running(world);
    const { workload, inUse: old } = world;
    startPod(world, workload, 'csi', {
      spec: { containers: [{ envFrom: [{ secretRef: { name: 'cloud-config' } }] }] },
    });
    startPod(world, workload, 'finished', { status: { phase: 'Succeeded' } });
    startPod(world, workload, 'unrelated', { spec: {} });
    expect(workload.requests).toEqual([]);

    await rotate(world);
    expect(await published(world)).not.toBe(old);
    expect(await codes(world)).toEqual(['AwaitsDelivery', 'CredentialsKept']);
    await deliver(world, workload, 'c');
    await look(world);
    expect((await condition(world, REVOKED)).message).toContain('replaced: cloud-controller csi\n');
    expect(await why(world)).toEqual([expect.stringMatching(/^stuck: .* delete pod cloud-controller csi$/)]);
    expect((await condition(world, READY)).status).toBe('True');

    startPod(world, workload, 'cloud-controller');
    await look(world);
    expect(await signIn(world, old)).toBeDefined();
    startPod(world, workload, 'csi');
    await look(world);
    expect([await signIn(world, old), inKeystone(world), await codes(world)]).toEqual([undefined, 1, []]);
    expect(await ownSecrets(world)).toHaveLength(3);
  },
);

habit(
  'a pod from the very second of the delivery counts once its containers have started later',
  {},
  async (world) => {
    await running(world);
    await rotate(world);
    await deliver(world, world.workload, 'c');
    const now = world.time.now();
    for (const [delay, left] of [
      [0, 2],
      [1000, 1],
    ]) {
      const status = { containerStatuses: [{ state: { running: { startedAt: timestamp(now + delay) } } }] };
      startPod(world, world.workload, 'cloud-controller', { creationTimestamp: timestamp(now), status });
      await look(world);
      expect(inKeystone(world)).toBe(left);
    }
  },
);

habit(
  'rotateEvery goes by itself, and waits for the rotation before',
  { operator: { observePeriodMs: MINUTE } },
  async (world) => {
    await running(world, { rotateEvery: '10m' });
    const first = (await cluster(world)).status.workloadCredential;
    await world.wait(8 * MINUTE);
    expect(inKeystone(world)).toBe(1);
    world.crash();
    await world.wait(25 * MINUTE);
    const second = (await cluster(world)).status.workloadCredential;
    expect([second.issuedAt, second.previousIDs]).toEqual([first.rotatesAt, [first.id]]);

    await restartUsers(world);
    await world.wait(3 * MINUTE);
    expect((await cluster(world)).status.workloadCredential.previousIDs).toEqual([second.id]);
  },
);

habit(
  'a workload API that hangs keeps the old credential, and holds up no other change',
  {},
  async (world) => {
    await running(world);
    await rotate(world);
    await restartUsers(world);
    world.workload.state = 'hanging';
    const managedSubnets = [{ cidr: '10.6.0.0/24', dnsNameservers: ['192.0.2.53'] }];
    await withCredential(world, {}, { managedSubnets });
    await world.wait(10_000);
    expect((await world.list('Subnet'))[0].status.resource.dnsNameservers).toEqual(['192.0.2.53']);
    expect([inKeystone(world), await codes(world)]).toEqual([2, ['WorkloadAPIFailed', 'CredentialsKept']]);
    expect((await condition(world, 'Ready')).status).toBe('True');

    world.workload.state = 'up';
    await world.settle();
    expect(inKeystone(world)).toBe(1);
  },
);

habit(
  'a kubeconfig that is missing does not mean that a cluster with machines has no users',
  {},
  async (world) => {
    await running(world);
    await applyMachine(world, 'c', 'm');
    await world.delete('Secret', 'c-kubeconfig');
    await rotate(world);
    expect([inKeystone(world), await codes(world)]).toEqual([2, ['AwaitsKubeconfig', 'CredentialsKept']]);
  },
);

for (const [mishap, act] of Object.entries({
  'is annotated to be revoked': (world, name) =>
    world.patch('ApplicationCredential', name, {
      metadata: { annotations: { 'moorage.dev/revoke': 'true' } },
    }),
  async 'is deleted from Keystone'(world) {
    const { id } = (await cluster(world)).status.workloadCredential;
    const path = ['users', (await world.api.scope()).userId, 'application_credentials', id];
    await world.api.request({ service: 'identity', method: 'DELETE', path });
    world.crash();
  },
})) {
  habit(`a credential that ${mishap} is replaced at once`, {}, async (world) => {
    await running(world);
    await act(world, nameOf((await world.list('ApplicationCredential'))[0]));
    await world.settle();
    expect([await signIn(world, world.inUse), inKeystone(world), await codes(world)]).toEqual([
      undefined,
      1,
      [],
    ]);
    expect(await signIn(world, await published(world))).toBeDefined();
  });
}

habit('a rotation goes on where its objects are moved to, without their status', {}, async (world) => {
  await running(world);
  await rotate(world);
  const before = [(await cluster(world)).status.workloadCredential, await published(world)];
  const objects = await world.objects();
  const data = new Map();
  for (const secret of await world.list({ ...secrets, metadataOnly: false }))
    data.set(secret.metadata.uid, secret);
  world.kill();
  Object.assign(world, { client: createApiServer(world.time), operator: { ownerId: 'target' } });
  const uids = new Map();
  const depthOf = ({ metadata }) => {
    const owner = objects.find((each) => each.metadata.uid === metadata.ownerReferences?.[0].uid);
    return owner ? depthOf(owner) + 1 : 0;
  };
  for (const {
    metadata: { uid },
  } of objects.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const {
      status: _lost,
      metadata,
      ...fields
    } = data.get(uid) ?? objects.find((each) => each.metadata.uid === uid);
    const ownerReferences = metadata.ownerReferences?.map((owner) => ({
      ...owner,
      uid: uids.get(owner.uid),
    }));
    const moved = await world.apply(fields.kind, metadata.name, fields, { ...metadata, ownerReferences });
    uids.set(uid, moved.metadata.uid);
  }
  world.start();
  await world.settle();
  expect([(await cluster(world)).status.workloadCredential, await published(world)]).toEqual(before);
  expect(await signIn(world, world.inUse)).toBeDefined();
  await restartUsers(world);
  await look(world);
  expect([inKeystone(world), await codes(world)]).toEqual([1, []]);
});

habit('Secrets that are deleted come back, and the credential in use goes on working', {}, async (world) => {
  await running(world);
  for (const name of await ownSecrets(world)) await world.delete('Secret', name);
  await world.settle();
  expect(await signIn(world, await published(world))).toBeDefined();
  expect(await signIn(world, world.inUse)).toBeDefined();
});

habit('removing the field revokes the credential once nothing can use it', {}, async (world) => {
  await running(world);
  await withCredential(world, undefined);
  await world.settle();
  expect(await world.get('Secret', 'c-workload-credential')).toBeUndefined();
  expect(await codes(world)).toEqual(['CredentialStillHeld', 'CredentialsKept']);
  world.workload.objects = world.workload.objects.filter(({ kind }) => kind !== 'Secret');
  await look(world);
  expect(await codes(world)).toEqual(['AwaitsRestart', 'CredentialsKept']);
  world.workload.objects = [];
  await look(world);
  expect([inKeystone(world), await ownSecrets(world)]).toEqual([0, []]);
  expect(JSON.stringify((await cluster(world)).status)).not.toMatch(/credential/i);
});

habit('deletion revokes last, and takes the Secret that a ClusterResourceSet owns too', {}, async (world) => {
  await running(world);
  const { metadata } = await world.get('Secret', 'c-workload-credential-resources');
  const other = { ...controlledBy(await world.get(clusters, 'c')), controller: undefined };
  const ownerReferences = [...metadata.ownerReferences, other];
  await world.patch('Secret', metadata.name, { metadata: { ownerReferences } });
  await world.delete(openStackClusters, 'c');
  await world.settle();
  const deletions = world.trace.map(([, text]) => text).filter((text) => text.startsWith('DELETE /'));
  expect(deletions.map((text) => text.includes('application_credentials'))).toEqual([false, false, true]);
  expect([leftovers(world), await ownSecrets(world)]).toEqual([[], []]);
});

for (const name of ['c-workload-credential', 'c-workload-credential-resources']) {
  habit(`somebody else's Secret ${name} is neither written nor deleted`, {}, async (world) => {
    const theirs = await world.secret(name, { theirs: 'kept' });
    await withCredential(world, {});
    await world.settle();
    expect([await codes(world), inKeystone(world)]).toEqual([['SecretInTheWay'], 0]);
    expect(await why(world)).toEqual([`failed: Copy what is needed out of Secret/${name}, and delete it.`]);
    await world.delete(openStackClusters, 'c');
    await world.settle();
    expect(await world.get('Secret', name)).toEqual(theirs);
  });
}

for (const unrestricted of [false, true]) {
  habit(
    `an identity that is an application credential with unrestricted: ${unrestricted}`,
    {},
    async (world) => {
      const path = ['users', (await world.api.scope()).userId, 'application_credentials'];
      const body = { application_credential: { name: 'identity', unrestricted } };
      const reply = await world.api.request({ service: 'identity', method: 'POST', path, body });
      const { id, secret } = reply.application_credential;
      const auth = { application_credential_id: id, application_credential_secret: secret };
      await withCredential(world, {}, await useIdentity(world, 'own', auth));
      await world.settle();
      expect((await condition(world, READY)).reason).toBe(unrestricted ? 'Ready' : 'RestrictedCredential');
      expect((await condition(world, 'Ready')).status).toBe('True');
      await world.delete(openStackClusters, 'c');
      await world.settle();
      await world.api.request({ service: 'identity', method: 'DELETE', path: [...path, id] });
    },
  );
}

habit('a credential freezes no field of a cluster that has made nothing else', {}, async (world) => {
  await withCredential(world, {}, { managedNetwork: { mtu: 9216 } });
  await world.wait(5 * MINUTE);
  expect((await cluster(world)).status.correctableFields).toContain('managedSubnets');
  expect(inKeystone(world)).toBe(1);
});

habit('a role that the identity lacks is named, and the credential in use stays', {}, async (world) => {
  await running(world);
  await withCredential(world, { roles: ['membr'] });
  await world.settle();
  expect(await condition(world, READY)).toMatchObject({
    status: 'False',
    message: expect.stringMatching(/no role "membr" to pass on: it has .*member/),
  });
  expect([await published(world), inKeystone(world)]).toEqual([world.inUse, 1]);
});

habit(
  "a new identity makes a new credential, and says so if it may not revoke the other user's",
  {},
  async (world) => {
    world.workload = await standInWorkload(world, 'c');
    await withCredential(world, {}, { identityRef: { name: 'cloud', cloudName: 'admin' } });
    await world.settle();
    await withCredential(world, {});
    await world.wait(MINUTE);
    expect(await signIn(world, await published(world))).toEqual({
      ...(await world.api.scope()),
      isRestricted: true,
      roles: expect.anything(),
    });
    await restartUsers(world);
    await look(world);
    expect((await condition(world, REVOKED)).message).toMatch(/403 Forbidden.*remove the finalizer/s);
    await withCredential(world, {}, { identityRef: { name: 'cloud', cloudName: 'admin' } });
  },
);
