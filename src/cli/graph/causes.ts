// From an object that is not well, down to what holds it up.
import { CLUSTER_NAME } from '../../clusterapi/family/labels.ts';
import { below, isSettled, labelOf, nodeAt, type Graph, type Node } from './graph.ts';
import { resourceKindOf } from './health.ts';
import { adviseOn, type Advice } from './advice.ts';

export interface Cause extends Advice {
  /** From the object that was asked about to the one where the trouble lies. */
  chain: Node[];
  requestId?: string;
}

const HELD = /^Waiting for (?:.+ to be released by (\w+\/\S+)|(\w+\/\S+)(?: and others)? to stop using it)$/;
const GRAVITY = { failed: 0, stuck: 1, retrying: 2, working: 3 };

/** The root causes, gravest first. Each is given once, however many ways lead to it. */
export function causesOf(graph: Graph, nodes: readonly Node[]): Cause[] {
  const known = new Map<Node, Cause[]>();
  const open = new Set<Node>();

  function trace(node: Node): Cause[] {
    if (open.has(node)) return [];
    let causes = known.get(node);
    if (!causes) {
      open.add(node);
      known.set(node, (causes = distinct(explain(node))));
      open.delete(node);
    }
    return causes;
  }

  function explain(node: Node): Cause[] {
    const through = (next: Node) => trace(next).map((cause) => ({ ...cause, chain: [node, ...cause.chain] }));
    // A cluster stays available while a part of it, such as its bastion, is not.
    if (node.state === 'available') return node.owns.flatMap(through);

    const here = (line: string, ...rest: Node[]) => causeAt(graph, [node, ...rest], line);
    const lines = node.message?.split('\n') ?? [];

    const named = lines.flatMap((line) => {
      const [, holder, user] = HELD.exec(line) ?? [];
      const next = mentionedIn(graph, node, holder ?? user ?? line);
      if (!next) return [];
      if (open.has(next)) {
        const circle = here(`${labelOf(node)} and ${labelOf(next)} wait for each other`, next);
        return line.startsWith('Waiting for') ? [circle] : [];
      }
      // Whatever else is wrong with a holder, it is in the way until it lets go.
      if ((holder ?? user) && !next.deleting) return [here(line, next)];
      return next.state === 'missing' ? [here(line, next)] : through(next);
    });
    if (named.length > 0) return named;

    // A resource says exactly what it waits for. Others may only sum up their parts.
    const isResource = node.object && resourceKindOf(node.object);
    const parts = isResource ? [] : [...below(node), ...awaitedCluster(graph, node)];
    const deeper = parts.flatMap((part) => (part.state === 'missing' ? here('', part) : through(part)));
    if (isSettled(node)) return deeper;
    const own = here(node.message ?? '');
    return deeper.some((cause) => GRAVITY[cause.outlook] <= GRAVITY[own.outlook]) ? deeper : [own];
  }

  const all = nodes.filter(({ object }) => object).flatMap(trace);
  return distinct(
    all.sort((a, b) => GRAVITY[a.outlook] - GRAVITY[b.outlook] || b.chain.length - a.chain.length),
  );
}

function causeAt(graph: Graph, chain: Node[], message: string): Cause {
  const requestId = /\(request (\S+)\)/.exec(message)?.[1];
  return { chain, requestId, ...adviseOn(graph, chain, message.replace(/ \(request \S+\)/, '')) };
}

function distinct(causes: Cause[]): Cause[] {
  const seen = new Set<string>();
  return causes.filter(({ chain, summary }) => {
    const key = `${chain.at(-1)?.key} ${summary}`;
    return !seen.has(key) && seen.add(key);
  });
}

/** The first other object that a line speaks of. */
function mentionedIn(graph: Graph, node: Node, line: string): Node | undefined {
  const need = node.needs.find((each) => line.startsWith(`Waiting for ${labelOf(each)} to be `));
  if (need) return need;
  return [...line.matchAll(/\b([A-Z]\w*)\/([a-z\d]([a-z\d.-]*[a-z\d])?)/g)]
    .map(([, kind = '', name = '']) => nodeAt(graph, { kind, name, namespace: node.namespace }))
    .find((other) => other && other !== node);
}

/** A machine that waits for its cluster's infrastructure names it only by a label. */
function awaitedCluster(graph: Graph, { object, namespace, reason }: Node): Node[] {
  const name = object?.metadata.labels?.[CLUSTER_NAME];
  if (!name || !reason?.includes('ClusterInfrastructure')) return [];
  return nodeAt(graph, { kind: 'Cluster', name, namespace })?.needs ?? [];
}
