// Applies manifests to a cluster that may be empty.
import { pause, systemClock } from '../../common/clock.ts';
import { customResourceDefinitions, type CustomResourceDefinition } from '../../engine/crd.ts';
import type { KubeClient } from '../../kube/client.ts';
import { isDeleting, namespaces } from '../../kube/objects.ts';
import { applyManifests, labelOf, placeManifests } from '../shared/apply.ts';
import { kindsIn, relatedKinds } from '../shared/kinds.ts';
import type { Manifest } from '../shared/manifests.ts';

const CRD_PATIENCE_MS = 30_000;

const isCrd = ({ object }: Manifest) => object.kind === customResourceDefinitions.kind;

/** Applies the CRDs among the manifests, and waits until their kinds are served. */
export async function installCrds(client: KubeClient, manifests: readonly Manifest[]): Promise<void> {
  const placed = await placeManifests(client, manifests.filter(isCrd), '');
  const deadline = systemClock.elapsed() + CRD_PATIENCE_MS;
  for (const crd of (await applyManifests(client, placed)) as CustomResourceDefinition[]) {
    const { group, names, versions } = crd.spec;
    for (const version of versions.filter(({ served }) => served)) {
      while (!(await kindsIn(client, `${group}/${version.name}`)).some(({ kind }) => kind === names.kind)) {
        if (systemClock.elapsed() > deadline) throw new Error(`${labelOf(crd)} is not being served.`);
        await pause(systemClock, 100);
      }
    }
  }
}

export async function makeNamespaces(client: KubeClient, manifests: readonly Manifest[]): Promise<void> {
  const homes = new Map(manifests.map((user) => [user.object.metadata.namespace, user]));
  const made = [...homes].flatMap(([name, user]) => {
    const object = { apiVersion: 'v1', kind: namespaces.kind, metadata: { name: name ?? '' } };
    return name ? [{ kind: namespaces, object, where: () => user.where(['metadata', 'namespace']) }] : [];
  });
  await applyManifests(client, made);
}

/** Makes the namespaces that all the rest name, and throws what the server would refuse. */
export async function tryObjects(client: KubeClient, manifests: readonly Manifest[]) {
  const placed = await placeManifests(
    client,
    manifests.filter((manifest) => !isCrd(manifest)),
    'default',
  );
  await makeNamespaces(client, placed);
  return { placed, tried: await applyManifests(client, placed, { dryRun: true }) };
}

/**
 * Applies them. If the server would refuse one, none is applied.
 * What is applied to an object on its way out is lost with it, so while there are such, they are returned instead.
 */
export async function installObjects(client: KubeClient, manifests: readonly Manifest[]) {
  const { placed, tried } = await tryObjects(client, manifests);
  // Secrets go first, so that nothing is seen waiting for one.
  await applyManifests(
    client,
    placed.filter(({ kind }) => kind.group === ''),
  );
  const ours = await relatedKinds(client);
  const going = tried.filter((object) => isDeleting(object) && ours.some(({ kind }) => kind === object.kind));
  if (going.length > 0) return going;
  await applyManifests(
    client,
    placed.filter(({ kind }) => kind.group !== ''),
  );
  return [];
}
