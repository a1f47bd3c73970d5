import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { KeptState } from '../../../src/cli/local/state.ts';

test('kept state stays in its folder, keeps its owner ID, and is never guessed at', () => {
  const env = { XDG_STATE_HOME: mkdtempSync(join(tmpdir(), 'moorage-state-')) };
  onTestFinished(() => rmSync(env.XDG_STATE_HOME, { recursive: true }));
  const state = new KeptState('../my cloud', env);
  expect(state.take()).toBeUndefined();
  expect(dirname(state.directory)).toBe(join(env.XDG_STATE_HOME, 'moorage'));
  const place = { project: 'a', region: 'One' };
  const ownerId = state.keepOwnerId(place);

  const [again] = KeptState.all(env);
  expect([again.cloud, again.take(), again.keepOwnerId(place)]).toEqual([
    '../my cloud',
    process.pid,
    ownerId,
  ]);
  expect(again.mismatchWith(place)).toBeUndefined();
  expect(again.mismatchWith({ ...place, region: 'Two' })).toMatch(/region "Two".*region "One"/);
  for (const [text, problem] of [
    ['{"format": 2}', /newer Moorage/],
    ['{"form', /cannot be read/],
  ]) {
    writeFileSync(join(state.directory, 'state.json'), text);
    expect(() => state.keepOwnerId(place)).toThrow(problem);
  }
});
