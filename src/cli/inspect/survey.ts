// The first step of `tree` and `why`: what is there, and which of it the arguments mean.
import { nearest } from '../../common/nearest.ts';
import type { Graph, Node } from '../graph/graph.ts';
import { firstFew } from '../graph/looks.ts';
import { readGraph, type Source } from '../graph/objects.ts';
import type { Cluster } from '../shared/cluster.ts';
import { parseTarget, relatedKinds, type Target } from '../shared/kinds.ts';
import { harmless } from '../shared/terminal.ts';

export interface Survey {
  graph: Graph;
  /** For following it. It leaves out what the user may not list. */
  source: Source;
  target: Target | undefined;
}

export async function survey({ client, scope }: Cluster, args: readonly string[]): Promise<Survey> {
  const kinds = await relatedKinds(client);
  const target = args.length > 0 ? parseTarget(kinds, args) : undefined;
  const { graph, forbidden } = await readGraph({ client, kinds, scope });
  // Few users may list what lies outside their namespace, and they need no reminder of it.
  const unseen = forbidden
    .filter((kind) => kind.namespaced || kind === target?.kind)
    .map(({ plural }) => plural);
  if (unseen.length > 0) warn(`you may not list ${firstFew(unseen.sort(), 5)}, so they count as missing`);
  return {
    graph,
    target,
    source: { client, scope, kinds: kinds.filter((kind) => !forbidden.includes(kind)) },
  };
}

export function warn(problem: string): void {
  process.stderr.write(`warning: ${harmless(problem)}\n`);
}

export function selected(graph: Graph, target: Target | undefined): Node[] {
  const objects = [...graph.values()].filter(({ object }) => object);
  if (!target) return objects;
  const { kind, group } = target.kind;
  return objects.filter(
    ({ object, name }) =>
      object?.kind === kind && object.apiVersion.startsWith(`${group}/`) && name === (target.name ?? name),
  );
}

/** Says that nothing was selected. */
export function absence({ graph, source: { scope }, target }: Survey): string {
  const where = scope === undefined ? 'in any namespace' : `in the namespace ${scope}`;
  if (target?.name === undefined) return `There is no ${target?.kind.kind ?? 'object'} ${where}.`;
  const { kind } = target.kind;
  const near = nearest(
    target.name,
    selected(graph, { ...target, name: undefined }).map(({ name }) => name),
  );
  return `There is no ${kind}/${target.name} ${where}.${near ? ` Did you mean ${kind}/${near}?` : ''}`;
}
