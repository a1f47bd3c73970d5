// Stands in for the nodes of a control plane that has none: it runs each Deployment, as one pod, in the test's way.
import { setTimeout } from 'node:timers/promises';
import { deployments, pods } from '../../src/cli/migrate/peers.ts';
import { unlessGone } from '../../src/kube/client.ts';
import { createObject, deleteObject, listObjects, pathOf } from '../../src/kube/verbs.ts';

/** `images` has for each image a function that starts a container, and returns the function that stops it. */
export function startKubelet(client, images) {
  const running = new Map();
  const setStatus = (kind, { metadata }, status) => {
    const path = `${pathOf(kind, metadata)}/status`;
    const contentType = 'application/merge-patch+json';
    return unlessGone(client.request({ method: 'PATCH', path, contentType, body: { status } }));
  };

  async function follow(deployment) {
    const { metadata, spec } = deployment;
    const count = Math.min(spec.replicas, 1);
    if (running.has(metadata.uid) === (count === 1)) return;
    if (count === 0) {
      const { stop, pod } = running.get(metadata.uid);
      running.delete(metadata.uid);
      await stop();
      await deleteObject(client, pods, pod);
    } else {
      const { name, namespace } = metadata;
      const pod = await createObject(client, pods, {
        ...spec.template,
        metadata: { ...spec.template.metadata, name, namespace },
      });
      const [container] = pod.spec.containers;
      running.set(metadata.uid, { pod, stop: await images[container.image](container) });
    }
    await setStatus(deployments, deployment, {
      replicas: count,
      readyReplicas: count,
      availableReplicas: count,
    });
  }

  /** A pod that is to run once succeeds if its image exists. */
  function finish(pod) {
    const [{ name, image }] = pod.spec.containers;
    const waiting = { reason: 'ImagePullBackOff', message: 'no such image' };
    const containerStatuses = [
      { name, image, imageID: '', ready: false, restartCount: 0, state: { waiting } },
    ];
    return setStatus(pods, pod, images[image] ? { phase: 'Succeeded' } : { containerStatuses });
  }

  const lifetime = new AbortController();
  const work = (async () => {
    for (; !lifetime.signal.aborted; await setTimeout(250)) {
      for (const deployment of (await listObjects(client, deployments)).items) await follow(deployment);
      const { items } = await listObjects(client, pods);
      for (const pod of items.filter(({ spec }) => spec.restartPolicy === 'Never')) await finish(pod);
    }
  })();
  return async () => {
    lifetime.abort();
    await work.finally(() => Promise.all([...running.values()].map(({ stop }) => stop())));
  };
}
