// Metadata names API versions too, and must stop naming one before its CRD stops serving it.
import { ipAddressClaims, ipAddresses } from '../../clusterapi/api/core.ts';
import { unlessGone, type KubeClient } from '../../kube/client.ts';
import { apiVersionOf, secrets, withMetadata, type Kind, type KubeObject } from '../../kube/objects.ts';
import { editObject, pathOf } from '../../kube/verbs.ts';
import { relatedKinds } from '../shared/kinds.ts';
import { crdFor, kindOf, MERGE, objectsOf, schemaFor, type Crd } from './crds.ts';

/** The kinds, beside our own, on whose objects an operator leaves finalizers and owner references. */
export async function neighbouringKinds(client: KubeClient): Promise<Kind[]> {
  const isIpam = ({ group, kind }: Kind) =>
    [ipAddressClaims, ipAddresses].some((each) => each.group === group && each.kind === kind);
  return [secrets, ...(await relatedKinds(client)).filter(isIpam)];
}

export async function editAll(
  client: KubeClient,
  kinds: readonly Kind[],
  edit: (object: KubeObject) => KubeObject,
) {
  for (const kind of kinds) {
    await Promise.all(
      (await objectsOf(client, [kind])).map((object) => editObject(client, kind, object, edit)),
    );
  }
}

/** The garbage collector could take an owner in a version that has just gone for deleted, and delete its dependents. */
function withServedOwners(object: KubeObject, now: readonly Crd[], next: readonly Crd[]): KubeObject {
  const ownerReferences = object.metadata.ownerReferences?.map((owner) => {
    const crd = crdFor(now, owner);
    const isGoing = crd && crdFor(next, owner) && !schemaFor(next, owner);
    return isGoing ? { ...owner, apiVersion: apiVersionOf(kindOf(crd)) } : owner;
  });
  return withMetadata(object, { ownerReferences });
}

type Tracked = KubeObject & { metadata: { managedFields?: { apiVersion: string }[] } };

/** A server-side apply fails on an object that records a writer in a version which is no longer served. */
async function forgetUnservedWriters(client: KubeClient, kind: Kind, next: readonly Crd[]): Promise<void> {
  async function forget({ metadata }: KubeObject) {
    const path = pathOf(kind, metadata);
    const { managedFields = [] } = (await client.request<Tracked>({ method: 'GET', path })).metadata;
    const kept = managedFields.filter(({ apiVersion }) => schemaFor(next, { apiVersion, kind: kind.kind }));
    if (kept.length === managedFields.length) return;
    // An empty list would be taken for "no change".
    const body = { metadata: { managedFields: kept.length > 0 ? kept : [{}] } };
    await client.request({ method: 'PATCH', path, contentType: MERGE, body });
  }
  await Promise.all((await objectsOf(client, [kind])).map((object) => unlessGone(forget(object))));
}

/** Those of the installed CRDs that serve a version which their successors do not. */
export function losingVersions(now: readonly Crd[], next: readonly Crd[]): Crd[] {
  return now.filter((crd) => {
    const versions = crd.spec.versions.map(({ name }) => ({
      apiVersion: `${crd.spec.group}/${name}`,
      kind: crd.spec.names.kind,
    }));
    return versions.some((version) => crdFor(next, version) && !schemaFor(next, version));
  });
}

/** Call it before the CRDs `now` are replaced by `next`. */
export async function leaveVersions(
  client: KubeClient,
  now: readonly Crd[],
  next: readonly Crd[],
): Promise<void> {
  const losing = losingVersions(now, next);
  if (losing.length === 0) return;
  for (const crd of losing) await forgetUnservedWriters(client, kindOf(crd), next);
  const kinds = [...now.map((crd) => kindOf(crd)), ...(await neighbouringKinds(client))];
  await editAll(client, kinds, (object) => withServedOwners(object, now, next));
}
