import { widthOf, type Terminal } from './terminal.ts';

/** The last lines of the screen, drawn over and over. Where there is no screen, only `print` writes. */
export interface Live {
  show(lines: readonly string[]): void;
  /** Writes lines that stay, in place of what was shown. */
  print(lines: readonly string[]): void;
}

export function liveOn(terminal: Terminal): Live {
  let shown: readonly string[] = [];

  /** In one write, so that nothing flickers. */
  function replace(lines: readonly string[]): void {
    // A window that has been narrowed folds the lines that it had.
    const rows = shown.reduce((sum, line) => sum + (Math.ceil(widthOf(line) / terminal.width) || 1), 0);
    const erase = rows > 0 ? `\r\x1b[${rows}A\x1b[J` : '';
    terminal.stream.write(erase + lines.map((line) => `${line}\n`).join(''));
  }

  return {
    show(lines) {
      if (!terminal.interactive) return;
      // What has scrolled away cannot be drawn over. The last line is kept, since it sums up.
      const room = Math.max(terminal.height - 1, 3);
      const more = terminal.paint(`… ${lines.length - room + 2} more lines`, 'dim');
      const fitting = lines.length > room ? [...lines.slice(0, room - 2), more, ...lines.slice(-1)] : lines;
      if (fitting.join('\n') !== shown.join('\n')) replace(fitting);
      shown = fitting;
    },
    print(lines) {
      replace(lines);
      shown = [];
    },
  };
}
