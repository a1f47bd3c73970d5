// The graph for other programs to read or draw.
import { publish } from '../../engine/published-causes.ts';
import { harmless } from '../shared/terminal.ts';
import type { RootCause } from './causes.ts';
import { labelOf, reachableFrom, type Node } from './graph.ts';
import { firstFew, LOOKS, lookOf, shownStateOf } from './looks.ts';

function plain(node: Node) {
  const { key, kind, name, namespace, state, deleting, reason, message, id, addresses } = node;
  const causes = publish(node.causes, undefined);
  return { key, kind, name, namespace, state, deleting, reason, message, causes, id, addresses };
}

const keysOf = (nodes: readonly Node[]) => nodes.map(({ key }) => key);

export function treeJson(tops: readonly Node[]) {
  const nodes = [...reachableFrom(tops)];
  return {
    nodes: nodes.map((node) => ({ ...plain(node), owns: keysOf(node.owns), needs: keysOf(node.needs) })),
  };
}

export function whyJson(node: Node, causes: readonly RootCause[]) {
  return {
    object: plain(node),
    causes: causes.map((cause) => ({ ...cause, chain: cause.chain.map(plain) })),
  };
}

/** The lines of a node's box in a picture. Colour is never the only sign of its state. */
export function captionOf(node: Node, { withNamespace }: { withNamespace: boolean }): string[] {
  const state = [lookOf(node).word, firstFew(node.addresses, 2)].filter(Boolean).join(' · ');
  const home = withNamespace && node.namespace ? ` in ${node.namespace}` : '';
  return [labelOf(node) + home, state, node.id ?? ''].filter(Boolean).map(harmless);
}

export function spansNamespaces(nodes: readonly Node[]): boolean {
  return new Set(nodes.flatMap(({ namespace }) => namespace ?? [])).size > 1;
}

/** A solid arrow is "owns", and a dotted one "needs". */
export function mermaidLines(tops: readonly Node[]): string[] {
  const nodes = [...reachableFrom(tops)];
  const withNamespace = spansNamespaces(nodes);
  const ids = new Map(nodes.map((node, n) => [node, `n${n}`]));
  // Mermaid reads HTML, Markdown and directives of its own inside a label.
  const escape = (text: string) =>
    text.replace(/[^\p{L}\p{N} ./·,-]/gu, (sign) => `#${sign.codePointAt(0)};`);
  const box = (node: Node) => {
    const label = captionOf(node, { withNamespace }).map(escape).join('<br>');
    return `${ids.get(node)}["${label}"]:::${shownStateOf(node)}`;
  };
  const arrows = (node: Node) => [
    ...node.owns.map((owned) => `${ids.get(node)} --> ${ids.get(owned)}`),
    ...node.needs
      .filter(({ owner }) => owner !== node)
      .map((need) => `${ids.get(node)} -.-> ${ids.get(need)}`),
  ];
  const classes = [...new Set(nodes.map(shownStateOf))].map(
    (state) => `classDef ${state} fill:${LOOKS[state].fill},stroke:${LOOKS[state].stroke},color:#1f2328`,
  );
  return [
    'flowchart LR',
    ...[...nodes.map(box), ...nodes.flatMap(arrows), ...classes].map((line) => `  ${line}`),
  ];
}
