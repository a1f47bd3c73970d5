// The tree as a picture, left to right. It has the same rows as the text, so no two lines cross.
import wrapAnsi from 'wrap-ansi';
import { harmless, widthOf } from '../shared/terminal.ts';
import { captionOf, spansNamespaces } from './formats.ts';
import { labelOf, type Node } from './graph.ts';
import { lookOf, remarksOf } from './looks.ts';
import { outline, type Row } from './outline.ts';

/** In pixels, for a 12-pixel monospace font. */
const [CHARACTER, LINE, PADDING, MARGIN, COLUMN_GAP, ROW_GAP] = [7.3, 16, 8, 20, 48, 10];
const [MOST_CHARACTERS, MOST_LINES] = [44, 9];
const [INK, FAINT] = ['#1f2328', '#6e7781'];

interface Box extends Row {
  lines: string[];
  /** How many of the lines are the name. */
  titleLines: number;
  parent: Box | undefined;
  y: number;
  height: number;
}

const escape = (text: string) => text.replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
const wrapped = (text: string) => wrapAnsi(text, MOST_CHARACTERS, { hard: true }).split('\n');

export function svgLines(tops: readonly Node[]): string[] {
  const { boxes, bottom } = stack(outline(tops));
  const widths: number[] = [];
  for (const { lasts, lines } of boxes) {
    const width = Math.ceil(Math.max(...lines.map(widthOf)) * CHARACTER) + 2 * PADDING;
    widths[lasts.length] = Math.max(widths[lasts.length] ?? 0, width);
  }
  const leftOf = (depth: number) =>
    widths.slice(0, depth).reduce((x, width) => x + width + COLUMN_GAP, MARGIN);
  const [width, height] = [Math.max(leftOf(widths.length) - COLUMN_GAP + MARGIN, 240), bottom + 2 * MARGIN];

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"` +
      ` font-family="ui-monospace, Menlo, Consolas, monospace" font-size="12" fill="${INK}">`,
    '<title>Objects, with what each owns and needs</title>',
    '<rect width="100%" height="100%" fill="#ffffff"/>',
    ...boxes.flatMap((box) => drawBox(box, leftOf(box.lasts.length), widths[box.lasts.length] ?? 0)),
    ...['owns', 'needs'].flatMap((word, n) => [
      drawLine(`M${MARGIN + n * 100} ${height - MARGIN}h32`, word === 'owns'),
      `<text x="${MARGIN + n * 100 + 40}" y="${height - MARGIN + 4}" fill="${FAINT}">${word}</text>`,
    ]),
    '</svg>',
  ];
}

/** A first child stands level with its parent, and any other box below all that came before it. */
function stack(rows: readonly Row[]): { boxes: Box[]; bottom: number } {
  const withNamespace = spansNamespaces(rows.map(({ node }) => node));
  const ancestors: Box[] = [];
  let bottom = 0;
  const boxes = rows.map((row, n) => {
    const { node, repeat, lasts } = row;
    const [title = '', ...details] = repeat
      ? [harmless(`${labelOf(node)} …`)]
      : captionOf(node, { withNamespace });
    const all = [title, ...details, ...(repeat ? [] : remarksOf(node).map(harmless))].flatMap(wrapped);
    const lines = all.length > MOST_LINES ? [...all.slice(0, MOST_LINES - 1), '…'] : all;
    const parent = ancestors[lasts.length - 1];
    const y = parent && rows[n - 1]?.hasChildren ? parent.y : bottom + (parent ? ROW_GAP : MARGIN);
    const height = lines.length * LINE + 2 * PADDING;
    bottom = Math.max(bottom, y + height);
    return (ancestors[lasts.length] = {
      ...row,
      lines,
      titleLines: wrapped(title).length,
      parent,
      y,
      height,
    });
  });
  return { boxes, bottom };
}

function drawBox(
  { node, repeat, lines, titleLines, parent, y, height }: Box,
  x: number,
  width: number,
): string[] {
  const { fill, stroke } = lookOf(node);
  const colours = repeat
    ? `fill="none" stroke="${stroke}" stroke-opacity="0.4"`
    : `fill="${fill}" stroke="${stroke}"`;
  const level = PADDING + LINE / 2;
  // Siblings share the trunk, so only the last stretch tells owning from needing.
  const link = parent && [
    drawLine(`M${x - COLUMN_GAP} ${parent.y + level}h${COLUMN_GAP / 3}V${y + level}`, true),
    drawLine(`M${x - (COLUMN_GAP * 2) / 3} ${y + level}H${x}`, node.owner === parent.node),
  ];
  const texts = lines.map((line, n) => {
    const style = repeat ? ` fill="${FAINT}"` : n < titleLines ? ' font-weight="bold"' : '';
    return `<text x="${x + PADDING}" y="${y + PADDING + n * LINE + 12}"${style}>${escape(line)}</text>`;
  });
  return [
    ...(link ?? []),
    `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="6" ${colours}/>`,
    ...texts,
  ];
}

function drawLine(path: string, solid: boolean): string {
  return `<path d="${path}" fill="none" stroke="${FAINT}"${solid ? '' : ' stroke-dasharray="3 3"'}/>`;
}
