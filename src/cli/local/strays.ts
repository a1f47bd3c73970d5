// What `up` applied from files that no longer have it.
import { groupBy, unique } from '../../common/collections.ts';
import { isRecord } from '../../common/json.ts';
import type { KubeClient } from '../../kube/client.ts';
import { isDeleting, withMetadata, type Kind, type KubeObject } from '../../kube/objects.ts';
import { FIELD_MANAGER, pathOf, tidy } from '../../kube/verbs.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { referencesOf } from '../../resources/kind.ts';
import { ADOPT } from '../../resources/ownership.ts';
import { parseLookup } from '../../resources/refs.ts';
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

/** The resources that an object adopts, imports or uses by their IDs, as `Kind/ID`. */
function idsIn(object: KubeObject): string[] {
  const kind = resourceKindOf(object);
  if (!kind) return [];
  const { metadata, spec } = object as ResourceObject;
  const own = [metadata.annotations?.[ADOPT]?.trim(), spec.import?.id];
  return [
    ...own.flatMap((id) => (id ? `${kind.kind}/${id}` : [])),
    ...referencesOf(kind, object as ResourceObject).flatMap(({ target, name }) => {
      const lookup = parseLookup(name);
      return lookup?.by === 'id' ? `${target}/${lookup.text}` : [];
    }),
  ];
}

/** Those that `isSpared` picks stay whether or not anything names them. */
export function straysAmong(
  stored: readonly Stored[],
  manifests: readonly Manifest[],
  isSpared: (object: KubeObject) => boolean = () => false,
): Stray[] {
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
  // An object that was renamed in the files still has the ID of its resource, which must not go with the old name.
  const usesById = groupBy(
    nodes.flatMap((user) => (user.object ? idsIn(user.object) : []).map((id) => ({ user, id }))),
    ({ id }) => id,
  );
  const usersOf = (object: KubeObject) => [
    ...(uses.get(object) ?? []),
    ...((isDestroyed(object) && usesById.get(`${object.kind}/${(object as ResourceObject).status?.id}`)) ||
      []),
  ];
  const leaving = new Set(gone.flatMap(({ object }) => (isSpared(object) ? [] : object)));
  const stayingUsers = (object: KubeObject) =>
    unique(usersOf(object).map(({ user }) => user)).filter(
      (user) => user.object && user.object !== object && !leaving.has(user.object),
    );
  // What must stay keeps what it names in turn.
  for (let size = -1; size !== leaving.size;) {
    size = leaving.size;
    for (const object of leaving) if (stayingUsers(object).length > 0) leaving.delete(object);
  }
  return gone.map((each) => ({ ...each, namedBy: stayingUsers(each.object).map(labelOf) }));
}

/** Whether its resource goes with it. */
export function isDestroyed(object: KubeObject): boolean {
  const { spec } = object as Partial<ResourceObject>;
  return spec?.managementPolicy !== 'unmanaged' && spec?.managedOptions?.onDelete !== 'detach';
}

/** Their children are servers and volumes. */
const PARENTS_OF_DATA = ['Cluster', 'Machine', 'OpenStackCluster', 'OpenStackMachine', 'OpenStackServer'];

/** Whether deleting the object destroys what cannot be made again. An image can be, if its spec says from where. */
export function holdsData(object: KubeObject): boolean {
  const kind = resourceKindOf(object);
  if (!kind) return PARENTS_OF_DATA.includes(object.kind);
  const content = kind.kind === 'Image' ? (object as ResourceObject).spec.resource?.content : undefined;
  const hasSource = isRecord(content) && content.download !== undefined;
  return isDestroyed(object) && !hasSource && kind.definition.collection.holdsData === true;
}
