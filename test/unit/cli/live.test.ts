import { expect, test } from 'vitest';
import { liveOn } from '../../../src/cli/shared/live.ts';
import { terminalOf } from '../../../src/cli/shared/terminal.ts';

function writesOf(screen) {
  const writes = [];
  const stream = { ...screen, write: (text) => writes.push(text) };
  const live = liveOn(terminalOf(stream, { NO_COLOR: '1' }));
  live.show(['a']);
  live.show(['a']);
  live.show(['a', 'b', 'c', 'd', 'summary']);
  stream.columns = 7;
  live.print(['kept']);
  live.print(['too']);
  return writes;
}

test('erases exactly what it drew, and draws only what fits', () => {
  expect(writesOf({ isTTY: true, columns: 80, rows: 4 })).toEqual([
    'a\n',
    '\r\x1b[1A\x1b[Ja\n… 4 more lines\nsummary\n',
    '\r\x1b[4A\x1b[Jkept\n',
    'too\n',
  ]);
});

test('draws nothing in a pipe', () => {
  expect(writesOf({})).toEqual(['kept\n', 'too\n']);
});
