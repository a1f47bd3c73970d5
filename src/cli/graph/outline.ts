// A graph as a tree: under each object, what it owns and what it needs.
import { below, reachableFrom, type Node } from './graph.ts';

export interface Row {
  node: Node;
  /** For this row and each of its ancestors but the root, outermost first: whether it is the last of its siblings. */
  lasts: boolean[];
  /** It is shown in full in another row. */
  repeat: boolean;
  hasChildren: boolean;
}

interface Branch {
  node: Node;
  repeat: boolean;
  children: Branch[];
}

/** Each node is shown in full once, and under its owner if that is shown. The tops are those that nothing needs. */
export function outline(tops: readonly Node[]): Row[] {
  const shown = reachableFrom(tops);
  const used = new Set([...shown].flatMap(below));
  const expanded = new Set<Node>();
  const open = new Set<Node>();
  /** When each node was last put in a row. */
  const placed = new Map<Node, number>();
  let time = 0;

  function grow(node: Node): Branch {
    const began = ++time;
    placed.set(node, began);
    expanded.add(node);
    open.add(node);
    // What a sibling needs goes under that sibling, and is not said again here.
    const siblings = below(node).filter((child) => !open.has(child));
    const implied = new Set(siblings.flatMap((sibling) => sibling.needs));
    const inOrder = siblings.toSorted((a, b) => Number(implied.has(a)) - Number(implied.has(b)));
    const children = inOrder.flatMap((child): Branch[] => {
      const atHome = !child.owner || !shown.has(child.owner) || open.has(child.owner);
      if (atHome && !expanded.has(child)) return [grow(child)];
      if (implied.has(child) || (placed.get(child) ?? 0) > began) return [];
      placed.set(child, ++time);
      return [{ node: child, repeat: true, children: [] }];
    });
    open.delete(node);
    return { node, repeat: false, children };
  }

  // The largest come first. Those in a circle are all needed, and so have their turn last.
  const roots = tops
    .filter((node) => !used.has(node))
    .map((node) => ({ node, size: reachableFrom([node]).size }))
    .sort((a, b) => compare(a.node.namespace, b.node.namespace) || b.size - a.size)
    .map(({ node }) => node);
  return [...roots, ...shown].flatMap((node) => (expanded.has(node) ? [] : rowsOf(grow(node), [])));
}

const compare = (a = '', b = '') => (a < b ? -1 : Number(a > b));

function rowsOf({ node, repeat, children }: Branch, lasts: boolean[]): Row[] {
  const beneath = children.flatMap((child, n) => rowsOf(child, [...lasts, n === children.length - 1]));
  return [{ node, lasts, repeat, hasChildren: children.length > 0 }, ...beneath];
}
