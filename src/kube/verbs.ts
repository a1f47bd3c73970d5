// The API server's verbs, typed by kind.
import { mergePatch, sameJson, sharing } from '../common/json.ts';
import { confirmUnserved, unlessAbsent } from './absence.ts';
import { hasStatus, type KubeClient } from './client.ts';
import { apiVersionOf, type Kind, type KubeObject, type Metadata } from './objects.ts';

type Address = Pick<Metadata, 'namespace' | 'name'>;

const PAGE = 500;
const EDIT_ATTEMPTS = 8;
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export const FIELD_MANAGER = 'moorage';

export function pathOf(kind: Kind, { namespace, name }: Partial<Address> = {}): string {
  const scope = kind.namespaced && namespace ? ['namespaces', namespace] : [];
  const segments = [...scope, kind.plural, ...(name === undefined ? [] : [name])].map(encodeURIComponent);
  return `/${kind.group ? 'apis' : 'api'}/${apiVersionOf(kind)}/${segments.join('/')}`;
}

/** Asks for the metadata alone, where that is all that the kind caches. */
export function acceptOf(kind: Kind, shape: '' | 'List' = ''): string | undefined {
  return kind.metadataOnly
    ? `application/json;as=PartialObjectMetadata${shape};g=meta.k8s.io;v=v1`
    : undefined;
}

/** Drops what we never read. kubectl's copy of the last manifest would hold a Secret's data. */
export function tidy<T extends KubeObject>(kind: Kind<T>, object: T): T {
  const { managedFields: _, ...metadata }: Metadata & { managedFields?: unknown } = object.metadata;
  if (metadata.annotations?.[LAST_APPLIED]) {
    const { [LAST_APPLIED]: _applied, ...annotations } = metadata.annotations;
    metadata.annotations = annotations;
  }
  return { ...object, apiVersion: apiVersionOf(kind), kind: kind.kind, metadata };
}

export async function getObject<T extends KubeObject>(client: KubeClient, kind: Kind<T>, address: Address) {
  const object = await unlessAbsent(
    client,
    kind,
    client.request<T>({ method: 'GET', path: pathOf(kind, address) }),
  );
  return object && tidy(kind, object);
}

interface ListOptions {
  namespace?: string;
  labelSelector?: string;
  signal?: AbortSignal;
  /** The kind was last known not to be served, so a 404 is no news and needs no proof. */
  wasUnserved?: boolean;
}

/** It fails with a 404 only if the kind is not served. */
export async function listObjects<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  options: ListOptions = {},
) {
  try {
    return await readPages(client, kind, options);
  } catch (error) {
    if (hasStatus(error, 404) && !options.wasUnserved) await confirmUnserved(client, kind, options.signal);
    throw error;
  }
}

/** Lists a kind in the newest of its versions that is served, and says which that is. */
export async function listNewest<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  options: ListOptions = {},
): Promise<{ items: T[]; resourceVersion: string; served: Kind<T> }> {
  const [version, ...olderVersions] = kind.olderVersions ?? [];
  try {
    return { ...(await listObjects(client, kind, options)), served: kind };
  } catch (error) {
    if (version === undefined || !hasStatus(error, 404)) throw error;
    return listNewest(client, { ...kind, version, olderVersions }, options);
  }
}

async function readPages<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  { namespace, labelSelector, signal }: ListOptions,
): Promise<{ items: T[]; resourceVersion: string }> {
  const items: T[] = [];
  for (let next: string | undefined; ;) {
    const page = await client.request<{
      items: T[] | null;
      metadata: { resourceVersion: string; continue?: string };
    }>({
      method: 'GET',
      path: pathOf(kind, { namespace }),
      query: { limit: PAGE, continue: next, labelSelector },
      accept: acceptOf(kind, 'List'),
      signal,
    });
    for (const item of page.items ?? []) items.push(sharing(tidy(kind, item), items.at(-1)));
    next = page.metadata.continue;
    if (!next) return { items, resourceVersion: page.metadata.resourceVersion };
  }
}

export async function createObject<T extends KubeObject>(client: KubeClient, kind: Kind<T>, object: T) {
  const path = pathOf(kind, { namespace: object.metadata.namespace });
  return tidy(kind, await client.request<T>({ method: 'POST', path, body: object }));
}

/** Server-side apply, taking over fields that others own. Unknown fields are refused. */
export async function applyObject<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  object: T,
  { dryRun = false } = {},
): Promise<T> {
  const applied = await client.request<T>({
    method: 'PATCH',
    path: pathOf(kind, object.metadata),
    query: {
      fieldManager: FIELD_MANAGER,
      force: true,
      fieldValidation: 'Strict',
      dryRun: dryRun ? 'All' : undefined,
    },
    contentType: 'application/apply-patch+yaml',
    body: object,
  });
  return tidy(kind, applied);
}

/**
 * Writes what `edit` changes, provided that nobody has written since. If somebody has, it edits their
 * version instead. An edit that changes nothing is not sent. Undefined means that the object is gone.
 */
export async function editObject<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  object: T,
  edit: (current: T) => T,
): Promise<T | undefined> {
  let current: T | undefined = object;
  for (let attempt = 1; current && current.metadata.uid === object.metadata.uid; attempt++) {
    const edited = edit(current);
    if (sameJson(edited, current)) return current;
    const patch = mergePatch(current, edited) as Partial<KubeObject>;
    try {
      const write = client.request<T>({
        method: 'PATCH',
        path: pathOf(kind, object.metadata),
        contentType: 'application/merge-patch+json',
        accept: acceptOf(kind),
        body: {
          ...patch,
          metadata: { ...patch.metadata, resourceVersion: current.metadata.resourceVersion },
        },
      });
      const patched = await unlessAbsent(client, kind, write);
      return patched && tidy(kind, patched);
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === EDIT_ATTEMPTS) throw error;
    }
    const fresh: T | undefined = await unlessAbsent(
      client,
      kind,
      client.request<T>({ method: 'GET', path: pathOf(kind, object.metadata), accept: acceptOf(kind) }),
    );
    current = fresh && tidy(kind, fresh);
  }
  return undefined;
}

/** Replaces the status of this very object, never that of a successor with its name. */
export async function replaceStatus<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  object: T,
  status: T['status'],
): Promise<T | undefined> {
  try {
    const write = client.request<T>({
      method: 'PATCH',
      path: `${pathOf(kind, object.metadata)}/status`,
      contentType: 'application/json-patch+json',
      body: [
        { op: 'test', path: '/metadata/uid', value: object.metadata.uid },
        { op: 'add', path: '/status', value: status },
      ],
    });
    const patched = await unlessAbsent(client, kind, write);
    return patched && tidy(kind, patched);
  } catch (error) {
    // A failed test and an invalid status are both a 422.
    const current = hasStatus(error, 422) ? await getObject(client, kind, object.metadata) : object;
    if (current?.metadata.uid !== object.metadata.uid) return undefined;
    throw error;
  }
}

/** Deletes this very object. It is no error if it has gone already. */
export async function deleteObject(client: KubeClient, kind: Kind, { metadata }: KubeObject): Promise<void> {
  const body = { preconditions: { uid: metadata.uid }, propagationPolicy: 'Background' };
  try {
    await unlessAbsent(
      client,
      kind,
      client.request({ method: 'DELETE', path: pathOf(kind, metadata), body }),
    );
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
  }
}
