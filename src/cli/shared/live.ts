import { createLogUpdate } from 'log-update';
import type { Terminal } from './terminal.ts';

/** The last lines of the screen, drawn over and over. Where there is no screen, only `print` writes. */
export interface Live {
  show(lines: readonly string[]): void;
  /** Writes lines that stay, in place of what was shown. */
  print(lines: readonly string[]): void;
}

export function liveOn(terminal: Terminal): Live {
  const update = terminal.interactive
    ? createLogUpdate(terminal.stream as NodeJS.WriteStream, { showCursor: true })
    : undefined;
  return {
    show(lines) {
      // What has scrolled away cannot be drawn over. The last line is kept, since it sums up.
      const room = Math.max(terminal.height - 1, 3);
      const more = terminal.paint(`… ${lines.length - room + 2} more lines`, 'dim');
      update?.((lines.length > room ? [...lines.slice(0, room - 2), more, lines.at(-1)] : lines).join('\n'));
    },
    print(lines) {
      update?.clear();
      terminal.print(lines);
    },
  };
}
