// From an object that is not well, down to what holds it up.
import { awaitsObject, entryOf, factsOf, sentenceOf, type Cause, type Code } from '../../causes/index.ts';
import { CLUSTER_NAME } from '../../clusterapi/family/labels.ts';
import { publishedBy } from '../../engine/published-causes.ts';
import { below, isSettled, labelOf, nodeAt, type Graph, type Node } from './graph.ts';
import { resourceKindOf } from './health.ts';
import { adviseOn, type Advice } from './advice.ts';

export interface RootCause extends Advice {
  /** From the object that was asked about to the one where the trouble lies. */
  chain: Node[];
  code: Code;
  field?: string;
  requestId?: string;
}

const GRAVITY = { failed: 0, stuck: 1, retrying: 2, working: 3 };

/** What an object says beside its state, which may be well. */
const isWarning = ({ code }: Cause) => code === 'NoNode' || code === 'InsufficientQuota';

/** The root causes, gravest first. Each is given once, however many ways lead to it. */
export function causesOf(graph: Graph, nodes: readonly Node[], { withWarnings = false } = {}): RootCause[] {
  const known = new Map<Node, RootCause[]>();
  const open = new Set<Node>();

  function trace(node: Node): RootCause[] {
    if (open.has(node)) return [];
    let causes = known.get(node);
    if (!causes) {
      open.add(node);
      known.set(node, (causes = distinct([...explain(node), ...warningsOf(node)])));
      open.delete(node);
    }
    return causes;
  }

  function warningsOf(node: Node): RootCause[] {
    const published = withWarnings && node.object ? publishedBy(node.object) : [];
    // A cluster stays available while its own credential needs somebody's hand.
    const needsHand = (cause: Cause) =>
      node.state === 'available' && !cause.child && entryOf(cause).outlook !== 'working';
    return published
      .filter((cause) => isWarning(cause) || needsHand(cause))
      .map((cause) => rootCause(graph, [node], cause));
  }

  function explain(node: Node): RootCause[] {
    const through = (next: Node) => trace(next).map((cause) => ({ ...cause, chain: [node, ...cause.chain] }));
    // A cluster stays available while a part of it, such as its bastion, is not.
    if (node.state === 'available') return node.owns.flatMap(through);

    const here = (cause: Cause, ...rest: Node[]) => rootCause(graph, [node, ...rest], cause);

    const named = node.causes.flatMap((cause) => {
      const next = objectOf(graph, node, cause);
      if (!next) return [];
      if (open.has(next)) {
        const circle = here({ code: 'Circle', one: labelOf(node), other: labelOf(next) }, next);
        return cause.child || cause.code === 'Unclassified' ? [] : [circle];
      }
      // Whatever else is wrong with a holder, it is in the way until it lets go.
      if (!cause.child && entryOf(cause).isObstacle && !next.deleting) return [here(cause, next)];
      return next.state === 'missing' ? [here(cause, next)] : through(next);
    });
    if (named.length > 0) return named;

    // A resource says exactly what it waits for. Others may only sum up their parts.
    const isResource = node.object && resourceKindOf(node.object);
    const parts = isResource ? [] : [...below(node), ...awaitedCluster(graph, node)];
    const deeper = parts.flatMap((part) =>
      part.state === 'missing' ? here(awaitsObject(part.kind, part.name, 'created'), part) : through(part),
    );
    if (isSettled(node)) return deeper;
    const own = ownCause(graph, node);
    return deeper.some((cause) => GRAVITY[cause.outlook] <= GRAVITY[own.outlook]) ? deeper : [own];
  }

  const all = nodes.filter(({ object }) => object).flatMap(trace);
  return distinct(
    all.sort((a, b) => GRAVITY[a.outlook] - GRAVITY[b.outlook] || b.chain.length - a.chain.length),
  );
}

function rootCause(graph: Graph, chain: Node[], cause: Cause, message = sentenceOf(cause)): RootCause {
  const requestId = factsOf(cause).requestID;
  const summary = requestId ? message.replace(` (request ${requestId})`, '') : message;
  return {
    chain,
    code: cause.code,
    field: cause.field,
    requestId,
    ...adviseOn(graph, chain, cause, summary),
  };
}

/** The object's whole message is told, with the remedy of the first cause that has one of its own. */
function ownCause(graph: Graph, node: Node): RootCause {
  const causes = node.causes.filter((cause) => !isWarning(cause));
  const [first = { code: 'Unclassified', said: '' }] = causes;
  const telling = causes.find((cause) => cause.code !== 'WayOut' && entryOf(cause).next !== undefined);
  return rootCause(graph, [node], telling ?? first, node.message ?? '');
}

function distinct(causes: RootCause[]): RootCause[] {
  const seen = new Set<string>();
  return causes.filter(({ chain, summary }) => {
    const key = `${chain.at(-1)?.key} ${summary}`;
    return !seen.has(key) && seen.add(key);
  });
}

/** The other object that a cause points at. */
function objectOf(graph: Graph, node: Node, cause: Cause): Node | undefined {
  const facts = factsOf(cause);
  const [kind, name] = cause.child?.split('/') ?? [facts.kind, facts.name];
  if (kind === undefined || name === undefined) return undefined;
  const need = node.needs.find((each) => each.kind === kind && each.name === name);
  const other = need ?? nodeAt(graph, { kind, name, namespace: node.namespace });
  return other === node ? undefined : other;
}

/** A machine that waits for its cluster's infrastructure names it only by a label. */
function awaitedCluster(graph: Graph, { object, namespace, reason }: Node): Node[] {
  const name = object?.metadata.labels?.[CLUSTER_NAME];
  if (!name || !reason?.includes('ClusterInfrastructure')) return [];
  return nodeAt(graph, { kind: 'Cluster', name, namespace })?.needs ?? [];
}
