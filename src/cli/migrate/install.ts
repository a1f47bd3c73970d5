// Installing Moorage over the peers' CRDs, as `kubectl apply --server-side` would, so that it can upgrade it later.
import { hasStatus, type KubeClient } from '../../kube/client.ts';
import { keyOf, type Kind, type KubeObject } from '../../kube/objects.ts';
import { createObject, deleteObject, getObject, pathOf } from '../../kube/verbs.ts';
import { ARGS, DEFAULT_SETTINGS, wholeInstallation } from '../../operator/install/manifests.ts';
import { kindsIn } from '../shared/kinds.ts';
import { pods, type Deployment } from './peers.ts';
import { Hopeless, type Progress } from './progress.ts';
import type { Settings } from './settings.ts';

export function installationFor(image: string, { args, env }: Settings): KubeObject[] {
  return wholeInstallation({
    ...DEFAULT_SETTINGS,
    image,
    env,
    args: [...Object.values(ARGS).flat(), ...args],
  });
}

async function kindOf(client: KubeClient, { apiVersion, kind }: KubeObject): Promise<Kind> {
  const served = (await kindsIn(client, apiVersion)).find((each) => each.kind === kind);
  if (!served) throw new Error(`This cluster does not serve ${kind} in ${apiVersion}.`);
  return served;
}

export async function install(
  client: KubeClient,
  objects: readonly KubeObject[],
  dryRun?: 'All',
): Promise<void> {
  for (const body of objects) {
    const path = pathOf(await kindOf(client, body), body.metadata);
    const query = { fieldManager: 'kubectl', force: true, dryRun };
    await client.request({ method: 'PATCH', path, query, contentType: 'application/apply-patch+yaml', body });
  }
}

const CANNOT_START = /ImagePullBackOff|ErrImageNeverPull|InvalidImageName|CreateContainer\w*Error/;

/** Runs the image once, as the Deployment would. It adds the namespace and the ServiceAccount, and nothing else. */
export async function tryImage(client: KubeClient, installation: readonly KubeObject[], progress: Progress) {
  await install(
    client,
    installation.filter(({ kind }) => kind === 'Namespace' || kind === 'ServiceAccount'),
  );
  const {
    metadata: { namespace, name },
    spec,
  } = installation.find(({ kind }) => kind === 'Deployment') as Deployment;
  const containers = spec.template.spec.containers.map((container) => ({
    ...container,
    args: ['--version'],
    livenessProbe: undefined,
    readinessProbe: undefined,
  }));
  const metadata = { namespace, name: `${name}-trial` };
  const trial = {
    apiVersion: 'v1',
    kind: pods.kind,
    metadata,
    spec: { ...spec.template.spec, containers, restartPolicy: 'Never' },
  };
  async function remove() {
    const left = await getObject(client, pods, metadata);
    if (left) await deleteObject(client, pods, left);
  }

  await remove();
  await progress.until(() =>
    createObject(client, pods, trial).then(
      () => [],
      (error: Error) => Promise.reject(hasStatus(error, 400, 403, 422) ? new Hopeless(error.message) : error),
    ),
  );
  await progress
    .until(async () => {
      const { phase, containerStatuses } = (await getObject(client, pods, metadata))?.status ?? {};
      const { reason = '', message = reason } = containerStatuses?.[0]?.state?.waiting ?? {};
      if (phase === 'Failed' || CANNOT_START.test(reason)) {
        throw new Hopeless(
          `The cluster cannot run ${containers[0]?.image}: ${message || 'it exits with an error'}. ORC and CAPO were not touched.`,
        );
      }
      return phase === 'Succeeded' ? [] : [`the pod ${keyOf(metadata)} to try the image`];
    })
    .finally(remove);
}
