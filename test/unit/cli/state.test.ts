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
  state.write('mine', place);

  const [again] = KeptState.all(env);
  const built = again.read();
  expect([again.cloud, again.take(), built.ownerId]).toEqual(['../my cloud', process.pid, 'mine']);
  expect(again.mismatch(built, place)).toBeUndefined();
  expect(again.mismatch(built, { ...place, region: 'Two' })).toMatch(/region "Two".*region "One"/);
  writeFileSync(join(state.directory, 'state.json'), '{"form');
  expect([state.read(), state.hasFile]).toEqual([undefined, true]);
  writeFileSync(join(state.directory, 'state.json'), '{"format": 2}');
  expect(() => state.read()).toThrow(/newer Moorage/);
});
