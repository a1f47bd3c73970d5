// One namespace, as a user sees it.
import { EventEmitter, setMaxListeners } from 'node:events';
import { systemClock } from '../src/common/clock.ts';
import { ensure } from '../src/common/collections.ts';
import { silentLog } from '../src/common/log.ts';
import { isTrue } from '../src/engine/conditions.ts';
import { Informer } from '../src/kube/informer.ts';
import { keyOf, namespaces } from '../src/kube/objects.ts';
import { createObject, deleteObject } from '../src/kube/verbs.ts';
import { CREDENTIALS } from './workloads.ts';

export function kindOf({ apiVersion, kind }) {
  const [version, group = ''] = apiVersion.split('/').reverse();
  return { group, version, kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
}

/** `signal` ends its watches. */
export async function openSpace({ client, providerVersion }, namespace, cloudsYaml, signal) {
  setMaxListeners(0, signal);
  const watches = new Map();

  function watchOf(kind) {
    const informer = new Informer(kind, {
      client,
      namespaces: [namespace],
      clock: systemClock,
      log: silentLog,
      signal,
    });
    const changes = new EventEmitter();
    informer.onChange(({ key }) => changes.emit(key));
    return { informer, changes };
  }

  async function until(kind, name, test) {
    const { informer, changes } = ensure(watches, kind.kind, () => watchOf(kind));
    const key = keyOf({ namespace, name });
    await informer.synced();
    while (!test(informer.get(key))) await new Promise((changed) => changes.once(key, changed));
    return informer.get(key);
  }

  const create = (object) =>
    createObject(client, kindOf(object), { ...object, metadata: { ...object.metadata, namespace } });
  const secret = (name, stringData) =>
    create({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData });
  await createObject(client, namespaces, {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: namespace },
  });
  await secret(CREDENTIALS.secretName, { 'clouds.yaml': cloudsYaml });

  return {
    namespace,
    client,
    providerVersion,
    create,
    secret,
    until,
    /** Creates the objects at once, and returns them when all are available. */
    up: (objects) =>
      Promise.all(
        objects.map(async (object) => {
          const isAvailable = (now) => now && isTrue(now, 'Available');
          return (
            await Promise.all([create(object), until(kindOf(object), object.metadata.name, isAvailable)])
          )[1];
        }),
      ),
    down: (objects) =>
      Promise.all(
        objects.map(async (object) => {
          await deleteObject(client, kindOf(object), object);
          await until(kindOf(object), object.metadata.name, (now) => !now);
        }),
      ),
  };
}
