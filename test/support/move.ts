// clusterctl's part in a move, played by the test, and so slowly that both operators act on every step.
import { expect } from 'vitest';
import { keyOf, namespaces, secrets } from '../../src/kube/objects.ts';
import { createObject, pathOf } from '../../src/kube/verbs.ts';
import { DELETE_FOR_MOVE } from '../../src/resources/labels.ts';
import { installClusterApi } from './capi-crds.ts';
import { startCluster } from './cluster.ts';
import { eventually } from './eventually.ts';
import { TestOperator } from './operator.ts';
import { World } from './world.ts';

/** The same namespace and cloud on a new control plane with these of Cluster API's kinds, and an operator of another owner ID. */
export async function worldBeside(source, onTestFinished, clusterApiKinds?) {
  const { client, kubeconfig, stop } = await startCluster();
  onTestFinished(stop);
  await installClusterApi(client, clusterApiKinds);
  const { namespace } = source;
  const operator = new TestOperator(kubeconfig, { ownerId: `${namespace}-2`, namespaces: [namespace] });
  const target = Object.assign(new World(), source, { client, kubeconfig, operator });
  await createObject(client, namespaces, {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: namespace },
  });
  await target.apply(secrets, 'member', { data: (await source.get(secrets, 'member')).data });
  await operator.start();
  onTestFinished(() => operator.stop());
  return target;
}

function actedOn(world, kind, name) {
  const { engine } = world.operator;
  return eventually(
    async () => {
      const stored = await world.get(kind, name);
      const cached = engine.caches.of(kind).informer.get(keyOf({ namespace: world.namespace, name }));
      expect([cached?.metadata.resourceVersion, engine.backlog]).toEqual([
        stored?.metadata.resourceVersion,
        0,
      ]);
    },
    { interval: 10 },
  );
}

/** One that the target has made for itself meanwhile is overwritten. */
async function put(target, kind, object) {
  const existing = await target.get(kind, object.metadata.name);
  if (!existing) return createObject(target.client, kind, object);
  const { uid, resourceVersion } = existing.metadata;
  const body = { ...object, metadata: { ...object.metadata, uid, resourceVersion } };
  return target.client.request({ method: 'PUT', path: pathOf(kind, object.metadata), body });
}

/** Creates every object of these kinds on the target, owners first, and then takes them from the source in reverse. */
export async function move(source, target, kinds) {
  const moved = [];
  const uids = new Map();
  for (const kind of kinds) {
    for (const { status: _lost, ...object } of await source.list(kind)) {
      const { uid, resourceVersion: _version, ownerReferences, ...metadata } = object.metadata;
      metadata.ownerReferences = ownerReferences?.map((owner) => ({ ...owner, uid: uids.get(owner.uid) }));
      uids.set(uid, (await put(target, kind, { ...object, metadata })).metadata.uid);
      await actedOn(target, kind, metadata.name);
      moved.unshift({ kind, metadata });
    }
  }
  for (const { kind, metadata } of moved) {
    const { name, finalizers } = metadata;
    const body = [{ op: 'add', path: '/metadata/annotations', value: { [DELETE_FOR_MOVE]: '' } }];
    const path = pathOf(kind, metadata);
    await source.client.request({ method: 'PATCH', path, contentType: 'application/json-patch+json', body });
    await actedOn(source, kind, name);
    await source.delete(kind, name);
    await actedOn(source, kind, name);
    if (finalizers && (await source.get(kind, name)))
      await source.patch(kind, name, { metadata: { finalizers: [] } });
    await actedOn(source, kind, name);
  }
}
