import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

const STYLES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

export type Style = keyof typeof STYLES;

export type Output = Pick<NodeJS.WriteStream, 'write'> &
  Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'rows'>>;

export interface Terminal {
  readonly stream: Output;
  /** Whether what has been written can be drawn over. */
  readonly interactive: boolean;
  /** In a file or a pipe, both are infinite. */
  readonly width: number;
  readonly height: number;
  /** Makes the text harmless, and colours it where colour is wanted. All text of others goes through this. */
  paint(text: string, style?: Style): string;
  /** Painted text in lines that fit. The first follows `lead`, and the rest `indent`, which is as wide. */
  wrap(painted: string, lead?: string, indent?: string): string[];
  print(lines: readonly string[]): void;
}

/** What a terminal would obey, or reorder the line by, in place of showing it. */
const ACTIVE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}\ufffe\uffff]/gu;
const NARROWEST = 12;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line in which each control character is spelled out, as `\u001b`. */
export function harmless(text: string): string {
  return text.replace(ACTIVE, escaped);
}

/** The same for text that has lines of its own. */
export function harmlessLines(text: string): string {
  return text.split('\n').map(harmless).join('\n');
}

/** JSON that parses to the very same value, and is safe to show. */
export function harmlessJson(value: unknown): string {
  return harmlessLines(JSON.stringify(value, null, 2));
}

/** The columns that text takes, colour aside. */
export function widthOf(text: string): number {
  return stringWidth(text);
}

/** A word for a command that the user may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function terminalOf(stream: Output = process.stdout, env = process.env): Terminal {
  const interactive = stream.isTTY === true && env.TERM !== 'dumb';
  const coloured = interactive && !env.NO_COLOR;
  return {
    stream,
    interactive,
    get width() {
      return stream.isTTY ? stream.columns || 80 : Infinity;
    },
    get height() {
      return stream.isTTY ? stream.rows || 24 : Infinity;
    },
    paint(text, style) {
      if (!coloured || !style || text === '') return harmless(text);
      const [on, off] = STYLES[style];
      return `\x1b[${on}m${harmless(text)}\x1b[${off}m`;
    },
    wrap(painted, lead = '', indent = ' '.repeat(widthOf(lead))) {
      const room = Math.max(this.width - widthOf(lead), NARROWEST);
      const fits = room === Infinity || widthOf(painted) <= room;
      const lines = fits ? [painted] : wrapAnsi(painted, room, { hard: true }).split('\n');
      return lines.map((line, n) => (n === 0 ? lead : indent) + line);
    },
    print(lines) {
      if (lines.length > 0) stream.write(`${lines.join('\n')}\n`);
    },
  };
}
