// Objects joined by what each owns and what each needs.
import { openStackClusters, type OpenStackCluster } from '../../clusterapi/api/kinds.ts';
import { ensure, sortBy, unique } from '../../common/collections.ts';
import { isList, isRecord } from '../../common/json.ts';
import { isDeleting, type KubeObject } from '../../kube/objects.ts';
import { servedKinds } from '../../operator/kinds.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { referencesOf } from '../../resources/kind.ts';
import { parseLookup } from '../../resources/refs.ts';
import { addressesOf, cloudIdOf, healthOf, resourceKindOf, type Health } from './health.ts';

/** An object, or else something that one names: an object that is missing, or a `name:` or `id:` in the cloud. */
export interface Node extends Health {
  key: string;
  kind: string;
  name: string;
  namespace: string | undefined;
  object?: KubeObject;
  deleting: boolean;
  id?: string;
  addresses: string[];
  owner?: Node;
  owns: Node[];
  needs: Node[];
}

/** By key, in the order of the keys. */
export type Graph = ReadonlyMap<string, Node>;

type Address = Pick<Node, 'kind' | 'name' | 'namespace'>;

const keyOf = ({ namespace = '', kind, name }: Address) => `${namespace}/${kind}/${name}`;

export const labelOf = ({ kind, name }: Pick<Node, 'kind' | 'name'>): string => `${kind}/${name}`;

export const isSettled = ({ state }: Node): boolean => state === 'available' || state === 'inert';

/** In the namespace, or else among the objects that have none. */
export function nodeAt(graph: Graph, address: Address): Node | undefined {
  return graph.get(keyOf(address)) ?? graph.get(keyOf({ ...address, namespace: undefined }));
}

function newNode(address: Address, health: Health): Node {
  return { ...address, ...health, key: keyOf(address), deleting: false, addresses: [], owns: [], needs: [] };
}

function nodeOf(object: KubeObject): Node {
  const { name, namespace } = object.metadata;
  const node = newNode({ kind: object.kind, name, namespace }, healthOf(object));
  return {
    ...node,
    object,
    deleting: isDeleting(object),
    id: cloudIdOf(object),
    addresses: addressesOf(object),
  };
}

export function graphOf(objects: Iterable<KubeObject>): Graph {
  const nodes = sortBy([...objects].map(nodeOf), ({ key }) => key);
  const graph = new Map(nodes.map((node) => [node.key, node]));
  const byId = new Map(nodes.map((node) => [keyOf({ ...node, name: node.id ?? '' }), node]));
  for (const node of nodes) {
    const owners = node.object?.metadata.ownerReferences ?? [];
    node.owner = [...owners.filter(({ controller }) => controller), ...owners]
      .map(({ kind, name }) => nodeAt(graph, { kind, name, namespace: node.namespace }))
      .find((owner) => owner && owner !== node);
    node.owner?.owns.push(node);
    node.needs = unique(needsOf(graph, byId, node)).filter((need) => need !== node);
    node.owns.push(...leftoversUnder(node));
  }
  return graph;
}

/** What a workload cluster has made in the cloud, and what its deletion would do with each. */
function leftoversUnder(owner: Node): Node[] {
  const { object, namespace } = owner;
  const listed = object?.kind === openStackClusters.kind ? (object as OpenStackCluster).status?.cleanup : [];
  return (listed ?? []).map(({ type, id, name = id, reason }) => {
    const message = reason ? `Outlives the cluster, since ${reason}` : 'Is deleted with the cluster';
    const node = newNode({ kind: type, name, namespace }, { state: 'inert', message, causes: [] });
    return { ...node, key: `${owner.key} ${node.key} ${id}`, id, owner };
  });
}

/** Adds a node for each thing that is named and is no object. */
function needsOf(graph: Map<string, Node>, byId: Graph, user: Node): Node[] {
  const { object, namespace, causes } = user;
  const kind = object && resourceKindOf(object);
  const absent = causes.flatMap((cause) =>
    cause.code === 'AwaitsObject' && cause.until === 'created' && !cause.child
      ? { target: cause.kind, name: cause.name }
      : [],
  );
  const isAbsent = (address: Address) =>
    absent.some((it) => it.target === address.kind && it.name === address.name);
  const written = kind ? referencesOf(kind, object as ResourceObject) : typedRefsIn(object);

  return [...written, ...absent].flatMap(({ target, name }) => {
    const address = { kind: target, name, namespace };
    if (parseLookup(name)) {
      const id = (object as ResourceObject).status?.ownership?.pins?.[labelOf(address)];
      const state = isAbsent(address) ? 'missing' : id ? 'available' : 'inert';
      // A machine's port names its cluster's network by ID.
      const same = id && state === 'available' && byId.get(keyOf({ ...address, name: id }));
      if (same) return same;
      // Under other credentials the same words may lead elsewhere.
      const key = `${keyOf(address)} ${id ?? state}`;
      return ensure(graph, key, () => ({ ...newNode(address, { state, causes: [] }), key, id }));
    }
    const found = nodeAt(graph, address);
    if (found?.object) return found;
    // Secrets and others' kinds are not listed, so only the object's own word shows that one is missing.
    if (!isAbsent(address) && !servedKinds.some((each) => each.kind === target)) return [];
    return ensure(graph, keyOf(address), () => newNode(address, { state: 'missing', causes: [] }));
  });
}

/** Cluster API's references say their kind: `infrastructureRef`, `poolRef` and the like. */
function typedRefsIn(value: unknown, field = ''): { target: string; name: string }[] {
  if (isList(value)) return value.flatMap((item) => typedRefsIn(item, field));
  if (!isRecord(value) || field === 'status') return [];
  const { kind, name } = value;
  if (field.endsWith('Ref') && typeof kind === 'string' && typeof name === 'string') {
    return [{ target: kind, name }];
  }
  return Object.entries(value).flatMap(([key, inner]) => typedRefsIn(inner, key));
}

export const below = (node: Node): Node[] => unique([...node.owns, ...node.needs]);

/** These nodes, and all that they own or need. */
export function reachableFrom(roots: Iterable<Node>): Set<Node> {
  const reached = new Set(roots);
  for (const node of reached) for (const next of below(node)) reached.add(next);
  return reached;
}
