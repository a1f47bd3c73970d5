// The CRDs that change hands, and the versions in which their objects are stored.
import { createHash } from 'node:crypto';
import { INFRASTRUCTURE_GROUP } from '../../clusterapi/api/kinds.ts';
import { customResourceDefinitions, type CustomResourceDefinition } from '../../engine/crd.ts';
import type { JsonSchema } from '../../engine/schema.ts';
import { unlessGone, type KubeClient } from '../../kube/client.ts';
import { resourcesIn } from '../../kube/discovery.ts';
import { apiVersionOf, type Kind, type KubeObject } from '../../kube/objects.ts';
import { editObject, getObject, listObjects, pathOf } from '../../kube/verbs.ts';
import { crdHeads } from '../../operator/crds.ts';
import { OUR_CATEGORY } from '../../operator/kinds.ts';
import type { Progress } from './progress.ts';

export type Crd = CustomResourceDefinition;

export const MERGE = 'application/merge-patch+json';

/** ORC's, CAPO's and ours. Other providers share CAPO's group. */
export async function readCrds(client: KubeClient): Promise<Crd[]> {
  const isConcerned = ({ metadata: { name } }: KubeObject) =>
    /\.openstack\.(k-orc\.cloud|moorage\.dev)$/.test(name) ||
    (name.startsWith('openstack') && name.endsWith(`.${INFRASTRUCTURE_GROUP}`));
  const heads = (await listObjects(client, crdHeads)).items.filter(isConcerned);
  const whole = await Promise.all(
    heads.map(({ metadata }) => getObject(client, customResourceDefinitions, metadata)),
  );
  return whole.flatMap((crd) => crd ?? []);
}

export const isOurs = ({ spec }: Crd): boolean => spec.names.categories?.includes(OUR_CATEGORY) ?? false;

export const storageOf = ({ spec }: Crd): string => spec.versions.find(({ storage }) => storage)?.name ?? '';

/** By default in the version that is stored, which can be read while nobody converts. */
export function kindOf(crd: Crd, version = storageOf(crd)): Kind {
  const { group, names, scope } = crd.spec;
  return { group, version, kind: names.kind, plural: names.plural, namespaced: scope === 'Namespaced' };
}

export function crdFor(crds: readonly Crd[], { apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>) {
  return crds.find(({ spec }) => spec.names.kind === kind && apiVersion.startsWith(`${spec.group}/`));
}

export function namesake(crds: readonly Crd[], { metadata }: Crd): Crd | undefined {
  return crds.find((crd) => crd.metadata.name === metadata.name);
}

/** Undefined if the CRDs do not serve the object's version. */
export function schemaFor(
  crds: readonly Crd[],
  object: Pick<KubeObject, 'apiVersion' | 'kind'>,
): JsonSchema | undefined {
  const { versions = [] } = crdFor(crds, object)?.spec ?? {};
  return versions.find(({ name, served }) => served && object.apiVersion.endsWith(`/${name}`))?.schema
    .openAPIV3Schema;
}

export async function objectsOf(client: KubeClient, kinds: readonly Kind[]): Promise<KubeObject[]> {
  const lists = await Promise.all(kinds.map((kind) => unlessGone(listObjects(client, kind))));
  return lists.flatMap((list) => list?.items ?? []);
}

/** Has every object stored in one version, so that the others can go. Whoever converts the kind must be running. */
export async function storeAs(
  client: KubeClient,
  crd: Crd,
  version: string,
  progress: Progress,
): Promise<void> {
  const kind = kindOf(crd, version);
  const { storedVersions = [] } = (crd.status ?? {}) as { storedVersions?: string[] };
  if (storageOf(crd) === version && storedVersions.join() === version) return;
  await editObject(client, customResourceDefinitions, crd, (current) => {
    const versions = current.spec.versions.map((each) => ({ ...each, storage: each.name === version }));
    return { ...current, spec: { ...current.spec, versions } };
  });
  const hash = createHash('sha256')
    .update(`${apiVersionOf(kind)}/${kind.kind}`)
    .digest()
    .toString('base64', 0, 8);
  await progress.until(async () => {
    const served = (await resourcesIn(client, apiVersionOf(kind))).find(({ name }) => name === kind.plural);
    return served?.storageVersionHash === hash
      ? []
      : [`the API server to store ${kind.plural} as ${version}`];
  });
  // A write that was under way may still have been stored in the old version, so there is a second round.
  for (let round = 0; round < 2; round++) {
    const rewrite = ({ metadata }: KubeObject) =>
      unlessGone(
        client.request({ method: 'PATCH', path: pathOf(kind, metadata), contentType: MERGE, body: {} }),
      );
    await Promise.all((await objectsOf(client, [kind])).map(rewrite));
  }
  const path = `${pathOf(crdHeads, crd.metadata)}/status`;
  await client.request({
    method: 'PATCH',
    path,
    contentType: MERGE,
    body: { status: { storedVersions: [version] } },
  });
}
