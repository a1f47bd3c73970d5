// The real cluster behind a plan: reads, and dry runs for its defaults and its refusals.
import { randomUUID } from 'node:crypto';
import { ensure } from '../../../common/collections.ts';
import { isRecord, mergePatch } from '../../../common/json.ts';
import { nameOf } from '../../../engine/cache.ts';
import { hasStatus, unlessGone, type KubeClient } from '../../../kube/client.ts';
import { apiVersionOf, withMetadata, type Kind, type KubeObject } from '../../../kube/objects.ts';
import { getObject, LAST_APPLIED, listNewest, pathOf, tidy } from '../../../kube/verbs.ts';
import { refusalOf, type Placed } from '../../shared/apply.ts';
import type { Backing, Specced } from './cluster-copy.ts';

const DRY_RUN = { dryRun: 'All', fieldValidation: 'Strict' };
const ATTEMPTS = 5;
const MERGE = 'application/merge-patch+json';

export function backingOf(client: KubeClient): Backing {
  const loads = new Map<string, Promise<KubeObject[]>>();
  const served = new Map<Kind, Kind>();
  const once = (kind: Kind, key: string, load: () => Promise<KubeObject[]>) =>
    ensure(loads, `${nameOf(kind)} ${key}`, load);
  const list = (kind: Kind, namespace?: string) =>
    once(kind, namespace ?? '', async () => {
      const found = await unlessGone(listNewest(client, kind, { namespace }));
      if (found) served.set(kind, found.served);
      return found?.items ?? [];
    });
  return {
    load(kind, { namespace, name }) {
      if (name !== undefined && !/openstack|cluster\.x-k8s\.io$/.test(kind.group)) {
        return once(kind, `${namespace}/${name}`, async () =>
          [(await getObject(client, kind, { namespace, name })) ?? []].flat(),
        );
      }
      // An object of another namespace may have a claim on the same resource.
      return list(kind).catch((error: unknown) =>
        hasStatus(error, 403) ? list(kind, namespace) : Promise.reject(error),
      );
    },
    async admit(asked, given, stored) {
      const kind = served.get(asked) ?? asked;
      const object = { ...given, apiVersion: apiVersionOf(kind) };
      const reply = stored
        ? await patch(client, kind, object, MERGE, { spec: mergePatch(stored.spec, object.spec) })
        : await asNew(client, kind, object);
      const { generation, uid } = reply.metadata;
      return withMetadata({ ...object, spec: reply.spec }, { generation, uid: object.metadata.uid ?? uid });
    },
  };
}

async function patch(
  client: KubeClient,
  kind: Kind,
  { metadata }: KubeObject,
  contentType: string,
  body: unknown,
  more = {},
) {
  const request = { path: pathOf(kind, metadata), contentType, body, query: { ...DRY_RUN, ...more } };
  return tidy<Specced>(kind, await client.request({ method: 'PATCH', ...request }));
}

/** Throws what the API server would say to a manifest whose object did not exist. */
export async function admitAsNew(client: KubeClient, placed: Placed): Promise<void> {
  try {
    await asNew(client, placed.kind, placed.object);
  } catch (cause) {
    throw hasStatus(cause, 400, 422) ? new Error(refusalOf(placed, cause), { cause }) : cause;
  }
}

/** Under another name, since one that it replaces may still be there. Its namespace may not be there yet. */
async function asNew(client: KubeClient, kind: Kind, object: Specced): Promise<Specced> {
  const { name, namespace } = object.metadata;
  const createIn = (where: string | undefined) => {
    const body = withMetadata(object, { name: `plan-${randomUUID()}`, namespace: where, uid: undefined });
    return client.request<Specced>({
      method: 'POST',
      path: pathOf(kind, { namespace: where }),
      query: DRY_RUN,
      body,
    });
  };
  return withMetadata(tidy(kind, (await unlessGone(createIn(namespace))) ?? (await createIn('default'))), {
    name,
    namespace,
  });
}

type Managed = Specced & {
  metadata: { managedFields?: { manager: string; operation: string; subresource?: string }[] };
};

/** An object before and after a manifest is applied in the way that it was last, so that what that drops is dropped. */
export async function tryApplying(...trial: Parameters<typeof tryApplyingOnce>) {
  for (let attempt = 1; ; attempt++) {
    const { before, after } = await tryApplyingOnce(...trial);
    // A dry run keeps the version. If that differs, somebody wrote in between, and it would pass for our change.
    const isUndisturbed = !before || before.metadata.resourceVersion === after.metadata.resourceVersion;
    if (isUndisturbed || attempt === ATTEMPTS) return { before, after };
  }
}

async function tryApplyingOnce(
  client: KubeClient,
  kind: Kind,
  object: Specced,
  { namespaceIsNew = false } = {},
) {
  const stored = await unlessGone(
    client.request<Managed>({ method: 'GET', path: pathOf(kind, object.metadata) }),
  );
  const before = stored && tidy<Specced>(kind, stored);
  const last = stored?.metadata.annotations?.[LAST_APPLIED];
  const applier = stored?.metadata.managedFields?.findLast(
    (each) => each.operation === 'Apply' && !each.subresource,
  );
  if (namespaceIsNew) return { before, after: await asNew(client, kind, object) };
  const after =
    last && !applier
      ? await patch(client, kind, object, MERGE, withRemovals(JSON.parse(last), object))
      : await patch(client, kind, object, 'application/apply-patch+yaml', object, {
          fieldManager: applier?.manager ?? 'kubectl',
          force: true,
        });
  return { before, after };
}

/** The patch that `kubectl apply` sends: the manifest, and a null for what only the last one had. */
function withRemovals(last: unknown, next: unknown): unknown {
  if (!isRecord(last)) return next ?? null;
  if (next !== undefined && !isRecord(next)) return next;
  return Object.fromEntries(
    Object.keys({ ...last, ...next }).map((key) => {
      // Others keep their own labels and annotations beside the manifest's.
      const isShared = key === 'annotations' || key === 'labels';
      return [key, next?.[key] === undefined && !isShared ? null : withRemovals(last[key], next?.[key])];
    }),
  );
}
