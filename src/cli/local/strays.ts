// What `up` applied from files that no longer have it.
import { groupBy } from '../../common/collections.ts';
import type { KubeClient } from '../../kube/client.ts';
import { isDeleting, withMetadata, type Kind, type KubeObject } from '../../kube/objects.ts';
import { FIELD_MANAGER, pathOf, tidy } from '../../kube/verbs.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { graphOf, labelOf } from '../graph/graph.ts';
import { resourceKindOf } from '../graph/health.ts';
import { relatedKinds } from '../shared/kinds.ts';
import type { Manifest } from '../shared/manifests.ts';

export interface Stored {
  kind: Kind;
  object: KubeObject;
  /** By `up`, and not by kubectl or a parent. */
  isFromFiles: boolean;
}

export interface Stray extends Stored {
  /** The objects that stay and still name it. */
  namedBy: string[];
}

type Managed = KubeObject & { metadata: { managedFields?: { manager: string; operation: string }[] } };

/** Equal for an object and its manifest, in whichever version that is written. */
export function addressOf({ apiVersion, kind, metadata }: KubeObject): string {
  return `${apiVersion.split('/')[0]} ${kind} ${metadata.namespace ?? 'default'} ${metadata.name}`;
}

/** Every object of Moorage's and Cluster API's kinds. */
export async function storedIn(client: KubeClient): Promise<Stored[]> {
  const lists = (await relatedKinds(client)).map(async (kind) => {
    const { items } = await client.request<{ items: Managed[] }>({ method: 'GET', path: pathOf(kind) });
    return items.map((item) => {
      const appliers = item.metadata.managedFields?.filter(({ operation }) => operation === 'Apply') ?? [];
      return {
        kind,
        object: tidy(kind, item),
        isFromFiles: appliers.some(({ manager }) => manager === FIELD_MANAGER),
      };
    });
  });
  return (await Promise.all(lists)).flat();
}

export function straysAmong(stored: readonly Stored[], manifests: readonly Manifest[]): Stray[] {
  const written = new Map(manifests.map(({ object }) => [addressOf(object), object]));
  const gone = stored.filter(
    ({ object, isFromFiles }) => isFromFiles && !isDeleting(object) && !written.has(addressOf(object)),
  );
  // As things will be once the files are applied. A child goes with its parent.
  const after = [
    ...stored.flatMap(({ object }) =>
      written.has(addressOf(object)) || object.metadata.ownerReferences?.length ? [] : object,
    ),
    ...gone.map(({ object }) => object),
    ...[...written.values()].map((object) =>
      withMetadata({ spec: {}, ...object }, { namespace: object.metadata.namespace ?? 'default' }),
    ),
  ];
  const nodes = [...graphOf(after).values()];
  const uses = groupBy(
    nodes.flatMap((user) => user.needs.map((need) => ({ user, need }))),
    ({ need }) => need.object,
  );
  const leaving = new Set(gone.map(({ object }) => object));
  const stayingUsers = (object: KubeObject) =>
    (uses.get(object) ?? [])
      .map(({ user }) => user)
      .filter((user) => user.object && !leaving.has(user.object));
  // What must stay keeps what it names in turn.
  for (let size = -1; size !== leaving.size;) {
    size = leaving.size;
    for (const object of leaving) if (stayingUsers(object).length > 0) leaving.delete(object);
  }
  return gone.map((each) => ({ ...each, namedBy: stayingUsers(each.object).map(labelOf) }));
}

/** Whether deleting the object destroys what cannot be made again. An image comes from its URL. */
export function holdsData(object: KubeObject): boolean {
  const { spec } = object as Partial<ResourceObject>;
  const isDeleted = spec?.managementPolicy !== 'unmanaged' && spec?.managedOptions?.onDelete !== 'detach';
  return (
    isDeleted && object.kind !== 'Image' && resourceKindOf(object)?.definition.collection.holdsData === true
  );
}
