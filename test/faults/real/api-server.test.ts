// Holds the explorer's API server to the real one, and plays a sample of the faults on the real one.
import { randomBytes } from 'node:crypto';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { systemClock } from '../../../src/common/clock.ts';
import { createKubeClient } from '../../../src/kube/client.ts';
import { loadKubeConfig } from '../../../src/kube/config.ts';
import { apiVersionOf, controlledBy, namespaces, secrets } from '../../../src/kube/objects.ts';
import {
  createObject,
  deleteObject,
  getObject,
  listObjects,
  pathOf,
  replaceStatus,
} from '../../../src/kube/verbs.ts';
import { watch } from '../../../src/kube/watch.ts';
import { network } from '../../../src/resources/network/network.ts';
import { eventually } from '../../support/eventually.ts';
import { beginDeletion } from '../../support/slow-deletion.ts';
import { createApiServer } from '../rig/api-server.ts';
import { casesOf } from '../rig/explorer.ts';
import { expectAllPass, spread, WHOLE } from '../sample.ts';
import { clusterScenario } from '../scenarios/cluster.ts';
import { kindScenarios, scenarioNamed, stackScenario } from '../scenarios/kinds.ts';

const real = createKubeClient(await loadKubeConfig({ KUBECONFIG: inject('kubeconfig') }));
afterAll(() => real.close());

const inMemory = createApiServer(systemClock);

describe.sequential.for([
  ['the real API server', real, (address) => beginDeletion(real, network, address)],
  ['the one in memory', inMemory, (address) => inMemory.beginDeletion(pathOf(network, address))],
])('%s', ([, client, decideToDelete]) => {
  const namespace = `c${randomBytes(5).toString('hex')}`;
  const spec = { cloudCredentialsRef: { secretName: 's', cloudName: 'c' }, resource: {} };
  const create = (kind, name, fields, metadata) =>
    createObject(client, kind, {
      apiVersion: apiVersionOf(kind),
      kind: kind.kind,
      metadata: { name, namespace, ...metadata },
      ...fields,
    });
  const get = (name) => getObject(client, network, { namespace, name });
  const patch = (name, body) =>
    client.request({
      method: 'PATCH',
      path: pathOf(network, { namespace, name }),
      contentType: 'application/merge-patch+json',
      body,
    });
  const refusal = (request) =>
    request.then(
      () => 'accepted',
      ({ status }) => status,
    );
  const watching = (kind, signal) => watch(client, kind, { namespace, clock: systemClock, signal });

  test('keeps versions, generations, defaults, status and finalizers', async ({ signal }) => {
    await create(namespaces, namespace, {}, { namespace: undefined });
    const seen = watching(network, signal);
    expect((await seen.next()).value).toMatchObject({ type: 'listed', items: [] });

    const made = await create(
      network,
      'a',
      { spec: { ...spec, unknown: 1 }, status: { id: 'x' } },
      { finalizers: ['a.dev/a'] },
    );
    expect([made.spec, made.status, made.metadata.generation]).toEqual([
      { ...spec, managementPolicy: 'managed' },
      undefined,
      1,
    ]);
    expect(await refusal(create(network, 'a', { spec }))).toBe(409);
    const { resourceVersion } = made.metadata;
    expect(
      (await patch('a', { status: { id: 'x' }, metadata: { labels: {} } })).metadata.resourceVersion,
    ).toBe(resourceVersion);

    const reported = await replaceStatus(client, network, made, { id: 'x', unknown: 1, lastSyncTime: null });
    expect([reported.status, reported.metadata.generation]).toEqual([{ id: 'x' }, 1]);
    const successor = { ...made, metadata: { ...made.metadata, uid: 'another' } };
    expect(await replaceStatus(client, network, successor, { id: 'y' })).toBeUndefined();
    await deleteObject(client, network, successor);
    expect(await refusal(patch('a', { metadata: { resourceVersion, labels: { a: 'b' } } }))).toBe(409);
    await patch('a', { metadata: { labels: { a: 'b' } } });
    await patch('a', { spec: { resource: { name: 'b' } } });

    await deleteObject(client, network, made);
    await deleteObject(client, network, made);
    expect(await refusal(patch('a', { metadata: { finalizers: ['a.dev/a', 'a.dev/b'] } }))).toBe(422);
    const last = await get('a');
    const released = await patch('a', { metadata: { finalizers: null } });
    expect([released.metadata.finalizers, released.metadata.resourceVersion]).toEqual([
      undefined,
      last.metadata.resourceVersion,
    ]);
    expect(await refusal(patch('a', {}))).toBe(404);

    const events = [];
    for await (const { type, object } of seen) {
      events.push([
        type,
        object.metadata.generation,
        object.status?.id,
        'deletionTimestamp' in object.metadata,
      ]);
      if (type === 'deleted') break;
    }
    expect(events).toEqual([
      ['changed', 1, undefined, false],
      ['changed', 1, 'x', false],
      ['changed', 1, 'x', false],
      ['changed', 2, 'x', false],
      ['changed', 3, 'x', true],
      ['deleted', 3, 'x', true],
    ]);
  });

  test('deletes in spite of a finalizer that lands after it has decided to', async ({ signal }) => {
    await create(network, 'crossed', { spec });
    const seen = watching(network, signal);
    await seen.next();
    const finish = await decideToDelete({ namespace, name: 'crossed' });
    await patch('crossed', { metadata: { finalizers: ['a.dev/a'] } });
    await finish();
    expect(await get('crossed')).toBeUndefined();
    const [changed, deleted] = [(await seen.next()).value, (await seen.next()).value];
    expect([changed.type, deleted.type, deleted.object.metadata.finalizers]).toEqual([
      'changed',
      'deleted',
      ['a.dev/a'],
    ]);
    expect(deleted.object.metadata).not.toHaveProperty('deletionTimestamp');
  });

  test('lists Secrets without their data, and collects what has lost its owner', async () => {
    const owner = await create(secrets, 's', { stringData: { key: 'value' } });
    expect([owner.data, owner.metadata.generation]).toEqual([{ key: btoa('value') }, undefined]);
    expect((await listObjects(client, secrets, { namespace })).items.map(({ data }) => data)).toEqual([
      undefined,
    ]);

    await create(network, 'child', { spec }, { ownerReferences: [controlledBy(owner)] });
    await deleteObject(client, secrets, owner);
    await eventually(async () => expect(await get('child')).toBeUndefined());
  });
});

const scenarios = WHOLE ? [...kindScenarios, stackScenario, clusterScenario()] : [scenarioNamed('Network')];

test.sequential.for(scenarios)('$name survives faults on the real API server', async (scenario) => {
  await expectAllPass(spread(await casesOf(scenario, { apiServer: real }), 2), Infinity);
});
