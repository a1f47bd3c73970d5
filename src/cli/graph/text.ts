import { widthOf, type Terminal } from '../shared/terminal.ts';
import { labelOf, type Node } from './graph.ts';
import { firstFew, lookOf, remarksOf } from './looks.ts';
import { outline, type Row } from './outline.ts';

const GAP = '  ';
const STATE_WIDTH = 'Available'.length;
const UUID_WIDTH = 36;
/** One very long name must not push every row's columns away. */
const WIDEST_COLUMN = 72;

/** The whole ID has a column of its own. */
const shortLabelOf = (node: Node) => labelOf(node).replace(/(?<=\/id:[\da-f]{8})[\da-f-]{24,}$/, '');

export function treeLines(tops: readonly Node[], terminal: Terminal): string[] {
  const rows = outline(tops);
  const namespaces = new Set(rows.flatMap(({ node }) => node.namespace ?? []));
  const draw = rowPainter(rows, terminal);
  let heading: string | undefined;
  return rows.flatMap((row) => {
    const { namespace } = row.node;
    if (namespaces.size < 2 || row.lasts.length > 0 || !namespace || namespace === heading) return draw(row);
    const gap = heading === undefined ? [] : [''];
    heading = namespace;
    return [...gap, ...terminal.wrap(terminal.paint(`Namespace ${namespace}`, 'bold')), ...draw(row)];
  });
}

/** Rows in columns. As the terminal narrows, IDs are shortened, and then details move to lines of their own. */
export function rowPainter(rows: readonly Row[], terminal: Terminal): (row: Row) => string[] {
  const { width } = terminal;
  const paint = terminal.paint.bind(terminal);
  const step = width < 60 ? 2 : 3;
  const widest = (widths: number[]) => widths.reduce((most, each) => Math.max(most, each), 0);
  const addressesOf = (node: Node) => paint(firstFew(node.addresses, 2), 'cyan');
  const nameWidth = ({ node, lasts }: Row) => lasts.length * step + 2 + widthOf(paint(shortLabelOf(node)));
  const limit = Math.min(WIDEST_COLUMN, width - GAP.length - STATE_WIDTH);
  const column = widest(
    rows
      .filter(({ repeat }) => !repeat)
      .map(nameWidth)
      .filter((each) => each <= limit),
  );
  const room = width - column - STATE_WIDTH - 3 * GAP.length;
  const spare = room - widest(rows.map(({ node }) => widthOf(addressesOf(node))));
  const idWidth = spare >= UUID_WIDTH ? UUID_WIDTH : 8;

  return (row) => {
    const { node, lasts, repeat, hasChildren } = row;
    const pipes = (ends: boolean[]) => ends.map((last) => (last ? '' : '│').padEnd(step)).join('');
    const elbow = lasts.length > 0 ? `${lasts.at(-1) ? '└' : '├'}─ `.slice(0, step) : '';
    const { sign, style, word } = lookOf(node);
    const lead = `${paint(pipes(lasts.slice(0, -1)) + elbow, 'dim')}${paint(sign, style)} `;
    const indent = paint(pipes(lasts) + (hasChildren ? '│ ' : '  '), 'dim');
    const beneath = (text: string) => terminal.wrap(text, indent, indent);
    if (repeat) return terminal.wrap(paint(`${shortLabelOf(node)} …`, 'dim'), lead, indent);

    const name = paint(shortLabelOf(node), lasts.length === 0 ? 'bold' : undefined);
    const isLong = /^[\da-f-]{32,}$/.test(node.id ?? '');
    const id = isLong ? node.id?.slice(0, idWidth) : node.id;
    const remarks = remarksOf(node).map((remark) =>
      paint(remark, node.state === 'waiting' ? undefined : style),
    );
    const details = [id && paint(id, 'dim'), addressesOf(node)].filter(Boolean).join(GAP);
    const extras = [details, ...remarks].filter(Boolean);

    const padding = ' '.repeat(Math.max(column - nameWidth(row), 0));
    const head = (lead + name + padding + GAP + paint(word, style)).trimEnd();
    if (widthOf(head) > width) return [...terminal.wrap(name, lead, indent), ...extras.flatMap(beneath)];
    const [first, ...rest] = extras;
    const full = head + ' '.repeat(STATE_WIDTH - word.length) + GAP + first;
    return first && widthOf(full) <= width
      ? [full, ...rest.flatMap(beneath)]
      : [head, ...extras.flatMap(beneath)];
  };
}
